"""What each entrant's games depend on: keeping that record, and telling whether it still holds."""

import os
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from harness.config.resolved import Config
from harness.game.printing import printable
from harness.plugins.files import listings
from harness.plugins.files.fingerprints import (
    ABSENT,
    FOLDER,
    LIBRARY,
    LISTING,
    SETTINGS,
    UNSTEADY,
    VARIABLE,
    WRITTEN,
    fingerprint,
    stamp_of,
)
from harness.store.manifest import Manifest

Record = dict[str, str]
"""Fingerprints by name; see `plugins/files/fingerprints.py`."""
Who = tuple[str, str]
"""An entrant's kind and label."""
_BEFORE_PATHS = LISTING, FOLDER, SETTINGS


class Changed(Exception):
    """Something that an entrant's stored games depend on is not as it was. The text names it."""

    def __init__(self, name: str) -> None:
        self.name = printable(name.removeprefix("./").replace(" ./", " ", 1))
        file, now = printable(PurePath(name).name), fingerprint(name)
        self.gone = now == ABSENT
        what = "code" if name.endswith(".py") or now is None else f"file {file}"
        super().__init__(
            self.name if name.startswith((LIBRARY, VARIABLE, *_BEFORE_PATHS)) else what
        )


def written_in(manifest: Manifest) -> set[str]:
    """The files that the entrants of a run have written."""
    records = (each for side in manifest.code.values() for each in side.values())
    return {name for each in records for name, digest in each.items() if digest == WRITTEN}


def still_true(
    record: Mapping[str, str], declared: Mapping[str, str], written: Collection[str]
) -> Record:
    """An entrant's old record, with its files where they lie now. Raises `Changed`.

    `declared` is what a new plan knows of the entrant. A folder that has only moved is no change,
    and nor is it that a listing has gained or lost some of the files that the run has `written`.
    """
    moves = dict[PurePath, PurePath]()
    for name, digest in declared.items():
        if record.get(name) not in (digest, WRITTEN):
            new = PurePath(name)
            twins = (PurePath(each) for each in record if record[each] == digest)
            old = next((each for each in twins if each.name == new.name), None)
            if old is None or name in record:
                raise Changed(name)
            moves[old.parent] = new.parent
    now = Record()
    # Folders come last, as a file's name says more.
    for name, digest in sorted(record.items(), key=lambda each: each[0].startswith(FOLDER)):
        now[moved := _moved(name, moves)] = digest
        if record.get(name.removeprefix(SETTINGS)) == WRITTEN:
            continue
        # The entrant may name a file by its whole path, and then still read it at its old place.
        for each in {moved, name if os.path.exists(_place_of(name)) else moved}:
            if (found := fingerprint(each)) == digest:
                continue
            if name.startswith(LISTING) and found and digest != UNSTEADY:
                own = {path for file in map(PurePath, written) for path in (file, *file.parents)}
                news = {*found.split()} ^ {*digest.split()}
                news = _that_may_be_read(news, each.removeprefix(LISTING), name, record)
                if news <= listings.marks(name.removeprefix(LISTING), own):
                    continue
            if found is not None or digest == UNSTEADY:
                raise Changed(each)
    return now


def _that_may_be_read(
    news: set[str], pattern: str, name: str, record: Mapping[str, str]
) -> set[str]:
    """Of the marks by which a listing has changed. `pattern` is where that listing is now.

    People add configs and plugins to the folder in which they work. So if all of that was listed,
    only a new file counts, and only if it has the extension of data that was read there.
    """
    folder = os.path.abspath(_place_of(name))
    files = (each for each in record if each.startswith("./") or os.path.isabs(each))
    suffixes = {
        PurePath(each).suffix
        for each in files
        if os.path.dirname(os.path.abspath(each)) == folder
        and record[each] not in (WRITTEN, ABSENT)
    }
    at_home = folder == os.getcwd() or ".py" in suffixes
    if not at_home or PurePath(pattern) != listings.folder_of(pattern) / "*":
        return news
    alike = (each for each in listings.matches(pattern) if PurePath(each).suffix in suffixes)
    return news & listings.marks(pattern, (each for each in alike if not each.endswith(".py")))


def _place_of(name: str) -> str | PurePath:
    return listings.folder_of(name.removeprefix(LISTING)) if name.startswith(LISTING) else name


def _moved(name: str, moves: Mapping[PurePath, PurePath]) -> str:
    prefix = next((each for each in _BEFORE_PATHS if name.startswith(each)), "")
    path = PurePath(name.removeprefix(prefix))
    home = next((each for each in path.parents if each in moves), None)
    return name if home is None else f"{prefix}{moves[home] / path.relative_to(home)}"


class Recorder:
    """Takes what workers have observed into a manifest."""

    def __init__(self, config: Config, arriving: deque[tuple[str, Record]]) -> None:
        self._arriving, self._waiting = arriving, list[tuple[Who, Record]]()
        self._looked_up = dict[str, str]()
        self._by_owner = defaultdict[str, list[Who]](list)
        self._unwatched = dict[tuple[Who, str], object]()
        for each in (*config.codemakers, *config.solvers):
            who = each.spec.kind, each.label
            for owner in each.spec.packed.owner.split():
                self._by_owner[owner].append(who)
            self._unwatched |= {(who, path): _stamp(path) for path in each.spec.unwatched}
            # A folder in which people work holds much else, such as the config and other plugins.
            homes = [
                Path.cwd(),
                config.files.folder,
                *(file.path for file in each.spec.packed.files),
            ]
            for folder in each.spec.folders:
                if not any(home.is_relative_to(os.path.abspath(folder)) for home in homes):
                    self._unwatched[who, FOLDER + folder] = _stamp(FOLDER + folder)
                    self.add(who, {FOLDER + folder: self._look_up(FOLDER + folder)})

    def add(self, who: Who, record: Record) -> None:
        self._waiting.append((who, record))

    def updated(self, manifest: Manifest) -> Manifest:
        """The very same manifest, if there is no news."""
        while self._arriving:
            owners, seen = self._arriving.popleft()
            record = {name: digest or self._look_up(name) for name, digest in seen.items()}
            self._waiting += [(who, record) for e in owners.split() for who in self._by_owner[e]]
        for (who, path), stamp in list(self._unwatched.items()):
            if _stamp(path) != stamp:  # while the entrant plays, so that is who writes it
                del self._unwatched[who, path]
                self.add(who, {path: WRITTEN})
        if not self._waiting:
            return manifest
        code = {kind: dict(side) for kind, side in manifest.code.items()}
        for (kind, label), record in self._waiting:
            if label in code.get(kind, ()):
                code[kind][label] = merged(code[kind][label], record)
        self._waiting.clear()
        return manifest if code == manifest.code else replace(manifest, code=code)

    def _look_up(self, name: str) -> str:
        if name not in self._looked_up:
            self._looked_up[name] = fingerprint(name) or ""
        return self._looked_up[name]


def unsteady(manifest: Manifest) -> list[str]:
    """The files that changed while they were being read for games."""
    records = (each for side in manifest.code.values() for each in side.values())
    names = {name for each in records for name, digest in each.items() if digest == UNSTEADY}
    return sorted(name.removeprefix("./") for name in names if fingerprint(name))


def merged(record: Record, more: Record) -> Record:
    both = dict(record)
    for name, digest in more.items():
        digests = {digest, record.get(name, digest)}
        if name.startswith(LISTING):  # `still_true` asks who wrote what has come since
            both[name] = " ".join(sorted(set.intersection(*({*e.split()} for e in digests))))
        else:
            both[name] = WRITTEN if WRITTEN in digests else UNSTEADY if len(digests) > 1 else digest
    return both


def _stamp(name: str) -> object:
    if name.startswith(FOLDER):
        return [(each, stamp_of(each)) for each in listings.files_in(name.removeprefix(FOLDER))]
    return stamp_of(name)
