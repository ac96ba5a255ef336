"""A chunk: consecutive games of one matchup, played by the fastest way that applies."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from harness.game.board import Array
from harness.game.clock import clock
from harness.search.tree import DecisionTree
from harness.store.columns import Columns
from harness.store.parts import Part, Remarks, encode
from harness.tournament.play import arrays
from harness.tournament.play.game_log import GameLog
from harness.tournament.play.guard import Fault, Outage
from harness.tournament.play.open_matchup import OpenMatchup, Player
from harness.tournament.play.side import log
from harness.tournament.play.tasks import MatchupTask
from harness.tournament.play.tight_loop import play_tight_loop
from harness.tournament.play.ways import Way, choose_way


@dataclass(frozen=True)
class Played:
    parts: list[Part]
    seconds: float = 0.0
    """How long the games took, set-up aside."""
    outage: str | None = None
    """Why a game could not be finished."""
    ended: list[int] = field(default_factory=list)
    """Of a slow solver's open games, those that are open no more."""


@dataclass(frozen=True, kw_only=True)
class Chunk(MatchupTask):
    """Play the games with ids from `start` to `stop`, or as many as `seconds` allow."""

    start: int
    stop: int
    seconds: float = float("inf")
    secrets: Array | None = None
    """With `games: all`: each game's secret, as its place in `variant.guesses`, and its weight."""
    weights: Array | None = None
    tree: DecisionTree | None = None
    struck: frozenset[int] = frozenset()
    """The call ids of the timeouts and crashes that have been counted in earlier games."""
    remarks: Remarks = field(default_factory=Remarks)
    """What earlier tasks found, to be kept with this chunk's part."""
    budget: dict[str, float] = field(default_factory=dict)
    """What is left of `limits.max_spend`."""

    def work(self, opened: OpenMatchup) -> Played:
        started, opened.outage = clock.working_time(), None
        opened.regular &= not self.failures
        opened.spent.clear()
        columns, remarks, way = self._play_somehow(opened)
        if self._missed_a_draw(opened) and not opened.spent:
            columns, remarks, way = self._play_somehow(opened)
        timings = Counter(remarks.timings)
        timings.update({**opened.take_timings(), f"chunks_by_{way.value}": 1})
        seconds, stop = clock.working_time() - started, self.start + len(columns)
        remarks = replace(remarks, timings=dict(timings), doubt=remarks.doubt or opened.doubt)
        parts = [encode(self.start, stop, columns, remarks)] if len(columns) else []
        return Played(parts, seconds, opened.outage)

    def _missed_a_draw(self, opened: OpenMatchup) -> bool:
        plugins = self.matchup.solver.owner or self.matchup.codemaker.owner
        return bool(plugins) and opened.global_random.missed_a_draw()

    def _play_somehow(self, opened: OpenMatchup) -> tuple[Columns, Remarks, Way]:
        way = choose_way(opened, self.as_tree, self.tree is not None)
        try:
            return *self._play(opened, way), way
        except (arrays.Irregular, Fault) as cause:
            if isinstance(cause, Fault):
                log.info("Playing game by game after %s\n%s", cause, cause.failure.traceback)
            opened.regular = False
        way = choose_way(opened, self.as_tree, False)
        return *self._play(opened, way), way

    def _play(self, opened: OpenMatchup, way: Way) -> tuple[Columns, Remarks]:
        opened.begin_again()
        if way in (Way.TREE, Way.BATCH):
            return self._in_arrays(opened), self.remarks
        if way is Way.TIGHT_LOOP:
            return self._in_tight_loop(opened)
        return self._refereed(opened, self.start, None, self._timer(opened))

    @property
    def as_tree(self) -> bool:
        return self.matchup.record.deterministic and self.remarks.doubt is None

    def _timer(self, opened: OpenMatchup) -> Callable[[], bool]:
        """Says whether this chunk's seconds, counted from now, or its budget are used up."""
        deadline, spent = clock.working_time() + self.seconds, opened.spent
        return lambda: (
            clock.working_time() > deadline
            or (bool(spent) and any(spent[name] >= left for name, left in self.budget.items()))
        )

    def _in_arrays(self, opened: OpenMatchup) -> Columns:
        variant, out_of_time = opened.variant, self._timer(opened)
        most = self.stop - self.start if self.tree is not None else arrays.batch_size(variant)
        size = most if self.seconds == float("inf") else min(most, 64)
        remote = opened.remote if self.tree is None else None
        at, secrets, pieces = self.start, list[Array](), list[arrays.Rows]()
        while at < self.stop and not (pieces and out_of_time()):
            stop = min(at + (min(most, remote.batch_size) if remote else size), self.stop)
            if self.secrets is None:
                secrets.append(arrays.deal(opened, at, stop))
            else:
                secrets.append(self.secrets[at - self.start : stop - self.start])
            if self.tree is None:
                pieces.append(arrays.play_batch(opened, at, secrets[-1]))
            else:
                pieces.append(arrays.walk_tree(opened, self.tree, secrets[-1]))
            at, size = stop, min(most, 4 * size)
            if remote and self.seconds < float("inf") and not remote.takes_batches():
                break
        return arrays.to_columns(opened, self.start, np.concatenate(secrets), pieces, self.weights)

    def _in_tight_loop(self, opened: OpenMatchup) -> tuple[Columns, Remarks]:
        """While the games are regular, and from there on through the referee."""
        secrets, out_of_time = self.secrets, self._timer(opened)
        with suppress(Fault):  # the referee will meet it again
            secrets = (
                opened.dealer.draw_by_odds(self.start, self.stop) if secrets is None else secrets
            )
        if secrets is None:
            return self._refereed(opened, self.start, None, out_of_time)
        rows, begun = play_tight_loop(opened, self.start, secrets, out_of_time)
        done = len(rows.lengths)
        columns = arrays.to_columns(opened, self.start, secrets[:done], [rows], self.weights)
        if begun is None:
            return columns, self.remarks
        rest, remarks = self._refereed(opened, self.start + done, begun, out_of_time)
        return columns + rest, remarks

    def _refereed(
        self, opened: OpenMatchup, start: int, begun: Player | None, out_of_time: Callable[[], bool]
    ) -> tuple[Columns, Remarks]:
        games, codes, as_tree = GameLog(opened, start), opened.variant.guesses, self.as_tree
        for game_id in range(start, self.stop):
            secret = (
                None if self.secrets is None else codes[self.secrets.item(game_id - self.start)]
            )
            game, fault = opened.play(game_id, secret, as_tree, begun if game_id == start else None)
            if isinstance(fault, Outage):
                opened.outage = str(fault)
                break
            games.add(game, fault)
            if fault and len(self.struck | games.strikes.keys()) >= self.limits.max_faults:
                break
            if out_of_time():
                break
        weights = None if self.weights is None else self.weights[start - self.start :]
        return games.columns(weights), games.remarks(self.remarks)


@dataclass(frozen=True, kw_only=True)
class Replay(MatchupTask):
    """Play some stored games again."""

    chunks: list[Chunk]

    def work(self, opened: OpenMatchup) -> list[Part]:
        return [part for each in self.chunks for part in each.work(opened).parts]
