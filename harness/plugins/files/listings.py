"""What a folder holds, apart from what comes and goes as runs are played there."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from itertools import islice
from pathlib import Path, PurePath

MOST_FILES = 5_000
_PASSING = ("__pycache__", ".pyc", "~", "-journal", "-wal", "-shm")


def matches(pattern: str) -> Iterator[str]:
    """The paths that fit a glob pattern. Hidden files, empty folders and runs do not count."""
    is_run = cache(_is_run)
    for path in glob.iglob(pattern, recursive=True):
        in_a_run = any(map(is_run, Path(path).parents))
        if not (path.endswith(_PASSING) or in_a_run or _holds_only_runs(Path(path))):
            yield path


def _is_run(folder: Path) -> bool:
    return os.path.isfile(folder / "manifest.json") and os.path.isfile(folder / "run.log")


def _holds_only_runs(path: Path) -> bool:
    with suppress(OSError):
        return path.is_dir() and (_is_run(path) or all(map(_holds_only_runs, path.iterdir())))
    return False


def files_in(folder: str) -> list[str]:
    """At any depth. A folder with too many to watch gives none."""
    found = filter(os.path.isfile, matches(os.path.join(glob.escape(folder), "**")))
    files = sorted(islice(found, MOST_FILES + 1))
    return files if len(files) <= MOST_FILES else []


def folder_of(pattern: str) -> PurePath:
    """The part before the first wildcard."""
    parents = PurePath(pattern).parents
    return next((each for each in parents if not glob.has_magic(str(each))), PurePath())


def marks(pattern: str, paths: Iterable[str | PurePath]) -> set[str]:
    """A short hash for each path below the pattern's folder, which stays if that folder moves."""
    folder = folder_of(pattern)
    inside = (e.relative_to(folder) for e in map(PurePath, paths) if e.is_relative_to(folder))
    return {sha256(os.fsencode(each.as_posix())).hexdigest()[:8] for each in inside}
