"""Numbered columns, such as `Guess 1, Guess 2, ...`: which of them hold a game's turns."""

from harness.features.tabletop.reading.grid import Grid, plain
from harness.features.tabletop.reading.names import NAMES, columns_listed, numbered, tier_of
from harness.features.tabletop.reading.typed import is_logged_code, variant_for
from harness.game.errors import HarnessError
from harness.game.variant import Variant

Series = dict[int, int]
"""The column of each number."""


def series_in(grid: Grid, variant: Variant, place: str, chosen: str | None) -> dict[str, Series]:
    """The guesses' series as "guess", and those that go with it by their headings; or nothing."""
    titles = grid.header.cells
    series = _numbered_columns(titles)
    named = columns_listed(titles, chosen or "")
    if len(named) > 1:
        guesses = dict(enumerate(named, 1))
    elif guesses := _of_guesses(series, titles, chosen, named):
        guesses = _from_the_first(grid, variant, guesses)
        start = min(1, *guesses)
        if missing := [n for n in range(start, max(guesses)) if n not in guesses]:
            raise HarnessError(
                f"{place}:{grid.header.number}: there is {grid.title(guesses[max(guesses)])}, but "
                f"no column for guess {missing[0]}. Add it, or name all the guesses' columns in "
                'order: --column "guess=FIRST,SECOND,...".'
            )
    else:
        return {}
    beside = {
        stem: each
        for stem, each in series.items()
        if stem and each.keys() <= guesses.keys() and {*each.values()}.isdisjoint(guesses.values())
        if all(tier_of(stem, name) is None for name in ("player", "codemaker"))  # "First name"
    }
    return beside | {"guess": guesses}


def _numbered_columns(titles: list[str]) -> dict[str, Series]:
    """By the rest of their headings. Before `Result 2`, a bare `Result` is the first."""
    series: dict[str, Series] = {}
    for at, title in enumerate(titles):
        if found := numbered(title):
            series.setdefault(found[0].casefold(), {})[found[1]] = at
    for at, title in enumerate(titles):
        if title and (each := series.get(title.casefold())) and min(each) == 2 and at < each[2]:
            each[1] = at
    return {stem: each for stem, each in series.items() if len(each) > 1}


def _of_guesses(
    series: dict[str, Series], titles: list[str], chosen: str | None, named: list[int]
) -> Series:
    if named:
        return next((each for each in series.values() if named[0] in each.values()), {})
    if chosen is not None:
        return series.get(chosen, {}) if chosen else {}
    in_series = {at for each in series.values() for at in each.values()}
    alone = (
        title for at, title in enumerate(titles) if at not in in_series and not numbered(title)
    )
    if any(tier_of(title, "guess") == 0 for title in alone):
        return {}
    tiers = {stem: tier for stem in series if (tier := tier_of(stem, "guess")) is not None}
    return series[min(tiers, key=tiers.__getitem__)] if tiers else {}


def _from_the_first(grid: Grid, variant: Variant, guesses: Series) -> Series:
    """With the first guess, if codes stand in its place under a heading such as `Start word`."""
    if min(guesses) != 2 or 3 not in guesses:
        return guesses
    first = 2 * guesses[2] - guesses[3]
    if first < 0 or any(tier_of(grid.header.cell(first), name) is not None for name in NAMES):
        return guesses
    lines = grid.first_lines()
    variant = variant_for(variant, (plain(line.cell(guesses[2])) for line in lines))
    cells = [cell for line in lines if (cell := plain(line.cell(first)))]
    holds_codes = 2 * sum(is_logged_code(variant, cell) for cell in cells) > len(cells)
    return {1: first} | guesses if holds_codes else guesses
