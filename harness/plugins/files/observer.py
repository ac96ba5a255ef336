"""Watching which files, folders, variables and libraries the plugins in a worker use."""

import glob
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any
from urllib.parse import unquote

from harness.disk import cache_folder
from harness.game.clock import clock
from harness.plugins.files import importing, scratch, variables
from harness.plugins.files.fingerprints import (
    ABSENT,
    LIBRARY,
    LISTING,
    PROGRAMS,
    SETTINGS,
    UNSTEADY,
    VARIABLE,
    WRITTEN,
    fingerprint,
    of_file,
    stamp_of,
)
from harness.plugins.files.libraries import LIBRARY_FOLDERS, OURS
from harness.plugins.files.listings import MOST_FILES

_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_ROOT = Path(__file__).parents[2]
_SYSTEM = ("/dev/", "/proc/", "/sys/", "/etc/")
_STARTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn")
_LISTS = ("os.listdir", "os.scandir", "glob.glob/2", "pathlib.Path.glob", "pathlib.Path.rglob")
_EVENTS = {"open", "os.rename", "os.remove", "sqlite3.connect", *_STARTS, *_LISTS}
_EVENTS |= {"tempfile.mkdtemp", "tempfile.mkstemp"}


class Observer:
    def __init__(self) -> None:
        self.owners: set[str] = set()
        """Whose specs this process has opened. What one read, a module may keep for the others."""
        self.packages: set[str] = set()
        """The top-level modules of those specs' classes."""
        self._opened: dict[str, None] = {}
        """The files that were read since the last `take`."""
        self._updatable: dict[str, str] = {}
        """The files that it has opened both to read and to write, each with the name to blame."""
        self._temporary: set[Path] = set()
        self._new_temporary: list[Path] = []
        """Those since the last `take`. Most are gone by then, and are forgotten."""
        self.tell_at_once: Callable[[dict[str, str]], None] = lambda news: None
        """Gets the news that an input was a cache, which a kill must not lose."""
        self._asked: set[tuple[str, str]] = set()
        """The variables that installed packages have read, each after its package."""
        self._seen: dict[str, str] = {}
        self._stamps: dict[str, object] = {}
        self._told: dict[str, str] = {}
        self._modules: set[str] = set()
        self._imported = 0, ""
        """How many modules there were at the last look, and the newest."""
        self._ignored: tuple[str, ...] = ()
        self._working_folder = ""
        self._busy = threading.local()

    def start(self) -> None:
        if not self._ignored:
            own = (f"{each}{os.sep}" for each in (_ROOT, cache_folder(), *LIBRARY_FOLDERS))
            self._ignored, self._modules = (*own, *_SYSTEM), set(sys.modules)
            self._working_folder, note = os.getcwd(), self._note

            def hook(event: str, arguments: tuple[Any, ...]) -> None:  # `id()` calls it too
                if event in _EVENTS:
                    note(event, arguments)

            sys.addaudithook(hook)
            variables.watch(self._variable)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if getattr(self._busy, "now", False):
            return
        self._busy.now = True
        try:
            with suppress(Exception):  # such as for a file that is opened by its descriptor
                self._event(event, arguments, sys._getframe(2))
        finally:
            self._busy.now = False

    def _event(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        call: tuple[Any, ...] = event, *arguments
        match call:
            case "open", path, _, flags:
                self._file(path, bool(flags & _WRITING))
                if flags & os.O_RDWR:
                    self._may_update(path)
            case ("os.rename", _, path, *_) | ("os.remove", path, -1):
                self._file(path, written=True)
            case "sqlite3.connect", path:
                self._database(os.fsdecode(path))
            case "tempfile.mkdtemp" | "tempfile.mkstemp", path:
                self._temporary.add(made := Path(os.path.abspath(os.fsdecode(path))))
                self._new_temporary.append(made)
            case "os.listdir" | "os.scandir", folder if not _is_a_search(caller):
                self._listing(folder, "*")
            case ("glob.glob/2", pattern, _, folder, None) | ("pathlib.Path.glob", folder, pattern):
                self._listing(folder, os.fsdecode(pattern))
            case "pathlib.Path.rglob", folder, pattern:
                self._listing(folder, f"**/{pattern}")
            case _ if event in _STARTS:
                self._seen[PROGRAMS] = "unwatched"

    def _file(self, given: Any, written: bool) -> None:
        name, path = self._name_of(given), os.path.abspath(os.fsdecode(given))
        if (name in self._opened and not written) or self._is_ignored(path):
            return
        if written:
            self._written(path)
        elif variables.is_their_file(path):
            self._seen[SETTINGS + name] = ""
        elif len(self._stamps) >= MOST_FILES and name not in self._seen:
            self._seen["too many files"] = UNSTEADY
        else:
            self._opened[name] = None
            self._read(name)

    def _written(self, path: str) -> None:
        news = dict.fromkeys((path, f"./{os.path.relpath(path)}"), WRITTEN)
        was_input = any(self._seen.get(name, WRITTEN) != WRITTEN for name in news)
        if was_input or len(self._seen) < 3 * MOST_FILES:
            self._seen |= news
        if was_input:
            self.tell_at_once(news)

    def _may_update(self, given: Any, suffix: str = "") -> None:
        """Such a file is an input until it changes."""
        if (name := self._name_of(given)) + suffix in self._stamps:
            self._updatable[name + suffix] = name

    def _database(self, path: str) -> None:
        if path.startswith("file:"):
            path = unquote(path.removeprefix("file:").removeprefix("//").partition("?")[0])
            path = path.lstrip("/") if os.path.splitdrive(path[1:])[0] else path
        if path not in ("", ":memory:"):
            for suffix in ("", "-wal", "-journal"):  # changes go to these first
                self._file(path + suffix, written=False)
                self._may_update(path, suffix)

    def _listing(self, folder: Any, pattern: str) -> None:
        pattern = os.path.join(glob.escape(os.fsdecode(folder or "")), pattern)
        name = LISTING + self._name_of(pattern)
        if name in self._seen or self._is_ignored(os.path.abspath(pattern)):
            return
        if len(self._seen) >= 3 * MOST_FILES:
            self._seen["too many files"] = UNSTEADY
            return
        with clock.paused():
            self._seen[name] = fingerprint(name) or ""

    def _variable(self, name: str, asker: FrameType) -> None:
        """What libraries read, such as a proxy or a number of threads, is left out."""
        package = str(asker.f_globals.get("__name__")).partition(".")[0]
        if package in OURS or not isinstance(name, str) or VARIABLE + name in self._seen:
            return
        if asker.f_code.co_filename.startswith((*LIBRARY_FOLDERS, "<frozen")):
            self._asked.add((package, name))
        elif variables.is_a_setting(name):
            self._seen[VARIABLE + name] = ""

    def _name_of(self, given: Any) -> str:
        path = os.path.normpath(os.fsdecode(given))
        relative = not os.path.isabs(path) and os.getcwd() == self._working_folder
        return f"./{path}" if relative else os.path.abspath(path)

    def _is_ignored(self, path: str) -> bool:
        """Files that were sent or unpacked are part of the plan already."""
        cached = "__pycache__" in path or path.startswith(self._ignored)
        if cached or scratch.holds(path) or Path(path) in importing.as_read:
            return True
        places = (Path(path), *Path(path).parents) if self._temporary else ()
        return not self._temporary.isdisjoint(places)

    def _read(self, name: str) -> None:
        stamp = stamp_of(name)
        if self._seen.get(name) == WRITTEN or self._stamps.get(name, ...) == stamp:
            return
        with clock.paused():
            self._stamps[name], digest = stamp, of_file(name)
        if name in self._updatable and not digest == self._seen.get(name) == ABSENT:
            for each in (name, self._updatable[name]):
                self._file(each, written=True)
                self._seen[each] = WRITTEN
        else:
            self._seen[name] = digest if self._seen.get(name, digest) == digest else UNSTEADY

    def take(self) -> dict[str, str]:
        """The fingerprints that are new. The parent looks up those that are empty."""
        if not self.owners:
            return {}
        self._busy.now = True
        try:
            for name in [*self._opened, *self._updatable]:
                self._read(name)
            while self._new_temporary:
                if os.path.exists(made := self._new_temporary.pop()):
                    with suppress(OSError, ValueError):  # it may be on another drive
                        self._written(str(made))
                else:
                    self._temporary.discard(made)
            for package, name in list(self._asked):
                if package in self.packages and variables.is_a_setting(name):
                    self._seen[VARIABLE + name] = ""
            if (imported := (len(sys.modules), next(reversed(sys.modules)))) != self._imported:
                self._imported = imported
                for name in sys.modules.keys() - self._modules:
                    self._module(name)
            self._opened.clear()
        finally:
            self._busy.now = False
        news = dict(self._seen.items() - self._told.items())
        self._told |= news
        return news

    def _module(self, name: str) -> None:
        self._modules.add(name)
        if name.startswith("multiprocessing.popen_"):  # which starts children with no audit event
            self._seen[PROGRAMS] = "unwatched"
        if not isinstance(module := sys.modules.get(name), ModuleType):
            return
        file = vars(module).get("__file__")
        if self._library(name) or not isinstance(file, str) or name.partition(".")[0] in OURS:
            return
        if not file.startswith(self._ignored) or scratch.holds(file):
            self._file(file, written=False)
            for value in list(vars(module).values()):  # it may use what the harness had imported
                owner = value.__name__ if type(value) is ModuleType else None
                self._library(owner or (value.__module__ if type(value) is type else ""))

    def _library(self, name: object) -> bool:
        top = str(name).partition(".")[0]
        file = getattr(sys.modules.get(top), "__dict__", {}).get("__file__") or ""
        if top in OURS or top in sys.stdlib_module_names or not file.startswith(LIBRARY_FOLDERS):
            return False
        self._seen[LIBRARY + top] = ""
        return True

    def opened(self, owner: str) -> None:
        """Note that a spec of this owner runs here."""
        if owner and owner not in self.owners:
            self.owners.add(owner)
            self._told.clear()


def _is_a_search(frame: FrameType | None) -> bool:
    """Whether a folder is being listed for an import, or for a pattern that is known already."""
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module == "glob" or module.startswith(("importlib", "pkg_resources")):
            return True
        if not module.startswith("pathlib"):
            return False
        if frame.f_code.co_name in ("glob", "rglob"):
            return True
        frame = frame.f_back
    return False


observer = Observer()
