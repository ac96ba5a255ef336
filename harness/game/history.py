"""A game's rows as a solver gets them, and the one reader of rows that are made by hand."""

from collections.abc import Iterable
from typing import Any

from harness.game.errors import HarnessError
from harness.game.feedback import FeedbackRule, Row, TextRow, Told
from harness.game.printing import printable
from harness.game.read_only import LikeAList

_item = tuple.__getitem__


class HistoryCopy(list[Row]):
    """A slice or a copy of a history: a list, which also hashes, compares and adds as a tuple."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return HistoryCopy(found) if type(at) is slice else found

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Any) -> Any:
        return HistoryCopy([*self, *other]) if isinstance(other, tuple | list) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return (*other, *self) if isinstance(other, tuple) else NotImplemented

    def __iadd__(self, other: Any) -> Any:
        # Whoever adds a tuple takes this for one, and may have made it the key of a dict.
        return self + other if isinstance(other, tuple) else super().__iadd__(other)

    def __mul__(self, times: Any) -> Any:
        return HistoryCopy(super().__mul__(times))


class History(LikeAList, tuple[Row, ...]):
    """A tuple, so that it can be the key of a dict, which also compares and adds as a list."""

    __slots__ = ()
    _example = "view.history"
    __hash__ = tuple.__hash__

    def __getitem__(self, at: Any) -> Any:
        return HistoryCopy(_item(self, at)) if type(at) is slice else _item(self, at)

    def __eq__(self, other: object) -> bool:
        return tuple.__eq__(self, tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Any) -> Any:
        is_rows = isinstance(other, tuple | HistoryCopy)
        return History((*self, *other)) if is_rows else super().__add__(other)

    def __copy__(self) -> HistoryCopy:
        return HistoryCopy(self)


def read_row(rule: FeedbackRule, written: Any) -> Row:
    """A `Row`, `(guess, exact, misplaced)` or `(guess, feedback)`, as the referee would hold it.

    The guess need not be legal, nor a pair of counts possible.
    """
    if type(written) is Row and rule.two_counts and not rule.reader.of_words:
        guess, exact, misplaced = written
        if rule.reader.argument(guess) is guess and type(exact) is type(misplaced) is int:
            return written
    if not isinstance(written, tuple | list) or len(written) not in (2, 3):
        raise _wrong_form(rule)
    return rule.row(rule.reader.argument(written[0]), _feedback_in(rule, written))


def _feedback_in(rule: FeedbackRule, written: Any) -> Told:
    if isinstance(written, TextRow):
        told = written.feedback
    else:
        told = written[1] if len(written) == 2 else written[1:]
    if (feedback := rule.read(told)) is None:
        raise _wrong_form(rule)
    if not rule.two_counts and feedback not in rule.bytes:
        raise HarnessError(
            f'"{printable(feedback, 40)}" is impossible under the rule "{rule.name}", whose '
            f'feedback is such as "{rule.win}"'
        )
    return feedback


def _wrong_form(rule: FeedbackRule) -> HarnessError:
    if rule.two_counts:
        return HarnessError("it needs its guess and two counts: (guess, exact, misplaced)")
    return HarnessError(
        f'under the rule "{rule.name}", feedback is text, so a row is (guess, "{rule.win}")'
    )


def read_rows(rule: FeedbackRule, written: Iterable[Any]) -> History:
    """`read_row` of each, with its number in any error."""
    rows: list[Row] = []
    try:
        for each in written:
            rows.append(read_row(rule, each))
    except HarnessError as error:
        raise HarnessError(f"row {len(rows) + 1}: {error}.") from None
    return History(rows)
