"""The rules that tell one number: black-peg Mastermind's and Jotto's."""

from functools import cached_property

import numpy as np

from harness.game.feedback import Array, FeedbackRule, count_matches
from harness.game.rules.counts import Counts


class _OneCount(FeedbackRule):
    """Tells a number that follows from the two counts. A byte is that number."""

    symmetric = anonymous = True

    def _from_counts(self, packed: Array) -> Array:
        raise NotImplementedError

    @cached_property
    def _both(self) -> Counts:
        return Counts(self.symbols, self.length)

    def score_all(self, secrets: Array, guess: str) -> Array:
        return self._from_counts(self._both.score_all(secrets, guess))

    def score_pairs(self, secrets: Array, guesses: Array) -> Array:
        return self._from_counts(self._both.score_pairs(secrets, guesses))

    def table(self, guesses: Array, secrets: Array) -> Array:
        return self._from_counts(self._both.table(guesses, secrets))

    def is_well_formed(self, feedback: str) -> bool:
        return feedback.isdigit() or feedback in self.bytes

    def slips(self, truth: str) -> list[str]:
        return [each for each in super().slips(truth) if abs(int(each) - self.bytes[truth]) == 1]

    def describe(self, feedback: str) -> str:
        return f"{feedback} {self.name}" if feedback.isdigit() else f'"{feedback}"'


class Exact(_OneCount):
    """The exact count alone, as in black-peg Mastermind."""

    name = "exact"
    headers = ("exact",)
    how_to_type = "the number of exact symbols"
    earners = ("exact", "in another place")
    about = "A guess is told one number: how many of its symbols are right and in the right place."

    def _classes(self) -> dict[str, int]:
        return {str(count): count for count in range(self.length + 1)}

    def score(self, secret: str, guess: str) -> str:
        return str(count_matches(secret, guess).exact)

    def _from_counts(self, packed: Array) -> Array:
        return packed >> 4

    def counts_of(self, feedback: str) -> tuple[int, None]:
        return int(feedback), None


class Shared(_OneCount):
    """Exact and misplaced added up, as in Jotto."""

    name = "shared"
    headers = ("shared",)
    how_to_type = 'the number of symbols that it shares with the secret, or "win"'
    earners = ("shared", "shared")
    about = (
        "A guess is told one number: how many symbols it shares with the secret, in any places. "
        'Each symbol of the secret counts once at most. The secret itself is told "win"; an '
        "anagram of it is not."
    )

    def _classes(self) -> dict[str, int]:
        return {str(count): count for count in range(self.length + 1)} | {"win": self.length + 1}

    def score(self, secret: str, guess: str) -> str:
        return "win" if secret == guess else str(sum(count_matches(secret, guess)))

    def _from_counts(self, packed: Array) -> Array:
        shared: Array = (packed & 15) + (packed == 17 * self.length).view(np.uint8)
        return shared

    def may_be_win(self, feedback: str) -> bool:
        return feedback in (self.win, str(self.length))
