"""The check that no guesses of a log are passed over, whatever its columns are headed."""

import re
from collections.abc import Iterable
from itertools import groupby

from harness.features.tabletop.reading.game_rows import is_unused
from harness.features.tabletop.reading.grid import Line, plain
from harness.features.tabletop.reading.log import Log
from harness.features.tabletop.reading.log_table import LogTable
from harness.features.tabletop.reading.names import RECORD
from harness.features.tabletop.reading.notation import words_of
from harness.features.tabletop.reading.typed import is_logged_code, variant_for
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.variant import Variant
from harness.game.wording import listed

_MAY_HEAD_GUESSES = re.compile(
    r".*(guess|attempt|\btry\b).*|((my|open(er|ing)|start(er|ing)?|first|initial|next|then"
    r"|last|final|winning|extra|bonus|word|code|move|turn|row) ?)*"
)
"""As "Start word" and a blank do, and "Mode" and "Last name" do not."""


def check_all_is_read(log: Log, variant: Variant) -> None:
    """Where a row is a whole game, refuse codes in it that were not taken as its guesses.

    Where a row is one turn, other codes are no guesses: they may be a bot's advice.
    """
    table = log.table
    if RECORD in table.columns:
        if table.has_lists:  # a list in JSON says for itself what the guesses are
            return
    elif log.is_ours or 2 * sum(len(game.rows) > 1 for game in log.games) >= len(log.games):
        return
    lines, guess = table.first_lines(), table.columns["guess"]
    variant = variant_for(variant, [line.cell(guess) for line in lines])
    _check_cells(log, variant, lines)
    _check_columns(log, variant, lines)


def _check_cells(log: Log, variant: Variant, lines: list[Line]) -> None:
    guess = log.table.columns["guess"]
    several = [line for line in lines if _holds_several(variant, line.cell(guess))]
    if 4 * len(several) >= len(lines):  # else they are slips, which the referee calls illegal
        raise HarnessError(
            f'{log.place}:{several[0].number}: "{printable(several[0].cell(guess), 40)}" may be '
            "several guesses. Write a game's guesses with only spaces between them, or give each "
            "a row."
        )


def _holds_several(variant: Variant, cell: str) -> bool:
    return sum(is_logged_code(variant, word) for word in re.findall(r"[^\W_]+", cell)) > 1


def _check_columns(log: Log, variant: Variant, lines: list[Line]) -> None:
    table = log.table
    if (record := table.columns.get(RECORD)) is None:
        games = [[line] for line in lines]
    else:
        games = [list(game) for _, game in groupby(lines, lambda line: line.cell(record))]
    taken = {*table.columns.values(), *log.feedback, *table.ignored}
    others = (at for at in range(len(table.header.cells)) if at not in taken)
    unread = {at: line for at in others if (line := _unread(table, variant, games, at))}
    if not unread:
        return
    at, line = next(iter(unread.items()))
    name = printable(table.header.cell(at).strip(), 40) or "NAME"
    raise HarnessError(
        f"{log.place}:{line.number}: the codes under {listed(map(table.title, unread))}, such as "
        f'"{printable(line.cell(at), 40)}", would not be read. If they are guesses, head all the '
        'guesses\' columns "Guess 1", "Guess 2" and so on, or name them in order: --column '
        f'"guess=FIRST,SECOND,...". If not, add --column "secret={name}" or '
        f'--column "ignore={name}".'
    )


def _unread(
    table: LogTable, variant: Variant, games: Iterable[list[Line]], column: int
) -> Line | None:
    """If a column mostly holds guesses that their games lack: the first one's line.

    "daily" and a room's number are codes too, so the heading or the game must point to a guess.
    """
    is_headed = _MAY_HEAD_GUESSES.fullmatch(words_of(table.header.cell(column)))
    filled, found = 0, []
    for game in games:
        guesses = {variant.tidy(line.cell(table.columns["guess"])) for line in game}
        secret = "secret" in table.columns and variant.tidy(game[0].cell(table.columns["secret"]))
        is_cut_short = len(game) == 1 and secret not in guesses
        for line in game[:1] if column in table.of_game else game:
            if is_unused(cell := plain(line.cell(column))):
                continue
            filled += 1
            is_new = is_logged_code(variant, cell) and variant.tidy(cell) not in guesses
            if is_new and (is_headed or is_cut_short or variant.tidy(cell) == secret):
                found.append(line)
    return found[0] if found and 2 * len(found) >= filled else None
