"""Sets of codes: numbers inside, a read-only sequence of text outside."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from harness.game.board import Array, Board
from harness.game.feedback import Feedback, from_byte, to_byte

_WORTH_REMEMBERING = 200  # a smaller set is narrowed as fast as it is looked up
_REMEMBERED_BYTES = 64_000_000
# As arrays, with which NumPy compares twice as fast as with numbers.
_BYTES = {
    (exact, misplaced): np.array(to_byte(exact, misplaced), np.uint8)
    for exact in range(16)
    for misplaced in range(16 - exact)
}


class Codes(Sequence[str]):
    """Some codes of one variant, in code order."""

    __slots__ = ("_indexes", "_narrowed", "_room", "board", "size")

    def __init__(
        self, board: Board, indexes: Array | None = None, room: list[int] | None = None
    ) -> None:
        self.board = board
        self.size = board.size if indexes is None else len(indexes)
        self._indexes = indexes
        self._narrowed: dict[tuple[str, int, int], Codes] = {}
        # Bytes left for remembered subsets: one allowance for a set and all that come from it.
        self._room = room or [_REMEMBERED_BYTES]

    @property
    def indexes(self) -> Array:
        """The place of each code in `variant.guesses`, as a read-only array."""
        if self._indexes is None:
            self._indexes = np.arange(len(self.board.digits))
        self._indexes.flags.writeable = False
        return self._indexes

    @property
    def digits(self) -> Array:
        """An array of codes by positions that holds each symbol's place in the alphabet."""
        return self.board.digits.take(self.indexes, axis=0)

    def fitting(self, guess: str, exact: int, misplaced: int) -> "Codes":
        """The codes that, as the secret, would give `guess` this feedback."""
        remember = self.size >= _WORTH_REMEMBERING
        if remember and (known := self._narrowed.get((guess, exact, misplaced))) is not None:
            return known
        indexes = self.indexes if self._indexes is None else self._indexes
        kept = indexes[self.board.feedback(guess, indexes) == _BYTES.get((exact, misplaced), -1)]
        codes = Codes(self.board, kept, self._room)
        if remember and self._room[0] > 0:
            self._room[0] -= kept.nbytes + 500
            self._narrowed[guess, exact, misplaced] = codes
        return codes

    def split(self, guess: str) -> dict[Feedback, "Codes"]:
        """The parts into which `guess` divides these codes, in order of feedback."""
        indexes = self.indexes
        scored = self.board.feedback(guess, indexes)
        return {
            from_byte(byte): Codes(self.board, indexes[scored == byte], self._room)
            for byte in np.flatnonzero(np.bincount(scored)).tolist()
        }

    def __len__(self) -> int:
        return self.size

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return [self[each] for each in range(self.size)[at]]
        if self._indexes is None:
            return self.board.code(range(self.size)[at])
        index, spelt = self._indexes.item(at), self.board.spelt
        return spelt[index] if spelt else self.board.code(index)

    def __iter__(self) -> Iterator[str]:
        if not self.board.listable:
            yield from map(self.board.code, range(self.size))
            return
        for start in range(0, self.size, 4096):
            yield from self.board.spell(self.indexes[start : start + 4096])

    def _find(self, code: object) -> int | None:
        number = self.board.index(code) if isinstance(code, str) else None
        if number is None or self._indexes is None or self.size == self.board.size:
            return number
        at = int(self._indexes.searchsorted(number))
        return at if at < self.size and self._indexes[at] == number else None

    def __contains__(self, code: object) -> bool:
        return self._find(code) is not None

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        at = self._find(value)
        if at is None or at not in range(self.size)[start:stop]:
            raise ValueError(f"{value!r} is not among these codes")
        return at

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Codes | list | tuple):
            return NotImplemented
        return len(other) == self.size and all(a == b for a, b in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Codes, (self.board, self._indexes)

    def __deepcopy__(self, memo: dict[int, object]) -> "Codes":
        return self

    def __repr__(self) -> str:
        shown = self[:8] if self.size <= 8 else [*self[:6], "...", self[-1]]
        return f"<{self.size:,} codes: {' '.join(shown)}>"
