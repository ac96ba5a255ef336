"""Which codes exist, and sets of them: numbers inside, read-only sequences of text outside."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, overload

import numpy as np

from harness.game.clock import clock
from harness.game.codes.numbering import Numbering
from harness.game.codes.reader import CodeReader
from harness.game.errors import HarnessError, IllegalCode
from harness.game.feedback import Array as Array
from harness.game.feedback import Feedback, FeedbackRule, Told
from harness.game.printing import printable
from harness.game.read_only import LikeAList
from harness.game.rules import RULES
from harness.game.rules.tabulated import Answers, Tabulated

MAX_LISTED = 5_000_000
_MAX_SPELT = 70_000  # boards up to this size keep every code as a string
_MAX_TABLED = 5_100  # and up to this size, the feedback of every pair
_MAX_TABLE_BYTES = 64_000_000  # where no kernel can take the place of a table
_TABLED_IN_ONE_SCORING = 400  # pairs tabled in the time that a whole game is scored without
_WORTH_REMEMBERING = 200  # a smaller set is narrowed as fast as it is looked up
_REMEMBERED_BYTES = 64_000_000


class Board:
    """All the words of one length over an alphabet, numbered from 0 in code order."""

    secrets: Array | None = None
    """The numbers of the codes that `table` has a column for; None if it has one for all."""

    def __init__(
        self, reader: CodeReader, repeats: bool, leading_zero: bool, told: str | Answers
    ) -> None:
        self.reader, self._told = reader, told
        self.symbols, self.length, self.repeats = reader.symbols, reader.length, repeats
        self.leading_zero = leading_zero
        self._numbering = Numbering(self.symbols, self.length, repeats, leading_zero)
        self.size = self._numbering.size
        self.listable = self.size <= MAX_LISTED
        self.suits_kernels = told == "counts"
        """Whether the kernels apply, which know two counts on every row over an alphabet."""

    def __reduce__(self) -> tuple[Any, ...]:
        return board_of, (self.reader, self.repeats, self.leading_zero, self._told)

    @cached_property
    def rule(self) -> FeedbackRule:
        if isinstance(self._told, str):
            rule = RULES[self._told](self.symbols, self.length, self.repeats)
        else:
            rule = Tabulated(self.symbols, self._told, self.digits, self._secret_digits)
        rule.reader = self.reader
        return rule

    @cached_property
    def _bytes(self) -> dict[Told, Array]:
        """As arrays, with which NumPy compares twice as fast as with numbers."""
        return {each: np.array(byte, self.rule.dtype) for each, byte in self.rule.bytes.items()}

    @cached_property
    def tabled(self) -> bool:
        """Whether `table` is small enough to keep."""
        if self.suits_kernels:
            return self.size <= _MAX_TABLED
        pairs = self.size * (self.size if self.secrets is None else len(self.secrets))
        return (
            isinstance(self._told, Answers) or pairs * self.rule.dtype.itemsize <= _MAX_TABLE_BYTES
        )

    def code(self, index: int) -> str:
        """The code with this number."""
        return self.spelt[index] if self.spelt else self._numbering.code(index)

    def index(self, code: str) -> int | None:
        """The number of a code that has been read, or None if it is not on the board."""
        return self.numbered.get(code) if self.spelt else self._numbering.index(code)

    @cached_property
    def digits(self) -> Array:
        """Every code as a row of places in the alphabet: read-only bytes, codes by length."""
        if not self.listable:
            raise HarnessError(
                f"a board of {self.size:,} codes is too big to list (the limit is "
                f'{MAX_LISTED:,}). The solver "sampler" plays without a list.'
            )
        rows = self._numbering.digits()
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

    @property
    def _secret_digits(self) -> Array:
        return self.digits if self.secrets is None else self.digits[self.secrets]

    @cached_property
    def table(self) -> Array:
        """Guesses by secrets: the feedback byte of every pair. Read-only; see `tabled`."""
        with clock.paused():
            table = self.rule.table(self.digits, self._secret_digits)
        table.flags.writeable = False
        return table

    @cached_property
    def by_secret(self) -> Array:
        """`table`, as secrets by guesses."""
        if self.rule.symmetric and self.secrets is None:
            return self.table
        with clock.paused():
            table = self.rule.by_secret(self._secret_digits, self.digits)
        table.flags.writeable = False
        return table

    def columns(self, secrets: Array) -> Array | None:
        """The columns of `table` for some numbered codes; None unless it is kept and has all."""
        return secrets if self.tabled else None

    @cached_property
    def _column_of(self) -> dict[str, int]:
        if self.secrets is None:
            return self.numbered
        return {code: column for column, code in enumerate(self.spell(self.secrets))}

    @cached_property
    def answers(self) -> dict[str, Array]:
        """The rows of `table` by their guesses. Empty if the board is not tabled."""
        return dict(zip(self.spelt, self.table, strict=True)) if self.tabled else {}

    def score(self, secret: str, guess: str) -> Told:
        """The feedback that `guess` earns against `secret`."""
        try:
            row, column = self.answers.get(guess), self._column_of.get(secret)
        except TypeError:  # a list of symbols
            row = column = None
        if row is None or column is None:
            return self.rule.score(self.reader.argument(secret), self.reader.argument(guess))
        return self.rule.by_byte[row.item(column)]

    def feedback(self, guess: str, indexes: Array) -> Array:
        """The feedback byte that `guess` earns against each of the numbered codes."""
        row = self.answers.get(guess)
        if row is None:
            guess = self.reader.argument(guess)
            row = self.answers.get(guess)
        columns = indexes if self.secrets is None else self.columns(indexes)
        if row is None or columns is None:
            return self.rule.score_all(self.digits.take(indexes, axis=0), guess)
        found: Array = row[columns]
        return found

    def score_pairs(self, secrets: Array, guesses: Array) -> Array:
        """The feedback byte of each numbered guess against the secret at the same place."""
        pairs = self.size * (self.size if self.secrets is None else len(self.secrets))
        worth_a_table = "table" in vars(self) or secrets.size * _TABLED_IN_ONE_SCORING > pairs
        if worth_a_table and (columns := self.columns(secrets)) is not None:
            return np.asarray(
                self.table.take(guesses.astype(np.int64) * self.table.shape[1] + columns)
            )
        digits = self.digits
        return self.rule.score_pairs(digits.take(secrets, axis=0), digits.take(guesses, axis=0))

    def against(self, secrets: Array) -> Array:
        """The feedback byte of every guess against each numbered code, along one more axis."""
        if (columns := self.columns(secrets)) is not None:
            return np.asarray(self.by_secret.take(columns, axis=0))
        told: Array = self.rule.by_secret(self.digits[secrets.ravel()], self.digits)
        return told.reshape(*secrets.shape, self.size)


@lru_cache(maxsize=16)
def board_of(reader: CodeReader, repeats: bool, leading_zero: bool, told: str | Answers) -> Board:
    """The board of these rules, shared by all variants that have them."""
    return Board(reader, repeats, leading_zero, told)


class Codes(LikeAList, Sequence[str]):
    """Some codes of one variant, in code order. A code that it is given may be typed in any way."""

    _example = "view.candidates"
    __slots__ = ("_board", "_indexes", "_narrowed", "_room", "_size")

    def __init__(
        self, board: Board, indexes: Array | None = None, room: list[int] | None = None
    ) -> None:
        self._board = board
        self._size = board.size if indexes is None else len(indexes)
        self._indexes = indexes
        self._narrowed: dict[tuple[str, Told], Codes] = {}
        # Bytes left for remembered subsets: one allowance for a set and all that come from it.
        self._room = room or [_REMEMBERED_BYTES]

    board: Board = property(attrgetter("_board"), LikeAList._refuse)  # type: ignore[assignment]
    size: int = property(attrgetter("_size"), LikeAList._refuse)  # type: ignore[assignment]

    @property
    def indexes(self) -> Array:
        """The place of each code in `variant.guesses`, as a read-only array."""
        if self._indexes is None:
            self._indexes = np.arange(len(self._board.digits))
        self._indexes.flags.writeable = False
        return self._indexes

    @property
    def digits(self) -> Array:
        """An array of codes by positions that holds each symbol's place in the alphabet."""
        return self._board.digits.take(self.indexes, axis=0)

    def fitting(self, guess: str, exact: int, misplaced: int) -> "Codes":
        """The codes that, as the secret, would give `guess` these two counts."""
        if not self._board.rule.two_counts:
            raise HarnessError(
                f'under the rule "{self._board.rule.name}", feedback is not two counts. In place '
                "of fitting(*row), write giving(row.guess, row.feedback)."
            )
        return self.giving(guess, tuple.__new__(Feedback, (exact, misplaced)))

    def giving(self, guess: str, feedback: Told) -> "Codes":
        """The codes that, as the secret, would give `guess` this feedback."""
        board, remember = self._board, self._size >= _WORTH_REMEMBERING
        if self._size == 1 and board.tabled and board.score(self[0], guess) == feedback:
            return self
        try:
            if remember and (known := self._narrowed.get((guess, feedback))) is not None:
                return known
            indexes = self.indexes if self._indexes is None else self._indexes
            kept = indexes[board.feedback(guess, indexes) == board._bytes[feedback]]
        except (KeyError, TypeError):
            return self._giving_as_typed(guess, feedback)
        # A long game must not hold a copy for each of its rows.
        codes = self if len(kept) == self._size else Codes(board, kept, self._room)
        if remember and self._room[0] > 0:
            self._room[0] -= kept.nbytes + 500
            self._narrowed[guess, feedback] = codes
        return codes

    def _giving_as_typed(self, guess: object, feedback: object) -> "Codes":
        rule, code = self._board.rule, self._board.reader.argument(guess)
        told = rule.read(feedback)
        is_text = isinstance(feedback, str)
        if told is None or not (rule.two_counts or is_text) or not rule.is_well_formed(told):
            form = rule.form if rule.two_counts else f'text such as "{rule.win}"'
            raise HarnessError(
                f'under the rule "{rule.name}", feedback is {form}, not '
                f"{printable(repr(feedback), 60)}. Use row.feedback."
            )
        if told not in rule.bytes:
            return Codes(self._board, self.indexes[:0], self._room)
        return self.giving(code, told)

    def split(self, guess: str) -> dict[Told, "Codes"]:
        """The parts into which `guess` divides these codes, in order of feedback."""
        indexes = self.indexes
        scored = self._board.feedback(self._board.reader.argument(guess), indexes)
        return {
            self._board.rule.by_byte[byte]: Codes(self._board, indexes[scored == byte], self._room)
            for byte in np.flatnonzero(np.bincount(scored)).tolist()
        }

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return [self[each] for each in range(self._size)[at]]
        if self._indexes is None:
            spelt = self._board.spelt
            return spelt[at] if spelt else self._board.code(range(self._size)[at])
        index, spelt = self._indexes.item(at), self._board.spelt
        return spelt[index] if spelt else self._board.code(index)

    def __iter__(self) -> Iterator[str]:
        if not self._board.listable:
            yield from map(self._board.code, range(self._size))
            return
        for start in range(0, self._size, 4096):
            yield from self._board.spell(self.indexes[start : start + 4096])

    def _find(self, code: object) -> int | None:
        board = self._board
        if (number := board.index(code) if type(code) is str else None) is None:
            try:
                number = board.index(board.reader.read(code))
            except IllegalCode:
                return None
        if number is None or self._indexes is None or self._size == self._board.size:
            return number
        at = int(self._indexes.searchsorted(number))
        return at if at < self._size and self._indexes[at] == number else None

    def __contains__(self, code: object) -> bool:
        board = self._board
        if self._size == board.size and type(code) is str and (numbered := board.numbered):
            found = code in numbered
            if found or (len(code) == board.length and not code.strip(board.symbols)):
                return found
        return self._find(code) is not None

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        at = self._find(value)
        if at is None or at not in range(self._size)[start:stop]:
            raise IllegalCode(f"{value!r} is not among these codes")
        return at

    def count(self, value: object) -> int:
        return int(value in self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Codes | list | tuple):
            return NotImplemented
        return len(other) == self._size and all(a == b for a, b in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Codes, (self._board, self._indexes)

    def __repr__(self) -> str:
        shown = self[:8] if self._size <= 8 else [*self[:6], "...", self[-1]]
        return f"<{self._size:,} codes: {' '.join(shown)}>"
