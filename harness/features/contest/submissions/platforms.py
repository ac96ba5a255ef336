"""The names that Moodle, Canvas and the tools for GitHub give to what students hand in.

Which of them a download is from is decided once, from all of its names: a student's own file may be
called anything.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from math import log
from statistics import median
from typing import NamedTuple

from harness.features.contest.submissions.archive import File, Folder, Item

# As Moodle's mod/assign/classes/downloader.php and Canvas's lib/content_zipper.rb write them.
_MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?")
_CANVAS_REST = r"_((?P<number>\d+)_(?P<file>.+)|(?P<page>(text|link)\.html))"
_CANVAS = re.compile(rf"_((?i:late)_)?(?P<id>\d+){_CANVAS_REST}")
_CANVAS_ANONYMOUS = re.compile(rf"(LATE_)?(?P<name>anon_(?P<id>[^_]+)){_CANVAS_REST}")
_DATE = re.compile(r"20\d\d_(0?\d|1[012])")
# `gh classroom clone` of GitHub Classroom, and `gh teacher download` of Classroom 50.
_CLONES = re.compile(r"(.+?)(-submissions|_submissions_\d{4}_\d\d_\d\d_T_\d\d_\d\d_\d\d)")
_IN_A_REPOSITORY = {".git", ".github", ".gitignore", "README.md"}
SCORES = "scores.csv"
"""Classroom 50 writes it beside the repositories."""


class Owner(NamedTuple):
    name: str
    id: str | None
    """The platform's number for the student, or "" for a group that has none."""
    file: str = ""
    """The name that the student gave it."""
    upload: int = 0
    """Canvas's number for the file. That of a later one is higher."""


def numbered_owners(items: Mapping[str, Item]) -> dict[str, Owner]:
    """Whose each item is, if these are a download from Moodle or Canvas. Others may lie beside."""
    moodle = {
        name: Owner(match["name"], match["id"] or "", match["file"] or "")
        for name in items
        if (match := _MOODLE.fullmatch(name))
    }
    return moodle | _canvas_owners({name: items[name] for name in items if name not in moodle})


def _canvas_owners(items: Mapping[str, Item]) -> dict[str, Owner]:
    files = (name for name, item in items.items() if isinstance(item, File))
    readings = {name: found for name in files if (found := list(_canvas_readings(name)))}
    sure = [found[0] for found in readings.values() if len(found) == 1]
    firsts = Counter(name for name, _ in {found[0][:2] for found in readings.values()})
    owners = {
        name: _likeliest(found, sure, firsts[found[0].name]) for name, found in readings.items()
    }
    # A platform's numbers are no dates, and no two students have the same, nor files of two.
    real = [e for e in owners.values() if not _DATE.fullmatch(f"{e.id}_{e.upload}")]
    people, uploads = {e[:2] for e in real}, {(e.upload, e.id) for e in real if e.upload}
    unique = len({id for _, id in people}) == len(people) and len(dict(uploads)) == len(uploads)
    # Among many other names, only numbers as long as a school's are no accident.
    long = all(len(str(each.id)) > 3 and not 0 < each.upload < 10_000 for each in real)
    if not unique or (2 * len(real) < len(items) and not long):
        return {}
    if len({name for name, _ in people}) == 1 and _are_many_peoples(real):
        return {}
    return {name: owner for name, owner in owners.items() if owner in real}


def _are_many_peoples(owners: list[Owner]) -> bool:
    """As `cs_101_7_ann.py` and `cs_101_8_bo.py` are, which only begin alike."""
    found = (re.match(r"(.*?)(-\d+)?\.(py|ipynb|zip)\b", each.file.lower()) for each in owners)
    programs = {each[1] for each in found if each}
    return len(programs) > 1 and not programs & {"solver", "main"}


def _canvas_readings(name: str) -> Iterator[Owner]:
    """A group's name may end in a number, and a file's own name may begin with one."""

    def owner(who: str, match: re.Match[str]) -> Owner:
        return Owner(who, match["id"], match["file"] or match["page"], int(match["number"] or 0))

    if match := _CANVAS_ANONYMOUS.fullmatch(name):
        yield owner(match["name"], match)
        return
    for at in (at for at, each in enumerate(name) if each == "_" and at):
        if re.search(r"_\d+_|_(?i:late)$", name[:at]):  # Canvas writes no such name
            return
        if match := _CANVAS.fullmatch(name, at):
            yield owner(name[:at], match)


def _likeliest(readings: list[Owner], sure: list[Owner], namesakes: int) -> Owner:
    """The reading whose numbers are most like those of the download's other files.

    `namesakes` is how many students would have the name of the first reading.
    """
    if len(readings) == 1:
        return readings[0]
    if same := [each for each in readings if any(each[:2] == other[:2] for other in sure)]:
        return same[0]
    if not (known := [each for each in sure if str(each.id).isdigit() and each.upload]):
        first, second = readings[:2]  # groups are counted from 1, and users are many
        counter, user_id = len(str(first.id)), len(str(second.id))
        return (
            second
            if counter <= 2 < user_id or (namesakes > 1 and counter <= 3 < user_id)
            else first
        )
    user, upload = median(int(str(e.id)) for e in known), median(e.upload for e in known)

    def distance(each: Owner) -> float:
        pairs = (int(str(each.id)), user), (each.upload or upload, upload)
        return sum(abs(log((number + 1) / (usual + 1))) for number, usual in pairs)

    return min(readings, key=distance)


def prefix_of_clones(title: str) -> str:
    """What begins each repository's name, if this is that of a folder of clones."""
    return f"{match[1]}-" if (match := _CLONES.fullmatch(title)) else ""


def logins(title: str, items: Mapping[str, Item]) -> dict[str, str]:
    """The student of each repository, which is named ASSIGNMENT-LOGIN."""
    folders = {name: each for name, each in items.items() if isinstance(each, Folder)}
    prefix = prefix_of_clones(title)
    if not (prefix and any(name.startswith(prefix) for name in folders)):
        if SCORES not in items:
            folders = {name: e for name, e in folders.items() if _IN_A_REPOSITORY & e.keys()}
        if len(folders) <= max(1, len(items) / 2):
            return {}
        words = zip(*(name.split("-")[:-1] for name in folders), strict=False)
        prefix = "".join(f"{each[0]}-" for each in takewhile(lambda same: len({*same}) == 1, words))
        if any(len(name) < len(prefix) + 2 or name[len(prefix) :].isdigit() for name in folders):
            return {}  # student-1 and team-a are names
    return {
        name: re.sub("-(main|master)$", "", name[len(prefix) :])
        for name in folders
        if prefix and name.startswith(prefix) and name != prefix
    }
