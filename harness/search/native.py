"""Loading compiled kernels: late, off the move clock, and compiled by one process at a time.

Importing numba takes half a second and a first compile several, so a module of kernels is imported
only inside `with loading():`. Its entry points carry signatures, which makes the import do all the
compiling, or all the reading of numba's cache.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, TypeVar, cast

from harness.game.clock import clock

F = TypeVar("F", bound=Callable[..., Any])

notices = logging.getLogger("harness.notice")
"""Records of this logger are meant for the person who is waiting."""


def kernel(signature: Any = None, **options: Any) -> Callable[[F], F]:
    """Compile a function with numba, cached on disk. Only entry points need a signature."""
    import numba

    return cast(Callable[[F], F], numba.njit(signature, cache=True, error_model="numpy", **options))


@contextmanager
def loading() -> Iterator[None]:
    """Surround the import of a module of kernels."""
    with clock.paused(), ExitStack() as stack:
        from filelock import FileLock
        from numba.core import event
        from platformdirs import user_cache_path

        _pause_clock_while_compiling()
        with suppress(OSError):  # without a cache folder, processes just compile side by side
            folder = user_cache_path("codebreaker-harness", ensure_exists=True)
            stack.enter_context(FileLock(folder / "kernels.lock"))
        announce = cache(lambda: notices.info("Compiling kernels; later runs will reuse them."))
        stack.enter_context(event.install_listener("numba:compile", _listener(announce)))
        yield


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
