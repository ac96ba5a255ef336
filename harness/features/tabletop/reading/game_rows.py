"""Tables with a game to a row: a column for each guess, or all the guesses in one cell."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from harness.features.tabletop.reading.grid import Grid, Line, as_text, plain, too_many_cells
from harness.features.tabletop.reading.names import (
    LISTS_OF_COUNTS,
    LISTS_OF_FEEDBACK,
    LISTS_OF_TURNS,
    tier_of,
)
from harness.features.tabletop.reading.notation import is_none, words_of
from harness.features.tabletop.reading.records import Record
from harness.features.tabletop.reading.series import series_in
from harness.features.tabletop.reading.typed import is_guess
from harness.game.errors import HarnessError
from harness.game.variant import Variant

_MARKS = "-\u2013\u2014>=/\\.:+&_·•»⇒➡➔\ufe0f"
Fields = Callable[[Line], dict[str, Any]]
"""Gives the fields that take the place of some columns."""


def game_records(
    grid: Grid, variant: Variant, place: str, chosen: str | None
) -> Iterator[Record] | None:
    """The table's rows as records; None if each is plainly one turn. `chosen` heads the guesses."""
    found = _by_columns(grid, variant, place, chosen) or _in_one_cell(grid, variant, place, chosen)
    return _records(grid, *found, place) if found else None


def _records(grid: Grid, taken: set[int], fields: Fields, place: str) -> Iterator[Record]:
    header, others = grid.header.cells, dict[str, int]()
    first = grid.first_lines()
    for at, title in enumerate(header):
        title = title.strip() or f"column {at + 1}"
        while title in others:  # so that both are found, and the user is asked
            title += " "
        if at not in taken and (header[at] or any(line.cell(at).strip() for line in first)):
            others[title] = at
    for line in grid.lines:
        if any(map(str.strip, line.cells[len(header) :])):
            raise too_many_cells(place, line)
        if any(cells := line.plain().cells) and cells != header:
            yield line.number, {title: line.cell(at) for title, at in others.items()} | fields(line)


def _by_columns(
    grid: Grid, variant: Variant, place: str, chosen: str | None
) -> tuple[set[int], Fields] | None:
    """`guess1, guess2, ...`, perhaps with `result1, result2, ...`."""
    if not (beside := series_in(grid, variant, place, chosen)):
        return None
    numbers = sorted(beside["guess"])
    guesses = [beside["guess"][number] for number in numbers]
    if all(len(plain(e.cell(at))) < 2 for e in grid.first_lines() for at in guesses):
        return set(guesses), lambda line: {"guess": " ".join(map(line.cell, guesses))}  # symbols

    def fields(line: Line) -> dict[str, Any]:
        turns = [
            {name: line.cell(each[number]) for name, each in beside.items() if number in each}
            | {"turn": turn}
            for turn, number in enumerate(numbers, 1)
        ]
        return {"turns": [turn for turn in turns if not is_unused(turn["guess"])]}

    return {at for each in beside.values() for at in each.values()}, fields


def is_unused(cell: Any) -> bool:
    """Whether a cell stands for a guess that was not needed."""
    text = plain(cell)
    return text in ("", "NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null") or (
        is_none(text) and not text.isalnum()
    )


def _in_one_cell(
    grid: Grid, variant: Variant, place: str, chosen: str | None
) -> tuple[set[int], Fields] | None:
    """`flame mouse house`, perhaps with their feedback in another cell."""

    def guesses_in(cell: str) -> list[str]:
        words = _guesses_in(variant, cell) if not variant.named else []
        alike = len(set(map(len, words))) == 1 and len(words[0]) > 2
        return words if alike and not is_guess(variant, cell) else []

    def holds_lists(at: int) -> bool:
        filled = [line for line in lines if line.cell(at).strip()]
        single = [line for line in filled if len(guesses_in(line.cell(at))) < 2]
        # A guess that is the secret beside it may be a whole game too, and so tells nothing.
        turns = sum(line.cells.count(line.cell(at)) == 1 for line in single)
        return len(filled) - len(single) >= max(turns, 1)

    titles = dict(enumerate(grid.header.cells))
    named = [
        at
        for at, title in titles.items()
        if (title.casefold() == chosen if chosen else _may_head_guesses(title))
    ]
    lines = grid.first_lines() if named else []
    if (column := next(filter(holds_lists, named), None)) is None:
        return None

    def turns_of(line: Line) -> list[str]:
        cell = line.cell(column)
        return [cell] if is_guess(variant, cell) else _guesses_in(variant, cell)

    def lists_feedback(at: int) -> bool:
        long = [line for line in lines if len(turns_of(line)) > 1]
        return any(_feedback_in(line.cell(at), len(turns_of(line))) for line in long)

    beside = [
        at
        for at, title in titles.items()
        if LISTS_OF_FEEDBACK.fullmatch(words_of(title))
        or LISTS_OF_COUNTS.fullmatch(words_of(title))
        if lists_feedback(at)
    ]

    def fields(line: Line) -> dict[str, Any]:
        turns = [{"guess": each} for each in turns_of(line)]
        for at in beside if turns else ():
            if (told := _feedback_in(line.cell(at), len(turns))) is None:
                raise HarnessError(
                    f"{place}:{line.number}: {grid.title(at)} must have an entry for each of the "
                    f"{len(turns)} guesses, with semicolons between them."
                )
            turns = [turn | {titles[at]: each} for turn, each in zip(turns, told, strict=True)]
        return {"turns": turns}

    return {column, *beside}, fields


def _may_head_guesses(title: str) -> bool:
    words = words_of(title)
    return (
        tier_of(title, "guess") is not None
        or words == "words"
        or bool(LISTS_OF_TURNS.fullmatch(words))
    )


def _guesses_in(variant: Variant, cell: str) -> list[str]:
    """A mark such as a dash stands between two guesses, unless it is within one: `1-2-3-4`."""
    marks = re.escape("".join(each for each in _MARKS if each not in variant.symbols) + " ")
    guesses: list[str] = []
    for item in _items(cell, r"[\s,;|]+|->|→"):
        parts = re.findall(f"[^{marks}]+", item)
        is_one = is_guess(variant, item) or any(len(part) < 3 for part in parts)
        guesses += [item] if is_one else parts
    return guesses


def _items(cell: str, between: str) -> list[str]:
    """The items of a list in a cell, which a program may have written as JSON or Python."""
    if (cell := cell.strip()).startswith("["):
        with suppress(ValueError, RecursionError):
            return [as_text(each) for each in json.loads(cell.replace("'", '"')) if each != ""]
    items = (each.strip(" '\"") for each in re.split(between, cell.strip("[]")))
    return [each for each in items if each]


def _feedback_in(cell: str, count: int) -> list[str] | None:
    if count == 1 and not cell.lstrip().startswith("["):
        return [cell]
    ways = (_items(cell, between) for between in (r"[;|\n]", ",", r"\s+"))
    return next((items for items in ways if len(items) == count), None)
