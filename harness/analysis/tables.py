"""The summary as tables of text, for the terminal and summary.md, and the files that hold it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from harness.analysis.figures import Figures
from harness.analysis.rankings.contests import Contest, Entry
from harness.analysis.rankings.differences import MOST_TESTED
from harness.analysis.rankings.standings import ALL
from harness.analysis.stats.spending import per_game
from harness.analysis.stats.summary import FINISHED
from harness.disk import write_whole
from harness.game.wording import duration
from harness.store.cells import csv_cell, markdown_cell

REPEATED = (
    "Solvers could stop early, so intervals and verdicts allow for the repeated looks, and two "
    "solvers are compared on the games that both played."
)
ADJUSTED = (
    'Some games are short only because the feedback was kind. "adjusted" is the mean with that '
    "luck taken out, so it is the fairer measure of skill: ranks, intervals and verdicts go by it."
)
_IN_ORDER = (
    "Against a codemaker whose secrets come in an order, all games were played: its first ones are "
    "no random sample, so nobody could stop early."
)
_MOST_DECIMALS = 8


@dataclass(frozen=True)
class TextTable:
    title: str
    subtitle: str
    headers: list[str]
    rows: list[list[str]]
    words: tuple[int, ...] = (1,)
    """The columns that hold text; the others hold figures."""


def figure(value: Any, form: str = "") -> str:
    """A number as text, or a dash if there is none."""
    return "-" if pd.isna(value) else format(value, form)


def percent(rate: float) -> str:
    """A rate that reads as 0% or 100% only if it is."""
    return figure(min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate, ".1%")


def telling_apart(values: Iterable[float]) -> str:
    """A format with three decimals, or as many as it takes to show different values as such."""
    distinct = {round(value, _MOST_DECIMALS) for value in values if not pd.isna(value)}
    forms = (f".{decimals}f" for decimals in range(3, _MOST_DECIMALS + 1))
    return next(form for form in forms if len({f"{v:{form}}" for v in distinct}) == len(distinct))


def _ends(ends: Iterable[float], form: str, exact: bool, between: str = "-") -> str:
    """Games that only happen to agree say nothing of their noise, just as a single game does."""
    low, high = ends
    if exact or not low < high:
        return "exact" if exact else "-"
    return f"{figure(low, form)}{between}{figure(high, form)}"


def _interval(row: dict[Any, Any], key: str, form: str, exact: bool) -> str:
    return _ends((row[f"{key}_low"], row[f"{key}_high"]), form, exact)


def notes(figures: Figures) -> list[str]:
    """What a reader of these tables must know."""
    in_order = figures.store.manifest.until and any(e.matchup.in_order for e in figures.samples)
    wanted = {ADJUSTED: figures.adjusted, REPEATED: figures.repeated, _IN_ORDER: in_order}
    return [note for note in wanted if wanted[note]]


def _verdict(row: dict[Any, Any]) -> str:
    return "" if pd.isna(row["verdict"]) else str(row["verdict"])


def _worst(entry: Entry) -> str:
    """The stored `worst` is the longest win, but a game that is not won is worse than any."""
    return "lost" if entry.sample.lost else figure(entry.row["worst"])


def _why_stopped(entry: Entry) -> str:
    if entry.row["status"] == "complete":
        return "all games played"
    return entry.store.stopped(entry.matchup) or ""


def text_tables(figures: Figures) -> Iterator[TextTable]:
    yield from map(ranking_table, figures.contests)
    yield from overall_tables(figures)


def overall_tables(figures: Figures) -> Iterator[TextTable]:
    """The players' standings, or else the leaderboard, if it says more than one ranking does."""
    if len(figures.standings.table):
        yield from _standings(figures)
    elif len(figures.leaderboard.table) > 1 and len(figures.contests) > 1:
        yield _leaderboard(figures)


def ranking_table(contest: Contest, optimum: float | None = None) -> TextTable:
    """The solvers of a contest, best first; with an `optimum`, how far above it."""
    rows = [entry.row for entry in contest.entries]
    extra = [key for key in ("illegal_guesses", "faults") if any(row[key] for row in rows)]
    until = any(entry.sample.looks > 1 for entry in contest.entries)
    adjusted = contest.adjusted
    lines = [
        [
            figure(row["rank"]),
            row["solver"],
            figure(row["mean_guesses"], ".3f"),
            *([figure(row["adjusted_guesses"], ".3f")] if adjusted else []),
            _ends(entry.interval, ".3f", row["is_exact"])
            if entry.status in FINISHED
            else entry.status,
            *([figure(entry.mean - optimum, "+z.3f")] if optimum else []),
            percent(row["win_rate"]),
            _worst(entry),
            *(f"{row[key]:,}" for key in ("games", *extra)),
            *([_why_stopped(entry)] if until else []),
        ]
        for entry, row in zip(contest.entries, rows, strict=True)
    ]
    headers = ["#", "solver", "mean", *(["adjusted"] if adjusted else []), "95% interval"]
    headers += ["vs optimal"] if optimum else []
    headers += ["won", "worst", "games", *(key.partition("_")[0] for key in extra)]
    return TextTable(
        contest.title,
        contest.variant.describe() + (f"; optimal play averages {optimum:.3f}" if optimum else ""),
        [*headers, "stopped"] if until else headers,
        lines,
        (1, len(headers)),
    )


def cpu_tables(contest: Contest, copies: Sequence[Entry] = ()) -> Iterator[TextTable]:
    """What each solver's guesses cost, if that was recorded. It differs from run to run.

    An entry that stands for several `copies` gets the time of each.
    """
    rows = []
    for entry in (each for each in contest.scored if pd.notna(each.cpu_seconds)):
        own = [each for each in copies if each.matchup.solver == entry.label] or [entry]
        times = (duration(each.cpu_seconds) if pd.notna(each.cpu_seconds) else "-" for each in own)
        rows.append([entry.label, f"{entry.mean:.3f}", ", then ".join(times)])
    subtitle = "a deterministic solver's games share their work, so more games cost less each"
    if rows:
        headers = ["solver", "adjusted" if contest.adjusted else "mean", "CPU a game"]
        yield TextTable("CPU time", subtitle, headers, rows, (0,))


def spending_tables(contests: Sequence[Contest]) -> Iterator[TextTable]:
    """What was spent, if anything was: by each solver in each contest, and by all."""
    entries = [(contest, entry) for contest in contests for entry in contest.entries]
    sums = {store: store.spending() for store in {entry.store for _, entry in entries}}
    rows, totals = [], Counter[str]()
    for contest, entry in entries:
        spent = sums[entry.store].get(entry.matchup.first, {})
        means = per_game(entry.store, entry.matchup)
        for name, total in spent.items():
            rows.append(
                [contest.title, entry.label, name, _amount(means.get(name)), _amount(total)]
            )
        totals.update(spent)
    if len(rows) > len(totals):
        rows += [["", "all solvers", name, "", _amount(total)] for name, total in totals.items()]
    if rows:
        start = len(contests) == 1
        headers = ["contest", "solver", "counter", "a game", "in all"][start:]
        subtitle = '"in all" includes what went on games that were not finished, or not kept'
        words = (0, 1) if start else (0, 1, 2)
        yield TextTable("Spending", subtitle, headers, [row[start:] for row in rows], words)


def _amount(value: float | None) -> str:
    """Tokens come in millions, and money in fractions of a cent."""
    if value is None:
        return "-"
    return f"{value:,.2f}".removesuffix(".00") if value >= 10 else f"{value:.4g}"


def _leaderboard(figures: Figures) -> TextTable:
    board = figures.leaderboard
    form = telling_apart(board.table["score"])
    noisy = {each.matchup.solver for each in figures.samples if not each.exact}
    rows = [
        [
            figure(row["rank"]),
            row["solver"],
            figure(row["score"], form) if row["status"] == "complete" else row["status"],
            _interval(row, "score", ".3f", row["matchups"] and row["solver"] not in noisy),
            percent(row["win_rate"]),
            str(row["matchups"]),
            _verdict(row),
        ]
        for row in board.table.to_dict("records")
    ]
    subtitle = "mean guesses over the best, averaged over matchups: 1.000 is best in all"
    if (board.table["rank"].isna() & (board.table["status"] == "complete")).any():
        subtitle += "; solvers that did not play the same matchups get no rank"
    if board.table["rank"].count() > MOST_TESTED:
        subtitle += f"; only the first {MOST_TESTED} are tested"
    headers = ["#", "solver", "score", "95% interval", "won", "matchups", "vs next"]
    return TextTable("Leaderboard", subtitle, headers, rows, (1, 6))


def _standings(figures: Figures) -> Iterator[TextTable]:
    def cells(row: dict[Any, Any]) -> list[str]:
        counts = (f"{row[key]:,}" for key in ("won", "drawn", "lost"))
        return [
            *counts,
            f"{row['points']:,.1f}",
            _interval(row, "points", ",.0f", False),
            _verdict(row),
        ]

    table, headers = figures.standings.table, ["won", "drawn", "lost", "points", "95% interval"]
    totals = table[table["opponent"] == ALL]
    totals = totals.assign(rank=totals["points"].rank(method="min", ascending=False))
    rows = [[f"{row['rank']:.0f}", row["player"], *cells(row)] for row in totals.to_dict("records")]
    subtitle = "fewer guesses wins a round: 1 point for a win, a half for a draw"
    if (figures.summary["status"] == "abandoned").any():
        subtitle += "; the unplayed games of an abandoned matchup count against the side at fault"
    yield TextTable("Standings", subtitle, ["#", "player", *headers, "vs next"], rows, (1, 7))
    rows = [
        [row["player"], row["opponent"], *cells(row)]
        for row in table[len(totals) :].to_dict("records")
    ]
    yield TextTable(
        "Head to head", "", ["player", "opponent", *headers, "verdict"], rows, (0, 1, 7)
    )


def codemaker_tables(figures: Figures) -> Iterator[TextTable]:
    """The codemakers' ranking, if a variant has several; and in pairs, those that have no rank."""
    table = figures.codemakers.table.dropna(subset="rank")
    if table["variant"].duplicated().any():
        yield _codemakers(figures, table)
    rows = [
        [
            *(each.one.variant.name, each.one.codemaker, each.other.codemaker, str(each.solvers)),
            f"{each.gap.mean:+.3f}",
            gap_interval(each.gap.interval(), "+.3f", each.gap.variance == 0),
            each.verdict,
        ]
        for each in figures.meetings
    ]
    if rows:
        subtitle = "no solver met them all, so each two are compared on the solvers that met both"
        headers = ["variant", "codemaker", "against", "solvers", "gap", "95% interval", "verdict"]
        yield TextTable("Codemakers in pairs", subtitle, headers, rows, (0, 1, 2, 6))


def gap_interval(ends: Iterable[float], form: str, exact: bool) -> str:
    return _ends(ends, form, exact, " to ")


def _codemakers(figures: Figures, table: pd.DataFrame) -> TextTable:
    noisy = {(s.matchup.variant, s.matchup.codemaker) for s in figures.samples if not s.exact}
    rows = []
    for row in table.to_dict("records"):
        key = "mean_guesses" if pd.isna(row["adjusted_guesses"]) else "adjusted_guesses"
        rows.append(
            [
                *(str(row[key]) for key in ("variant", "rank", "codemaker")),
                f"{row['mean_guesses']:.3f}",
                *([figure(row["adjusted_guesses"], ".3f")] if figures.adjusted else []),
                _interval(row, key, ".3f", (row["variant"], row["codemaker"]) not in noisy),
                percent(row["win_rate"]),
                _verdict(row),
            ]
        )
    subtitle = "by the mean guesses that they cost the solvers: more is better"
    headers = ["variant", "#", "codemaker", "mean", *(["adjusted"] if figures.adjusted else [])]
    headers += ["95% interval", "solved", "vs next"]
    return TextTable("Codemakers", subtitle, headers, rows, (0, 2, len(headers) - 1))


def write_summaries(figures: Figures, tables: Iterable[TextTable]) -> None:
    """Write summary.csv, summary.md with these tables, and any players' standings.csv."""
    store = figures.store
    write_whole(store.folder / "summary.csv", to_csv(figures.summary))
    if len(figures.standings.table):
        write_whole(store.folder / "standings.csv", to_csv(figures.standings.table))
    lines = [
        f"# {markdown_cell(store.manifest.name)}",
        "",
        "A game that is not won counts as its guess limit + 1.",
        *notes(figures),
    ]
    for table in tables:
        lines += ["", f"## {markdown_cell(table.title)}", ""]
        lines += [markdown_cell(table.subtitle), ""] if table.subtitle else []
        cells = [[markdown_cell(cell) for cell in row] for row in table.rows]
        lines += markdown_lines(table.headers, cells, table.words)
    if figures.alerts:
        lines += [
            "",
            "## Faults",
            "",
            *(f"- {markdown_cell(each.text)}" for each in figures.alerts),
        ]
    write_whole(store.folder / "summary.md", "\n".join([*lines, ""]).encode())


def markdown_lines(headers: list[str], rows: list[list[str]], words: tuple[int, ...]) -> list[str]:
    """A table of cells that are Markdown already."""
    rule = [":--" if at in words else "--:" for at in range(len(headers))]
    return [f"| {' | '.join(row)} |" for row in (headers, rule, *rows)]


def to_csv(frame: pd.DataFrame, header: list[str] | bool = True) -> bytes:
    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].map(csv_cell, na_action="ignore")
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode()
