"""The numbering of codes: code order, counted without listing, and listed as an array."""

from functools import cached_property, lru_cache
from math import perm
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harness.game.errors import HarnessError

Array: TypeAlias = NDArray[Any]

MAX_LISTED = 5_000_000
_MAX_SPELT = 70_000  # boards up to this size keep every code as a string
_MAX_TABLED = 5_100  # and up to this size, the feedback of every guess that has been played


class Board:
    """All the words of one length over an alphabet, numbered from 0 in code order."""

    def __init__(self, symbols: str, length: int, repeats: bool, leading_zero: bool) -> None:
        self.symbols, self.length, self.repeats = symbols, length, repeats
        self.leading_zero = leading_zero
        self.leading = symbols if leading_zero else symbols.replace("0", "")
        count = len(symbols)
        # How many codes share each prefix that ends at a given position.
        self._strides = [
            count ** (length - 1 - at) if repeats else perm(count - 1 - at, length - 1 - at)
            for at in range(length)
        ]
        self.size: int = len(self.leading) * self._strides[0]
        self.listable = self.size <= MAX_LISTED
        self.tabled = self.size <= _MAX_TABLED
        self._scored: dict[str, Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return board_of, (self.symbols, self.length, self.repeats, self.leading_zero)

    def code(self, index: int) -> str:
        """The code with this number."""
        if self.spelt:
            return self.spelt[index]
        code = ""
        for stride in self._strides:
            digit, index = divmod(index, stride)
            code += self._choices(code)[digit]
        return code

    def index(self, code: str) -> int | None:
        """The number of a code, or None if it is not on the board."""
        if self.spelt:
            return self.numbered.get(code)
        if len(code) != self.length:
            return None
        digits = [self._choices(code[:at]).find(code[at]) for at in range(self.length)]
        if min(digits) < 0:
            return None
        return sum(digit * stride for digit, stride in zip(digits, self._strides, strict=True))

    def _choices(self, prefix: str) -> str:
        if not prefix:
            return self.leading
        if self.repeats:
            return self.symbols
        return "".join(symbol for symbol in self.symbols if symbol not in prefix)

    @cached_property
    def digits(self) -> Array:
        """Every code as a row of places in the alphabet: read-only bytes, codes by length."""
        if not self.listable:
            raise HarnessError(
                f"a board of {self.size:,} codes is too big to list (the limit is "
                f'{MAX_LISTED:,}). The solver "sampler" plays without a list.'
            )
        count = len(self.symbols)
        rows = np.array([[self.symbols.index(each)] for each in self.leading], np.uint8)
        for at in range(1, self.length):
            longer = np.empty((len(rows), count, at + 1), np.uint8)
            longer[:, :, :at] = rows[:, None]
            longer[:, :, at] = np.arange(count)
            rows = longer.reshape(-1, at + 1)
            if not self.repeats:
                rows = rows[(rows[:, :at] != rows[:, at:]).all(axis=1)]
        rows.flags.writeable = False
        return rows

    def spell(self, indexes: Array | slice) -> list[str]:
        """Many codes at once, as text."""
        letters = np.array(list(self.symbols))[self.digits[indexes]]
        codes: list[str] = letters.view(f"U{self.length}").ravel().tolist()
        return codes

    @cached_property
    def spelt(self) -> list[str]:
        """On a small board, every code. Empty on a bigger one."""
        return self.spell(slice(None)) if self.size <= _MAX_SPELT else []

    @cached_property
    def numbered(self) -> dict[str, int]:
        """The inverse of `spelt`."""
        return {code: index for index, code in enumerate(self.spelt)}

    def feedback(self, guess: str, indexes: Array) -> Array:
        """The feedback byte that `guess` earns against each of the numbered codes."""
        if not self.tabled:
            return self._score(guess, self.digits.take(indexes, axis=0))
        found: Array = self.answers(guess)[indexes]
        return found

    def answers(self, code: str) -> Array:
        """On a tabled board: the feedback byte between a code and every code, either way round."""
        row = self._scored.get(code)
        if row is None:
            row = self._scored[code] = self._score(code, self.digits)
        return row

    def _score(self, guess: str, digits: Array) -> Array:
        wanted = np.array([self.symbols.index(each) for each in guess], np.uint8)
        columns = np.ascontiguousarray(digits.T)
        total: Array = (columns == wanted[:, None]).sum(axis=0, dtype=np.uint8) << 4
        for symbol in set(guess):
            held = (columns == self.symbols.index(symbol)).sum(axis=0, dtype=np.uint8)
            total += np.minimum(held, guess.count(symbol))
        return total


@lru_cache(maxsize=16)
def board_of(symbols: str, length: int, repeats: bool, leading_zero: bool) -> Board:
    """The board of these rules, shared by all variants that have them."""
    return Board(symbols, length, repeats, leading_zero)
