"""Loading compiled kernels: only for work that repays it, and off the move clock.

Importing numba takes half a second and a first compile many, so a module of kernels is imported
only through `load`. Its entry points carry signatures, which makes the import do all the compiling,
or all the reading of numba's cache.
"""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypeVar, cast
from zlib import crc32

from harness.disk import cache_folder
from harness.game.board import Board
from harness.game.clock import clock
from harness.game.errors import HarnessError
from harness.game.printing import describe
from harness.notices import notices

F = TypeVar("F", bound=Callable[..., Any])
Caching = Literal["read", "add", "replace", "none"]

# A table gives about a billion scorings a second.
WORTH_LOADING, WORTH_COMPILING = 1.5e9, 20e9


class NoKernels(HarnessError):
    """numba cannot compile on this machine. That is no strategy's fault."""


class _WouldCompile(BaseException):
    """Not an `Exception`, which numba would take for a fault in the kernel."""


@dataclass
class _Process:
    scorings: float = 0  # that tables have been asked for
    caching: Caching = "read"  # of the kernels that are being imported


_process = _Process()


def kernels_for(name: str, board: Board, scorings: float) -> ModuleType | None:
    """The module of kernels for so much work on a board, or None if its table should do it.

    The table serves until the work of this process adds up to what the kernels cost. Both ways
    give the same answers.
    """
    if not board.suits_kernels:
        return None
    if not board.tabled:
        return load(name)
    _process.scorings += scorings
    if _process.scorings > WORTH_COMPILING:
        return _load_if_possible(name)
    if _process.scorings > WORTH_LOADING:
        return _load_once_if_compiled(name)
    return sys.modules.get(f"{__package__}.{name}")


def expect_work(name: str, board: Board, scorings: float) -> None:
    """Load now what `kernels_for` would load in the course of so much work."""
    if board.suits_kernels and scorings > WORTH_LOADING:
        _load_once_if_compiled(name)


@cache
def load(name: str) -> ModuleType:
    """A module of kernels in this package, compiled first if need be. Raises `NoKernels`."""
    if (module := _read(name)) is not None:
        return module
    with clock.loading(), ExitStack() as stack:
        from filelock import FileLock

        notices.info("Compiling kernels, which takes some seconds. Later runs reuse them.")
        with suppress(OSError):  # without a cache folder, processes just compile side by side
            cache_folder().mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(cache_folder() / f"{name}.lock"))
        for caching in ("add", "replace"):  # the second mends a damaged cache
            with suppress(Exception):
                return _import(name, caching)
        try:
            module = _import(name, "none")
        except Exception as error:
            raise NoKernels(
                f"numba cannot compile the kernels that big boards and exact search need "
                f"({describe(error)}). Install it afresh: pip install --force-reinstall numba"
            ) from error
        notices.info("The kernels cannot be kept. Set NUMBA_CACHE_DIR to a folder you can write.")
        return module


def load_if_compiled(name: str) -> ModuleType | None:
    """A module of kernels, or None unless numba's cache has them all."""
    # Asking numba costs half a second. Its cache is in this folder, unless that is read-only.
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).parent)
    index = f"{name.rpartition('.')[2]}.v{_stamp_of_sources():08x}.*.nbi"
    elsewhere = folder.exists() and not os.access(folder, os.W_OK)
    return _read(name) if elsewhere or any(folder.rglob(index)) else None


def _read(name: str) -> ModuleType | None:
    with clock.loading(), suppress(_WouldCompile, Exception):
        return _import(name, "read")
    return None


_load_once_if_compiled = cache(load_if_compiled)


@cache
def _load_if_possible(name: str) -> ModuleType | None:
    with suppress(NoKernels):
        return load(name)
    return None


def _import(name: str, caching: Caching) -> ModuleType:
    with ExitStack() as stack:
        if gc.isenabled():  # the compiler makes millions of objects, and little garbage
            gc.disable()
            stack.callback(gc.enable)
        import numba
        from numba.core import event

        def refuse() -> None:
            raise _WouldCompile

        # NUMBA_DISABLE_JIT is for a plugin's own kernels. Ours have no form in Python.
        stack.callback(setattr, numba.config, "DISABLE_JIT", numba.config.DISABLE_JIT)
        numba.config.DISABLE_JIT, _process.caching = False, caching
        _pause_clock_while_compiling()
        if caching == "read":
            stack.enter_context(event.install_listener("numba:compile", _listener(refuse)))
            stack.enter_context(_without_the_compiler())
        return import_module(f"{__package__}.{name}")


def kernel(signature: Any = None, **options: Any) -> Callable[[F], F]:
    """Compile a function with numba. Only an entry point has a signature, and is kept on disk.

    Kernels allocate nothing, so they do without reference counting; and each wrapper that is left
    out saves time in compiling.
    """
    import numba

    entry = signature is not None
    options |= {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": not entry}

    def compiled(function: F) -> F:
        # numba notices edits to a kernel's own file only, not to those of the kernels that it
        # calls. Its cache files are named after the function, so the name carries them all.
        function.__qualname__ = f"v{_stamp_of_sources():08x}.{function.__name__}"
        kept = entry and _process.caching != "none"
        if kept and _process.caching == "replace":
            numba.njit(cache=True)(function).recompile()  # which empties the function's index
        return cast(F, numba.njit(signature, cache=kept, error_model="numpy", **options)(function))

    return compiled


@cache
def _stamp_of_sources() -> int:
    return crc32(
        b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    )


@contextmanager
def _without_the_compiler() -> Iterator[None]:
    """Spare numba importing all its compiler's libraries just to read its cache.

    That is most of the time of a load, 0.4 s in every process, and cached kernels need only the
    memory runtime. There is no public way, so `pyproject.toml` pins numba to the releases tried.
    """
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    context = cpu_target.target_context
    context.refresh = lambda: rtsys.initialize(context)
    try:
        yield
    finally:
        del context.refresh


def watch_plugin_kernels() -> None:
    """Call this after importing a plugin, which may have kernels of its own."""
    if "numba" in sys.modules:
        _pause_clock_while_compiling()


@cache
def _pause_clock_while_compiling() -> None:
    from numba.core import event

    event.register("numba:compiler_lock", _listener(clock.pause, clock.resume))


def _listener(start: Callable[[], None], end: Callable[[], None] = lambda: None) -> Any:
    from numba.core import event

    methods = {"on_start": lambda self, _: start(), "on_end": lambda self, _: end()}
    return type("Listener", (event.Listener,), methods)()
