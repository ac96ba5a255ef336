"""Which column of a table of odds holds the codes, and which their numbers."""

import re
from collections.abc import Callable

from harness.game.codes.listing import Listing
from harness.game.codes.table import CODES, ODDS, Entry, Table, table_in
from harness.game.wording import listed

_LOOKED_AT = 2000
_ONLY_ODDS = re.compile(
    r"((word|pin|code|raw|relative|total) ?)?"
    r"(freq(uency|uencies)?|counts?|weights?|odds|prob(ability)?|occurrences?|share|percent(age)?|%)"
    r"( ?(%|count|per million))?"
)
"""The whole of a heading that names the odds, as "vowel count" does not."""
_SURELY_ODDS = re.compile("freq|prob|occurr")
"""Any part of a heading that names them, as in "Google frequency"."""
_NO_ODDS = re.compile(
    r"rank|position|\border\b|cumul|\bcum(\b|freq|sum)|running|length|\bletter|syllable"
    r"|zipf|\b(log|lg|ln)(\d|\b|freq|prob|count)|\b(id|index)$|^(no|nr|#|day|year)$"
)
"""Any part of a heading that names a rank, a running total, a logarithm or a word's size."""


def codes_with_numbers(
    listing: Listing, is_code: Callable[[str], bool], length: int
) -> list[Entry]:
    """The entries of a table that gives each code a number. A code has `length` symbols."""
    lines = listing.lines()
    table = table_in(listing, lines) if any(len(line.filled) > 1 for line in lines) else None
    if table is None or not table.of_numbers:
        raise listing.refuse("it has no numbers. Give each line a code and its odds: amber,12")
    codes = _of_codes(table, is_code, length)
    if len(codes) > 1:
        raise listing.refuse(
            f"the columns {listed(map(table.title, codes))} could each be the codes. Head that "
            'one "code", and the odds "frequency".'
        )
    numbers = _of_odds(table, codes[0])
    if len(numbers) != 1:
        names = listed(map(table.title, numbers)) if numbers else ""
        cause = f"the columns {names} could each be" if numbers else "no column holds"
        raise listing.refuse(
            f'{cause} the odds. Keep one, headed "frequency", with counts or shares: '
            "not ranks or logarithms, nor running totals."
        )
    return table.entries(listing, codes[0], numbers[0])


def _heading(table: Table, at: int) -> str:
    """`Freq_Rank (%)` as `freq rank %`."""
    return " ".join(re.findall(r"[^\W_]+|[%#]", table.header.cell(at).casefold()))


def _of_codes(table: Table, is_code: Callable[[str], bool], length: int) -> list[int]:
    """The columns that may hold the codes; one at least."""
    named = table.named(CODES)
    named = [at for at in named if _heading(table, at) != "lemma"] or named
    if len(named) == 1:
        return named
    hits = {
        at: sum(map(is_code, set(table.column(at)[:_LOOKED_AT]))) for at in named or table.of_text
    }
    if any(hits.values()):
        return [at for at in hits if 2 * hits[at] > max(hits.values())]
    numbers = [
        at
        for at in named or table.of_numbers
        if not (ODDS.search(heading := _heading(table, at)) or _NO_ODDS.search(heading))
        if any(map(is_code, table.column(at)[:_LOOKED_AT]))
    ]
    with_zeros = [at for at in numbers if any(re.match(r"0\d", e) for e in table.column(at))]
    fitting = [at for at in numbers if _may_be_codes(table.column(at), length)]
    if len(fitting) > 1 and table.width > 2:
        fitting = [at for at in fitting if not table.counts_up(at)]
    return with_zeros or fitting or numbers or [*table.of_text, 0][:1]


def _may_be_codes(cells: list[str], length: int) -> bool:
    """They all differ, and some are as long as a code: a spreadsheet drops leading zeros."""
    lengths = {len(cell.replace(" ", "")) for cell in cells}
    return len(set(cells)) == len(cells) and length in lengths


def _of_odds(table: Table, codes: int) -> list[int]:
    """The columns that may hold the odds."""
    numbers = [
        at for at in table.of_numbers if at != codes and not _NO_ODDS.search(_heading(table, at))
    ]
    for names_odds in (_ONLY_ODDS.fullmatch, _SURELY_ODDS.search):
        if named := [at for at in numbers if names_odds(_heading(table, at))]:
            return named
    is_index = table.header.filled and not table.header.cell(0)  # as pandas writes it
    if len(numbers) > 1 and numbers[0] == 0 and (is_index or _rises(table.column(0))):
        numbers = numbers[1:]
    return [at for at in numbers if not _are_ranks(table.column(at))]


def _rises(cells: list[str]) -> bool:
    cells = [cell.rstrip(".)") for cell in cells]
    return all(map(str.isdecimal, cells)) and cells == sorted(cells, key=lambda e: (len(e), e))


def _are_ranks(cells: list[str]) -> bool:
    """Each number from 0 or 1 on, once. So few as three may well be odds."""
    found = {cell.rstrip(".)") for cell in cells}
    return len(cells) > 3 and any(
        found == {str(start + n) for n in range(len(cells))} for start in (0, 1)
    )
