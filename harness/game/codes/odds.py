"""A table of codes and their frequencies, as the odds of a variant's secrets."""

import os
import re
from collections.abc import Callable, Sequence
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from harness.game.codes.listing import Listing
from harness.game.codes.odds_columns import codes_with_numbers
from harness.game.codes.table import Entry
from harness.game.errors import IllegalCode
from harness.game.printing import printable

_GROUPED = r"[1-9]\d{{0,2}}(\{0}\d{{3}})+"


def read_odds(
    file: str | os.PathLike[str],
    secrets: Sequence[str],
    read_secret: Callable[[str], str],
    quiet: bool,
) -> NDArray[np.float64]:
    """The number that the file gives each of `secrets`; 0 for one that it leaves out.

    Unless `quiet`, the user is told of the entries that were left out or changed.
    """

    def secret_in(cell: str) -> str | None:
        padded = [cell.zfill(len(secrets[0]))] if cell.isdecimal() else []
        for typed in (cell, *padded):
            try:
                return read_secret(typed)
            except IllegalCode:
                continue
        return None

    listing = Listing("file", file)
    entries = codes_with_numbers(listing, lambda cell: secret_in(cell) is not None, len(secrets[0]))
    odds, seen = np.zeros(len(secrets)), set[str]()
    for entry, number in zip(entries, _numbers(listing, entries), strict=True):
        if (secret := secret_in(entry.code)) is None:
            listing.note("left out {} that cannot be the secret", [entry.code])
            continue
        if entry.code.isdecimal() and len(entry.code) < len(secret):
            listing.note("gave back the leading zeros of {}", [entry.code])
        if secret in seen:
            listing.note("added {} to an earlier one of the same code", [entry.code])
        seen.add(secret)
        odds[secrets.index(secret)] += number
    if not odds.any():
        raise listing.refuse(
            f"it gives odds to none of the secrets, such as {secrets[0]}. Is it for this variant?"
        )
    if not quiet:
        listing.tell_changes()
    return odds


def _numbers(listing: Listing, entries: list[Entry]) -> list[float]:
    cells = [re.sub(r"['_\s%]", "", entry.number) for entry in entries]
    thousands = _thousands_mark(listing, entries, cells)
    numbers = []
    for entry, cell in zip(entries, cells, strict=True):
        try:
            number = float(cell.replace(thousands, "").replace(",", "."))
        except ValueError:
            number = -1
        if not (isfinite(number) and number >= 0):
            remedy = "Give frequencies, not their logarithms" if "-" in cell[:1] else "Fill it in"
            raise listing.refuse(
                f'the odds of "{printable(entry.code, 40)}" must be a number, 0 or more, not '
                f'"{printable(entry.number, 40)}". {remedy}.',
                entry.line,
            )
        numbers.append(number)
    bare = [e for e, n in zip(entries, numbers, strict=True) if n and "%" not in e.number]
    if bare and any("%" in entry.number for entry in entries):
        raise listing.refuse(
            f'"{bare[0].number}" has no "%", and other odds have. Write them all in one way.',
            bare[0].line,
        )
    return numbers


def _thousands_mark(listing: Listing, entries: list[Entry], cells: list[str]) -> str:
    """The comma or point that groups digits in this column, or "" if neither does."""
    for mark, other in (",.", ".,"):
        marked = [cell for cell in cells if mark in cell]
        grouped = re.compile(rf"{_GROUPED.format(mark)}(\{other}\d+)?")
        if not marked or not all(map(grouped.fullmatch, marked)):
            continue
        if any(cell.count(mark) > 1 or other in cell for cell in marked):
            return mark
        if len(marked) < len(cells):  # else either reading gives the same odds
            entry = entries[cells.index(marked[0])]
            raise listing.refuse(
                f'"{entry.number}" may be thousands or a fraction. Write numbers without a mark '
                "between thousands, and fractions with other than three decimals.",
                entry.line,
            )
    return ""
