"""Which of `guess` and `play` is the solver, where there are both.

The other is a draft, a helper such as `guess(codes)`, or a test such as `play(secret)`. To tell
them apart, a function is called with a probe, and stopped as soon as it uses that. A real game
would not do: the variant is not known yet, and what a solver kept of another would spoil its games.
"""

import dis
import inspect
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, NoReturn

from harness.game.coroutine import Coroutine
from harness.game.loop import GameOver, raise_after_lines
from harness.game.view import View


def loop_plays(
    guess: Callable[..., Any], play: Callable[..., Any], guess_is_later: bool, owner: type = object
) -> bool:
    """Whether `play` is the solver. If each is one, the later is. `owner` has them as methods."""
    if not _may_ask(play, owner) or (is_loop := _takes_a_view(play)) is False:
        return False
    if is_loop and (not guess_is_later or _parameter(guess) == "game"):
        return True
    return _takes_a_view(guess) is False


def is_a_loop(function: Callable[..., Any]) -> bool:
    """Whether a function is a loop, if its name alone does not settle that."""
    if _parameter(function) == "view" or not _may_ask(function, object):
        return False
    return _takes_a_view(function) is not False


def _parameter(function: Callable[..., Any]) -> str:
    return next(iter(inspect.signature(function).parameters), "")


def _may_ask(play: Callable[..., Any], owner: type) -> bool:
    """Whether it, or any code that it names, reads an attribute `ask`. No other `play` is tried."""
    waiting: list[Any] = [play, owner]
    seen: dict[int, object] = {}
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, FunctionType):
            codes = list(_with_nested(value.__code__))
            if any(map(_reads_ask, codes)):
                return True
            waiting += _named_by(value, {name for code in codes for name in code.co_names})
        elif isinstance(value, type):
            if value.__module__.partition(".")[0] not in ("harness", "builtins"):
                waiting += [*vars(value).values(), *value.__bases__]
        else:  # an instance, a method, a partial function or a decorated one
            held = ("__func__", "__wrapped__", "func")
            with suppress(Exception):
                waiting += [
                    type(value),
                    *(getattr(value, e, None) for e in held if callable(value)),
                ]
    return False


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _with_nested(each)


def _reads_ask(code: CodeType) -> bool:
    return "ask" in code.co_names and any(
        each.argval == "ask" and each.opname in ("LOAD_ATTR", "LOAD_METHOD")
        for each in dis.get_instructions(code)
    )


def _named_by(function: FunctionType, names: set[str]) -> list[object]:
    found = [function.__globals__.get(name) for name in names]
    found += [sys.modules.get(name) for name in names]  # it may import them when it is called
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is still empty
            found.append(cell.cell_contents)
    modules = [each for each in found if isinstance(each, ModuleType)]
    return found + [vars(module).get(name) for module in modules for name in names]


def _takes_a_view(function: Callable[..., Any]) -> bool | None:
    """Whether it first uses its argument as a view or a game. None if it ends with no use."""
    if inspect.iscoroutinefunction(function):
        return True
    uses: list[bool] = []

    def stop(as_view: bool) -> NoReturn:
        uses.append(as_view)
        if uses[1:]:  # a bare `except:` has swallowed the last one
            raise_after_lines(len(uses) - 1, sys._getframe(2))
        raise GameOver

    class Probe:
        def __getattr__(self, name: str) -> NoReturn:
            stop(name == "ask" or hasattr(View, name))

        def _as_another_thing(self, *_: object, **__: object) -> NoReturn:
            stop(False)

        __len__ = __iter__ = __getitem__ = __contains__ = __call__ = _as_another_thing
        __eq__ = __index__ = __lt__ = __gt__ = _as_another_thing
        __hash__ = object.__hash__

    keyboard, tracing, sys.stdin = sys.stdin, sys.gettrace(), Probe()
    try:
        with suppress(Exception, GameOver, SystemExit), redirect_stdout(io.StringIO()):
            Coroutine().start(function, Probe())
    finally:
        sys.stdin = keyboard
        sys.settrace(tracing)
    return uses[0] if uses else None
