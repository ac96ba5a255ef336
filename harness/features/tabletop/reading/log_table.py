"""Finding the table in a log of many games, and what each of its columns holds."""

from collections.abc import Mapping
from dataclasses import dataclass

from harness.features.tabletop.reading.game_rows import game_records
from harness.features.tabletop.reading.grid import (
    Grid,
    Line,
    find_header,
    several_sheets,
    sheets_in,
)
from harness.features.tabletop.reading.names import (
    LISTS_OF_TURNS,
    NAMES,
    RECORD,
    columns_listed,
    numbered,
    tier_of,
)
from harness.features.tabletop.reading.notation import words_of
from harness.features.tabletop.reading.records import json_records, unfolded
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.spelling import did_you_mean
from harness.game.variant import Variant
from harness.game.wording import listed

MAX_BYTES = 1_000_000_000
OURS = ("kind", "number", "pass_number", "weight", "outcome", "detail", "note", "matchup")
"""The further columns of our own exports."""


@dataclass(frozen=True)
class LogTable(Grid):
    columns: dict[str, int]
    """By what it holds. The feedback is here only if the user has named its columns."""
    of_game: frozenset[int]
    """The columns that tell of a whole game, and of none of its turns."""
    is_json: bool
    has_lists: bool
    """Whether the games' turns came from lists in JSON."""
    ignored: frozenset[int]
    """The columns of which the user has said that they hold no guesses."""


def columns_named(header: Line, name: str, tier: int = 0) -> list[int]:
    return [at for at, title in enumerate(header.cells) if tier_of(title, name) == tier]


def find_log(
    data: bytes, variant: Variant, place: str, chosen: Mapping[str, str], sheet: str | None = None
) -> LogTable:
    """`chosen` has the user's header for some columns; "" says that there is none."""
    if len(data) > MAX_BYTES:
        raise HarnessError(f"{place}: a log may be at most {MAX_BYTES // 10**6:,} MB. Split it.")
    sheets, grid, of_game = sheets_in(data, place, sheet, strict=True), None, frozenset[int]()
    if isinstance(sheets, str):
        table = unfolded(json_records(sheets, place), place)
        grid, of_game = Grid(table.header, table.lines), table.of_game
    else:
        found = {name: find_header(sheets[name], lambda e: _merit(e, chosen)) for name in sheets}
        grid = _only({name: each for name, each in found.items() if each}, place, chosen)
    wanted = chosen["guess"].casefold() if "guess" in chosen else None
    has_lists = RECORD in grid.header.cells
    is_folded = not has_lists and not _is_ours(grid.header)
    if is_folded and (records := game_records(grid, variant, place, wanted)):
        table = unfolded(records, place)
        grid, of_game = (
            Grid(Line(grid.header.number, table.header.cells), table.lines),
            table.of_game,
        )
        chosen = {name: title for name, title in chosen.items() if name != "guess"}
    ignored = frozenset(columns_listed(grid.header.cells, chosen.get("ignore", "")))
    columns = _columns(grid, of_game, ignored, place, chosen)
    is_json = isinstance(sheets, str)
    return LogTable(grid.header, grid.lines, columns, of_game, is_json, has_lists, ignored)


def _only(grids: dict[str, Grid], place: str, chosen: Mapping[str, str]) -> Grid:
    if len(grids) > 1:
        raise several_sheets(grids, place)
    if not grids:
        missing = f'"{printable(chosen["guess"])}"' if "guess" in chosen else '"Guess"'
        raise HarnessError(
            f"{place}: no column is headed {missing}. A log has a header, and a row for each guess "
            "or game. If the guesses have another name, add --column guess=NAME; for a "
            'column to each guess, --column "guess=FIRST,SECOND,...".'
        )
    return next(iter(grids.values()))


def _merit(grid: Grid, chosen: Mapping[str, str]) -> tuple[int, ...] | None:
    """A header names the guesses, and as much else as may be."""
    titles = [(numbered(title) or (title, 0))[0] for title in grid.header.cells if title]
    known = {name for name in NAMES for title in titles if tier_of(title, name) is not None}
    known |= {name for name, title in chosen.items() if columns_listed(grid.header.cells, title)}
    has_lists = any(LISTS_OF_TURNS.fullmatch(words_of(title)) for title in titles)
    if len(titles) < 2 or not ("guess" in known or has_lists):
        return None
    return "guess" in known, len(known)


def _is_ours(header: Line) -> bool:
    return {"game_id", "solver", "kind", "pass_number"} <= set(header.cells)


def _columns(
    grid: Grid,
    of_game: frozenset[int],
    ignored: frozenset[int],
    place: str,
    chosen: Mapping[str, str],
) -> dict[str, int]:
    header, columns = grid.header, dict[str, int]()
    here = f"{place}:{header.number}"
    for name, cell in chosen.items():
        found = columns_listed(header.cells, cell)
        if cell and (not found or (len(found) > 1 and name != "ignore")):
            raise HarnessError(
                f'{here}: --column {name}: no column is headed "{printable(cell)}".'
                f"{did_you_mean(cell, header.cells)}"
            )
        columns |= {name: found[0]} if cell and name != "ignore" else {}
    for name in (*(OURS if _is_ours(header) else ()), RECORD):
        columns |= {name: header.cells.index(name)} if name in header.cells else {}
    tiers = [("guess", tier) for tier in range(len(NAMES["guess"]))]
    for name, tier in tiers + [(name, tier) for tier in range(3) for name in NAMES]:
        barred = {*columns.values(), *ignored, *(of_game if name in ("guess", "turn") else ())}
        found = [at for at in columns_named(header, name, tier) if at not in barred]
        if name in columns or name in chosen or not found:
            continue
        if len(found) > 1:
            in_order = ' If all are, name them in order: --column "guess=FIRST,SECOND,...".'
            more = in_order if name == "guess" else ""
            raise HarnessError(
                f"{here}: {listed(map(grid.title, found), 'or')} could be the {name}. Choose with "
                f"--column {name}=NAME; --column {name}= takes none.{more}"
            )
        columns[name] = found[0]
    if "guess" not in columns:
        raise HarnessError(f'{here}: nothing is called "guess". Add --column guess=NAME.')
    return columns
