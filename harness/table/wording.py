"""The phrases that the table's sentences share."""

from collections.abc import Iterable

from harness.game.feedback import Feedback, Row


def counted(number: int, noun: str) -> str:
    """`1 code`, `1,440 codes`, `2 guesses`."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(items: Iterable[object], word: str = "and") -> str:
    """`1, 2 and 3`."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def spoken(feedback: Feedback) -> str:
    return f"{feedback.exact} exact and {feedback.misplaced} misplaced"


def miscount(number: int, told: Row, secret: str, truth: Feedback) -> str:
    return (
        f"Row {number} is miscounted: {told.guess} against {secret} is {spoken(truth)}, not "
        f"{told.exact} and {told.misplaced}."
    )


def sentence(clause: object) -> str:
    """A reason from the referee, as a sentence of its own."""
    text = str(clause).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."
