"""The gaps between rivals, less the luck that they share because they met the same secrets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from harness.analysis.stats.intervals import Estimates
from harness.analysis.stats.luck.mean import allowance_for_skew
from harness.analysis.stats.sample import Sample, Tally
from harness.game.board import Array
from harness.store.reader import StoredPart

TIE = 1e-12
_MEASURES = 3
_WINDOW = 400_000
"""Rivals times secrets that are in memory at once."""


@dataclass(frozen=True)
class Gaps:
    """Arrays by rival and rival."""

    measures: list[Estimates]
    """For each of `Sample.measures`, the row's less the column's."""
    games: Array
    """Of the noisy side, or of the smaller of two."""
    paired: Array
    """Each secret number that both logs have is the same code; in an import, any is shared."""
    covariances: Array
    """By measure too: of the two means, over all their games."""


def gaps_of(samples: Sequence[Sample]) -> Gaps:
    """Every gap. Under `until`, two rivals are compared as they stood when the first one stopped.

    That was a look, for which the intervals allow; and no later game can undo what stopped it.
    A matchup that is paused meets its rivals on the secrets that it has played, too.
    """
    gaps = _whole_gaps(samples)
    played = np.array([min(each.played, each.matchup.secrets) for each in samples])
    for first in {(each.store, each.played): each for each in samples if _cut_short(each)}.values():
        stayed = np.flatnonzero([each.store is first.store for each in samples])
        stayed = stayed[played[stayed] >= first.played]
        left = played[stayed] == first.played
        if left.all():
            continue
        then = _whole_gaps(
            [
                samples[at]
                if gone
                else Tally(first.store, samples[at].matchup, first.played).sample()
                for at, gone in zip(stayed.tolist(), left, strict=True)
            ]
        )
        ones, others = np.nonzero(left[:, None] != left)
        for now, before in zip(gaps.measures, then.measures, strict=True):
            for name, values in vars(now).items():
                values[stayed[ones], stayed[others]] = getattr(before, name)[ones, others]
    return gaps


def _cut_short(sample: Sample) -> bool:
    plain = sample.games > 1 and sample.matchup.passes == 1 and not sample.matchup.exhaustive
    return sample.looks > 1 or (plain and sample.store.status(sample.matchup) == "partial")


def _whole_gaps(samples: Sequence[Sample]) -> Gaps:
    paired, covariances = _pairing(samples)
    least = np.array([each.least_variances for each in samples]).T
    games = np.array([np.inf if each.exact else each.games for each in samples])
    runs = np.array([id(each.store) for each in samples])
    measures, covariances = [], covariances * paired
    for measure, shared in enumerate(covariances):
        own = Estimates.of([each.measures[measure] for each in samples])
        one, other = own[:, None], own[None, :]
        gaps, variances = one.means - other.means, one.variances + other.variances
        # In a gap, two solvers' skews partly cancel. Simulations settled by how much.
        skews = [
            allowance_for_skew(e.guesses) if e.adjuster and not measure else 0 for e in samples
        ]
        noise = variances - 2 * shared - 1.5 * np.minimum.outer(skews, skews)
        with np.errstate(divide="ignore", invalid="ignore"):  # Welch and Satterthwaite
            welch = variances**2 / sum(each.variances**2 / each.freedoms for each in (one, other))
        measures.append(
            Estimates(
                np.where(np.abs(gaps) < TIE, 0.0, gaps),
                np.maximum(noise, np.maximum.outer(*[least[measure]] * 2)),
                np.where(
                    ~paired & (variances > 0), welch, np.minimum(one.freedoms, other.freedoms)
                ),
                # Two runs stop on their own, so any look of one may meet any look of the other.
                np.where(runs[:, None] == runs, one.looks, one.looks * other.looks),
            )
        )
        np.fill_diagonal(shared, own.variances)
    measures[0] = _allowing_for_faults(measures[0], measures[2], samples)
    return Gaps(measures, np.minimum.outer(games, games), paired, covariances)


def _allowing_for_faults(
    gaps: Estimates, as_played: Estimates, samples: Sequence[Sample]
) -> Estimates:
    """A fault can only make the leader worse. No margin grows past that of the games as played."""
    unseen = np.array([each.unseen_faults for each in samples])
    leaders = np.where(gaps.means < 0, unseen[:, None], unseen) * (gaps.means != 0)
    floor = np.minimum(leaders, as_played.variances)
    return replace(gaps, variances=np.maximum(gaps.variances, floor))


def _pairing(samples: Sequence[Sample]) -> tuple[Array, Array]:
    """Who met the same secrets; and by measure, the covariances of their means.

    It walks all the games in step, a window of secret numbers at a time.
    """
    count = len(samples)
    agree, differ = np.zeros((2, count, count), bool)
    covariances = np.zeros((_MEASURES, count, count))
    wanted = [at for at, each in enumerate(samples) if each.games and not each.by_passes]
    reaches = sorted(min(samples[at].matchup.secrets, samples[at].played) for at in wanted)
    shared, step = reaches[-2] if len(wanted) > 1 else 0, max(2_000, _WINDOW // max(1, count))
    for start in range(0, shared, step):
        size = min(step, shared - start)
        pulls, marks = np.zeros((_MEASURES, count, size)), np.zeros((count, size), np.uint32)
        for at in wanted:
            _fill(samples[at], start, pulls[:, at], marks[at])
        # Not `@`: BLAS would start threads and keep their buffers.
        covariances += np.einsum("mas,mbs->mab", pulls, pulls)
        known = marks > 0
        for at in wanted:
            both = known & known[at]
            agree[at] |= both.any(axis=1)
            differ[at] |= (both & (marks != marks[at])).any(axis=1)
    paired = agree & ~differ
    imported = np.array([bool(each.store.manifest.imported) for each in samples])
    if (open_ := (imported[:, None] | imported) & ~paired & ~np.eye(count, dtype=bool)).any():
        met, by_secret = _pairing_by_secret(samples, wanted)
        paired, covariances = paired | open_ & met, np.where(open_, by_secret, covariances)
    return paired, covariances


def _pairing_by_secret(samples: Sequence[Sample], wanted: list[int]) -> tuple[Array, Array]:
    """As `_pairing`, for logs in which each player met some of the secrets, under any numbers.

    One who met a secret under two numbers is left out: matching either would understate the noise.
    """
    from scipy.sparse import csr_array

    owners, codes = [np.zeros(0, int)], [np.zeros(0, np.uint32)]
    values = [np.zeros((_MEASURES, 0))]
    for at in wanted:
        size = min(samples[at].matchup.secrets, samples[at].played)
        pulls, marks = np.zeros((_MEASURES, size)), np.zeros(size, np.uint32)
        _fill(samples[at], 0, pulls, marks)
        if len(np.unique(known := marks[marks > 0])) == len(known):
            owners.append(np.full(len(known), at))
            codes.append(known)
            values.append(pulls[:, marks > 0])
    secrets, columns = np.unique(np.concatenate(codes), return_inverse=True)
    places, shape = (np.concatenate(owners), columns), (len(samples), len(secrets) + 1)
    tables = (
        csr_array((each, places), shape) for each in (np.ones(len(columns)), *np.hstack(values))
    )
    met, *covariances = ((each @ each.T).toarray() for each in tables)
    return met > 0, np.array(covariances)


def _fill(sample: Sample, start: int, pulls: Array, marks: Array) -> None:
    """For secret numbers from `start`: how far each pulls each mean, and a hash of its code."""
    matchup, stop = sample.matchup, start + len(marks)

    def touches(part: StoredPart) -> bool:
        _, first = matchup.locate(part.games.start)
        end = first + part.games.stop - part.games.start  # past `secrets` it is in the next pass
        return (first < stop and start < end) or start < end - matchup.secrets

    scale = np.sqrt(sample.secrets / max(1, sample.secrets - 1)) / sample.mass
    parts = filter(touches, sample.store.parts(matchup))
    for scores, keep, lines in sample.values(parts, range(start, stop)):
        places = scores.numbers[keep] - start
        for line, values, measure in zip(pulls, lines, sample.measures, strict=True):
            misses = scores.weights[keep] * (values - measure.mean) * scale
            line += np.bincount(places, misses, len(marks))
        hashes = [crc32(word.encode()) or 1 for word in scores.secrets.words]
        marks[places] = np.array([*hashes, 0], np.uint32)[scores.secrets.places[keep]]
