"""Each pair of solvers in a contest: the difference, its interval, and a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil, comb, floor, log10
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from harness.analysis.rankings.contests import Contest, Entry
from harness.analysis.rankings.gaps import TIE
from harness.analysis.stats.intervals import LEVEL, Estimate, Estimates
from harness.game.board import Array

Method = Literal["exact", "adjusted", "census", "paired", "unpaired"]
Verdict = Literal["better", "worse", "equal", "too close to call"]

MOST_TESTED = 500
"""The leaders whose pairs are tested unasked: the work grows with the square."""
_POWER = 0.8
_MEASURE = ["difference", "difference_low", "difference_high", "p_value", "verdict"]
COLUMNS = [
    *("variant", "codemaker", "solver", "other"),
    *("rank", "other_rank", "mean_guesses", "other_mean_guesses"),
    *_MEASURE,
    "games_to_settle",
    *(f"win_rate_{name}" for name in _MEASURE),
    "method",
    *("adjusted_guesses", "other_adjusted_guesses"),
]


@dataclass(frozen=True)
class Difference:
    """One measure of one solver, less that of another."""

    estimate: Estimate
    p_value: float
    """After Holm's correction; NaN where nothing was tested."""
    verdict: Verdict
    games_to_settle: int | None

    @property
    def settled(self) -> bool:
        return self.verdict != "too close to call"


@dataclass(frozen=True)
class Pair:
    one: Entry
    other: Entry
    method: Method
    guesses: Difference
    wins: Difference

    @property
    def win_interval(self) -> tuple[float, float]:
        low, high = self.wins.estimate.interval()
        return max(low, -1.0), min(high, 1.0)


def pairs_of(contest: Contest, baseline: str | None = None, most: int | None = None) -> list[Pair]:
    """Each solver against all ranked below it; or, with a `baseline`, each against that one.

    With `most`, only that many leaders meet; the verdicts still allow for the pairs left out.
    """
    entries = contest.scored[:most]
    places = list(combinations(range(len(entries)), 2))
    untested = comb(len(contest.scored), 2) - len(places)
    if baseline is not None:
        bases = [at for at, entry in enumerate(entries) if entry.label == baseline]
        places = [(at, base) for base in bases for at in range(len(entries)) if at != base]
    if not places:
        return []
    gaps, cells = contest.gaps(entries), tuple(np.transpose(places))
    guesses, wins = (
        _differences(measure[cells], gaps.games[cells], good, untested)
        for measure, good in zip(gaps.measures[:2], (-1, 1), strict=True)
    )
    return [
        Pair(entries[a], entries[b], _method(entries[a], entries[b], gaps.paired[a, b]), *both)
        for (a, b), *both in zip(places, guesses, wins, strict=True)
    ]


def _method(one: Entry, other: Entry, paired: bool) -> Method:
    if one.sample.exact and other.sample.exact:
        return "exact"
    if any(each.sample.adjuster for each in (one, other)):
        return "adjusted"
    if paired:
        return "paired"
    return "census" if one.sample.exhaustive and other.sample.exhaustive else "unpaired"


def _holm(gaps: Estimates, untested: int) -> tuple[Array, Array]:
    """Holm's step-down p-values, and for each the number of tests that it was held against."""
    raw = gaps.p_values()
    order = np.argsort(raw, kind="stable")
    rivals, corrected = np.empty((2, len(raw)))
    rivals[order] = untested + np.count_nonzero(~np.isnan(raw)) - np.arange(len(raw))
    corrected[order] = np.minimum(1.0, np.maximum.accumulate((raw * rivals)[order]))
    return corrected, rivals


def verdicts(gaps: Estimates, good: int, untested: int = 0) -> list[Verdict]:
    """A verdict on each of a family of gaps, such that luck settles any at most 5% of the time.

    `good` is the sign of a gap that is better, and `untested` the family's further members.
    """
    settled = (gaps.variances == 0) | (_holm(gaps, untested)[0] < LEVEL)
    found: list[Verdict] = np.select(
        [~settled, np.abs(gaps.means) < TIE, gaps.means * good > 0],
        ["too close to call", "equal", "better"],
        "worse",
    ).tolist()
    return found


def _differences(gaps: Estimates, games: Array, good: int, untested: int) -> list[Difference]:
    p_values, rivals = _holm(gaps, untested)
    return [
        Difference(gap, p_value, verdict, _needed(gap, *counts) if p_value >= LEVEL else None)
        for gap, p_value, verdict, *counts in zip(
            gaps.listed(),
            p_values.tolist(),
            verdicts(gaps, good, untested),
            games.tolist(),
            rivals.tolist(),
            strict=True,
        )
    ]


def _needed(gap: Estimate, games: float, rivals: float) -> int | None:
    """The games that would show a gap of the measured size four times in five, to two digits."""
    if not gap.mean:
        return None
    reach = float(ndtri(1 - LEVEL / 2 / rivals / gap.looks) + ndtri(_POWER))
    games *= max(1.5, reach**2 * gap.variance / gap.mean**2)
    unit = 10 ** max(0, floor(log10(games)) - 1)
    return int(min(ceil(games / unit) * unit, 10**18))


@dataclass(frozen=True)
class Ranking:
    """A table with the best first, and the verdicts between its rows."""

    table: pd.DataFrame
    verdicts: dict[tuple[int, int], Verdict]
    """Of a row against a later one, by their places. A pair that was not tested has none."""

    @classmethod
    def of(
        cls, table: pd.DataFrame, verdicts: dict[tuple[int, int], Verdict], last: Sequence[str] = ()
    ) -> "Ranking":
        """The table gains a `verdict`, of each row against the next, before its `last` columns."""
        column = [verdicts.get((at, at + 1)) for at in range(len(table))]
        table = table.assign(verdict=pd.Series(column))
        return cls(table[[*table.columns.drop(list(last)), *last]], verdicts)

    def level_with(self, place: int) -> list[int]:
        """The rows that the games do not put in their order beside this one."""
        doubtful = (pair for pair, verdict in self.verdicts.items() if verdict != "better")
        return [sum(pair) - place for pair in doubtful if place in pair]


def pair_table(pairs: Sequence[Pair]) -> pd.DataFrame:
    def measure(each: Difference, interval: tuple[float, float]) -> list[Any]:
        return [each.estimate.mean, *interval, each.p_value, each.verdict]

    rows = [
        [
            pair.one.matchup.variant,
            pair.one.matchup.codemaker,
            *(
                side.row[key]
                for key in ("solver", "rank", "mean_guesses")
                for side in (pair.one, pair.other)
            ),
            *measure(pair.guesses, pair.guesses.estimate.interval()),
            pair.guesses.games_to_settle,
            *measure(pair.wins, pair.win_interval),
            pair.method,
            *(side.row["adjusted_guesses"] for side in (pair.one, pair.other)),
        ]
        for pair in pairs
    ]
    counts = dict.fromkeys(("rank", "other_rank", "games_to_settle"), "Int64")
    return pd.DataFrame(rows, columns=COLUMNS).astype(counts)
