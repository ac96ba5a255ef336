"""A game's feedback replayed as a lesson."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.features.tabletop.coach import Coach
from harness.features.tabletop.hindsight import costs_and_luck
from harness.features.tabletop.phrases import instead
from harness.game.feedback import Row, Told
from harness.game.transcript import Transcript
from harness.game.variant import Variant
from harness.game.view import View
from harness.search.optimal.appraisal import Reviewed


@dataclass(frozen=True)
class Step:
    """One row of the lesson. On a board too big to list, it has no figures."""

    number: int
    row: Row
    ignored: str | None
    """How the guess went against an earlier row, if it did; to follow the words "Row N"."""
    left: int | None = None
    advised: str | None = None
    """The best guess that was found here; in a game that has no costs, the coach's."""
    reviewed: Reviewed | None = None

    @property
    def good_probe(self) -> bool:
        """Whether the guess could not win, and yet cost nothing."""
        return bool(self.ignored and self.reviewed and not self.reviewed.appraisal.cost)


def lesson(game: Transcript, coach: Coach, numbers: Sequence[int] = ()) -> list[Step]:
    """A step for each row, as corrected. `numbers` are the rows' own, if not 1, 2, ..."""
    variant, history, steps = game.variant, game.history, []
    numbers = numbers or range(1, len(history) + 1)
    reviews = costs_and_luck(game, coach.odds)
    for at, (row, sound) in enumerate(zip(history, _sound_rows(game), strict=True)):
        against = next((each for each in sound if not history[each].fits(row.guess)), None)
        if variant.answers and row.guess not in variant.secrets:  # which the rule cannot score
            ignored: str | None = f"could not win: {row.guess} is not in the list of secrets."
        elif against is not None:
            ignored = _ignored(variant, row, numbers[against], history[against])
        else:
            ignored = None
        if not variant.listable:
            steps.append(Step(numbers[at], row, ignored))
            continue
        view = View(variant, history[:at], None, variant.max_guesses + game.replacements - at)
        left = len(view.candidates.giving(row.guess, row.feedback))
        if not reviews:
            advised = coach.guess(view) if view.candidates else None
            steps.append(Step(numbers[at], row, ignored, left, advised))
        elif at < len(reviews):
            best = reviews[at].appraisal.best
            steps.append(Step(numbers[at], row, ignored, left, best, reviews[at]))
        else:
            steps.append(Step(numbers[at], row, ignored, left))
    return steps


def _sound_rows(game: Transcript) -> list[list[int]]:
    """For each row, the places of the earlier ones whose feedback then stood as it does now.

    Nobody is blamed for going against counts that they had not yet been told.
    """
    final, sound = game.history, []
    told: dict[int, Told | None] = {}
    for turn in game.turns:
        if turn.kind == "guess":
            sound.append([at for at, counts in told.items() if counts == final[at].feedback])
        if turn.kind != "illegal":
            told[turn.row - 1] = turn.feedback
    return sound


def _ignored(variant: Variant, row: Row, number: int, earlier: Row) -> str:
    return (
        f"ignored row {number}: if {variant.show(row.guess)} were the secret, "
        f"{variant.show(earlier.guess)} would have had {instead(variant, earlier, row.guess)}."
    )
