"""How a strategy travels: to a worker as bytes, and to the planner as plain data."""

import io
import json
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from types import FunctionType
from typing import Any

from harness.game.clock import clock
from harness.game.printing import describe
from harness.game.strategy import AdaptiveCodemaker, Strategy, is_loop
from harness.plugins.credentials import mask_environment, masked
from harness.plugins.files import scratch
from harness.plugins.files.fingerprints import command_paths, declared_by, folders_in
from harness.plugins.files.importing import extend_path_for_children, reference_to
from harness.plugins.files.libraries import is_users_own
from harness.plugins.files.observer import observer
from harness.plugins.files.plugin_file import PluginFile
from harness.plugins.global_random import seeded
from harness.plugins.registry import BUILTIN, Registry, summary_of
from harness.plugins.spec import Spec, brief
from harness.search.kernels.loading import watch_plugin_kernels

_RUN_PROGRAMS = ("builtin:external", "builtin:console")


def as_local_path(path: Path) -> tuple[Any, ...]:
    """How to pickle a path. Linux cannot make a WindowsPath, nor Windows a PosixPath."""
    return Path, (path.as_posix(),)


def pack(value: Any) -> tuple[bytes, list[Spec[Any]]]:
    """A pickle, and the specs that are in it.

    A class given in Python travels by value, as a worker may not find its module.
    """
    import cloudpickle

    def dump() -> tuple[bytes, list[Spec[Any]]]:
        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, each: object) -> Any:
                if isinstance(each, Spec):
                    specs.append(each)
                if type(each) is type(Path()):
                    return as_local_path(each)
                own = isinstance(each, type | FunctionType) and reference_to(each)
                return own or super().reducer_override(each)

        specs, file = list[Spec[Any]](), io.BytesIO()
        Pickler(file).dump(value)
        return file.getvalue(), specs

    names = {base.__module__ for cls in _python_classes(value) for base in cls.__mro__}
    names -= cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if is_users_own(name)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        with suppress(Exception):  # its module holds a lock, say; a reference may still work
            return dump()
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return dump()


def _python_classes(value: Any) -> Iterator[type]:
    if isinstance(value, Spec):
        yield from (each.cls for each in value.walk() if not each.use)
    elif isinstance(value, type | Strategy):
        yield value if isinstance(value, type) else type(value)
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _python_classes(each)


@dataclass(frozen=True)
class PackedSpec:
    """A pickled spec, and the plugin files that it comes from."""

    spec: bytes
    files: tuple[PluginFile, ...]
    owner: str
    """Whose code it is: equal for specs that may share a process, and "" for built-ins."""
    foreign: bool = False
    """It runs a plugin's code or another program, whose claims and changes must be checked."""
    loop: bool = False
    """It is a solver that is written as `play(game)`."""

    def open(self) -> Spec[Any]:
        with clock.paused():
            observer.opened(self.owner)
            # One import serves all matchups. The hash is the same in all workers that play them.
            with seeded(hash("import")) if self.owner else nullcontext():
                for file in self.files:
                    file.load()
                spec: Spec[Any] = pickle.loads(self.spec)
            if self.files:  # for a process that the plugin starts, which imports its modules again
                extend_path_for_children()
            observer.packages |= {each.cls.__module__.partition(".")[0] for each in spec.walk()}
            watch_plugin_kernels()
            mask_environment()
        return spec


@dataclass(frozen=True)
class Described:
    """All that planning needs of a spec, with none of its code."""

    kind: str
    use: str
    label: str
    summary: str
    written: dict[str, Any]
    arguments: dict[str, str]
    """Each as a label shows it."""
    adaptive: bool
    code: dict[str, str]
    """The SHA-256 of each file that its games are known beforehand to depend on."""
    packed: PackedSpec
    unwatched: tuple[str, ...] = ()
    """The paths that its program is given after its script. It may read them, or write them."""
    folders: tuple[str, ...] = ()
    """Those among its parameters, which it too may read or write."""
    unsendable: str = ""
    """Why it cannot be pickled, if it cannot."""
    inspected: Any = None
    """Some variants and its traits on them, if the worker that described it asked for those."""

    @classmethod
    def of(cls, spec: Spec[Any], registry: Registry) -> "Described":
        try:
            (data, specs), unsendable = pack(spec), ""
        except Exception as error:
            data, specs, unsendable = b"", [spec], describe(error)
        files, owners, code = dict[str, PluginFile](), set[str](), dict[str, str]()
        unwatched, folders = list[str](), list[str]()
        for each in specs:
            offer = registry.by_use.get((each.kind, each.use))
            declared = declared_by(each.cls, each.arguments)
            code |= {path: digest for path, digest in declared.items() if not scratch.holds(path)}
            if offer and offer.file:
                file = registry.files[offer.file]
                files[file.module] = file
                owners.add(file.module)
            elif offer is None or offer.source != BUILTIN:
                owners.add(offer.source if offer else "python:")
            words = dropwhile(lambda path: not os.path.isfile(path), command_paths(each.arguments))
            unwatched += map(str, list(words)[1:])
            folders += folders_in(each.arguments)
        for file in files.values():
            code |= file.digests()
        foreign = bool(owners) or any(each.use in _RUN_PROGRAMS for each in specs)
        packed = PackedSpec(
            data, tuple(files.values()), " ".join(sorted(owners)), foreign, is_loop(spec.cls)
        )
        arguments = {key: brief(masked(value, key)) for key, value in spec.arguments.items()}
        about = spec.kind, spec.use, spec.label, summary_of(spec.cls), spec.written, arguments
        adaptive = issubclass(spec.cls, AdaptiveCodemaker)
        kind, use, label, summary, written, arguments = plain_data(about)
        rest = code, packed, tuple(unwatched), tuple(folders), unsendable
        return cls(kind, use, label, summary, written, arguments, adaptive, *rest)


def plain_data(value: Any) -> Any:
    """A copy in which no text or number is of a plugin's own class."""
    return json.loads(json.dumps(value))
