"""What the search says of a person's game, as far as it can without keeping them waiting."""

from harness.game.board import Array
from harness.game.referee import Referee
from harness.game.transcript import Transcript
from harness.game.variant import Variant
from harness.search.optimal.appraisal import (
    Appraisal,
    Appraiser,
    Reviewed,
    is_compiled,
    is_quick,
    review,
)

_MOST_CANDIDATES, _SECONDS = 300, 1.5


def costs_and_luck(game: Transcript, odds: Array | None = None) -> list[Reviewed]:
    """For each row; none after a miscount, as the guesses then answered other positions.

    `odds` are those of `variant.guesses`.
    """
    variant = _without_miscounts(game.variant)
    corrected = any(turn.kind == "correction" for turn in game.turns)
    if corrected or not is_quick(variant):
        return []
    return review(variant, game.history, None if odds is None else odds[variant.secrets.indexes])


def proven_best(referee: Referee, odds: Array | None, preferred: str) -> Appraisal | None:
    """The best next guess, if that is soon proven: `preferred`, unless another beats it.

    `odds` are those of `variant.guesses`.
    """
    variant = _without_miscounts(referee.variant)
    if not (referee.candidates and len(referee.candidates) <= _MOST_CANDIDATES):
        return None
    if not (is_quick(variant) and is_compiled(variant)):
        return None
    if referee.replacements:
        variant = variant.replace(max_guesses=variant.max_guesses + referee.replacements)
    with Appraiser(variant, None if odds is None else odds[variant.secrets.indexes]) as appraiser:
        appraiser.appraise(referee.rows, preferred)
        appraiser.refine(_SECONDS)
        found = appraiser.appraise(referee.rows, preferred)
    return found if found.proven else None


def _without_miscounts(variant: Variant) -> Variant:
    return variant.replace(miscount=None) if variant.miscount else variant
