"""Importing a plugin from a real folder: where it lies, or where its files were unpacked.

The modules beside it are found by Python's own finder. Ours only says which folders to look in,
and keeps two folders that are imported into one process from getting each other's modules.
"""

import importlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from harness.disk import decode
from harness.game.clock import CALL_ID, PAUSES, TICK, clock
from harness.plugins.files import scratch
from harness.plugins.files.libraries import is_library

IMPORTING = -100
"""The call id of an import that is being tried. Those of its steps count down from here."""
_SPAWN = "multiprocessing.spawn"  # which is imported just before the first such child starts

as_read: dict[Path, bytes] = {}
"""The texts with which a run began. An edit while it is played must not reach a new worker."""
_unpacked: dict[Path, tuple[Path, set[Path]]] = {}
"""For each folder that this machine lacks: its stand-in, and the files that were put there."""
_leads: dict[str, str] = {}
"""By module name, the files that `extend_path_for_children` has yet to write."""


def source_of(data: bytes) -> str:
    """The text of a module, in whichever encoding it was saved."""
    return data.decode() if data.isascii() else decode(data)  # which takes 0.1 s to load


def place_of(folder: Path, contents: Mapping[Path, bytes]) -> Path:
    """The folder itself if this machine has its files, or else a temporary one that does."""
    if folder not in _unpacked and folder.is_absolute() and all(map(Path.is_file, contents)):
        as_read.update(contents)
        return folder
    place, written = _unpacked.setdefault(folder, (scratch.unused_path(), set()))
    scratch.make(place)
    for path in contents.keys() - written:
        written.add(path)
        # A name may be taken already, or be one that this system does not allow.
        with suppress(OSError):
            (file := place / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            with file.open("xb") as opened:
                opened.write(contents[path])
    return place


def without_temporary_folders(text: str) -> str:
    """Their names would make a traceback differ from run to run, and mean nothing to its reader."""
    for place, _ in _unpacked.values():
        text = text.replace(f"{place}{os.sep}", "")
    return text


@dataclass
class _Folder:
    """The plugin files of one folder."""

    search: list[str]
    """Where their imports are looked for."""
    modules: dict[str, ModuleType] = field(default_factory=dict)
    texts: dict[Path, bytes] = field(default_factory=dict)
    """Of the modules that the latest import read."""

    def spec_of(self, name: str) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self.search)


class _Loader(SourceFileLoader):
    """Keeps no bytecode, which Python would take for current after a quick edit."""

    def __init__(self, name: str, path: str, folder: _Folder) -> None:
        super().__init__(name, path)
        self._folder = folder

    def get_code(self, fullname: str | None = None) -> CodeType:
        path = Path(self.path)
        text = self._folder.texts[path] = as_read.get(path) or path.read_bytes()
        return compile(source_of(text), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._folder.modules[self.name] = module


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self.folders: dict[Path, _Folder] = {}
        self.current: _Folder | None = None
        """The folder of the plugin file that is being imported."""
        self.for_children = False
        """Whether plugins play in this process, so that `sys.path` is ours to extend."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == _SPAWN and self.for_children and not self.current:
            extend_path_for_children(spawning=True)
        top = fullname.partition(".")[0]
        folders = [self.current] if self.current else self.folders.values()
        holders = [each for each in folders if top in each.modules or each.spec_of(top)]
        if not holders or is_library(top):
            return None
        if holders[1:] and any(getattr(each.spec_of(top), "origin", None) for each in holders):
            raise ImportError(
                f'{holders[0].search[0]} and {holders[1].search[0]} each have a module "{top}", '
                "and their plugins share a process. Import it at the top of the file, or rename one"
            )
        spec = PathFinder.find_spec(fullname, path or holders[0].search)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(fullname, spec.origin, holders[0])
        elif spec and not spec.origin and not path and PathFinder.find_spec(fullname):
            return None  # a mere folder yields to any module of its name
        return spec

    def hide_shared_names(self) -> None:
        """Have Python ask us again for any module that another folder has too."""
        for folder in self.folders.values():
            others = [each for each in self.folders.values() if each is not folder]
            for name, module in folder.modules.items():
                top = name.partition(".")[0]
                if sys.modules.get(name) is module and any(e.spec_of(top) for e in others):
                    del sys.modules[name]
                    if not getattr(sys.modules.get(top), "__file__", None):
                        sys.modules.pop(top, None)


_finder = _Finder()


def import_once(
    name: str, folder: Path, search: Sequence[Path], load: Callable[[], ModuleType]
) -> ModuleType:
    """The module that `load` makes, whose own imports are looked for in the folders `search`."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    own = _finder.folders.setdefault(folder, _Folder([str(each) for each in search]))
    if name not in own.modules:
        _finder.hide_shared_names()
        sys.modules.update(own.modules)
        _finder.current, own.texts = own, {}
        try:
            with _process_kept_usable(own.search[0]):
                own.modules[name] = load()
        finally:
            _finder.current = None
            _finder.hide_shared_names()
    return own.modules[name]


def run_file(name: str, path: Path) -> ModuleType:
    """For `import_once`: run a file as the module of this name."""
    assert _finder.current
    loader = _Loader(name, str(path), _finder.current)
    spec = spec_from_file_location(name, path, loader=loader, submodule_search_locations=None)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    top, source = name.partition(".")[0], source_of(_finder.current.texts[path])
    if top == name:
        _leads[top] = f"__file__ = {str(path)!a}\nexec(compile({source!a}, __file__, 'exec'))"
    else:
        _leads[top] = f"__path__ = {getattr(sys.modules.get(top), '__path__', [])!a}"
    return module


@contextmanager
def _process_kept_usable(folder: str) -> Iterator[None]:
    """Undo whatever an import does that would stop this process."""
    paths, depth = list(sys.path), sys.getrecursionlimit()
    timed = sys.platform != "win32" and signal.getitimer(signal.ITIMER_REAL)[0]
    sys.path.append(folder)  # for code that reads it; last, to hide nothing
    try:
        yield
    finally:
        sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))
        if folder in sys.path:
            del sys.path[max(at for at, each in enumerate(sys.path) if each == folder)]
        sys.path += [each for each in paths if each not in sys.path]
        if sys.platform != "win32" and not timed:
            signal.alarm(0)


def begin_step(step: int, fresh_time: bool) -> None:
    """Tell the supervisor how far an import has come, if it is being tried."""
    shared = clock.shared
    if shared[CALL_ID] <= IMPORTING and not shared[PAUSES]:
        shared[TICK] += fresh_time
        shared[CALL_ID] = IMPORTING - step


def modules_read_in(folder: Path) -> dict[Path, bytes]:
    """The files that the latest import from a folder read there."""
    texts = _finder.folders[folder].texts if folder in _finder.folders else {}
    return {path: text for path, text in texts.items() if path.is_relative_to(folder)}


def extend_path_for_children(spawning: bool = False) -> None:
    """Let a child of `multiprocessing`, which gets `sys.path`, import this process's plugins.

    It imports a plugin file by its module's name, so a small file of that name leads to it.
    """
    _finder.for_children = True
    path = [each for folder in _finder.folders.values() for each in folder.search]
    if _leads and (spawning or _SPAWN in sys.modules):
        with suppress(OSError):
            scratch.make(place := scratch.unused_path())
            path.append(str(place))
            while _leads:
                name, text = _leads.popitem()
                (place / f"{name}.py").write_text(text, encoding="utf-8")
    sys.path += [each for each in path if each not in sys.path]


def forget_plugin_files() -> None:
    """Have the next import of any plugin file, or of its neighbours, read and run it afresh."""
    for folder in _finder.folders.values():
        for name in folder.modules:
            sys.modules.pop(name, None)
    for known in (_finder.folders, as_read, _unpacked, _leads):
        known.clear()
    importlib.invalidate_caches()


def reference_to(value: Any) -> tuple[Any, tuple[Path, str, str]] | None:
    """How to pickle a class or a function of a plugin's folder, so that no namesake is loaded."""
    for place, folder in _finder.folders.items():
        with suppress(KeyError, AttributeError):
            if attrgetter(value.__qualname__)(folder.modules[value.__module__]) is value:
                return _find, (place, value.__module__, value.__qualname__)
    return None


def _find(place: Path, module: str, name: str) -> Any:
    known = _finder.folders[place].modules if place in _finder.folders else {}
    return attrgetter(name)(known.get(module) or importlib.import_module(module))
