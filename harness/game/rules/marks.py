"""Wordle's rule, and its hard mode."""

from itertools import product

import numpy as np

from harness.game.feedback import Array, FeedbackRule, mark_places

_MARKS = "BYG"


class Marks(FeedbackRule):
    """A mark for each place, as in Wordle."""

    name = "marks"
    headers = ("marks",)
    about = (
        "A guess is told a mark for each place. G (green): the secret has this symbol here. "
        "Y (yellow): it has it in another place. B (black): it has none, or no more. Each symbol "
        "of the secret gives one mark at most: greens first, then yellows from the left."
    )
    how_to_type = "a mark for each place: G, Y and B, or 2, 1 and 0, or pasted squares"
    earners = ("green", "yellow")
    longest = 10  # a byte is the marks as a number in base 3, which must fit 16 bits

    def _classes(self) -> dict[str, int]:
        every = enumerate(map("".join, product(_MARKS, repeat=self.length)))
        return {marks: byte for byte, marks in every if marks.replace("G", "") != "Y"}

    score = staticmethod(mark_places)

    def score_pairs(self, secrets: Array, guesses: Array) -> Array:
        secret, guess = np.ascontiguousarray(secrets.T), np.ascontiguousarray(guesses.T)
        unmatched, packed = secret != guess, np.zeros(len(secrets), self.dtype)
        for at, symbol in enumerate(guess):
            left = ((secret == symbol) & unmatched).sum(axis=0, dtype=np.uint8)
            earlier = ((guess[:at] == symbol) & unmatched[:at]).sum(axis=0, dtype=np.uint8)
            packed *= 3
            packed += np.where(unmatched[at], left > earlier, np.uint8(2))
        return packed

    def table(self, guesses: Array, secrets: Array) -> Array:
        return self._table(guesses, secrets, rows_are_guesses=True)

    def by_secret(self, secrets: Array, guesses: Array) -> Array:
        return self._table(secrets, guesses, rows_are_guesses=False)

    def _table(self, rows: Array, columns: Array, rows_are_guesses: bool) -> Array:
        """A symbol's marks depend only on the places that it has in the two codes, as bits.

        So a row of the table is the sum of a few lines, one for each symbol of its code.
        """
        bits, shift = 1 << np.arange(self.length), self.length
        same = rows[:, :, None] == rows[:, None, :]
        own = same @ bits
        own[own & (bits - 1) > 0] = 0  # a symbol's later copies add nothing
        kinds, kind_of = np.unique(rows.astype(np.int64) << shift | own, return_inverse=True)
        theirs = np.zeros((len(self.symbols), len(columns)), np.int64)
        for at, symbol in enumerate(columns.T):
            theirs[symbol, np.arange(len(columns))] |= 1 << at
        sets, set_of = np.unique(kinds & (1 << shift) - 1, return_inverse=True)
        pair = sets[:, None], np.arange(1 << shift)
        adds = self._adds(*(pair if rows_are_guesses else pair[::-1]))
        lines = np.empty((len(kinds), len(columns)), self.dtype)
        for line, kind, at in zip(lines, kinds.tolist(), set_of.tolist(), strict=True):
            adds[at].take(theirs[kind >> shift], out=line)
        table, kind_of = np.empty((len(rows), len(columns)), self.dtype), kind_of.reshape(own.shape)
        step = max(1, (1 << 18) // (lines[:1].nbytes or 1))  # rows that stay in the cache
        for at in range(0, len(rows), step):
            first, *others = kind_of[at : at + step].T
            table[at : at + step] = lines[first]
            for each in others:
                table[at : at + step] += lines[each]
        return table

    def _adds(self, in_guess: Array, in_secret: Array) -> Array:
        """What one symbol adds to the byte, given its places in the guess and in the secret."""
        left = np.bitwise_count(in_secret & ~in_guess).astype(np.int8)
        packed = np.zeros(left.shape, np.int64)
        for at in range(self.length):
            guessed, held = in_guess >> at & 1, in_secret >> at & 1
            yellow = (guessed > held) & (left > 0)
            left -= yellow
            packed = 3 * packed + 2 * (guessed & held) + yellow
        return packed.astype(self.dtype)

    def counts_of(self, feedback: str) -> tuple[int, int]:
        return feedback.count("G"), feedback.count("Y")

    def read(self, answer: object) -> str | None:
        return str.upper(answer) if isinstance(answer, str) else None

    def is_well_formed(self, feedback: str) -> bool:
        return len(feedback) == self.length and not feedback.strip(_MARKS)

    def slips(self, truth: str) -> list[str]:
        others = (
            truth[:at] + mark + truth[at + 1 :] for at in range(len(truth)) for mark in _MARKS
        )
        return [each for each in others if each in self.bytes and each not in (truth, self.win)]

    def tiles(self, feedback: str) -> str:
        return feedback

    def describe(self, feedback: str) -> str:
        return feedback


def missed_hint(guess: str, earlier: str, marks: str) -> tuple[str, int, int] | None:
    """A hint of one row that a guess drops: (symbol, place from 1 or else 0, copies wanted)."""
    shown = [symbol for symbol, mark in zip(earlier, marks, strict=True) if mark != "B"]
    for at, mark in enumerate(marks):
        if mark == "G" and guess[at] != earlier[at]:
            return earlier[at], at + 1, 1
    lacking = (each for each in shown if guess.count(each) < shown.count(each))
    return next(((each, 0, shown.count(each)) for each in lacking), None)


def keeps_hints(guesses: Array, earlier: Array, packed: Array) -> Array:
    """Whether each guess keeps the hints of the earlier guess and byte in its row, or of one."""
    guess, before = np.ascontiguousarray(guesses.T), earlier.T
    marks = packed // 3 ** np.arange(len(guess))[::-1, None] % 3
    kept: Array = ((guess == before) | (marks < 2)).all(axis=0)
    for symbol, mark in zip(before, marks, strict=True):
        if mark.any():
            shown = ((before == symbol) & (marks > 0)).sum(axis=0, dtype=np.uint8)
            kept &= (guess == symbol).sum(axis=0, dtype=np.uint8) >= shown
    return kept
