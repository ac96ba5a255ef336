"""Printing: results to standard output, messages to standard error, and users' text as text."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.game.printing import printable
from harness.game.wording import quoted
from harness.notices import notices

if TYPE_CHECKING:
    from harness.store.reader import Store

FAULTED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_NO_EDGE = 10_000

PANELS = TOURNAMENTS, RESULTS, PLUGINS, TABLE, PERFECT_PLAY = (
    "Tournaments",
    "Results",
    "Plugins",
    "At the table",
    "Perfect play",
)

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def _safe(text: str) -> Text:
    return Text("\n".join(printable(line) for line in text.split("\n")))


def say(text: str = "", style: str | None = None) -> None:
    """Print a result. Lines are not broken, so that paths and commands can be copied."""
    out.print(_safe(text), style=style, soft_wrap=True)


def explain(text: str, style: str | None = None) -> None:
    """Print prose among the results, wrapped to the terminal."""
    out.print(_safe(text), style=style)


def tell(text: str, style: str | None = None) -> None:
    """Print a message to standard error."""
    err.print(_safe(text), style=style, soft_wrap=True)


def table_width() -> int:
    """The room for a table. A pipe has no edge, so there a row stays on one line."""
    return out.width if out.is_terminal or "COLUMNS" in os.environ else _NO_EDGE


def show_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], words: Collection[int] = (0,)
) -> None:
    """Print a table. The columns numbered in `words` hold text and may wrap; the rest, figures.

    Rather than break a word or cut a figure, a table runs over the edge.
    """
    lines = [[printable(cell) for cell in row] for row in (headers, *rows)]
    columns = list(zip_longest(*lines, fillvalue=""))
    widths = [max(map(cell_len, column)) for column in columns]
    least = {
        at: max((cell_len(word) for cell in column for word in cell.split()), default=0)
        for at, column in enumerate(columns)
        if at in words
    }
    for _ in range(sum(widths) + 2 * len(widths) - 2 - table_width()):
        if wrappable := [at for at in least if widths[at] > least[at]]:
            widths[max(wrappable, key=widths.__getitem__)] -= 1
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.width = sum(widths) + 2 * len(widths) - 2
    for at, header in enumerate(lines[0]):
        table.add_column(Text(header), justify="left" if at in words else "right", width=widths[at])
    for line in lines[1:]:
        table.add_row(*map(Text, line))
    out.print(table, crop=False)


def warn_if_partial(store: "Store") -> None:
    if store.manifest.status == "partial":
        tell(f"This run is partial. To finish it: harness resume {quoted(store.folder)}", "yellow")


class _NoticeHandler(logging.Handler):
    """Says each thing once, however many workers report it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            tell(message, "yellow" if record.levelno > logging.INFO else "dim")


@contextmanager
def show_notices() -> Iterator[None]:
    """Print what the library has to say while it works."""
    handler = _NoticeHandler()
    notices.addHandler(handler)
    notices.setLevel(logging.INFO)
    try:
        yield
    finally:
        notices.removeHandler(handler)
