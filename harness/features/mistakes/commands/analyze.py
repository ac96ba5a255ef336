from typing import Annotated

import typer

from harness.api import load
from harness.cli.options import RunFolder
from harness.cli.searching import progress_bar
from harness.cli.terminal import RESULTS, explain, say, show_table, warn_if_partial

PANEL = RESULTS
_SECONDS_FOR_EACH = 3


def command(
    run: RunFolder,
    solver: Annotated[
        str | None, typer.Option("--solver", metavar="LABEL", help="Only this solver.")
    ] = None,
    variant: Annotated[str | None, typer.Option(metavar="LABEL", help="Only this variant.")] = None,
    codemaker: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Only against this codemaker.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Positions to list.")] = 10,
    seconds: Annotated[
        float | None,
        typer.Option(min=0, help="For the search: by default 20, or 3 for each matchup."),
    ] = None,
) -> None:
    """Show where a solver loses its guesses, and what it should have played."""
    loaded = load(run)

    from harness.features.mistakes.losses import SECONDS, Losses, analyse, choose
    from harness.features.mistakes.telling import finding, how_to_read, tables

    warn_if_partial(loaded._store)
    entries = choose(loaded._figures.contests, solver, variant, codemaker)
    if seconds is None:
        seconds = max(SECONDS, _SECONDS_FOR_EACH * len(entries))
    with progress_bar() as progress:
        found = list(analyse(entries, seconds, progress))
    done = [each for each in found if isinstance(each, Losses)]
    refusals = [each for each in found if not isinstance(each, Losses)]
    if refusals and not done:
        raise refusals[0]
    for losses in done:
        explain(losses.entry.matchup.title, "bold underline")
        explain(f"{finding(losses)}\n")
        for table in tables(losses, top):
            explain(f"{table.title} ({table.subtitle})" if table.subtitle else table.title, "bold")
            show_table(table.headers, table.rows, table.words)
            say()
    for refusal in refusals:
        explain(f"{refusal}\n", "yellow")
    explain(how_to_read(done), "dim")
    if not all(each.proven and each.games == each.entry.sample.games for each in done):
        explain("What was solved is kept, so another go, or more --seconds, gets further.", "dim")
