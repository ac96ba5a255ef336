"""The summary table: a row for each matchup."""

from dataclasses import replace
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from harness.analysis.stats.intervals import Estimate, estimate, rate_interval
from harness.analysis.stats.sample import Sample, Tally
from harness.analysis.stats.scores import places_in
from harness.game.transcript import KINDS
from harness.store.manifest import MatchupRecord
from harness.store.reader import Store

ADJUSTED = ["adjusted_guesses", "adjusted_guesses_low", "adjusted_guesses_high"]
MATCHUP = ["variant", "codemaker", "solver"]
COLUMNS = [
    *MATCHUP,
    "games",
    "wins",
    "win_rate",
    "win_rate_low",
    "win_rate_high",
    "mean_guesses",
    "mean_guesses_low",
    "mean_guesses_high",
    "mean_guesses_won",
    "total_guesses",
    "worst",
    "illegal_guesses",
    "faults",
    "is_exact",
    "status",
    "stopped",
    *ADJUSTED,
]
FINISHED = ("complete", "stopped")
"""The statuses of the matchups that are ranked."""
_TIMINGS = ["calls", "seconds", "codemaker_calls", "codemaker_seconds"]
_CPU_TIMINGS = ["cpu_seconds", "codemaker_cpu_seconds"]


def rounded(low: float, high: float) -> tuple[float, float]:
    """An interval, widened to six decimals: its further digits vary with SciPy's version."""
    if not low < high:
        return low, high
    return float(np.floor(low * 1e6) / 1e6), float(np.ceil(high * 1e6) / 1e6)


def with_interval(mean: Estimate | None) -> tuple[float, float, float]:
    """A mean of guesses, and the ends of its interval."""
    if mean is None:
        return nan, nan, nan
    low, high = mean.interval()
    return mean.mean, *rounded(max(low, 1.0), high)


def _adjusted(sample: Sample) -> tuple[float, float, float]:
    """A fault that has not shown yet could only raise the mean."""
    mean, low, high = with_interval(sample.adjusted)
    unseen = min(sample.unseen_faults, sample.as_played.variance)
    if sample.adjusted and unseen > sample.adjusted.variance:
        high = with_interval(replace(sample.adjusted, variance=unseen))[2]
    return mean, low, high


def _illegal_guesses(tally: Tally) -> int:
    parts = tally.store.parts(tally.matchup)
    if sum(len(part.read("turns", [])) for part in parts) == tally.rows:  # all turns are rows
        return 0
    kinds = (part.read("turns", ["kind"], categories=True)["kind"] for part in parts)
    return sum(int((places_in(each, KINDS) == KINDS.index("illegal")).sum()) for each in kinds)


def _row(tally: Tally, sample: Sample) -> list[Any]:
    store, matchup, rate = tally.store, tally.matchup, sample.wins
    guesses, wins, won_guesses = tally.groups()
    return [
        matchup.variant,
        matchup.codemaker,
        matchup.solver,
        tally.games,
        sample.games - sample.lost,
        rate.mean,
        *rounded(*rate_interval(wins, tally.exhaustive, tally.exact, tally.looks)),
        *with_interval(sample.as_played),
        estimate(won_guesses, tally.exhaustive, exact=True).mean,
        int((guesses.copies * guesses.totals).sum()),
        tally.worst or nan,
        _illegal_guesses(tally),
        tally.faults,
        bool(tally.exact),
        tally.status,
        store.stopped(matchup),
        *_adjusted(sample),
    ]


def summarise(store: Store) -> tuple[pd.DataFrame, list[Sample]]:
    """The summary, and the sample behind each of its rows."""
    rows, samples = [], []
    for matchup in store.manifest.matchups:
        tally = Tally(store, matchup)
        samples.append(tally.sample())
        rows.append(_row(tally, samples[-1]))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"worst": "Int64"}), samples


def _timing(store: Store, matchup: MatchupRecord, key: str) -> float:
    """One of a matchup's timings. CPU time is NaN if any part was stored without it."""
    missing = nan if key in _CPU_TIMINGS else 0
    return sum(part.remarks.timings.get(key, missing) for part in store.parts(matchup))


def cpu_per_game(store: Store, matchup: MatchupRecord) -> float:
    """The solver's CPU seconds for a game; NaN if they were not recorded."""
    return _timing(store, matchup, "cpu_seconds") / (store.played(matchup) or nan)


def timings(matchups: list[tuple[Store, MatchupRecord]]) -> pd.DataFrame:
    """The calls into each matchup's solver and codemaker, and the seconds that they took."""
    keys = [*_TIMINGS, *_CPU_TIMINGS]
    rows = [
        [matchup.variant, matchup.codemaker, matchup.solver]
        + [_timing(store, matchup, key) for key in keys]
        for store, matchup in matchups
    ]
    return pd.DataFrame(rows, columns=[*MATCHUP, *keys])
