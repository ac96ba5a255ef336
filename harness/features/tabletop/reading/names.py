"""What the columns of a log are usually called."""

import re

from harness.features.tabletop.reading.notation import words_of

_NUMBER = "( (id|no|nr|num|number|index|idx))?"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_CARDINALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_IN_WORDS = {word: str(n) for words in (_ORDINALS, _CARDINALS) for n, word in enumerate(words, 1)}

NAMES = {
    "game": (f"(game|episode|match){_NUMBER}", f"(puzzle|trial|session|instance|run){_NUMBER}"),
    "player": (
        "(player|solver|codebreaker)( id| name)?",
        "(model|agent|student|user)( ?id| ?name)?|name|team|strategy",
    ),
    "secret": (
        "secret( code| number| word)?",
        "(target|solution|answer|hidden)( code| word)?|code",
        "word",
    ),
    "turn": (
        f"(turn|row|step){_NUMBER}|guess (no|nr|num|number|index|idx)",
        f"(try|attempt|move){_NUMBER}",
    ),
    "guess": (
        "guess|guessed( code| word)?",
        "guesses|code|pitch|action",
        "attempt|move|try",
        "word",
    ),
    "variant": ("variant",),
    "codemaker": ("code ?maker", "host"),
}
"""By what a column holds. A later name serves only if no column has an earlier one."""
RECORD = "\0record"
"""Where a record or a row is a whole game: the column that tells them apart."""
LISTS_OF_TURNS = re.compile("turns|guesses|history|moves|attempts|rounds|steps|rows|board state")
LISTS_OF_FEEDBACK = re.compile(
    "(feedback|result|response|score|hint|clue|evaluation|mark|pattern)s?"
)
LISTS_OF_COUNTS = re.compile("exact|misplaced|bulls|cows|blacks?|whites?")


def tier_of(title: str, name: str) -> int | None:
    """Which of the names for a kind of column a title is, from 0; None if it is none of them."""
    words = words_of(title)
    return next((tier for tier, way in enumerate(NAMES[name]) if re.fullmatch(way, words)), None)


def numbered(title: str) -> tuple[str, int] | None:
    """`guess_2`, `2nd guess` and `Second guess` as the rest of the title and the number."""
    if not re.search(r"\d", title):
        title = re.sub(r"[^\W_]+", lambda word: _IN_WORDS.get(word[0].casefold(), word[0]), title)
    found = re.fullmatch(r"(\D*?)[\W_]*(\d{1,4})(?:st|nd|rd|th)?[\W_]*(\D*)", title)
    return (f"{found[1]} {found[3]}".strip(), int(found[2])) if found else None


def columns_listed(header: list[str], names: str) -> list[int]:
    """The columns that `A` or `A,B,C` names, in that order; none unless all are there."""
    left = {at: title.strip().casefold() for at, title in enumerate(header) if title.strip()}
    wanted = names.casefold()
    found = []
    for name in [wanted] if wanted in left.values() else wanted.split(","):
        if (at := next((at for at in left if left[at] == name.strip()), None)) is None:
            return []
        found.append(at)
        del left[at]  # a heading may be repeated
    return found
