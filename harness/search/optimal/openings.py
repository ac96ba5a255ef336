"""The best few first guesses, each with its own least total."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from harness.game.board import Array
from harness.search.kernels.exact.workspace import EVERY_GUESS, NEVER
from harness.search.optimal.probing import ExactProber
from harness.search.optimal.solving import Question, Solution
from harness.search.optimal.watch import Watch
from harness.search.partition import sizes_by_index

_TRIED_FOR_EACH = 20


class Top(NamedTuple):
    """The best openings that were found, and how far the search got."""

    best: list[tuple[str, Solution]]
    tried: int
    """The openings whose search came to its end, with all that are like them."""
    openings: int
    proven: bool
    """No opening that is left out does better, and each total is the least for its opening."""


def best_openings(
    question: Question, count: int, watch: Watch, report: Callable[[int, int], None]
) -> Top:
    """The `count` best. Tells the openings that are tried, and all that are to be.

    Openings that are alike share one solution, which is that of the first of them. With a width,
    only the most promising kinds of opening are tried.
    """
    position, kept = question.position, list[tuple[str, Solution]]()
    with closing(ExactProber(question.table, question.weights)) as prober:
        kinds = _most_promising(question, prober)
        if question.width < EVERY_GUESS:
            kinds = kinds[: question.width + _TRIED_FOR_EACH * count]
        ceiling, tried, planned = NEVER, 0, sum(map(len, kinds))
        for alike in kinds:
            report(tried, planned)
            if kept and watch.is_over():
                break
            guesses = [question.variant.guesses[each] for each in alike[:count].tolist()]
            try:
                # A probe may give a game up, so a tree that wins them all costs no less.
                if ceiling < NEVER and not prober.probe(
                    position, guesses[0], question.width, watch.seconds_left(), ceiling
                ):
                    tried += 0 if watch.is_over() else len(alike)
                    continue
            except KeyboardInterrupt:
                if not (kept and watch.keep_on_interrupt):
                    raise
                watch.interrupted = True
                continue
            quiet = Watch(watch.seconds_left(), keep_on_interrupt=watch.keep_on_interrupt)
            solution = question.with_opening(guesses[0]).answer(quiet, cache=False)
            watch.interrupted |= quiet.interrupted
            if solution.best_for_opening or not quiet.is_over():
                tried += len(alike)
            kept += [(guess, solution) for guess in guesses]
            kept.sort(key=lambda each: (not each[1].always_wins, each[1].mean_guesses))
            del kept[count:]
            last = kept[-1][1]
            if len(kept) == count and last.always_wins:
                ceiling = question.cost(last.tree)
    openings = len(position.legal_guesses)
    return Top(kept, tried, openings, question.width == EVERY_GUESS and tried == openings)


def _most_promising(question: Question, prober: ExactProber) -> list[Array]:
    """The legal guesses in groups of those that are alike, by what their parts tend to cost."""
    position, variant = question.position, question.variant
    legal = position.legal_guesses
    kinds = prober.root.symmetries(position).kinds(prober.work, legal.digits)
    order = np.argsort(kinds, kind="stable")
    groups = np.split(legal.indexes[order], np.flatnonzero(np.diff(kinds[order])) + 1)
    firsts = np.array([group[0] for group in groups])
    sizes = sizes_by_index(variant, position.candidates.indexes, firsts)
    estimates = prober.work.typical[sizes[:, :-1]].sum(axis=1)
    return [groups[at] for at in np.lexsort((firsts, estimates.round(9)))]
