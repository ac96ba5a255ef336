"""The ways to see a file as lines of cells: CSV, TSV, Markdown, or the sheets of a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from harness.disk import decode
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.spelling import did_you_mean
from harness.game.wording import listed

_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff\x1a]|\x1b\\[[0-9;]*m")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_GAP = r"(?:[\s,\[\]]|(?:#|//|```).*)*+"
"""What may stand between records: a list's brackets and commas, comments, a Markdown fence."""
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_LOOKED_AT = 2000
_MOST_TITLE_LINES = 100
_WHOLE = re.compile(r"(\d{1,15})(?:[.,]0{1,2}|\.)?(?:[Ee]\+0+)?")


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def plain(self) -> "Line":
        return Line(self.number, [plain(cell) for cell in self.cells])


@dataclass(frozen=True)
class Grid:
    """A table: its header, and the lines below it."""

    header: Line
    lines: Iterable[Line]

    def first_lines(self) -> list[Line]:
        """Enough of them to tell what a column holds."""
        return list(islice(self.lines, _LOOKED_AT))

    def title(self, column: int) -> str:
        """A column as a message names it."""
        name = self.header.cell(column)
        return f'"{printable(name, 40)}"' if name else f"column {column + 1}"


class BadQuotes(HarnessError):
    """With this separator, the text is no CSV."""


Layout = Callable[[], Iterator[Line]]
"""Gives a file's lines, with their cells as written, for one way in which they may be separated."""


@dataclass(frozen=True)
class _Below:
    """The lines of a layout after its first few, as often as they are asked for."""

    layout: Layout
    start: int

    def __iter__(self) -> Iterator[Line]:
        return islice(self.layout(), self.start, None)


def find_header(
    layouts: list[Layout], merit: Callable[[Grid], tuple[int, ...] | None]
) -> Grid | None:
    """The table under the first of the best headers. A line that is none has no `merit`."""
    best, most = None, tuple[int, ...]()
    for layout in layouts:
        filled = (each for each in enumerate(map(Line.plain, layout())) if any(each[1].cells))
        with suppress(BadQuotes):
            for at, line in islice(filled, _MOST_TITLE_LINES):
                grid = Grid(line, _Below(layout, at + 1))
                if (own := merit(grid)) is not None and own > most:
                    best, most = grid, own
    return best


def sheets_in(
    data: bytes, place: str, sheet: str | None, strict: bool = False
) -> dict[str, list[Layout]] | str:
    """The possible layouts of each sheet of a file, by its name; or its text, if that is JSON."""
    if data.startswith(_WORKBOOKS):
        return {name: [each] for name, each in _workbook_layouts(data, place, sheet).items()}
    text = _INVISIBLE.sub("", decode(data).replace("\r\n", "\n").replace("\r", "\n"))
    if not text or text.isspace():
        raise HarnessError(f"{place}: this file is empty.")
    if re.match(JSON_GAP + r'\{\s*"', text):
        return text
    return {"": _text_layouts(_FENCE.sub("", text), place, strict)}


def _text_layouts(text: str, place: str, strict: bool) -> list[Layout]:
    """With `strict`, a stray quote is an error; it could otherwise swallow the lines after it."""
    lines = text.split("\n")

    def separated(delimiter: str) -> Iterator[Line]:
        csv.field_size_limit(2**31 - 1)
        ended = (line + "\n" for line in lines)
        reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)
        start = 1
        try:
            for cells in reader:
                yield Line(start, cells)
                start = reader.line_num + 1
        except csv.Error as error:
            raise BadQuotes(f"{place}:{start}: a quote is out of place ({error}).") from None

    def between_bars() -> Iterator[Line]:
        # Markdown may leave out the outer bars, and has prose between tables.
        for number, line in enumerate(lines, 1):
            if "|" in line:
                cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
                yield Line(number, [cell.replace(r"\|", "|") for cell in cells])

    def spaced() -> Iterator[Line]:
        return (Line(at, re.split(r"\s{2,}", line.strip())) for at, line in enumerate(lines, 1))

    return [between_bars, *(partial(separated, each) for each in "\t;,"), spaced]


def _workbook_layouts(data: bytes, place: str, sheet: str | None) -> dict[str, Layout]:
    """The one sheet that is named, or else all that are not hidden, by name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def lines(rows: list[list[object]]) -> Iterator[Line]:
        return (Line(at, list(map(as_text, row))) for at, row in enumerate(rows, 1))

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise HarnessError(
                f'{place}: there is no sheet "{printable(sheet)}".'
                f"{did_you_mean(sheet, book.sheet_names)} It has {listed(book.sheet_names)}."
            )
        shown = [e.name for e in book.sheets_metadata if e.visible == SheetVisibleEnum.Visible]
        return {
            name: partial(lines, book.get_sheet_by_name(name).to_python(skip_empty_area=False))  # type: ignore[arg-type]
            for name in (shown if sheet is None else [sheet])
        }
    except CalamineError as error:
        raise HarnessError(
            f"{place}: this is no workbook that can be read ({printable(str(error), 100)}). "
            "Save the sheet as CSV."
        ) from None


def several_sheets(names: Iterable[str], place: str) -> HarnessError:
    sheets = listed(f'"{printable(each)}"' for each in names)
    return HarnessError(
        f"{place}: the sheets {sheets} each hold games. Pick one with --sheet NAME."
    )


def too_many_cells(place: str, line: Line) -> HarnessError:
    return HarnessError(
        f"{place}:{line.number}: this line has more cells than the header. If a code or its "
        "feedback has commas, put it in quotes or use spaces."
    )


def as_text(value: object) -> str:
    """A value of a workbook or of JSON, as the cell that a CSV file would have."""
    if isinstance(value, list):
        return " ".join(map(as_text, value)) or "-"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def plain(cell: str) -> str:
    """A cell without what is struck out, Markdown's emphasis, or a spreadsheet's marks for text."""
    cell = " ".join(re.sub("~~.+?~~", "", cell).split())
    if re.fullmatch(r"[\\_ ]*|:?-{2,}:?|:-:?|-:", cell):  # a blank to fill in, or a rule
        return ""
    marked = re.fullmatch(r"""(\*\*|__|[*`"'])(.+)\1|(=")(.*)"|(')(.+)""", cell)
    return (marked[marked.lastindex or 0] if marked else cell).strip()


def whole(cell: str) -> int | None:
    """The whole number in a cell, however a spreadsheet has dressed it."""
    number = _WHOLE.fullmatch(cell)
    return int(number[1]) if number else None
