"""The computer's side of a game with a person, and the score when they swap roles."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.game.errors import describe
from harness.game.play import Adaptive, Source, hide
from harness.game.referee import Referee
from harness.game.rng import Rng, stream_key
from harness.game.strategy import AdaptiveCodemaker
from harness.game.transcript import Outcome, Transcript
from harness.game.variant import Variant
from harness.plugins.spec import CodemakerSpec


def hidden_by(codemaker: CodemakerSpec, variant: Variant, seed: int, number: int) -> Source:
    """Secret `number` of a tournament with this seed, so that the two can be compared in pairs."""
    labels = seed, variant.name, codemaker.label
    rng, maker = Rng(stream_key("codemaker", *labels), number), codemaker.create(variant)
    rng.number = number
    if isinstance(maker, AdaptiveCodemaker):
        return Adaptive(maker.answer, rng)
    return hide(variant, maker.secret(variant, rng), Rng(stream_key("miscount", *labels), number))


@contextmanager
def faults_end(referee: Referee, outcome: Outcome) -> Iterator[None]:
    """Surround a call into a strategy: an exception ends that game, and not the evening."""
    try:
        yield
    except Exception as error:
        referee.stop(outcome, describe(error))


def points(mine: Transcript, theirs: Transcript) -> float:
    """My share of a round's point, as in a tournament's standings: fewer guesses wins."""
    return 0.5 if _cost(mine) == _cost(theirs) else float(_cost(mine) < _cost(theirs))


def _cost(game: Transcript) -> int:
    if game.outcome == "void":  # its codemaker is at fault, and loses
        return 0
    return (
        game.guesses if game.outcome == "won" else game.variant.max_guesses + game.replacements + 1
    )
