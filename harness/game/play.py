"""The game loop, and the sources from which a program's game takes its feedback."""

import random
from collections.abc import Callable
from typing import Protocol

from harness.game.errors import IllegalCode, Unavailable
from harness.game.feedback import Told
from harness.game.loop import closing_view
from harness.game.printing import printable
from harness.game.referee import Referee
from harness.game.rng import stream_key
from harness.game.transcript import Transcript
from harness.game.variant import Miscount, Variant
from harness.game.view import View

_SLIPPERY_LIMITS = 5


class FeedbackSource(Protocol):
    """Where feedback comes from."""

    def answer(self, referee: Referee, guess: str, note: str | None = None) -> None:
        """Have the referee record a checked guess, and any corrections that fall due."""

    def reveal(self, referee: Referee) -> str | None:
        """The secret, now that the game is over."""


class Secret:
    """A fixed secret, scored truly."""

    def __init__(self, secret: str) -> None:
        self._secret = secret

    def answer(self, referee: Referee, guess: str, note: str | None = None) -> None:
        referee.record(guess, referee.variant.score(self._secret, guess), note)

    def reveal(self, referee: Referee) -> str | None:
        return self._secret


class MiscountedSecret:
    """A fixed secret, scored by someone who now and then is off by one and finds out later."""

    def __init__(self, secret: str, miscount: Miscount, rng: random.Random) -> None:
        self._secret, self._miscount, self._rng = secret, miscount, rng
        self._truths: dict[int, Told] = {}  # of the rows that stand miscounted

    def answer(self, referee: Referee, guess: str, note: str | None = None) -> None:
        truth = referee.variant.score(self._secret, guess)
        slips = referee.variant.feedback_rule.slips(truth)
        # Both draws are always made, so that every solver meets its miscounts on the same rows.
        slipped, pick = self._rng.random() < self._miscount.rate, self._rng.random()
        # Each slip earns replacements, so a game with slips without end would never end.
        row = len(referee.rows) + 1
        late = row > _SLIPPERY_LIMITS * referee.variant.max_guesses
        wrong = slipped and slips and guess != self._secret and not late
        referee.record(guess, slips[int(pick * len(slips))] if wrong else truth, note)
        over = referee.outcome != "unfinished"
        if wrong:
            self._truths[row] = truth
        for number in list(self._truths):
            if over or row - number >= self._miscount.found_after or referee.stuck:
                referee.correct(number, self._truths.pop(number))

    def reveal(self, referee: Referee) -> str | None:
        for number, feedback in referee.miscounted(self._secret).items():  # left by a fault
            referee.correct(number, feedback)
        return self._secret


class Adaptive:
    """A codemaker with no secret, held to answers that some legal secret fits."""

    def __init__(self, answer: Callable[[View, str], object], rng: random.Random) -> None:
        self._answer, self._rng = answer, rng

    def answer(self, referee: Referee, guess: str, note: str | None = None) -> None:
        view = referee.view(self._rng)
        rule = view.variant.feedback_rule
        feedback = rule.read(self._answer(view, guess))
        if feedback is None:
            referee.stop("void", f"the codemaker's answer is not {rule.form}")
        elif feedback in rule.bytes and view.candidates.giving(guess, feedback):
            referee.record(guess, feedback, note)
        else:
            told = printable(feedback, 80) if isinstance(feedback, str) else tuple(feedback)
            referee.stop("void", f"no secret fits the codemaker's {told} for {guess}")

    def reveal(self, referee: Referee) -> str | None:
        return referee.candidates[0] if referee.candidates and referee.outcome != "void" else None


def codemaker_keys(seed: int, variant: str, codemaker: str) -> tuple[int, int]:
    """The keys of the streams of a codemaker's secrets and of its miscounts, by labels."""
    labels = seed, variant, codemaker
    return stream_key("codemaker", *labels), stream_key("miscount", *labels)


def hide(variant: Variant, secret: object, rng: random.Random | None = None) -> FeedbackSource:
    """The source for a secret, checked first. With `rng`, the variant's miscounts apply."""
    secret = str.__str__(secret) if isinstance(secret, str) else secret
    try:
        code = variant.read_secret(secret)
    except IllegalCode as error:
        shown = f' "{printable(secret, 40)}"' if isinstance(secret, str) else ""
        raise IllegalCode(f"illegal secret{shown}: {error}") from None
    if variant.miscount and rng is not None:
        return MiscountedSecret(code, variant.miscount, rng)
    return Secret(code)


def try_move(method: Callable[..., object], view: View, *more: object) -> object:
    """Ask for a move. If a service is unavailable, the view is left as it was found."""
    state = view.rng.getstate()
    try:
        return method(view, *more)
    except Unavailable:  # the next try must draw what an untroubled move would
        view.rng.setstate(state)
        view.noted = None
        raise


def play(
    referee: Referee,
    solve: Callable[[View], object],
    source: FeedbackSource,
    rng: random.Random,
    explain: bool = True,
    loop: bool = False,
) -> Transcript:
    """Play a game to its end. An exception from either side passes through.

    A solver that is a `loop` is told of the end. If it fails then, its last row does not count.
    """
    while referee.outcome == "unfinished":
        view = referee.view(rng)
        reply = solve(view)
        note = view.noted if explain else None
        if (guess := referee.check(reply, note)) is not None:
            source.answer(referee, guess, note)
    if loop and referee.outcome in ("won", "lost"):
        try:
            solve(closing_view(view))
        except Exception:
            referee.rows.pop()
            referee.turns.pop()
            raise
    return referee.transcript(source.reveal(referee))
