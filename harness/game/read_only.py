"""What lets a solver treat its history and its candidates as lists, as long as it only reads."""

import copy
import dis
import sys
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import Any, ClassVar, NoReturn


class ReadOnly(AttributeError, TypeError):
    """An attempt to change a read-only sequence. It is what Python would raise for either kind."""


class LikeAList:
    """For a sequence: the rest of a list's ways to read, and advice in place of those to change."""

    __slots__ = ()
    _example: ClassVar[str]
    """How a solver gets at such a sequence."""

    def _refuse(self, *_: object) -> NoReturn:
        raise ReadOnly(f"This is read-only, so make a list of it first: list({self._example}).")

    __setitem__ = __delitem__ = _refuse
    add = append = clear = discard = extend = insert = pop = remove = reverse = sort = property(
        _refuse
    )

    def copy(self: Iterable[Any]) -> list[Any]:
        """A list, which may be changed."""
        return list(self)

    def __copy__(self) -> Any:
        return self.copy()  # type: ignore[misc]

    def __deepcopy__(self, memo: dict[int, object]) -> Any:
        """A list for `deepcopy(view.candidates)`. Within a larger copy it is shared, at no cost."""
        is_within = memo or sys._getframe(2).f_globals is vars(copy)
        return self if is_within else self.__copy__()

    def __mul__(self, times: Any) -> Any:
        return self.__copy__() * times

    __rmul__ = __mul__

    def __add__(self: Iterable[Any], other: Any) -> Any:
        return [*self, *other] if _is_sequence(other) else NotImplemented

    def __radd__(self: Iterable[Any], other: Any) -> Any:
        # Python asks here for `a_list += self` too, which must extend that very list.
        if not isinstance(other, list) or _is_adding_in_place(sys._getframe(1)):
            return NotImplemented
        return [*other, *self]


_ADD_IN_PLACE = next(
    bytes([each.opcode, each.arg or 0])
    for each in dis.get_instructions(compile("a += b", "", "exec"))
    if each.argrepr == "+="
)


def _is_adding_in_place(caller: FrameType) -> bool:
    return caller.f_code.co_code.startswith(_ADD_IN_PLACE, caller.f_lasti)


def _is_sequence(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)
