"""The students' ranks, and those that luck leaves possible."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harness.analysis.rankings.contests import Contest, Entry
from harness.analysis.stats.intervals import LEVEL, weighted_sum


class Rank(NamedTuple):
    rank: int
    best: int
    worst: int


def ranks_of(
    contests: Sequence[Contest],
    entries: Mapping[str, Sequence[Entry]],
    twins: Mapping[str, object],
) -> dict[str, Rank]:
    """By the mean over the best student's, averaged over the contests, in which each has an entry.

    A student's true rank lies in their range 19 times in 20 or more: the chance of an error is
    shared among their gaps to all others. Those with equal `twins` are one solver, and tie.
    """
    if not entries:
        return {}
    scores, terms = np.zeros(len(entries)), []
    for contest, field in zip(contests, zip(*entries.values(), strict=True), strict=True):
        means = np.array([each.mean for each in field])
        best = field[int(means.argmin())].sample.guesses
        scores += means / best.mean / len(contests)
        gaps = contest.gaps(field).measures[0]
        if contests[1:]:  # the best mean, which weighs this gap against the others, is noisy too
            errors = np.sqrt(gaps.variances) + np.abs(gaps.means) * best.variance**0.5 / best.mean
            gaps = replace(gaps, variances=errors**2)
        terms.append((1 / best.mean, gaps))
    groups = {twin: at for at, twin in enumerate(twins.values())}
    group = np.array([groups[twins[label]] for label in entries])
    gaps = weighted_sum(terms)
    scores = (np.bincount(group, scores)[group] / np.bincount(group)[group]).round(12)
    known = (gaps.variances == 0) | (group[:, None] == group)
    sure = known | (gaps.p_values() < LEVEL / max(1, len(entries) - 1))
    behind = scores[:, None] > scores
    counts = (each.sum(axis=1) + 1 for each in (behind, behind & sure, behind | ~sure))
    return {label: Rank(*map(int, row)) for label, *row in zip(entries, *counts, strict=True)}
