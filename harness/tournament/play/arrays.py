"""Playing many games at once, in arrays: down a finished tree, or through `guess_batch`.

These paths know only regular games. On anything else they raise `Irregular` or a `Fault`, and the
chunk goes to the referee, which gives the same games and also knows what to do.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.game.board import Array
from harness.game.errors import IllegalCode
from harness.game.rng import Streams
from harness.game.strategy import AdaptiveCodemaker
from harness.game.variant import Variant
from harness.game.view import Batch
from harness.search.partition import expect_to_narrow, narrow
from harness.search.tree import BYTES, DecisionTree
from harness.store.columns import Columns, Texts, coordinates
from harness.tournament.play.guard import BATCH
from harness.tournament.play.open_matchup import OpenMatchup

GUESS, FEEDBACK, LEFT, NOTE = range(4)
_BATCH_CANDIDATES = 4_000_000  # games times secrets in one batch, which bounds its memory


Step = tuple[Array, Array, Array, Array, Array | int]


class Irregular(Exception):
    """These games need the referee."""


@dataclass(frozen=True)
class Rows:
    """The rows of many games, one game after another."""

    lengths: Array
    table: Array
    """Four lines (guess, feedback byte, candidates left, note or -1) by all rows."""

    @classmethod
    def gather(cls, count: int, steps: list[Step]) -> "Rows":
        """From one step per row: the games that play it, and its four values for each."""
        lengths = np.zeros(count, np.int64)
        for games, *_ in steps:
            lengths[games] += 1
        starts, table = np.cumsum(lengths) - lengths, np.empty((4, lengths.sum()), np.int32)
        for row, (games, *values) in enumerate(steps):
            places = starts[games] + row
            for line, value in zip(table, values, strict=True):
                line[places] = value
        return cls(lengths, table)

    def take(self, games: Array) -> "Rows":
        lengths = self.lengths[games]
        starts = (np.cumsum(self.lengths) - self.lengths)[games]
        return Rows(
            lengths, self.table.take(np.repeat(starts, lengths) + _row_numbers(lengths), axis=1)
        )


def _row_numbers(lengths: Array) -> Array:
    numbers: Array = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return numbers


def batch_size(variant: Variant) -> int:
    return max(1, min(16_384, _BATCH_CANDIDATES // len(variant.secrets)))


def deal(opened: OpenMatchup, start: int, stop: int) -> Array:
    """The secrets of these games, as places in `variant.guesses`."""
    variant = opened.variant
    if isinstance(opened.codemaker.sample(), AdaptiveCodemaker):
        raise Irregular
    if (drawn := opened.dealer.draw_by_odds(start, stop)) is not None:
        return drawn
    try:
        codes = [
            variant.read_secret(opened.dealer.secret(game_id)) for game_id in range(start, stop)
        ]
    except IllegalCode:
        raise Irregular from None
    return np.array([variant.board.index(code) for code in codes])


def walk_tree(opened: OpenMatchup, tree: DecisionTree, secrets: Array) -> Rows:
    """The games that a tree plays against these secrets."""
    everything = opened.variant.secrets.indexes
    if opened.tree_games is None:
        notes = np.full(len(tree), -1)
        words = Texts.of(list(tree.notes.values()))
        notes[list(tree.notes)], opened.tree_notes = words.places, words.words
        steps: list[Step] = []
        for games, nodes, feedback, after in tree.walk(everything):
            left = np.bincount(after + 1)[after + 1]
            ends = after < 0  # won, or out of rows: such a part has no node to be counted at
            keys = nodes[ends] * BYTES + feedback[ends]
            _, parts, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            left[ends] = sizes[parts]
            steps.append((games, tree.guesses[nodes], feedback, left, notes[nodes]))
        opened.tree_games = Rows.gather(len(everything), steps)
    paths: Rows = opened.tree_games
    return paths.take(everything.searchsorted(secrets))


def play_batch(opened: OpenMatchup, start: int, secrets: Array) -> Rows:
    """The games from the id `start` on, by one instance's `guess_batch` or a remote solver."""
    variant, guard, total = opened.variant, opened.solver.guard, len(secrets)
    ask = None if opened.remote else opened.solver.method(BATCH, "guess_batch")
    streams = Streams(opened.solver_key, opened.matchup.stream_of(np.arange(start, start + total)))
    expect_to_narrow(variant, opened.record.games)
    games, pool = np.arange(total), variant.secrets.indexes
    starts, counts = np.zeros(total, np.int64), np.full(total, len(pool))
    # Rows by games: guesses, feedback bytes and the two counts, with room for more rows.
    rule = variant.feedback_rule
    log = [np.empty((8, total), kind) for kind in (np.int64, rule.dtype, np.uint8, np.uint8)]
    steps: list[Step] = []
    while len(games) and (row := len(steps)) < variant.max_guesses:
        played, answers, exact, misplaced = (_read_only(each[:row].T) for each in log)
        tells = zip((exact, misplaced), rule.counts_of(rule.win), strict=True)
        both: list[Any] = [None if told is None else each for each, told in tells]
        batch = Batch(variant, played, both[0], both[1], counts.copy(), streams, pool, starts)
        if opened.remote:
            reply: object = opened.remote.guess_batch(start + games, played, answers)
        else:
            before = opened.global_random.marks()
            reply = ask and guard(BATCH, ask.value, batch)
            # What each game drew would depend on the size of the batch.
            if opened.global_random.marks() != before:
                raise Irregular
        guesses = _legal(variant, reply, played, answers)
        feedback = variant.board.score_pairs(secrets[games], guesses)
        on = np.flatnonzero(feedback != variant.feedback_rule.win_byte)
        pool, starts, counts = narrow(
            variant, pool, starts[on], counts[on], guesses[on], feedback[on]
        )
        left = np.ones(len(games), np.int64)
        left[on] = counts
        steps.append((games, guesses, feedback, left, -1))
        if row == len(log[0]):
            log = [np.concatenate([each, each]) for each in log]
        told = guesses, feedback, *variant.feedback_rule.counts(feedback)
        for each, values in zip(log, told, strict=True):
            each[row] = values
        if len(on) < len(games):
            games, log = games[on], [each.take(on, axis=1) for each in log]
        streams.keep(on)
    if opened.remote and not opened.remote.end_batch():
        raise Irregular
    return Rows.gather(total, steps)


def _read_only(view: Array) -> Array:
    view.flags.writeable = False
    return view


def _legal(variant: Variant, reply: object, played: Array, answers: Array) -> Array:
    if not isinstance(reply, np.ndarray) or reply.dtype.kind not in "iu":
        raise Irregular
    if reply.shape != (len(played),) or reply.min() < 0 or reply.max() >= len(variant.guesses):
        raise Irregular
    guesses = reply.astype(np.int64)
    if variant.restricts_guesses:
        for earlier, feedback in zip(played.T, answers.T, strict=True):
            if not variant.legal_after(guesses, earlier, feedback).all():
                raise Irregular
    return guesses


def to_columns(
    opened: OpenMatchup, start: int, secrets: Array, pieces: list[Rows], weights: Array | None
) -> Columns:
    variant, count = opened.variant, len(secrets)
    lengths = np.concatenate([piece.lengths for piece in pieces])
    table = np.concatenate([piece.table for piece in pieces], axis=1)
    exact, misplaced = variant.feedback_rule.counts(table[FEEDBACK])
    lost = table[FEEDBACK, np.cumsum(lengths) - 1] != variant.feedback_rule.win_byte
    return Columns(
        {
            **coordinates(opened.record, start, count, weights),
            "secret": _codes(variant, secrets),
            "outcome": Texts(lost.astype(np.int32), ["won", "lost"]),
            "guesses": lengths,
            "replacements": np.zeros(count, np.int32),
            "detail": Texts.repeated(None, count),
        },
        {
            "game_id": np.repeat(np.arange(start, start + count), lengths),
            "kind": Texts.repeated("guess", len(exact)),
            "row": _row_numbers(lengths) + 1,
            "guess": _codes(variant, table[GUESS]),
            "exact": exact,
            "misplaced": misplaced,
            "candidates": table[LEFT],
            "note": Texts(table[NOTE], opened.tree_notes or [""]),
            "feedback": Texts.repeated(None, len(exact))
            if variant.two_counts
            else Texts(variant.feedback_rule.places[table[FEEDBACK]], variant.feedbacks),
        },
    )


def _codes(variant: Variant, places: Array) -> Texts:
    used = np.zeros(len(variant.guesses), bool)
    used[places] = True
    return Texts(
        (np.cumsum(used, dtype=np.int32) - 1)[places], variant.board.spell(np.flatnonzero(used))
    )
