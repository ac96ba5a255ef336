"""Reading what people type: codes, rows and corrections."""

import re
from collections.abc import Iterable

from harness.features.tabletop.reading.grid import whole
from harness.features.tabletop.reading.notation import readings
from harness.features.tabletop.unlisted import as_word
from harness.game.errors import HarnessError
from harness.game.feedback import FeedbackRule
from harness.game.variant import PRESETS, Variant


def is_guess(variant: Variant, typed: str) -> bool:
    """Whether `typed` spells a code of the variant."""
    try:
        variant.read_guess(typed)
    except HarnessError:
        return False
    return True


def may_be_guess(variant: Variant, typed: str) -> bool:
    """In a game that was played elsewhere, a word need not be on our list."""
    return is_guess(variant, typed) or as_word(variant, typed) is not None


def is_logged_code(variant: Variant, cell: str) -> bool:
    """Whether a cell under an unknown heading is a code. Marks and FALSE pass for words too."""
    is_marks = not is_guess(variant, cell) and readings(variant.feedback_rule, cell)
    return may_be_guess(variant, cell) and not is_marks and cell.casefold() != "false"


def variant_for(variant: Variant, guesses: Iterable[str]) -> Variant:
    """`variant`, unless most guesses fit only a preset: then the user has named none."""
    typed = set(filter(None, guesses))
    for each in (variant, *PRESETS):
        if 2 * sum(may_be_guess(each, guess) for guess in typed) > len(typed):
            return each
    return variant


def restored(variant: Variant, cell: str) -> str:
    """The code that a spreadsheet took for a number, or else the cell as it is."""
    number = whole(cell)
    if number is None or is_guess(variant, cell):
        return cell
    code = str(number).zfill(variant.length)
    return code if is_guess(variant, code) else cell


def fix_form(rule: FeedbackRule) -> str:
    """`fix ROW EXACT MISPLACED`."""
    return f"fix ROW {' '.join(rule.headers).upper()}"


def split_fix(rule: FeedbackRule, typed: str) -> tuple[int, str]:
    """The row and its right feedback in what follows the word `fix`."""
    parts = re.fullmatch(r"\s*(?:row\s*)?(\d{1,5})[\s,:]+(.+)", typed, re.IGNORECASE)
    if not parts or (rule.two_counts and re.fullmatch(r"\d\d?", parts[2])):  # no row, it may be
        example = "0 4" if rule.two_counts else next(iter(rule.bytes))
        raise HarnessError(f"type {fix_form(rule)}, such as fix 2 {example}")
    return int(parts[1]), parts[2]


def split_row(variant: Variant, typed: str) -> tuple[str, str]:
    """A line such as `A C F E 1 1` as its guess and what follows, which may be nothing."""
    for gap in re.finditer(r"[\s,]+|$", typed):
        if may_be_guess(variant, typed[: gap.start()]):
            return typed[: gap.start()], typed[gap.end() :]
    words = typed.replace(",", " ").split()
    taken = variant.length if variant.named or (words and len(words[0]) == 1) else 1
    return " ".join(words[:taken]), " ".join(words[taken:])


def read_secret_option(variant: Variant, typed: str | None) -> str | None:
    """The secret given as `--secret`, if one is. Under a word list it may be any word."""
    if word := as_word(variant, typed or ""):
        return word
    try:
        return None if typed is None else variant.read_secret(typed)
    except HarnessError as error:
        raise HarnessError(f"--secret: {error}. The game is {variant.describe()}.") from None
