"""Sorting the rows of a log into games. Whether they are legal, or true, is for the referee."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from harness.features.tabletop.reading.feedback_columns import Cells, feedback_columns
from harness.features.tabletop.reading.grid import Line, plain, too_many_cells, whole
from harness.features.tabletop.reading.log_table import LogTable
from harness.features.tabletop.reading.names import RECORD
from harness.features.tabletop.reading.notation import count_named
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.variant import Variant
from harness.store.cells import from_csv_cell

_OF_GAME = ("variant", "codemaker", "player", "game", RECORD, "secret")
_OF_OUR_GAME = ("pass_number", "number", "weight", "outcome", "detail")


class LoggedRow(NamedTuple):
    line: int
    turn: int | None
    guess: str
    told: Cells
    kind: str
    note: str


@dataclass(slots=True)
class LoggedGame:
    """A label that the log does not give is ""."""

    line: int
    variant: str
    codemaker: str
    player: str
    secret: str
    ours: Cells
    """In our own exports: its pass, number, weight, outcome and detail."""
    rows: list[LoggedRow] = field(default_factory=list)


class Remark(NamedTuple):
    """Something about one line that the user must hear."""

    line: int
    kind: str
    text: str


@dataclass
class Log:
    table: LogTable
    place: str
    feedback: tuple[int, ...]
    """The columns of `LoggedRow.told`."""
    games: list[LoggedGame] = field(default_factory=list)
    matchups: dict[tuple[str, str, str], dict[str, Any]] = field(default_factory=dict)
    """What our own exports say of each variant, codemaker and solver."""
    remarks: list[Remark] = field(default_factory=list)

    @property
    def is_ours(self) -> bool:
        return "kind" in self.table.columns


def read_log(table: LogTable, variant: Variant, place: str, without_feedback: bool = False) -> Log:
    """Rows with the same player and game are one game, wherever they stand.

    With no column of games, a player's next game starts with a new secret or an earlier turn.
    """
    log = Log(table, place, () if without_feedback else _told_columns(table, variant, place))
    columns, width = table.columns, len(table.header.cells)

    def getter(places: Sequence[int]) -> Callable[[list[str]], Cells]:
        get = itemgetter(*places, width, width)  # so that it always gives a tuple
        return lambda cells: get(cells)[:-2]

    of_game, of_ours, of_row = (
        getter([columns.get(name, width) for name in names])
        for names in (_OF_GAME, _OF_OUR_GAME, ("turn", "guess", "kind", "note", "matchup"))
    )
    of_feedback, text = getter(log.feedback), str.strip if table.is_json else cache(from_csv_cell)
    tidy_told = cache(lambda cells: tuple(map(plain, cells)))
    tidy_turn = cache(lambda cell: whole(plain(cell)))
    keyed, ours = "game" in columns or RECORD in columns, log.is_ours
    spellings = _Spellings(log)
    found: dict[Cells, LoggedGame] = {}
    head: Cells = ()
    key: Cells = ("",) * (len(_OF_GAME) - 1)
    game, filled = None, 0
    for number, cells in _rows(log):
        turn_cell, guess, kind, note, matchup = of_row(cells)
        if not ours and not tidy_told((guess,))[0]:
            log.remarks.append(Remark(number, "no guess", "this row has no guess, and is left out"))
            continue
        turn = tidy_turn(turn_cell)
        if head != (head := of_game(cells)) or game is None:
            *labels, secret = map(text, head)
            labels = labels if ours else spellings.first(labels, number)
            # A merged cell, or a label that is written on its first row only.
            above = labels if table.is_json else key
            key = tuple(new or old for new, old in zip(labels, above, strict=True))
            filled = filled or (number if key != tuple(labels) else 0)
            game = found.get(key)
            if game and secret and game.secret and not _same(secret, game.secret):
                if keyed:
                    raise HarnessError(
                        f"{place}:{number}: the secret is {printable(secret, 40)}, but the same "
                        f"game has {printable(game.secret, 40)} on line {game.line}. Give each of "
                        "a player's games its own id."
                    )
                game = None
            if game and not game.secret:
                game.secret = secret
        if game and not keyed and _goes_back(turn, game.rows):
            game = None
        if game is None:
            own = tuple(map(text, of_ours(cells))) if ours else ()
            game = found[key] = LoggedGame(number, key[0], key[1], key[2], secret, own)
            log.games.append(game)
        if matchup:
            log.matchups[game.variant, game.codemaker, game.player] = _about(matchup, place, number)
        if kind or not ours:
            told = tidy_told(of_feedback(cells))
            game.rows.append(LoggedRow(number, turn, text(guess), told, text(kind), text(note)))
    if filled:
        said = "here and below, a blank game or player is taken from the row above"
        log.remarks.append(Remark(filled, "note", said))
    if not log.games:
        raise HarnessError(f"{place}: no row below the header has a guess.")
    return log


class _Spellings:
    """Labels that differ only by letter case, Unicode form or kind of space are the same one."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._first: dict[tuple[int, str], str] = {}
        self._met: dict[tuple[int, str], str] = {}

    def first(self, labels: list[str], line: int) -> list[str]:
        """Each label as its column first spelt it."""
        return [
            label and (self._met.get((column, label)) or self._meet(column, label, line))
            for column, label in enumerate(labels)
        ]

    def _meet(self, column: int, label: str, line: int) -> str:
        if label.isdecimal() and label.isascii():  # most ids, which are too many to remember
            return label
        label, written = " ".join(unicodedata.normalize("NFC", label).split()), label
        first = self._first.setdefault((column, _folded(label)), label)
        self._met[column, written] = first
        if first != label:
            said = f'"{printable(label, 40)}" is taken to be the {_OF_GAME[column]}'
            self._log.remarks.append(Remark(line, "note", f'{said} "{printable(first, 40)}"'))
        return first


def _folded(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(text.casefold().split())


def _same(one: str, other: str) -> bool:
    return one == other or _folded(one).replace(" ", "") == _folded(other).replace(" ", "")


def _goes_back(turn: int | None, rows: list[LoggedRow]) -> bool:
    last = rows[-1].turn if rows else None
    return turn is not None and last is not None and turn < last


def _told_columns(table: LogTable, variant: Variant, place: str) -> tuple[int, ...]:
    header, columns = table.header, table.columns
    if "kind" in columns:  # each of our variants may have another rule
        names = ("exact", "misplaced", "feedback")
        return tuple(header.cells.index(name) for name in names if name in header.cells)
    if "feedback" in columns:
        return (columns["feedback"],)
    taken = {*columns.values(), *table.of_game, *table.ignored}
    cells = ["" if at in taken else cell for at, cell in enumerate(header.cells)]
    for name in columns.keys() & variant.feedback_rule.headers:
        cells = ["" if count_named(cell) == name else cell for cell in cells]
        cells[columns[name]] = name
    try:
        return feedback_columns(Line(header.number, cells), variant.feedback_rule, place)
    except HarnessError as error:
        raise HarnessError(f"{error} Or choose with --column, such as exact=NAME.") from None


def _rows(log: Log) -> Iterator[Line]:
    """The lines that hold anything, each with one blank cell after the header's last."""
    header = log.table.header
    width, guess = len(header.cells), log.table.columns["guess"]
    for line in log.table.lines:
        cells = line.cells
        if len(cells) > width and any(map(str.strip, cells[width:])):
            raise too_many_cells(log.place, line)
        cells[width:] = []
        cells += [""] * (width + 1 - len(cells))
        if cells[guess].strip() == header.cells[guess] and line.plain().cells[:-1] == header.cells:
            continue  # two logs, one after the other
        if cells[guess][:1].isalnum() or any(line.plain().cells):
            yield line


def _about(cell: str, place: str, number: int) -> dict[str, Any]:
    try:
        about: dict[str, Any] = json.loads(cell)
        about["rules"] = Variant.stored(about["rules"])
    except (ValueError, TypeError, KeyError) as error:
        raise HarnessError(
            f'{place}:{number}: the "matchup" cell is damaged ({printable(str(error), 80)}). '
            "Export the run again, or empty the cell."
        ) from None
    return about
