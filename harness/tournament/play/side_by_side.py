"""A batch of games of a solver that plays out of process. One message brings a row of each.

A solver may keep its game in a global variable, and then goes wrong when games take turns. So when
they are over, it is asked them all again, one after another. They stand only if no guess differs.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from harness.game.board import Codes
from harness.game.clock import TICK, clock
from harness.game.feedback import Row
from harness.game.loop import closing_view
from harness.game.rng import Rng
from harness.game.view import View
from harness.plugins.global_random import States
from harness.tournament.play.open_matchup import OpenMatchup


class _Game(NamedTuple):
    stream: int
    rng: Rng
    rows: list[Row]
    candidates: list[Codes]
    """Before each row."""
    replies: list[object]


class SideBySide:
    """Its methods run plugin code, so call them under the guard."""

    def __init__(self, opened: OpenMatchup, game_ids: list[int]) -> None:
        self._opened, self._variant = opened, opened.variant
        streams = opened.matchup.stream_of(np.array(game_ids)).tolist()
        self.games = {
            game_id: _Game(stream, Rng(opened.solver_key, stream), [], [opened.variant.secrets], [])
            for game_id, stream in zip(game_ids, streams, strict=True)
        }
        self._solvers: dict[int, Any] = {}
        self._random_states: dict[int, States] = {}
        self._closing = closing_view(View(opened.variant))

    def tell(self, game_ids: list[int], rows: Iterable[Row]) -> None:
        for game_id, row in zip(game_ids, rows, strict=True):
            game = self.games[game_id]
            game.rows.append(row)
            game.candidates.append(game.candidates[-1].giving(row.guess, row.feedback))

    def ask(self, game_ids: list[int]) -> list[object]:
        """The next reply in each of these games. The others are over.

        It gives up as soon as the solver spends, since all would be paid for twice.
        """
        shared, generators, replies = clock.shared, self._opened.global_random, []
        for game_id in sorted(self._solvers.keys() - game_ids):
            self._end(self._solvers.pop(game_id))
        for game_id in game_ids:
            stream, rng, rows, candidates, said = self.games[game_id]
            shared[TICK] += 1  # each move has the whole of its time
            if not rows:
                self._solvers[game_id] = self._begin(stream)
            elif generators.active:
                generators.resume(self._random_states[game_id])
            view = View(self._variant, rows, rng, None, None, candidates[-1])
            said.append(reply := self._solvers[game_id].guess(view))
            if self._opened.spent and len(self.games) > 1:
                return [None]
            replies.append(reply)
            if generators.active:
                self._random_states[game_id] = generators.suspend()
        return replies

    def same_one_after_another(self) -> bool:
        shared = clock.shared
        for stream, _, rows, candidates, said in self.games.values():
            shared[TICK] += 1
            solver, rng = self._begin(stream), Rng(self._opened.solver_key, stream)
            for count, reply in enumerate(said):
                shared[TICK] += 1
                view = View(self._variant, rows[:count], rng, None, None, candidates[count])
                if solver.guess(view) != reply:
                    return False
            self._end(solver)
        return True

    def _begin(self, stream: int) -> Any:
        if self._opened.global_random.active:
            self._opened.global_random.begin_game(self._opened.solver_key, stream)
        return self._opened.solver.create()

    def _end(self, solver: Any) -> None:
        if self._opened.matchup.solver.loop:
            clock.shared[TICK] += 1
            solver.guess(self._closing)
