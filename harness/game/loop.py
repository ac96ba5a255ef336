"""A solver that is written as a loop, `play(game)`, and is asked like one that defines `guess`.

The loop runs as a `Coroutine`. Its `ask` hands a guess to the caller, and waits for the next view.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from types import FrameType
from typing import Any

from harness.game.coroutine import Coroutine, hand_over
from harness.game.errors import HarnessError, Unavailable
from harness.game.feedback import Row, Told
from harness.game.view import View

_MOST_TRIES = 50
_SWALLOWS = (
    "play() went on after its game was over. ask() ends a game by an exception, which a bare "
    '"except:" swallows. Write "except Exception:"'
)

_OTHER_THREAD = (
    "game.ask() works only in the thread that runs play(). Let other threads return their "
    "guesses, and ask in play()"
)


class GameOver(BaseException):
    """Ends the loop, and lets its `finally` blocks run."""


class Game:
    """All that a `View` has, kept current, and `ask`."""

    def __init__(self, view: View) -> None:
        self._view, self._over, self._swallowed = view, False, 0

    # The usual ones, for which `__getattr__` would be slow.
    variant: Any = property(attrgetter("_view.variant"))
    history: Any = property(attrgetter("_view.history"))
    candidates: Any = property(attrgetter("_view.candidates"))
    rng: Any = property(attrgetter("_view.rng"))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._view, name)

    def ask(self, guess: str) -> Told:
        """Play a guess, and get its feedback. After a win or the last row, this does not return.

        An illegal guess raises `HarnessError`, and uses no row.
        """
        if self._over:
            self._swallowed += 1
            if self._swallowed <= _MOST_TRIES:
                raise_after_lines(self._swallowed, sys._getframe(1))
                raise GameOver
        try:
            feedback = hand_over(guess)
        except AttributeError:  # there is no coroutine to stop
            # No `HarnessError`, which a loop would take for an illegal guess, and try again.
            raise RuntimeError(_OTHER_THREAD) from None
        if feedback is None:
            if self._over:  # raised here, as greenlet's own `throw` takes a tenth of a quick game
                raise GameOver
            raise HarnessError(f"the guess {guess!r} is illegal: {self._view.rejected}")
        return feedback

    def __repr__(self) -> str:
        return repr(self._view)


def raise_after_lines(lines: int, frame: FrameType | None) -> None:
    """Tried with more and more lines, this meets one that lies outside every `try`."""

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        if event == "line" and not (lines := lines - 1):
            raise GameOver
        return trace

    while frame and frame.f_back:  # the outermost is the coroutine's own
        frame.f_trace, frame = trace, frame.f_back
    sys.settrace(lambda *_: None)


def closing_view(view: View) -> View:
    """What tells a loop that the game in which it had this view is over."""
    return View(view.variant, (), view.rng, 0)


class Loop:
    """One game of a loop. It is ended by a `closing_view`, or else when nothing holds it."""

    def __init__(self, play: Callable[[Game], object]) -> None:
        self._play = play
        self._running: Any = None
        self._game: Any = None
        self._asked: object = None
        self._left = 0
        """The rows that were left when it asked that."""
        self._start: Any = None
        self._outage: Unavailable | None = None

    def guess(self, view: View) -> object:
        if not view.guesses_left:
            self.end()
            return None
        try:
            if self._running is None:
                return self._begin(view)
            if view.rejected is not None:
                return self._resume(view, None)
            if view.guesses_left != self._left - 1:
                raise HarnessError(
                    "a loop cannot follow a game whose rows are corrected or skipped"
                )
            return self._resume(view, view.last_row)
        except Unavailable as outage:  # which has ended the loop, so the next try begins it again
            self._running, self._outage = None, outage
            raise

    def _begin(self, view: View) -> object:
        """Rows that were played already are told to it, if they have its own guesses."""
        if self._start is None:
            self._start = view.rng.getstate()
        else:
            view.rng.setstate(self._start)
        history = view.history
        self._game = Game(View(view.variant, (), view.rng) if history else view)
        self._running = Coroutine()
        self._take(self._running.start(self._play, self._game))
        for count, row in enumerate(history, 1):
            earlier = View(view.variant, history[:count], view.rng)
            self._resume(view if count == len(history) else earlier, row)
        return self._asked

    def _resume(self, view: View, row: Row | None) -> object:
        if self._running.ended:
            raise HarnessError(f"play() returned {self._asked!r}, which did not win. Keep asking")
        if row is not None and row.guess != self._asked:
            self._check_same(view, row)
        self._game._view = view
        return self._take(self._running.send(row and row.feedback))

    def _check_same(self, view: View, row: Row) -> None:
        with suppress(HarnessError):
            if view.variant.read_guess(self._asked) == row.guess:
                return
        raise self._outage or HarnessError(
            f"its loop asked about {self._asked}, and cannot go on from another guess ({row.guess})"
        )

    def _take(self, reply: object) -> object:
        if reply is None and self._running.ended:
            raise HarnessError(
                "play() returned before it had won. Call game.ask() until that ends the game"
            )
        self._asked, self._left = reply, self._game._view.guesses_left
        return reply

    def end(self) -> None:
        running, self._running = self._running, None
        if running is None or running.ended:
            return
        self._game._over, tracing = True, sys.gettrace()
        try:  # noqa: SIM105, as `suppress` would slow every game
            running.send(None)
        except GameOver:
            pass
        if self._game._swallowed:
            sys.settrace(tracing)
            raise HarnessError(_SWALLOWS)

    def __del__(self) -> None:
        if self._running is not None:
            with suppress(Exception):
                self.end()

    def __deepcopy__(self, memo: dict[int, object]) -> "Loop":
        raise TypeError("a running loop cannot be copied")
