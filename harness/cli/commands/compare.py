import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.api import load
from harness.cli.terminal import RESULTS, explain, say, show_table, tell, warn_if_partial

if TYPE_CHECKING:
    from harness.analysis.comparison import Comparison
    from harness.analysis.contests import Contest
    from harness.analysis.tables import TextTable

PANEL = RESULTS


def command(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="One run folder, or several.")
    ],
    baseline: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Compare everyone with this solver.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the ranking and all pairs as JSON.")
    ] = False,
) -> None:
    """Say which solver is better, by how much, and how surely."""
    loaded = [load(folder) for folder in runs]

    from harness.analysis.comparison import Comparison, ranking_frame
    from harness.analysis.optimum import optima_of

    comparison = Comparison([(run._store, run.summary) for run in loaded], baseline)
    for run in loaded:
        warn_if_partial(run._store)
        for warning in run.warnings:
            tell(warning, "red")
    for caution in comparison.cautions():
        tell(caution, "yellow")
    optima = optima_of(comparison.contests)
    if not as_json:
        _show(comparison, optima)
        return
    tables = {"ranking": ranking_frame(comparison.contests, optima), "pairs": comparison.table()}
    records = {
        name: table.astype(object).where(table.notna(), None).to_dict("records")
        for name, table in tables.items()
    }
    print(json.dumps({"baseline": comparison.baseline, **records}, indent=1, allow_nan=False))


def _show(comparison: "Comparison", optima: "dict[Contest, float]") -> None:
    from harness.analysis.comparison import chief_pairs, pair_texts, ranking_text
    from harness.analysis.findings import contest_finding

    tested = False
    for contest in comparison.contests:
        pairs, optimum = comparison.pairs(contest), optima.get(contest)
        tested |= any(pair.method != "exact" for pair in pairs)
        _show_table(ranking_text(contest, optimum), "bold underline")
        if comparison.baseline is None:
            explain(f"{contest_finding(contest, pairs, optimum)}\n")
        elif not pairs:
            explain(f"Nobody can be compared with {comparison.baseline} here.\n")
        shown = pairs if comparison.baseline else chief_pairs(pairs)
        for table in pair_texts(shown):
            _show_table(table, "bold")
        if len(shown) < len(pairs):
            rest = "--baseline LABEL shows one solver's pairs, and --json all."
            explain(f"These are {len(shown):,} of {len(pairs):,} pairs. {rest}\n", "dim")
    notes = "A game that is not won counts as its guess limit + 1."
    if tested:
        notes += (
            " Verdicts allow for the number of pairs (Holm), so a gap whose own interval just "
            "misses 0 can still be too close to call. The games needed are for each solver, if "
            "the gap is as measured."
        )
    explain(notes, "dim")


def _show_table(table: "TextTable", style: str) -> None:
    explain(table.title, style)
    explain(table.subtitle, "dim")
    show_table(table.headers, table.rows, table.words)
    say()
