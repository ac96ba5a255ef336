from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness import api
from harness.cli.options import NoReport, with_variant
from harness.cli.run_summary import show_run
from harness.cli.terminal import FAULTED, TABLE, explain, say, tell
from harness.disk import write_whole
from harness.features.tabletop.commands.interactive.boards import announce
from harness.features.tabletop.commands.interactive.files import (
    Sheet,
    bytes_of,
    is_unnamed,
    place_of,
)
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.spelling import did_you_mean, fold
from harness.game.variant import PRESETS, Variant
from harness.game.wording import counted, listed
from harness.plugins.spec import Scope, read_label
from harness.store.writer import check_unused

if TYPE_CHECKING:
    from harness.features.tabletop.reading.log import Log

PANEL = TABLE

_MOST_SHOWN = 10
_HARMLESS = ("note", "illegal", "no guess", "unlisted guess", "unlisted secret")
_TOTALS = {
    "illegal": ("illegal guess", "Each is logged, and uses no row."),
    "scored illegal": (
        "illegal guess",
        "Each had feedback, so the game may have allowed it: see --guess-repeats and --symbols.",
    ),
    "unlisted guess": ("word", "Each is not on our list, and is added to the run's guess words."),
    "unlisted secret": ("game", "Each has an answer that our list lacks, and counts as any other."),
    "miscount": ("miscount", "Each is corrected in the run."),
    "unfinished": (
        "unfinished game",
        "They enter no mean and no win rate. If they were lost, give the limit with --max-guesses.",
    ),
    "after lost": ("row", "Each is past the guess limit, which --max-guesses sets."),
    "after won": ("row", "Each comes after a win. Name the games' column with --column game=NAME."),
    "no guess": ("row", "Each has no guess."),
}


@with_variant
def command(
    context: typer.Context,
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help='A CSV, JSONL, .xlsx or .ods log; "-" reads a pipe.'),
    ],
    variant: Variant,
    scope: Scope,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder; by default a new one in results/."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT=NAME",
            help="A column with an unusual name, such as guess=reply; may be repeated. "
            "guess= and ignore= take several, with commas between.",
        ),
    ] = None,
    sheet: Sheet = None,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="The player's name, if the log has none.")
    ] = "person",
    codemaker: Annotated[
        str, typer.Option(metavar="TEXT", help="The codemaker's name, if the log has none.")
    ] = "host",
    even_odds: Annotated[
        bool | None,
        typer.Option(
            "--even-odds/--no-even-odds",
            help="Every secret had the same chance, so luck can be taken out of the means.",
        ),
    ] = None,
    no_report: NoReport = False,
) -> None:
    """Make a run from a log of games that were played elsewhere.

    Exit status 1 means that the log has a mistake; the run is made all the same.
    """
    from harness.features.tabletop.importing.run import Defaults, ImportedRun
    from harness.features.tabletop.reading.log import read_log
    from harness.features.tabletop.reading.log_table import MAX_BYTES, find_log
    from harness.features.tabletop.reading.names import NAMES
    from harness.features.tabletop.reading.unread import check_all_is_read

    def variants(label: str) -> Sequence[Variant]:
        if not is_unnamed(context, variant):
            return [variant]
        offers = (each for each in scope.registry.offers if each.kind == "variant")
        return [each.value for each in offers if each.name == label] or PRESETS

    if out is not None:
        check_unused(out)
    defaults = Defaults(variants, read_label(codemaker), read_label(name), even_odds)
    chosen = _chosen(column or [], [*NAMES, "feedback", *variant.feedback_rule.headers, "ignore"])
    place = place_of(file)
    table = find_log(bytes_of(file, MAX_BYTES), variant, place, chosen, sheet)
    log = read_log(table, variant, place, without_feedback=chosen.get("feedback") == "")
    check_all_is_read(log, variant)
    imported = ImportedRun(log, defaults)
    folder = imported.write("import" if file == "-" else Path(file).stem, out)
    lines = [f"{place}:{each.line}: {each.text}." for each in log.remarks]
    if lines:
        write_whole(folder / "import.log", "\n".join([*lines, ""]).encode(errors="replace"))
    run = api.load(folder)
    run._write_files(report=not no_report)
    explain(f"Read {counted(imported.games, 'game')}. {_columns_used(log)}")
    for each in imported.variants.values():
        announce(each)
    if even_odds is None and imported.assumes_even_odds:
        explain(
            "The optimum assumes that all secrets were equally likely; --no-even-odds drops it. "
            "If they were drawn so, --even-odds also takes the luck out of the means."
        )
    _show_remarks(log, lines, folder)
    say()
    show_run(run, [], quiet=False)
    if any(each.kind not in _HARMLESS for each in log.remarks):
        raise typer.Exit(FAULTED)


def _chosen(options: list[str], known: list[str]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for option in options:
        what, equals, header = option.partition("=")
        if not equals or fold(what) not in known:
            raise HarnessError(
                f"--column {printable(option)}: write WHAT=NAME, where WHAT is "
                f"{listed(known, 'or')}.{did_you_mean(what, known) if equals else ''}"
            )
        if fold(what) in ("guess", "ignore") and chosen.get(fold(what)):
            header = f"{chosen[fold(what)]},{header}"
        chosen[fold(what)] = header.strip()
    return chosen


def _columns_used(log: "Log") -> str:
    from harness.features.tabletop.reading.names import NAMES

    if log.is_ours:
        return "It is an export of a run."
    table = log.table
    used = [f"{name} {table.title(table.columns[name])}" for name in NAMES if name in table.columns]
    used.append(f"feedback {listed(map(table.title, log.feedback))}" if log.feedback else "")
    taken = {*table.columns.values(), *log.feedback}
    others = [
        table.title(at) for at, cell in enumerate(table.header.cells) if cell and at not in taken
    ]
    unused = f" Not used: {printable(listed(others), 300)}." if others else ""
    return f"Columns: {', '.join(filter(None, used))}.{unused}"


def _show_remarks(log: "Log", lines: list[str], folder: Path) -> None:
    """The first of each kind at least, so that a flood of one hides no other."""
    totals, hidden = Counter[str](), 0
    for at, (remark, line) in enumerate(zip(log.remarks, lines, strict=True)):
        totals[remark.kind] += 1
        if at < _MOST_SHOWN or totals[remark.kind] == 1:
            tell(line, "yellow" if remark.kind in _HARMLESS else "red")
        else:
            hidden += 1
    if hidden:
        tell(f"... and {hidden:,} more in {folder / 'import.log'}", "yellow")
    for kind, (noun, advice) in _TOTALS.items():
        if totals[kind]:
            tell(f"{counted(totals[kind], noun)}. {advice}", "bold")
