"""What a guess is told. The variant's feedback rule owns that, and everything else asks it."""

from functools import cached_property
from itertools import compress
from operator import eq, ne
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harness.game.codes.reader import CodeReader, read_without_variant
from harness.game.errors import HarnessError

Array: TypeAlias = NDArray[Any]
Told: TypeAlias = Any
"""The feedback of any rule: a `Feedback` under `counts`, and short text under the others."""


class Feedback(NamedTuple):
    """Right symbols in the right place, and right symbols in the wrong place."""

    exact: int
    misplaced: int


_COUNTS = [[Feedback(exact, misplaced) for misplaced in range(16)] for exact in range(16)]
_UNSAID: Any = ...


def count_matches(secret: str, guess: str) -> Feedback:
    """The two counts, for codes that have been read."""
    unmatched = secret
    for symbol in guess:
        unmatched = unmatched.replace(symbol, "", 1)
    exact = sum(map(eq, secret, guess))
    try:  # quicker than making the pair
        return _COUNTS[exact][len(secret) - len(unmatched) - exact]
    except IndexError:
        return Feedback(exact, len(secret) - len(unmatched) - exact)


def mark_places(secret: str, guess: str) -> str:
    """G, Y or B for each place, for codes that have been read."""
    unmatched = "".join(compress(secret, map(ne, secret, guess)))
    marks = ""
    for at, symbol in enumerate(guess):
        if symbol == secret[at]:
            marks += "G"
        elif symbol in unmatched:
            unmatched = unmatched.replace(symbol, "", 1)
            marks += "Y"
        else:
            marks += "B"
    return marks


def score(secret: str, guess: str) -> Feedback:
    """The two counts that `guess` earns against `secret`, in either letter case."""
    try:
        both = secret + guess
        if (both.isdigit() or (both.isupper() and both.isalnum())) and len(secret) == len(guess):
            return count_matches(secret, guess)
    except (TypeError, AttributeError):  # no text
        pass
    return count_matches(*read_without_variant(secret, guess))


class _RowFields(NamedTuple):
    guess: str
    exact: int
    misplaced: int


class Row(_RowFields):
    """A guess and the feedback that it got: `Row(guess, 1, 2)`, or `Row(guess, feedback=...)`."""

    __slots__ = ()

    def __new__(
        cls,
        guess: str,
        exact: int = _UNSAID,
        misplaced: int = _UNSAID,
        *,
        feedback: Told = _UNSAID,
    ) -> "Row":
        given = [each for each in (exact, misplaced, feedback) if each is not _UNSAID]
        told = given[0] if len(given) == 1 else given
        if isinstance(told, str):
            return TextRow.without_rule(guess, told)
        if not isinstance(told, tuple | list) or len(told) != 2:
            raise HarnessError(
                'a row is Row("ABCD", 1, 2), or under another rule Row("CRANE", feedback="BBBYB").'
            )
        return tuple.__new__(cls, (guess, *told))

    @property
    def feedback(self) -> Told:
        return tuple.__new__(Feedback, self[1:])

    def fits(self, code: str) -> bool:
        """Whether `code`, as the secret, would have given this row's feedback."""
        return score(code, self.guess) == self[1:]


class WordRow(Row):
    """A row of two counts on a word list, which alone knows how its words may be typed."""

    _rule: "FeedbackRule"

    def fits(self, code: str) -> bool:
        return self._rule.fits(self._rule.reader.argument(code), self.guess, self[1:])

    def _replace(self, **changes: Any) -> Any:
        guess, *counts = super()._replace(**changes)
        return self._rule.row(self._rule.reader.argument(guess), counts)

    def __deepcopy__(self, memo: dict[int, object]) -> "WordRow":
        return self

    def __repr__(self) -> str:
        return repr(Row(*self))


class TextRow(Row):
    """A row whose feedback is text. A count that its rule does not tell is None."""

    _told: str
    _rule: "FeedbackRule | None"

    @classmethod
    def without_rule(cls, guess: str, told: str) -> "TextRow":
        """A row made by hand. Only marks say for themselves which rule gave them."""
        is_marks = len(told) == len(guess) and not told.strip("GYBgyb")
        told = told.upper() if is_marks else told
        counts = (told.count("G"), told.count("Y")) if is_marks else (None, None)
        row = tuple.__new__(cls, (guess, *counts))
        row._told, row._rule = told, None
        return row

    @property
    def feedback(self) -> Told:
        return self._told

    def fits(self, code: str) -> bool:
        if rule := self._rule:
            return rule.fits(rule.reader.argument(code), self.guess, self._told)
        if self.exact is None:
            raise HarnessError(
                f"{self!r} does not say which rule gave its feedback. Use "
                "View(variant, [row]).history[0], or variant.score."
            )
        return mark_places(*read_without_variant(code, self.guess)) == self._told

    def _replace(self, **changes: Any) -> Any:
        if changes.keys() - {"guess"}:
            raise ValueError(f"the counts of a row follow from its feedback, {self._told}")
        guess = changes.get("guess", self.guess)
        if self._rule is None:
            return self.without_rule(guess, self._told)
        return self._rule.row(self._rule.reader.argument(guess), self._told)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TextRow) and (self.guess, self._told) == (other.guess, other._told)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.guess, self._told))

    def __deepcopy__(self, memo: dict[int, object]) -> "TextRow":
        return self

    def __repr__(self) -> str:
        return f"Row(guess={self.guess!r}, feedback={self._told!r})"


class FeedbackRule:
    """A way to answer guesses. A plugin's rule sets `name` and defines `score`, and no more.

    To everything else a feedback is a value to compare and to pass back here. In arrays it is a
    "byte", which has 16 bits if the rule has too many feedbacks for 8. The array scorers take
    codes as `Board.digits` holds them, one to a row.
    """

    name: str = ""
    about: str = ""
    """What a guess is told, in sentences for a player."""
    headers: ClassVar[tuple[str, ...]] = ("feedback",)
    """The columns under which a board shows feedback."""
    form: ClassVar[str] = "text, as variant.score gives it"
    """What an adaptive codemaker must answer."""
    how_to_type: ClassVar[str] = "its feedback"
    """For the sentence "Score each guess with ..."."""
    earners: ClassVar[tuple[str, str] | None] = None
    """What a worked example calls a symbol that is exact, and one that is misplaced."""
    symmetric: ClassVar[bool] = False
    """Whether secret and guess may change places."""
    anonymous: ClassVar[bool] = False
    """Whether renaming the symbols and reordering the places of both codes changes no feedback."""
    two_counts: ClassVar[bool] = False
    """Whether a feedback is the pair (exact, misplaced)."""
    longest: ClassVar[int] = 15
    """The most symbols in a code, for which both counts still fit into one byte."""

    def __init__(self, symbols: str = "", length: int = 0, repeats: bool = True) -> None:
        self.symbols, self.length, self.repeats = symbols, length, repeats

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.symbols, self.length, self.repeats), {"reader": self.reader}

    @cached_property
    def reader(self) -> CodeReader:
        """How its rows read a code. A board gives it the variant's."""
        return CodeReader(self.symbols, self.length)

    def score(self, secret: str, guess: str) -> Told:
        """The feedback that `guess` earns against `secret`. Both have been read."""
        raise NotImplementedError(f"{type(self).__name__} must define score(self, secret, guess)")

    def fits(self, code: str, guess: str, feedback: Told) -> bool:
        """Whether `code`, as the secret, gives `guess` this feedback."""
        return bool(self.score(code, guess) == feedback)

    def _classes(self) -> dict[Told, int]:
        raise NotImplementedError

    @cached_property
    def bytes(self) -> dict[Told, int]:
        """The byte of each feedback that can occur. Bytes rise, and the last is the win."""
        return self._classes()

    @cached_property
    def by_byte(self) -> dict[int, Told]:
        return {byte: feedback for feedback, byte in self.bytes.items()}

    @cached_property
    def win(self) -> Told:
        """What the secret itself is told, and no other guess."""
        return next(reversed(self.bytes))

    @cached_property
    def win_byte(self) -> int:
        return self.bytes[self.win]

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """The type of a byte."""
        return np.min_scalar_type(self.win_byte)

    @cached_property
    def places(self) -> Array:
        """By byte, the place of its feedback in `variant.feedbacks`."""
        return np.searchsorted(list(self.by_byte), np.arange(max(256, self.win_byte + 1)))

    def score_pairs(self, secrets: Array, guesses: Array) -> Array:
        """The byte that each guess earns against the secret in the same row."""
        raise NotImplementedError

    def score_all(self, secrets: Array, guess: str) -> Array:
        """The byte that one guess earns against each secret."""
        wanted = np.array([self.symbols.index(each) for each in guess], np.uint8)
        return self.score_pairs(secrets, np.broadcast_to(wanted, secrets.shape))

    def table(self, guesses: Array, secrets: Array) -> Array:
        """Guesses by secrets: the byte of every pair."""
        raise NotImplementedError

    def by_secret(self, secrets: Array, guesses: Array) -> Array:
        """`table`, as secrets by guesses."""
        if self.symmetric:
            return self.table(secrets, guesses)
        return np.ascontiguousarray(self.table(guesses, secrets).T)

    def counts_of(self, feedback: Told) -> tuple[int | None, int | None]:
        """The exact and the misplaced count, as far as a feedback tells them."""
        return None, None

    def counts(self, packed: Array) -> tuple[Array, Array]:
        """`counts_of` for bytes, with -1 for None."""
        exact, misplaced = self._counts.take(self.places.take(packed), axis=1)
        return exact, misplaced

    @cached_property
    def _counts(self) -> Array:
        told = [self.counts_of(each) for each in self.bytes]
        return np.array([[-1 if n is None else n for n in each] for each in told], np.int8).T

    def row(self, guess: str, feedback: Told) -> Row:
        """A guess with its feedback, as solvers and the log get it."""
        row = tuple.__new__(TextRow, (guess, *self.counts_of(feedback)))
        row._told, row._rule = feedback, self
        return row

    def read(self, answer: object) -> Told | None:
        """A plugin's answer as feedback, possible or not; None if it has another form."""
        if isinstance(answer, str):
            return str.__str__(answer)
        return str(answer) if type(answer) is int and abs(answer) < 1e9 else None

    def is_well_formed(self, feedback: Told) -> bool:
        """Whether what `read` gave looks like this rule's feedback, even if no code gives it."""
        return True

    def slips(self, truth: Told) -> list[Told]:
        """What someone who miscounts might say instead; never the win."""
        return [each for each in self.bytes if each not in (truth, self.win)]

    def may_be_win(self, feedback: Told) -> bool:
        """Whether people may write this beside a guess that is the secret."""
        return bool(feedback == self.win)

    def tiles(self, feedback: Told) -> str:
        """G, Y or B for each place of the guess, if the rule marks places; else nothing."""
        return ""

    def cells(self, feedback: Told) -> tuple[str, ...]:
        """What stands under each of `headers`."""
        return (feedback,)

    def describe(self, feedback: Told) -> str:
        """Feedback as a sentence gives it: `1 exact and 2 misplaced`."""
        return f'"{feedback}"'

    def write(self, feedback: Told, between: str = "/") -> str:
        """Feedback in short, as files hold it: `1/2`."""
        return between.join(self.cells(feedback))
