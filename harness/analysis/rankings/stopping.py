"""`until`: which rivals have played enough, judged at each of their `look_points`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import comb

import numpy as np

from harness.analysis.rankings.gaps import gaps_of
from harness.analysis.stats.intervals import LEVEL, Estimates
from harness.analysis.stats.sample import Tally
from harness.store.manifest import MatchupRecord
from harness.store.reader import Store


def stops_at(
    store: Store, rivals: Sequence[MatchupRecord], look: int, margin: float
) -> dict[str, str]:
    """Why each solver that stops after `look` games does so, by its label.

    `rivals` are all the matchups of one variant and codemaker; those that go on have `look` games
    or more. Later games are not read, so a resumed run gets the same answers. Nothing is kept
    between looks: they double, and so all together cost twice the last.

    A solver stops once each of its gaps is settled or known within `margin`. Its gaps are then
    final (see `gaps_of`), so a rival that has stopped holds nobody up.
    """
    samples = [
        Tally(store, each, look).sample(store.manifest.stops_by_adjusted)
        for each in rivals
        if store.status(each) != "abandoned" or store.played(each) > look
    ]
    playing = np.array([each.played == look for each in samples], bool)
    own = Estimates.of([each.guesses for each in samples])
    if len(samples) < 2:
        least = np.array([max(each.least_variances[0], each.unseen_faults) for each in samples])
        own = replace(own, variances=np.maximum(own.variances, least))
        known = playing & (own.margins() <= margin)
        return {each.matchup.solver: f"mean within {margin:g}" for each in compress(samples, known)}
    gaps = gaps_of(samples).measures[0]
    # Bonferroni's bound, so that Holm's verdict at the end agrees whatever the other pairs do.
    settled = (gaps.p_values() * comb(len(rivals), 2) < LEVEL) | np.eye(len(samples), dtype=bool)
    narrow = (gaps.margins() <= margin) | ~playing
    stopping = playing & (settled | narrow).all(axis=1)
    if (stopping != playing).any():
        # The ranking is by each one's own mean, and those of rivals that go on will still move.
        firm = np.abs(gaps.means) > np.maximum.outer(own.margins(), own.margins())
        stopping &= ((settled & firm) | narrow | np.eye(len(samples), dtype=bool)).all(axis=1)
    return {
        samples[at].matchup.solver: "place known"
        if settled[at].all()
        else f"gaps within {margin:g}"
        for at in np.flatnonzero(stopping)
    }
