"""Calling a plain function that can stop midway, hand over a value, and go on later.

Each such call runs in a greenlet. A new one costs as much as a quick game, so they are used again.
"""

import threading
from collections.abc import Callable
from typing import Any

from greenlet import GreenletExit, getcurrent, greenlet

_MOST_IDLE = 1024
_ENDED = object()


class _Thread(threading.local):
    """A greenlet belongs to the thread that made it."""

    def __init__(self) -> None:
        self.idle: list[greenlet] = []


_thread = _Thread()


def hand_over(value: object) -> Any:
    """Inside the function: make `start` or `send` return this, and wait for the next `send`."""
    return getcurrent().parent.switch(value)  # type: ignore[union-attr]


def _serve() -> None:
    """Make one call after another. How each ended goes into a list that its caller empties."""
    while True:
        function, argument, ending = hand_over(_ENDED)
        try:
            ending += function(argument), None
        except GreenletExit:
            raise
        except BaseException as error:
            ending += None, error
        del function, argument, ending


class Coroutine:
    """One call. Each method gives what it hands over or returns next, or raises what it raises."""

    __slots__ = ("_ending", "_greenlet", "ended")

    def __init__(self) -> None:
        self._ending: list[Any] = []
        self.ended = False
        if idle := _thread.idle:
            self._greenlet: Any = idle.pop()
            self._greenlet.gr_context = None
        else:
            self._greenlet = greenlet(_serve)
            self._greenlet.switch()

    def start(self, function: Callable[[Any], object], argument: object) -> object:
        return self.send((function, argument, self._ending))

    def send(self, value: object) -> object:
        running = self._greenlet
        running.parent = getcurrent()
        reply = running.switch(value)
        return self._result() if reply is _ENDED else reply

    def _result(self) -> object:
        self.ended = True
        if len(idle := _thread.idle) < _MOST_IDLE:
            idle.append(self._greenlet)
        self._greenlet = None
        if self._ending[-1] is not None:
            raise self._ending.pop()
        return self._ending[0]
