"""What a worker is asked to do for a matchup: check a claim, grow a subtree or play a chunk."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from harness.game.board import Array
from harness.game.clock import clock
from harness.game.errors import IllegalCode
from harness.game.feedback import Row
from harness.game.transcript import FAULTS
from harness.game.view import View
from harness.search.ranking import compiled_ranker
from harness.search.tree import DecisionTree
from harness.store.columns import Columns, from_transcripts
from harness.store.parts import Part, Remarks, encode
from harness.tournament import arrays
from harness.tournament.guard import ERRAND, Casualty, Fault
from harness.tournament.limits import Limits
from harness.tournament.matchup import Matchup, OpenMatchup, log

Desk = dict[int, OpenMatchup]
"""A worker's open matchups, by their first game id."""

_SPOT_CHECKS = 4
_LOGGED_FAULTS = 20


class Task(Protocol):
    @property
    def limits(self) -> Limits: ...

    @property
    def topic(self) -> str:
        """What the task is about, for the log."""

    def run(self, desk: Desk) -> Any: ...


@dataclass(frozen=True, kw_only=True)
class MatchupTask:
    matchup: Matchup
    casualties: Mapping[int, Casualty] = field(default_factory=dict)
    live: frozenset[int] = frozenset()
    """The matchups that are still being played. The worker releases any other."""

    @property
    def limits(self) -> Limits:
        return self.matchup.limits

    @property
    def topic(self) -> str:
        return self.matchup.record.title

    def run(self, desk: Desk) -> Any:
        first = self.matchup.record.first
        for finished in desk.keys() - self.live - {first}:
            desk.pop(finished).release()
        if first not in desk:
            desk[first] = OpenMatchup(self.matchup)
        opened = desk[first]
        opened.solver.guard.casualties = opened.codemaker.guard.casualties = self.casualties
        return self.work(opened)

    def work(self, opened: OpenMatchup) -> Any:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class SpotCheck(MatchupTask):
    """Test a claim to be deterministic: fresh instances must repeat the tree's games."""

    def work(self, opened: OpenMatchup) -> str | None:
        variant, secrets = opened.variant, opened.variant.secrets
        try:
            if variant.listable and opened.solver.guard(
                ERRAND, compiled_ranker, opened.solver.sample(), variant
            ):
                return None  # kernels choose its guesses
        except Fault:
            return None
        for check in range(_SPOT_CHECKS):
            secret = secrets[len(secrets) * (2 * check + 1) // (2 * _SPOT_CHECKS)]
            # Ids past the matchup's own give sites and streams that no real game has.
            game_id = opened.record.stop + check
            known, fault = opened.play(game_id, secret, as_tree=True)
            fresh, fault = (known, fault) if fault else opened.play(game_id, secret)
            if fault:
                return None
            for one, other in zip(known.turns, fresh.turns, strict=False):
                if one.guess != other.guess:
                    return (
                        f"after the same feedback, it played {one.guess} in row {one.row} of one "
                        f"game and {other.guess} in another"
                    )
        return None


@dataclass(frozen=True)
class Grown:
    tree: DecisionTree
    branches: list[tuple[Row, int]]
    """If only the top node was asked for: the rows that lead on, each with its candidates."""
    timings: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Grow(MatchupTask):
    """Grow the solver's tree after a history. Gives None if the solver faults or breaks a rule."""

    history: tuple[Row, ...]
    size: int
    top_only: bool
    above: int
    """The piece of the tree from which this one hangs, or -1."""

    def work(self, opened: OpenMatchup) -> Grown | None:
        variant, guard = opened.variant, opened.solver.guard
        try:
            opened.solver.sample()
            calls, seconds, started = guard.calls, guard.seconds, _working_time()
            tree = opened.asker.grow(self.history, int(self.top_only), self.matchup.explain)
        except (Fault, IllegalCode):
            return None
        # Kernels choose guesses outside the guard, and that is the solver's time too.
        guard.calls, guard.seconds = calls + len(tree), seconds + _working_time() - started
        branches = []
        if self.top_only and len(self.history) + 1 < variant.max_guesses:
            parts = View(variant, self.history).candidates.split(tree.guess())
            branches = [
                (Row(tree.guess(), *feedback), len(part))
                for feedback, part in parts.items()
                if feedback.exact < variant.length
            ]
        return Grown(tree, branches, opened.take_timings())


@dataclass(frozen=True)
class Played:
    part: Part
    seconds: float
    """How long the games took, set-up aside."""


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
    """The sites of the timeouts and crashes that have been counted in earlier games."""
    remarks: Remarks = field(default_factory=Remarks)
    """What earlier tasks found, to be kept with this chunk's part."""

    def work(self, opened: OpenMatchup) -> Played:
        started, remarks, columns = _working_time(), self.remarks, None
        if not self.casualties and opened.kept.get("regular", True):
            try:
                columns = self._in_arrays(opened, started)
            except (arrays.Irregular, Fault) as cause:
                opened.kept["regular"] = False
                if isinstance(cause, Fault):
                    log.info("Playing game by game after %s\n%s", cause, cause.casualty.traceback)
        if columns is None:
            columns, remarks = self._one_by_one(opened, _working_time())
        timings = {
            key: value + remarks.timings.get(key, 0) for key, value in opened.take_timings().items()
        }
        seconds, count = _working_time() - started, len(columns.games["game_id"])
        return Played(
            encode(self.start, self.start + count, columns, replace(remarks, timings=timings)),
            seconds,
        )

    @property
    def _as_tree(self) -> bool:
        return self.matchup.record.deterministic and self.remarks.doubt is None

    def _in_arrays(self, opened: OpenMatchup, started: float) -> Columns:
        variant = opened.variant
        if self.tree is None:
            plain = variant.listable and not (variant.miscount or self.matchup.explain)
            if self._as_tree or not plain or not arrays.plays_batches(opened.solver.sample()):
                raise arrays.Irregular
        most = self.stop - self.start if self.tree is not None else arrays.batch_size(variant)
        size = most if self.seconds == float("inf") else min(most, 64)
        at, secrets, pieces = self.start, list[Array](), list[arrays.Rows]()
        while at < self.stop and (not pieces or _working_time() - started < self.seconds):
            stop = min(at + size, self.stop)
            if self.secrets is None:
                secrets.append(arrays.deal(opened, at, stop))
            else:
                secrets.append(self.secrets[at - self.start : stop - self.start])
            if self.tree is None:
                pieces.append(arrays.play_batch(opened, at, secrets[-1]))
            else:
                pieces.append(arrays.walk_tree(opened, self.tree, secrets[-1]))
            at, size = stop, min(most, 4 * size)
        return arrays.to_columns(opened, self.start, np.concatenate(secrets), pieces, self.weights)

    def _one_by_one(self, opened: OpenMatchup, started: float) -> tuple[Columns, Remarks]:
        games, strikes, traceback = [], dict[int, int](), None
        codes, as_tree = opened.variant.guesses, self._as_tree
        for game_id in range(self.start, self.stop):
            secret = (
                None if self.secrets is None else codes[self.secrets.item(game_id - self.start)]
            )
            game, fault = opened.play(game_id, secret, as_tree)
            games.append(game)
            if game.outcome in FAULTS:
                text = fault.casualty.traceback if fault else ""
                traceback = traceback or ((game_id, text) if text else None)
                opened.kept["faults"] = seen = opened.kept.get("faults", 0) + 1
                if seen <= _LOGGED_FAULTS:
                    log.error("Game %d: %s: %s\n%s", game_id, game.outcome, game.detail, text)
            if fault and fault.casualty.outcome != "error":
                # The games under one node of a tree are one strike; any other game is its own.
                site = fault.casualty.site if fault.casualty.site <= -1000 else game_id
                if site not in self.struck:
                    strikes.setdefault(site, game_id)
                if len(strikes) + len(self.struck) >= self.limits.max_faults:
                    break
            if _working_time() - started > self.seconds:
                break
        found = [(game_id, site) for site, game_id in strikes.items()]
        remarks = replace(self.remarks, strikes=found, traceback=traceback)
        return from_transcripts(opened.record, self.start, games, self.weights), remarks


def _working_time() -> float:
    return perf_counter() - clock.paused_seconds
