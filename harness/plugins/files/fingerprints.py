"""What an entrant's games depend on, each thing by a name and a fingerprint.

A name is a file's path, which starts with "./" if the entrant reads it from the working folder,
or one of the prefixes below and what it is about.
"""

import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from typing import Any

from harness.plugins.files import listings, variables
from harness.plugins.files.libraries import OURS

LIBRARY, VARIABLE = "library ", "environment variable "
LISTING = "listing "
"""Before a glob pattern: which paths fit it."""
FOLDER = "folder "
"""Before a folder that is a parameter: all that is in it."""
SETTINGS = "settings file "
"""Before a `.env` file: all but the keys in it."""
PROGRAMS = "other programs"
"""A whole name: the entrant starts some, and what they read cannot be watched."""
ABSENT, WRITTEN, UNSTEADY = "absent", "written", "unsteady"
"""In place of a digest: there is no such file; the entrant writes it, so it is no input; or it
changed while the games were played."""
_MOST_BYTES = 10_000_000


def fingerprint(name: str) -> str | None:
    """As it is now: a digest, or a library's version. None for a name of no known kind."""
    if name.startswith(LIBRARY):
        return _of_library(name.removeprefix(LIBRARY))
    if name.startswith(VARIABLE):
        return variables.digest_of(name.removeprefix(VARIABLE))
    if name.startswith(LISTING):
        pattern = name.removeprefix(LISTING)
        return " ".join([".", *sorted(listings.marks(pattern, listings.matches(pattern)))])
    if name.startswith(SETTINGS):
        path = name.removeprefix(SETTINGS)
        return ABSENT if of_file(path) == ABSENT else variables.digest_of_file(path)
    if name.startswith(FOLDER):
        return _of_folder(name.removeprefix(FOLDER))
    return of_file(name) if name.startswith("./") or os.path.isabs(name) else None


def of_file(path: str | Path) -> str:
    with suppress(OSError, ValueError):
        if str(path).endswith(("-wal", "-journal")) and not os.path.getsize(path):
            return ABSENT  # SQLite makes an empty one even to read
        if os.path.isfile(path):  # reading a pipe would wait, and take what it holds
            with open(path, "rb") as opened:
                return file_digest(opened, "sha256").hexdigest()
    return ABSENT


def stamp_of(path: str) -> tuple[int, int] | None:
    """When a file was last written, and its size."""
    with suppress(OSError, ValueError):
        return (status := os.stat(path)).st_mtime_ns, status.st_size
    return None


def _of_folder(folder: str) -> str:
    """Large files go by their stamps, as the entrant may never read them."""
    found = list[object]()
    for file in listings.files_in(folder):
        large = (stamp := stamp_of(file)) and stamp[1] > _MOST_BYTES
        found += os.path.relpath(file, folder), stamp if large else of_file(file)
    return sha256(ascii(found).encode()).hexdigest()


def _of_library(name: str) -> str:
    with suppress(PackageNotFoundError):
        return version(name)
    if packages := _packages().get(name):
        return " ".join(sorted(map(version, packages)))
    # It was copied there by hand, and has no version.
    if (spec := PathFinder.find_spec(name)) is None:
        return ABSENT
    folders = spec.submodule_search_locations or ()
    files = sorted(str(file) for each in folders for file in Path(each).rglob("*.py"))
    return sha256(" ".join(map(of_file, files or [str(spec.origin)])).encode()).hexdigest()


_packages = cache(packages_distributions)


def declared_by(cls: type, arguments: Mapping[str, Any]) -> dict[str, str]:
    """What is known before any game: the modules of its class, and the files that it is given.

    Built-ins are left out, as every release plays the same games.
    """
    bases = (each for each in cls.__mro__ if each.__module__.partition(".")[0] not in OURS)
    files = [
        file
        for each in bases
        if each.__module__.partition(".")[0] not in sys.stdlib_module_names
        if (file := getattr(inspect.getmodule(each), "__file__", None))
    ]
    files += [*_paths_in(arguments), *command_paths(arguments)]
    return {str(each): of_file(each) for each in files if os.path.isfile(each)}


def folders_in(arguments: Mapping[str, Any]) -> list[str]:
    """The folders that it is given, but for the one in which its program merely runs."""
    home = arguments["folder"] if command_paths(arguments) else None
    return [str(each) for each in _paths_in(arguments) if os.path.isdir(each) and each != home]


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value.absolute()
    elif isinstance(value, Mapping | list | tuple | set):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _paths_in(each)


def command_paths(arguments: Mapping[str, Any]) -> list[Path]:
    """Each word of a `command`, as a path. What its program opens cannot be watched."""
    command, folder = arguments.get("command"), arguments.get("folder")
    if not (isinstance(command, tuple) and isinstance(folder, Path)):
        return []
    paths = [folder / str(word) for word in command]
    # An interpreter from elsewhere is no more the entrant's code than our own Python is.
    if paths[1:] and not paths[0].is_relative_to(folder):
        del paths[0]
    return paths
