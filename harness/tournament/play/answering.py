"""The side of a solver that plays out of process: it is told feedback, and answers with guesses.

Its process is never given a secret, the seed or the codemaker.
"""

import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from harness.config.limits import Limits
from harness.game.clock import CALL_ID, clock
from harness.game.feedback import Row
from harness.game.referee import plain_reply
from harness.game.view import View
from harness.plugins.global_random import States
from harness.tournament.children import children
from harness.tournament.play.guard import BATCH, Failure, Fault
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.open_matchup import OpenMatchup, Player
from harness.tournament.play.side_by_side import SideBySide
from harness.tournament.play.tasks import OpenMatchups

_LEFT_IN_PEACE = 77  # the exit status of a copy whose game is over
_MOST_ROWS = 20_000


class Move(NamedTuple):
    game_id: int
    first: bool
    as_tree: bool
    history: tuple[Row, ...]
    guesses_left: int
    rejected: str | None


class Answer(NamedTuple):
    reply: object = None
    note: str | None = None
    failure: Failure | None = None
    doubt: str | None = None


class Answerer(OpenMatchup):
    """Holds the solver's open games."""

    def __init__(self, matchup: Matchup, key: int, failures: Mapping[int, Failure]) -> None:
        super().__init__(matchup, key=key)
        self.solver.guard.failures = failures
        self._players: dict[int, Player] = {}
        self._batch: SideBySide
        self._row = lru_cache(_MOST_ROWS)(self._new_row)
        self._random_states: dict[int, States] = {}

    def answer(self, move: Move) -> Answer:
        if move.first:
            if not self.matchup.slow:
                self.global_random.keep_seeding()
            self._players[move.game_id] = self.new_player(move.game_id, move.as_tree)
        solve, rng = self._players[move.game_id]
        view = View(self.variant, move.history, rng, move.guesses_left, move.rejected)
        if self.matchup.slow and not move.first:  # other games have had their turns since
            self.global_random.resume(self._random_states.pop(move.game_id))
        try:
            reply = plain_reply(solve(view))
        except Fault as fault:
            return Answer(failure=fault.failure)
        if self.matchup.slow:
            self._random_states[move.game_id] = self.global_random.suspend()
        return Answer(reply, view.noted, None, self.doubt)

    def answer_some(self, moves: list[Move], open_games: set[int]) -> dict[int, Answer]:
        """Start on these moves, and give the answers that are ready, to these or earlier ones."""
        self._players = {game: self._players[game] for game in open_games & self._players.keys()}
        for game in self._random_states.keys() - open_games:
            del self._random_states[game]
        if not self.matchup.slow:
            return {move.game_id: self.answer(move) for move in moves}
        for move in moves:
            self.open_calls.start(move.game_id, self.answer, move)
        return self.open_calls.run(0.1)

    def set_up(self) -> dict[str, float]:
        """Make the solver, and give the timings of that."""
        with suppress(Fault):  # which its first move raises again
            self.solver.sample()
        return self.take_timings()

    def answer_batch(
        self, games: list[int], rows: list[tuple[int, int]] | None
    ) -> list[int] | None:
        """The next guess of each game after these (guess, feedback byte); None if one is odd.

        Without rows, a batch begins. One guarded call will do, as a fault sends all its games to
        the referee.
        """
        board, guard = self.variant.board, self.solver.guard
        try:
            if rows is None:
                self.solver.sample()
                self._batch, self.repeating = SideBySide(self, games), len(games) > 1
            else:
                self._batch.tell(games, map(self._row, rows))
            replies = guard.once(BATCH, self._batch.ask, games)
        except Fault:
            return None
        guard.calls += len(games) - 1
        index = board.numbered.get if board.spelt else board.index
        places = [index(reply) if type(reply) is str else None for reply in replies]
        return None if None in places else places  # type: ignore[return-value]

    def _new_row(self, numbers: tuple[int, int]) -> Row:
        rule, (guess, byte) = self.variant.feedback_rule, numbers
        return rule.row(self.variant.board.code(guess), rule.by_byte[byte])

    def end_batch(self) -> bool:
        """Whether its games are those that the solver plays one after another."""
        if self.answer_batch([], []) is None:
            return False
        guard, same = self.solver.guard, True
        timings = guard.calls, guard.seconds, guard.waited
        try:
            if len(self._batch.games) > 1:
                same = guard.once(BATCH, SideBySide.same_one_after_another, self._batch)
        except Fault:
            same = False
        (guard.calls, guard.seconds, guard.waited), self.repeating = timings, False
        return same and not self.global_random.missed_a_draw()

    def fork(self) -> int | None:
        """Go on as a copy of this process, whose id is given, until `leave`; None if it cannot."""
        try:
            self.solver.sample()
        except Fault:
            return None
        # A copy would lack the threads, and share the children, which could remember for it.
        if sys.platform != "linux" or len(os.listdir("/proc/self/task")) > 1 or children():
            return None
        if not (copy := os.fork()):
            return os.getpid()
        status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        if status == _LEFT_IN_PEACE and not clock.shared[CALL_ID]:
            super().take_timings()
            return os.getpid()  # which answers `leave`
        if status < 0:
            signal.raise_signal(-status)
        os._exit(status)

    def leave(self) -> None:
        os._exit(_LEFT_IN_PEACE)

    def take_timings(self) -> dict[str, float]:
        timings = super().take_timings()
        return {name: timings[name] for name in ("calls", "seconds", "cpu_seconds")}


@dataclass(frozen=True)
class Tell:
    """The task that calls a method of the worker's `Answerer`, or makes it."""

    method: Callable[..., Any]
    arguments: tuple[Any, ...]
    limits: Limits
    topic: str
    owner: str

    def run(self, matchups: OpenMatchups) -> Any:
        if matchups.current is None:
            matchups.current = matchups[0] = self.method(*self.arguments)
            return None
        matchups.current.solver.guard.start_timing()
        return self.method(matchups.current, *self.arguments)
