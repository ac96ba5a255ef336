"""Feedback, and the plain scorer to which every faster one is held."""

from operator import eq
from typing import NamedTuple

from harness.game.errors import IllegalCode


class Feedback(NamedTuple):
    """Right symbols in the right place, and right symbols in the wrong place."""

    exact: int
    misplaced: int


class Row(NamedTuple):
    """A legal guess and the feedback that it got."""

    guess: str
    exact: int
    misplaced: int

    @property
    def feedback(self) -> Feedback:
        return Feedback(self.exact, self.misplaced)

    def fits(self, code: str) -> bool:
        """Whether `code`, as the secret, would have given this row's feedback."""
        return score(code, self.guess) == (self.exact, self.misplaced)


def score(secret: str, guess: str) -> Feedback:
    """The feedback that `guess` earns against `secret`."""
    if len(secret) != len(guess):
        raise IllegalCode(f'cannot score "{guess}" against "{secret}": their lengths differ')
    unmatched = secret
    for symbol in guess:
        unmatched = unmatched.replace(symbol, "", 1)
    exact = sum(map(eq, secret, guess))
    return tuple.__new__(Feedback, (exact, len(secret) - len(unmatched) - exact))


def to_byte(exact: int, misplaced: int) -> int:
    """Feedback as arrays hold it: 16 * exact + shared, where shared = exact + misplaced."""
    return 17 * exact + misplaced


def from_byte(byte: int) -> Feedback:
    """The inverse of `to_byte`."""
    return Feedback(byte >> 4, (byte & 15) - (byte >> 4))
