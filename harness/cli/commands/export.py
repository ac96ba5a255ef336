import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import RunFolder
from harness.cli.terminal import RESULTS, say, warn_if_partial
from harness.game.errors import HarnessError
from harness.store.export import export, write_log
from harness.store.reader import Store

PANEL = RESULTS


class Format(StrEnum):
    jsonl = "jsonl"
    csv = "csv"


def command(
    run: RunFolder,
    format: Annotated[
        Format,
        typer.Option(case_sensitive=False, help="jsonl: a line per game. csv: a row per turn."),
    ] = Format.jsonl,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help='Where to write; "-" prints. By default, in the run folder.'
        ),
    ] = None,
) -> None:
    """Write a run's game log as text."""
    store = Store(run)
    store.check()
    warn_if_partial(store)
    if str(out) == "-":
        write_log(store, format.value, sys.stdout.buffer)
    elif out is not None and out.exists():
        raise HarnessError(f"{out}: this exists already. Remove it, or choose another name.")
    else:
        say(str(export(store, format.value, out)))
