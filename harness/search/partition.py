"""How guesses divide a set of candidates."""

from collections.abc import Iterable

import numpy as np

from harness.game.board import Array, Codes
from harness.game.variant import Variant
from harness.search import table
from harness.search.kernels.layout import LANES, blocks_of, classes_of, scratch
from harness.search.kernels.loading import expect_work, kernels_for, load

_COUNTING = 3  # to count or to keep a feedback takes a table this many times as long as to read it


def partition_sizes(
    variant: Variant, candidates: Iterable[str], guesses: Iterable[str] | None = None
) -> Array:
    """For each guess, how many candidates would give each feedback.

    The array is guesses by `variant.feedbacks`. `guesses` defaults to all legal ones. On a board
    too big to list, pass samples of both.
    """
    guesses = variant.guesses if guesses is None else guesses
    if variant.board.spelt:
        return sizes_by_index(variant, _numbers(variant, candidates), _numbers(variant, guesses))
    first, second = _digits(variant, candidates), _digits(variant, guesses)
    if not variant.board.suits_kernels:
        return table.sizes_of_digits(variant.board, first, second)
    places = np.arange(len(first) + len(second))
    digits = np.concatenate([first, second])
    return _compiled_sizes(variant, digits, places[: len(first)], places[len(first) :])


def sizes_by_index(variant: Variant, candidates: Array, guesses: Array) -> Array:
    """`partition_sizes` for codes given as their places in `variant.guesses`."""
    if kernels_for("partitions", variant.board, _COUNTING * len(candidates) * len(guesses)):
        return _compiled_sizes(variant, variant.board.digits, candidates, guesses)
    return table.part_sizes(variant.board, candidates, guesses)


def _read(variant: Variant, codes: Iterable[str]) -> Iterable[str]:
    return map(variant.read_guess, [codes] if isinstance(codes, str) else codes)


def _numbers(variant: Variant, codes: Iterable[str]) -> Array:
    if isinstance(codes, Codes) and codes.board is variant.board:
        return codes.indexes
    return np.array([variant.board.numbered[code] for code in _read(variant, codes)], np.int64)


def _digits(variant: Variant, codes: Iterable[str]) -> Array:
    if isinstance(codes, Codes) and codes.board is variant.board:
        return codes.digits
    places = {ord(symbol): place for place, symbol in enumerate(variant.symbols)}
    text = "".join(_read(variant, codes))
    return np.frombuffer(text.translate(places).encode(), np.uint8).reshape(-1, variant.length)


def _compiled_sizes(variant: Variant, digits: Array, candidates: Array, guesses: Array) -> Array:
    classes = classes_of(variant)
    out = np.empty((len(guesses), len(variant.feedbacks)), np.int64)
    room = scratch(variant.length), scratch(255), np.empty(len(classes) * LANES, np.int32)
    load("partitions").part_sizes(digits, candidates, guesses, classes, *room, out)
    return out


def expect_to_narrow(variant: Variant, games: int) -> None:
    """Say how many games `narrow` is going to get, so that it can take the fastest way at once."""
    expect_work("partitions", variant.board, _COUNTING * games * len(variant.secrets))


def narrow(
    variant: Variant, pool: Array, starts: Array, counts: Array, guesses: Array, feedback: Array
) -> tuple[Array, Array, Array]:
    """In each of many games, keep the candidates that give its guess its feedback byte.

    A game's candidates are pool[start:][:count]. Returns `pool`, `starts` and `counts` anew.
    """
    board, total = variant.board, int(counts.sum())
    if not total:
        return pool, starts, counts
    if kernels := kernels_for("partitions", board, _COUNTING * total):
        kept, starts, counts = np.empty(total, np.int64), starts.copy(), counts.copy()
        games = pool, starts, counts, guesses, feedback
        kernels.narrow(board.digits, blocks_of(variant), *games, scratch(variant.length), kept)
        return kept, starts, counts
    kept, counts = table.narrow(board, pool, starts, counts, guesses, feedback)
    return kept, np.cumsum(counts) - counts, counts
