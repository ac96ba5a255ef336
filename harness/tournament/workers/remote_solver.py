"""A solver that plays out of process, as the worker that holds its secrets sees it.

The worker supervises the solver's process just as it is supervised itself. In a sealed run, what
a solver remembers must be of no use to it. So unless the secrets are even and independent, each
game is played by a new copy of the process; and no game is ever shown twice to one process.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from harness.game.board import Array
from harness.game.view import View
from harness.plugins.waiting import wait_for
from harness.tournament.play.answering import Answer, Answerer, Move, Tell
from harness.tournament.play.guard import Failure, Fault, Outage, SolverLost
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.open_matchup import OpenMatchup
from harness.tournament.workers.messages import Start
from harness.tournament.workers.processes import shared_processes
from harness.tournament.workers.supervisor import Receive, Worker

_MAX_BATCH, _BATCH_SECONDS = 512, 0.1  # more open games would not stay in the cache
_QUICK_SECONDS = 2e-3
"""About what a game's messages take when each holds one move. A batch is played twice instead."""
_SLOW_BATCHES = 6


def must_forget(opened: OpenMatchup) -> bool:
    """Whether one game's secret says anything about another's."""
    record = opened.record
    if not opened.matchup.sealed:
        return False
    if record.exhaustive or record.passes > 1 or not record.even_odds:
        return True
    try:
        return opened.dealer.draw_by_odds(record.first, record.first + 1) is None
    except Fault:
        return True


class RemoteSolver:
    """`start` is how this process began, before a codemaker could change its surroundings."""

    polls = True

    def __init__(self, log: Receive, start: Start, opened: OpenMatchup) -> None:
        self.batch_size, self._start = 1, start
        self._slow_batches = self._games = 0
        self._opened, self._matchup, self._log = opened, opened.matchup, log
        self._worker: Worker | None = None
        self._copied = self._batched = False
        self._timings = Counter[str]()
        self._moves: list[Move] = []
        self._awaited: dict[int, Any] = {}

    def _tell(self, method: Callable[..., Any], *arguments: Any) -> Any:
        matchup, owner = self._matchup, self._matchup.solver.owner
        if self._worker is None:
            # From a launcher of this process's own: a copy of it would hold the secrets.
            self._worker = Worker(shared_processes(), self._log, owner, self._start)
            key, failures = self._opened.solver_key, self._opened.solver.guard.failures
            self._tell(Answerer, self._as_told(), key, failures)
        result = self._worker.run(
            Tell(method, arguments, matchup.limits, matchup.record.title, owner)
        )
        if isinstance(result, Failure):
            self.end()
            raise SolverLost(result)
        return result

    def _as_told(self) -> Matchup:
        """A process that does not poll has one game open at a time."""
        told = self._matchup.without_secrets()
        return told if self.polls else replace(told, limits=replace(told.limits, concurrency=1))

    def end(self, gently: bool = False) -> None:
        worker, self._worker, self._copied, self._batched = self._worker, None, False, False
        if worker:
            if gently:
                worker.ask_to_finish()
            worker.close(wait=gently)

    @cached_property
    def _must_forget(self) -> bool:
        return must_forget(self._opened)

    def takes_batches(self) -> bool:
        if self._slow_batches >= _SLOW_BATCHES or self._must_forget:
            return False
        try:  # its set-up is not to be taken for the time of a game
            if self._worker is None:
                self._timings.update(self._tell(Answerer.set_up))
        except SolverLost:  # its own games will tell
            return False
        return True

    def guess_batch(self, games: Array, played: Array, answers: Array) -> Array | None:
        """One message for the next row of many games. None sends them to the referee."""
        rows = None
        if played.shape[1]:
            rows = [*zip(played[:, -1].tolist(), answers[:, -1].tolist(), strict=True)]
        else:
            self._games = len(games)
        try:
            guesses = self._tell(Answerer.answer_batch, games.tolist(), rows)
        except SolverLost:  # it may have run out of memory only because the games were many
            return None
        self._batched = True
        return None if guesses is None else np.array(guesses)

    def end_batch(self) -> bool:
        """End the batch's last games. False sends all its games to the referee."""
        try:
            if not self._tell(Answerer.end_batch):
                return False
            self._timings.update(timings := self._tell(Answerer.take_timings))
        except SolverLost:
            return False
        self._batched, seconds = False, timings["seconds"] / self._games
        if self._opened.spent:  # nothing is to be paid for twice
            self._slow_batches = _SLOW_BATCHES
        elif seconds > _QUICK_SECONDS:
            self.batch_size, self._slow_batches = 1, self._slow_batches + 1
        else:  # instances that are quick to make are small, and many of them fit into memory
            most = int(_BATCH_SECONDS / max(seconds, _BATCH_SECONDS / _MAX_BATCH))
            self.batch_size, self._slow_batches = min(most, 8 * self.batch_size), 0
        return True

    def player(self, game_id: int, as_tree: bool) -> Callable[[View], object]:
        if self._batched:  # it has seen feedback of the games that are now played again
            self.end(gently=True)
        if self._must_forget:
            self._forget()
        first = True

        def solve(view: View) -> object:
            nonlocal first
            move = Move(game_id, first, as_tree, view.history, view.guesses_left, view.rejected)
            first, answer = False, self._ask(move)
            self._opened.doubt = self._opened.doubt or answer.doubt
            if answer.failure:
                kind = Outage if answer.failure.outcome == "unfinished" else Fault
                raise kind(answer.failure, by_codemaker=False)
            view.noted = answer.note
            return answer.reply

        return solve

    def _forget(self) -> None:
        if self._worker:
            self._timings.update(self._tell(Answerer.take_timings))
        if self._copied:
            self._tell(Answerer.leave)
        else:
            self.end(gently=True)
        pid = self._tell(Answerer.fork)
        self._copied = pid is not None
        if self._worker and pid:
            self._worker.pid = pid

    def _ask(self, move: Move) -> Answer:
        if self._matchup.slow and self.polls:
            self._moves.append(move)
            self._awaited[move.game_id] = self._opened.open_calls.loop.create_future()
            return wait_for(self._awaited[move.game_id])  # type: ignore[no-any-return]
        answers: dict[int, Answer] = self._tell(Answerer.answer_some, [move], {move.game_id})
        while not answers:  # a slow solver is still waiting
            answers = self._tell(Answerer.answer_some, [], {move.game_id})
        return answers[move.game_id]

    def pass_on_moves(self) -> None:
        """For a slow solver: send the moves that games are waiting for, and hand out answers."""
        moves, self._moves, open_games = self._moves, [], {*self._opened.open_calls.calls}
        for game_id, answer in self._tell(Answerer.answer_some, moves, open_games).items():
            self._awaited.pop(game_id).set_result(answer)

    def take_timings(self) -> dict[str, float]:
        if self._worker:
            self._timings.update(self._tell(Answerer.take_timings))
        timings, self._timings = dict[str, float](self._timings), Counter()
        return timings

    def release(self) -> None:
        self.end(gently=True)
