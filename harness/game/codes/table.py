"""A listing as a table: its header, its body, and the columns that hold numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from harness.game.codes.listing import Line, Listing
from harness.game.printing import printable

CODES = re.compile(
    r"(word|answer|secret|solution|guess|code|pin|pass(word|code)|lemma|term)(e?s)?:?", re.I
)
ODDS = re.compile("freq|count|weight|odds|prob|occurr|share|percent|%", re.I)
_NUMBER = re.compile(r"[-+]?(\d[\d.,'_ \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)? ?[%)]?")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.I)


class Entry(NamedTuple):
    line: int | None
    code: str
    number: str = ""


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


@dataclass(frozen=True)
class Table:
    header: Line
    body: list[Line]
    width: int
    of_numbers: list[int]

    def named(self, names: re.Pattern[str]) -> list[int]:
        return [at for at, cell in enumerate(self.header.cells) if names.fullmatch(cell)]

    def column(self, at: int) -> list[str]:
        return [cell for line in self.body if (cell := line.cell(at))]

    def title(self, at: int) -> str:
        """A column as a message names it."""
        return f'"{printable(self.header.cell(at), 30) or at + 1}"'

    @property
    def of_text(self) -> list[int]:
        """The other columns that hold anything but a bullet."""
        others = (at for at in range(self.width) if at not in self.of_numbers)
        return [at for at in others if any(re.search(r"\w", e.cell(at)) for e in self.body)]

    @property
    def alike(self) -> list[int]:
        """The columns whose cells all differ and have one length."""
        columns = {at: [line.cell(at) for line in self.body] for at in self.of_numbers}
        return [
            at
            for at, cells in columns.items()
            if len(set(cells)) == len(cells)
            and len(set(map(len, cells))) == 1
            and not self.counts_up(at)
        ]

    def counts_up(self, column: int) -> bool:
        cells = [line.cell(column).rstrip(".)") for line in self.body]
        return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))

    def entries(self, listing: Listing, codes: int, numbers: int | None) -> list[Entry]:
        body = self.body
        if len(body) > 2 and self._is_total(body[-1], codes):
            listing.note("left out {} as a total", [" ".join(body[-1].filled)])
            body = body[:-1]
        blank = (" ".join(line.filled) for line in body if not line.cell(codes))
        listing.note("left out {} with no code", blank)
        for line in body if numbers is not None else ():
            if any(line.cells[self.width :]):
                raise listing.refuse(
                    "this line has more cells than the others. Write numbers without commas.",
                    line.number,
                )
        return [
            Entry(line.number, line.cell(codes), "" if numbers is None else line.cell(numbers))
            for line in body
            if line.cell(codes)
        ]

    def _is_total(self, last: Line, codes: int) -> bool:
        """TOTAL may be a word of the list, but then it does not end it with the largest number."""
        if not any(map(_TOTAL.fullmatch, last.cells)):
            return False
        if not _TOTAL.fullmatch(last.cell(codes)):
            return True
        for at in self.of_numbers:
            *others, own = (_roughly(line.cell(at)) for line in self.body)
            if own >= 0.9 * sum(others) and not self.counts_up(at):
                return True
        return not any(map(is_number, last.cells))


def _roughly(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return 0


def _heads_odds(line: Line, width: int) -> bool:
    is_text = not any(map(is_number, line.cells))
    return is_text and len(line.filled) == width and any(map(ODDS.search, line.cells))


def table_in(listing: Listing, lines: list[Line]) -> Table:
    """The lines from the first that has its numbers. A header stands right above it, if at all."""
    wide = [line for line in lines if len(line.filled) > 1]
    width = min(50, Counter(len(line.cells) for line in wide).most_common(1)[0][0])
    of_numbers = [
        at for at in range(width) if 2 * sum(is_number(e.cell(at)) for e in wide) >= len(wide)
    ]
    if of_numbers:
        filled = (all(is_number(line.cell(at)) for at in of_numbers) for line in lines)
        start = next((at for at, is_filled in enumerate(filled) if is_filled), 0)
    else:
        start = lines.index(wide[0])
    named = [at for at, e in enumerate(lines[: start + 1]) if any(map(CODES.fullmatch, e.cells))]
    named = named or [at for at, e in enumerate(lines[:start]) if _heads_odds(e, width)]
    if named and (named[-1] < start or not of_numbers):
        start = named[-1] + 1
    header = lines[start - 1] if start else Line(None, [])
    known = any(map(CODES.fullmatch, header.cells)) or any(map(ODDS.search, header.cells))
    above = lines[: start - 1 if known else start]
    listing.note("left out {} above the table", (" ".join(line.filled) for line in above))
    body = [line for line in lines[start:] if line.cells != header.cells]
    return Table(header, body, width, of_numbers)
