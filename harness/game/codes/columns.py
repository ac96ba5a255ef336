"""Which cells of a word list are its words: all of them, or one column of a table."""

from collections import Counter

from harness.game.codes.listing import Line, Listing
from harness.game.codes.table import CODES, Entry, Table, is_number, table_in


def codes_in(listing: Listing) -> list[Entry]:
    """The entries of a list of codes, as they are written."""
    lines = listing.lines()
    wide = [line for line in lines if len(line.filled) > 1]
    if not wide:
        return _without_heading(listing, [Entry(line.number, line.filled[0]) for line in lines])
    if not listing.has_columns:
        if _is_many_to_a_line(lines):
            return [Entry(line.number, cell) for line in lines for cell in line.filled]
        is_headed = len(lines[0].filled) > 1 and any(map(CODES.fullmatch, lines[0].cells))
        if 2 * len(wide) <= len(lines) and not is_headed:  # the caller says which are not one word
            return [Entry(line.number, " ".join(line.filled)) for line in lines]
    table = table_in(listing, lines)
    named = [at for at in table.named(CODES) if at in table.of_text + table.of_numbers]
    empty = [at for at in table.named(CODES) if all(e.cells[at:][:1] == [""] for e in table.body)]
    column = named or empty or table.of_text or table.alike
    if len(column) != 1 or (not listing.has_columns and _may_be_no_heading(table, column[0])):
        raise listing.refuse(
            'it is not clear which column holds the words, or whether all do. Head that one "word",'
            " or save only the words, one on each line.",
            wide[0].number,
        )
    return table.entries(listing, column[0], None)


def _is_many_to_a_line(lines: list[Line]) -> bool:
    """Whether the cells are plainly all words, and the lines no rows of a table."""
    if len(lines) == 1:
        return True
    cells = [cell for line in lines for cell in line.filled]
    length, count = Counter(map(len, cells)).most_common(1)[0]
    width = max(len(line.filled) for line in lines)
    columns = ([e.cell(at) for e in lines if e.cell(at)] for at in range(min(width, 50)))
    if any(map(_repeats, columns)):
        return False
    if numbers := sum(map(is_number, cells)):
        return numbers == count == len(cells) and width > 2
    is_headed = any(map(CODES.fullmatch, lines[0].cells))
    if is_headed and any(len(cell) != length for cell in lines[0].filled):
        return False
    is_list_with_phrases = 2 * sum(len(line.filled) > 1 for line in lines) <= len(lines)
    if count <= 0.8 * len(cells) or (is_list_with_phrases and count < len(cells)):
        return False
    # Two to a line may as well be a word and its meaning, unless the list runs on.
    ends_in_commas = all(not line.cells[-1] for line in lines[:-1]) and bool(lines[-1].cells[-1])
    return width > 2 or ends_in_commas or cells == sorted(cells, key=str.casefold)


def _repeats(cells: list[str]) -> bool:
    """As a column of levels or of parts of speech does."""
    return 4 * len(set(cells)) <= 3 * len(cells) and len(cells) > 2


def _may_be_no_heading(table: Table, column: int) -> bool:
    """GUESS heads a column, or is a word in a line of words."""
    heading = table.header.cell(column)
    is_title = 1 < len(table.header.cells) < table.width  # as "Five letter words" is
    if table.of_numbers or (heading.casefold() in ("word", "words") and not is_title):
        return False
    others = (table.column(at) for at in table.of_text if at != column)
    return (is_title or len(heading) in map(len, table.column(column))) and any(
        all(map(str.isalpha, cells)) and not _repeats(cells) for cells in others
    )


def _without_heading(listing: Listing, entries: list[Entry]) -> list[Entry]:
    """A first line is a column's name if it could be no entry, or is the one out of order."""
    if not listing.is_file or len(entries) < 2:
        return entries
    first, *others = (entry.code.casefold() for entry in entries)
    among_numbers = (
        first.isalpha() and len(others) > 1 and not any(map(str.isalpha, "".join(others)))
    )
    if CODES.fullmatch(first) and all(len(each) != len(first) for each in others):
        return entries[1:]
    out_of_order = len(others) > 2 and first > others[0] and others == sorted(others)
    if among_numbers or (CODES.fullmatch(first) and out_of_order):
        listing.note("left out {} as a heading", [entries[0].code])
        return entries[1:]
    if CODES.fullmatch(first):
        listing.note("kept {} that may be a heading", [entries[0].code])
    return entries
