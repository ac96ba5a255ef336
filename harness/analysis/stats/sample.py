"""What a matchup's games measure. Sums are kept whole, so chunking changes no digit."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np

from harness.analysis.stats.intervals import Estimate, Groups, estimate, look_points
from harness.analysis.stats.luck.adjusting import Adjuster, Games, NotMeasurable
from harness.analysis.stats.luck.chance import FALSE_ALARM
from harness.analysis.stats.luck.mean import AdjustedMean
from harness.analysis.stats.luck.odds import known_odds
from harness.analysis.stats.scores import Scores, scores_of
from harness.game.board import Array
from harness.store.manifest import MatchupRecord
from harness.store.reader import Store, StoredPart


@dataclass(frozen=True, eq=False)
class Sample:
    """A matchup's first games, or all: what they measure, and how far that can be trusted."""

    store: Store
    matchup: MatchupRecord
    played: int
    as_played: Estimate
    """The mean guesses."""
    adjusted: Estimate | None
    """The same with luck taken out, where that is valid."""
    wins: Estimate
    mass: float
    secrets: int
    games: int
    """Those that count."""
    lost: int
    """Those that count and were not won."""
    exhaustive: bool
    by_passes: bool
    """The noise is measured between passes over a secret, or there is none."""
    exact: bool
    flag: str | None
    """Why its result cannot have come from feedback alone, as a sentence with no capital."""
    adjuster: Adjuster | None
    """Where luck was taken out."""

    @property
    def guesses(self) -> Estimate:
        """The mean by which it is ranked."""
        return self.adjusted or self.as_played

    @property
    def measures(self) -> tuple[Estimate, Estimate, Estimate]:
        return self.guesses, self.wins, self.as_played

    def values(
        self, parts: Iterable[StoredPart], numbers: range
    ) -> Iterator[tuple[Scores, Array, list[Array]]]:
        """For each part: its games; those with these secret numbers that count; and what those
        count for in each of `measures`."""
        for part in parts:
            for scores in scores_of(self.store, self.matchup, [part], True, self.played):
                keep = (scores.numbers >= numbers.start) & (scores.numbers < numbers.stop)
                keep &= scores.counted
                lengths = costs = scores.costs[keep]
                if self.adjuster:
                    lengths = costs - self.adjuster.luck(Games.of(part), scores, keep).games[keep]
                yield scores, keep, [lengths, scores.won[keep], costs]

    @property
    def looks(self) -> int:
        return self.as_played.looks

    @property
    def least_variances(self) -> tuple[float, float, float]:
        """Games that happen to agree prove little: no margin is under 3/n (the rule of three).

        That is for a rare game which is a whole guess longer. Without luck, it is a rare slip of
        the solver's that goes unseen, and that costs a part of a guess.
        """
        draws = self.games if self.by_passes else self.secrets
        least = 0.0 if self.exact else (3 / 1.96 / max(1, draws)) ** 2
        return least / 9 if self.adjuster else least, least, least

    @property
    def unseen_faults(self) -> float:
        """The variance that allows for a fault too rare to have shown yet, in 3 games of n.

        It would cost all the rows that are left. As played, the noise of luck covers much of that.
        """
        if not self.adjuster or not self.matchup.may_fault or self.exhaustive:
            return 0.0
        cost = self.store.manifest.rules[self.matchup.variant].max_guesses + 1 - self.guesses.mean
        return cost**2 * self.least_variances[2]


class Tally:
    """One matchup's games, summed by secret where that matters and by result where it does not."""

    def __init__(self, store: Store, matchup: MatchupRecord, most: int | None = None) -> None:
        self.store, self.matchup, self.status = store, matchup, store.status(matchup)
        until = store.manifest.until and not (matchup.exhaustive or matchup.in_order)
        self.looks = len(look_points(matchup.secrets)) if until else 1
        self.games = self.rows = self.faults = self.worst = 0
        self._by_secret = matchup.exhaustive or matchup.passes > 1
        size = min(matchup.secrets, store.played(matchup)) if self._by_secret else 0
        # By secret: its weight, then its games, guesses, squared guesses, wins and guesses in wins.
        self._sums = np.zeros((6, size))
        self._results = Counter[int]()
        for scores in scores_of(store, matchup, most=most):
            self._add(scores)
        self.exhaustive = matchup.exhaustive and self.status == "complete"
        by_chance = not store.manifest.rules[matchup.variant].regular or store.doubt(matchup)
        self.exact = self.exhaustive and matchup.deterministic and not by_chance and not self.faults

    def _add(self, scores: Scores) -> None:
        self.games += len(scores.costs)
        self.rows += int(scores.rows.sum())
        self.faults += int(scores.faulted.sum())
        counted = scores.counted
        costs, won = scores.costs[counted], scores.won[counted]
        self.worst = max(self.worst, int(costs[won].max(initial=0)))
        if self._by_secret:
            numbers = scores.numbers[counted]
            self._sums[0, numbers] = scores.weights[counted]
            for line, values in zip(
                self._sums[1:], (1, costs, costs**2, won, costs * won), strict=True
            ):
                np.add.at(line, numbers, np.asarray(values, np.float64))
        else:
            counts = np.bincount(2 * costs + won)
            self._results.update({int(key): int(counts[key]) for key in np.flatnonzero(counts)})

    def groups(self) -> tuple[Groups, Groups, Groups]:
        """The guesses of all games, the wins, and the guesses of won games."""
        if self._by_secret:
            weights, games, costs, squares, wins, won_costs = self._sums[:, self._sums[1] > 0]
            copies = np.ones(len(games))
        else:
            keys = np.array(sorted(self._results), np.int64)
            copies = np.array([self._results[key] for key in keys.tolist()], np.float64)
            costs, wins = np.divmod(keys.astype(np.float64), 2)
            weights = games = np.ones(len(keys))
            squares, won_costs = costs**2, costs * wins
        return (
            Groups(copies, weights, games, costs, squares),
            Groups(copies, weights, games, wins, wins),
            Groups(copies, weights, wins, won_costs, won_costs),
        )

    def sample(self, adjust: bool = True) -> Sample:
        guesses, wins, _ = self.groups()
        mean, rate = (
            replace(estimate(each, self.exhaustive, self.exact), looks=self.looks)
            for each in (guesses, wins)
        )
        games = int((guesses.copies * guesses.games).sum())
        luck = self._luck() if adjust and games and not self.exact else None
        adjusted = adjuster = None
        if luck is None:
            flag = self._under_floor(mean.mean, guesses)
            adjusted = mean if self.exact and not flag else None
        elif luck.beyond_chance:
            flag = (
                f"a mean of {mean.mean:.3f} is too good to be possible with the guesses that it "
                "made. A solver that cannot see the secret has such luck less than once in a "
                "million runs."
            )
        else:
            flag, adjusted = None, mean
            if found := luck.estimate(self.exhaustive):
                adjusted, adjuster = replace(found, looks=self.looks), luck.adjuster
        return Sample(
            self.store,
            self.matchup,
            self.games,
            mean,
            adjusted,
            rate,
            guesses.mass,
            int(guesses.copies.sum()),
            games,
            games - int((wins.copies * wins.totals).sum()),
            self.exhaustive,
            bool(self.exact or (self.exhaustive and games and guesses.games.min() > 1)),
            bool(self.exact),
            flag,
            adjuster,
        )

    def _luck(self) -> AdjustedMean | None:
        store, matchup = self.store, self.matchup
        if (odds := known_odds(store, matchup)) is None:
            return None
        parts = [*map(Games.of, store.parts(matchup))]
        try:
            return AdjustedMean(
                store.manifest.rules[matchup.variant], odds, matchup, parts, self.games
            )
        except NotMeasurable:
            return None

    def _under_floor(self, mean: float, guesses: Groups) -> str | None:
        """Where luck is not measured, Hoeffding's inequality still bounds it."""
        shares = self.matchup.best_case or []
        floor = float(np.dot(shares, np.arange(len(shares)) + 1))
        if not mean < floor - 1e-9:
            return None
        luck = (len(shares) - 1) * sqrt(-log(FALSE_ALARM) / (2 * guesses.effective_secrets))
        if not self.exact and mean >= floor - luck:
            return None
        return (
            f"a mean of {mean:.3f} is too good to be possible. From feedback alone, no solver can "
            f"average under {floor:.3f}."
        )
