"""Playing stored games again, for the changes that no record of files can show."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from harness.plugins.files.fingerprints import PROGRAMS
from harness.plugins.packing import PackedSpec
from harness.search.tree import DecisionTree
from harness.store.manifest import Manifest
from harness.store.parts import Part, Remarks, decode
from harness.store.reusable import Piece
from harness.tournament.dependencies import Who
from harness.tournament.inspection import Odds
from harness.tournament.play.chunk import Chunk, Replay
from harness.tournament.play.guard import Failure
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.tasks import RunAll
from harness.tournament.play.trees import Grown
from harness.tournament.play.ways import repays_a_tree
from harness.tournament.schedule import exhaustive_games
from harness.tournament.tree_schedule import TreeSchedule

_LEAST, _SHARE, _MOST = 32, 0.02, 10_000
_CHEAP_GAMES, _CHEAP_SECONDS = 400, 0.05
"""So many games are played again if they took the solver no longer than this."""
_STRETCHES = 4

Stored = tuple[Matchup, Odds | None, Sequence[Piece]]


def unconfirmed(matchups: Iterable[Stored], manifest: Manifest, run_all: RunAll) -> dict[Who, str]:
    """Each entrant that cannot be shown to play as it did, with the reason.

    An exact figure is confirmed by all its games, and any other by a sample. If that holds for a
    program, whose reading cannot be watched, all its games follow.
    """
    found, samples, whole = dict[Who, str](), list[Stored](), list[Stored]()
    for matchup, odds, pieces in matchups:
        if not (pieces and (matchup.solver.foreign or matchup.codemaker.foreign)):
            continue
        if pieces := _before_faults(pieces):
            exact = matchup.record.exhaustive and _is_a_tree(matchup, pieces)
            sample = [] if exact else _sample(pieces)
            if sample:
                samples.append((matchup, odds, sample))
            if (exact or runs_programs(matchup, manifest)) and _games(sample) < _games(pieces):
                whole.append((matchup, odds, pieces))
        elif matchup.solver.foreign and not matchup.solver.owner:
            found["solver", matchup.record.solver] = "runs a program that cannot be checked"
    changed = _changed(samples, run_all, together=True)
    whole = [each for each in whole if changed.isdisjoint(_foreign(each[0]))]
    changed |= _changed(whole, run_all, together=False)
    return found | dict.fromkeys(sorted(changed), "plays otherwise than it did")


def runs_programs(matchup: Matchup, manifest: Manifest) -> bool:
    """Whether an entrant is another program, or was seen to start one."""
    return any(
        not packed.owner or PROGRAMS in manifest.code.get(kind, {}).get(label, ())
        for (kind, label), packed in _foreign(matchup).items()
    )


def _foreign(matchup: Matchup) -> dict[Who, PackedSpec]:
    sides = {
        ("solver", matchup.record.solver): matchup.solver,
        ("codemaker", matchup.record.codemaker): matchup.codemaker,
    }
    return {who: packed for who, packed in sides.items() if packed.foreign}


def _games(pieces: Sequence[Piece]) -> int:
    return sum(each.stop - each.start for each in pieces)


def _doubt(pieces: Sequence[Piece]) -> str | None:
    return next(filter(None, (each.part.remarks.doubt for each in pieces)), None)


def _is_a_tree(matchup: Matchup, pieces: Sequence[Piece]) -> bool:
    return matchup.record.deterministic and _doubt(pieces) is None


def _changed(stored: list[Stored], run_all: RunAll, together: bool) -> set[Who]:
    """Copies of a solver may behave otherwise than it does, so it gets a second try without."""
    changed, again = set[Who](), list[Stored]()
    first_try = _play_again(stored, run_all, together)
    for (matchup, odds, pieces), suspects in zip(stored, first_try, strict=True):
        if suspects and matchup.solver.owner and _is_a_tree(matchup, pieces):
            again.append((replace(matchup, copies=False), odds, pieces))
        else:
            changed |= suspects
    return changed.union(*_play_again(again, run_all, together))


def _play_again(stored: list[Stored], run_all: RunAll, together: bool) -> list[set[Who]]:
    """Who may be the cause, for each matchup. Its pieces are one task `together`, or one each."""
    trees = {} if together else _trees(stored, run_all)
    tasks, suspects = [], [set[Who]() for _ in stored]
    for at, (matchup, odds, pieces) in enumerate(stored):
        doubt = _doubt(pieces)
        for group in [pieces] if together else [[each] for each in pieces]:
            parts = [each.load(each.start, each.stop) for each in group]
            chunks = [_chunk(matchup, odds, each, doubt, trees.get(at)) for each in parts]
            tasks.append((at, parts, Replay(matchup=matchup, chunks=chunks)))
    for (at, parts, task), again in zip(tasks, run_all(each[2] for each in tasks), strict=True):
        suspects[at].update(_suspects(task.matchup, parts, again))
    return suspects


def _trees(stored: list[Stored], run_all: RunAll) -> dict[int, DecisionTree]:
    """By their place in the list, those that are quicker than playing game by game."""
    growing = {
        at: TreeSchedule(matchup, os.cpu_count() or 1)
        for at, (matchup, _, pieces) in enumerate(stored)
        if _is_a_tree(matchup, pieces) and repays_a_tree(matchup, _games(pieces))
    }
    while tasks := [(at, task) for at, each in growing.items() for task in reversed(each.waiting)]:
        for (at, task), grown in zip(tasks, run_all(task for _, task in tasks), strict=True):
            if not isinstance(grown, Grown):
                growing.pop(at, None)
            elif at in growing:
                growing[at].waiting = [each for each in growing[at].waiting if each is not task]
                growing[at].take(task, grown)
    return {at: each.tree() for at, each in growing.items()}


def _before_faults(pieces: Sequence[Piece]) -> list[Piece]:
    """Timeouts and crashes would take their whole time again, and may not come again at all."""
    struck = [game + each.shift for each in pieces for game, _ in each.part.remarks.strikes]
    end = min(struck, default=max(each.stop for each in pieces))
    return [each._replace(stop=min(each.stop, end)) for each in pieces if each.start < end]


def _sample(pieces: Sequence[Piece]) -> list[Piece]:
    """A few stretches of games, spread over all."""
    starts = np.cumsum([0, *(each.stop - each.start for each in pieces)])
    games, seconds = int(starts[-1]), sum(e.part.remarks.timings.get("seconds", 0) for e in pieces)
    cheap = min(_CHEAP_GAMES, games * _CHEAP_SECONDS / max(seconds, 1e-9))
    length = int(min(games, _MOST, max(_LEAST, games * _SHARE, cheap)) / _STRETCHES) + 1
    firsts = np.linspace(0, max(0, games - length), _STRETCHES).astype(int)
    places = np.unique(firsts[:, None] + np.arange(min(length, games)))
    holders = starts.searchsorted(places, side="right") - 1
    stretches = []
    # Within a stretch, a place less its position in the list stays the same.
    for (at, _), group in groupby(enumerate(places), lambda e: (holders.item(e[0]), e[1] - e[0])):
        ids = [int(pieces[at].start + place - starts[at]) for _, place in group]
        stretches.append(pieces[at]._replace(start=ids[0], stop=ids[-1] + 1))
    return stretches


def _chunk(
    matchup: Matchup, odds: Odds | None, part: Part, doubt: str | None, tree: DecisionTree | None
) -> Chunk:
    secrets, weights = exhaustive_games(matchup.record, odds, np.arange(part.start, part.stop))
    return Chunk(
        matchup=matchup,
        start=part.start,
        stop=part.stop,
        secrets=secrets,
        weights=weights,
        tree=tree,
        remarks=Remarks(doubt=doubt),
    )


def _suspects(matchup: Matchup, stored: list[Part], again: list[Part] | Failure) -> list[Who]:
    """Who may be the cause, if the games differ."""
    foreign = list(_foreign(matchup))
    if isinstance(again, Failure):
        return foreign

    def same(table: str, *columns: str) -> bool:
        return _values(stored, table, columns) == _values(again, table, columns)

    same_secrets = same("games", "secret", "weight")
    if same_secrets and same("games", "outcome") and same("turns", "game_id", "kind", "guess"):
        return []
    if foreign[1:] and same_secrets and not matchup.variant.adaptive:
        return foreign[:1]
    return foreign


def _values(parts: list[Part], table: str, columns: Sequence[str]) -> list[Any]:
    return [decode(each.files[table], list(columns)).to_pydict() for each in parts]
