"""Keeping people's games, however the session ends."""

import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from harness import api
from harness.cli.terminal import say, tell
from harness.features.tabletop.saved_games import Logbook
from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.transcript import Transcript
from harness.game.variant import Variant
from harness.game.wording import quoted

Keep = Callable[[str, str, Callable[[], Transcript]], Callable[[], None]]
"""Takes the labels of a game's codemaker and solver, and a way to read the game at its end.

Call it before play, and call what it gives when the game ends. A game that is not saved by then is
saved on the way out, as a closed terminal fails a read and then sends a signal at any moment.
"""

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Save the games here; by default, a new folder in results/."),
]
NoSave = Annotated[bool, typer.Option("--no-save", help="Save nothing.")]

# Closing a Windows console sends SIGBREAK.
_ENDINGS = [e for e in signal.Signals if e.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def _handling(signals: list[signal.Signals], handler: Any) -> Iterator[None]:
    before = {each: signal.signal(each, handler) for each in signals}
    try:
        yield
    finally:
        for each, old in before.items():
            signal.signal(each, old)


@contextmanager
def keeping(
    name: str,
    variant: Variant,
    out: Path | None,
    no_save: bool = False,
    odds: Mapping[str, Array] | None = None,
    rounds: int = 1,
) -> Iterator[Keep]:
    """Secure a run folder now, and add each game as it ends: also by Ctrl-C or a closed window."""
    if no_save:
        if out is not None:
            raise HarnessError("--out and --no-save contradict each other. Drop one of them.")
        yield lambda *game: lambda: None
        return
    try:
        logbook = Logbook(name, variant, out, odds, rounds)
    except HarnessError as error:
        raise HarnessError(f"{error} --out DIR chooses where games are saved.") from None
    unsaved = list[tuple[str, str, Callable[[], Transcript]]]()
    saving = interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        if not saving:
            raise KeyboardInterrupt

    def add_unsaved() -> None:
        while unsaved:
            codemaker, solver, read = unsaved.pop(0)
            logbook.add(codemaker, solver, read())

    def save() -> None:
        nonlocal saving, interrupted
        saving, interrupted = True, False
        add_unsaved()
        saving = False
        if interrupted:
            raise KeyboardInterrupt

    def keep(codemaker: str, solver: str, read: Callable[[], Transcript]) -> Callable[[], None]:
        unsaved.append((codemaker, solver, read))
        return save

    with _handling(_ENDINGS, interrupt):
        try:
            yield keep
        finally:
            saving = True
            add_unsaved()
            folder = logbook.close()
            if folder is not None:
                _conclude(folder)


def _conclude(folder: Path) -> None:
    try:
        api.load(folder)._write_files(report=False)
    except OSError as error:
        tell(f"{error.filename}: cannot write it: {error.strerror}. The games are safe.", "yellow")
    finally:
        say()
        say(f"Saved in {folder}", "bold")
    for command in ("replay {} 0", "report {}"):
        say(f"  harness {command.format(quoted(folder))}")
