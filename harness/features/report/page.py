"""report.html: a run's findings, tables, charts and games in one file that fetches nothing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from math import isfinite
from pathlib import Path, PurePath
from string import digits
from typing import Any

import yaml
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from harness.analysis import findings
from harness.analysis.addition import Addition
from harness.analysis.comparison import chief_pairs, pair_texts
from harness.analysis.figures import Figures
from harness.analysis.rankings.contests import Contest
from harness.analysis.rankings.differences import MOST_TESTED, Pair, pairs_of
from harness.analysis.rankings.optimum import optima_of
from harness.analysis.stats.breakdown import hardest_of
from harness.analysis.tables import (
    TextTable,
    codemaker_tables,
    cpu_tables,
    notes,
    overall_tables,
    ranking_table,
    spending_tables,
)
from harness.disk import write_whole
from harness.features.report.charts import kinds
from harness.features.report.charts.content import Charts
from harness.features.report.examples import examples_of, look_of
from harness.features.report.hiding import Hiding
from harness.game.printing import printable
from harness.game.wording import counted, quoted
from harness.pages import environment_for
from harness.store.reader import Store

REPORT = "report.html"
_MOST_BYTES = 4_500_000
_TURN_GAMES = 20_000
"""Row-by-row charts read this many games of a matchup: more would not move a line visibly."""


@dataclass(frozen=True)
class Room:
    """How much a report shows. It is halved until the page is small enough."""

    contests: int = 24
    solvers: int = 40
    """In the charts and the viewer of one contest."""
    matchups: int = 240
    """In those of all contests."""
    rows: int = 400
    """Of a table, or of the list of faults."""
    dots: int = 2_000
    """In one scatter chart."""
    viewer_bytes: int = 2_000_000

    def halved(self) -> "Room":
        return Room(*(max(1, each // 2) for each in vars(self).values()))


@dataclass(frozen=True)
class Section:
    """All that the page says about one contest."""

    contest: Contest
    left_out: int
    finding: str
    ranking: TextTable
    pairs: list[TextTable]
    all_pairs: bool
    cpu: list[TextTable]
    charts: dict[str, Any]
    turns_sampled: bool
    hardest: list[tuple[str, list[Any]]]
    games: list[dict[str, Any]]


def write_report(
    figures: Figures, additions: Callable[[Figures], list[Addition]], quick: bool, path: Path | None
) -> Path:
    """Write the report. If `quick`, optima get half a second each and nothing is compiled."""
    hiding = Hiding(figures.store)
    figures = figures if hiding.store is figures.store else Figures(hiding.store)
    store, contests, room = figures.store, figures.contests, Room()
    shown, added = contests[: room.contests], additions(figures)
    optima = optima_of(shown, 0.5, compile=False) if quick else optima_of(shown)
    for each in added:
        each.prepare_page(quick)
    while True:
        page = hiding.in_page(_page(figures, optima, room, added))
        if len(page) <= _MOST_BYTES or room == room.halved():
            break
        room = room.halved()
    path = path or store.folder / REPORT
    write_whole(path, page)
    return path


def compile_templates() -> None:
    for name in ("report.html", "overall.html", "contest.html", "tables.html", "charts.html"):
        page_environment().get_template(name)


def notebook_html(figures: Figures, last: Sequence[TextTable]) -> str:
    shown = figures.contests[: Room.contests]
    return (
        page_environment()
        .get_template("notebook.html")
        .render(
            store=figures.store,
            facts=_facts(figures),
            tables=[*map(ranking_table, shown), *overall_tables(figures), *last],
            left_out=len(figures.contests) - len(shown),
            alerts=figures.alerts,
            notes=notes(figures),
        )
    )


def _page(
    figures: Figures, optima: dict[Contest, float], room: Room, added: Sequence[Addition]
) -> bytes:
    store, contests = figures.store, figures.contests
    charts, shown, matchups = Charts(store), list[Contest](), 0
    for contest in contests[: room.contests]:
        matchups += min(room.solvers, len(contest.entries))
        if matchups <= room.matchups:
            shown.append(contest)
    sections = [
        _section(each, optima.get(each), charts, room, room.viewer_bytes // len(shown))
        for each in shown
    ]
    standings = list(overall_tables(figures))
    parts = [(each, part) for each in added if (part := each.page_section(room.dots))]
    later = [(bool(each.headline()), part) for each, part in parts if not part.first]
    grids = [grid for grid in charts.matchups(contests) if len(grid.columns) > 1]
    page = (
        page_environment()
        .get_template("report.html")
        .render(
            manifest=store.manifest,
            folder=quoted(store.folder.resolve().name),
            facts=_facts(figures),
            first_parts=[part for _, part in parts if part.first],
            # Only a section that bears out the headline comes before the rankings.
            headline_parts=[part for leads, part in later if leads],
            last_parts=[part for leads, part in later if not leads],
            headline=next(filter(None, (e.headline() for e in added)), findings.headline(figures)),
            further=findings.further_findings(figures),
            overall=[*standings, *codemaker_tables(figures), *spending_tables(contests)],
            overall_first=bool(standings),
            grids=grids,
            sweeps=list(charts.sweep(contests)),
            sections=sections,
            others=[
                ranking_table(each, optima.get(each))
                for each in contests[len(shown) :][: room.rows]
            ],
            contests=len(contests),
            notes=notes(figures),
            alerts=figures.alerts,
            config=_config_text(store),
            sources=[(_file_name(name), digest) for name, digest in store.manifest.sources.items()],
            colours={
                label: kinds.Series(label, at, ()).colour for label, at in charts.styles.items()
            },
            viewer=[{**look_of(each.contest.variant), "solvers": each.games} for each in sections],
            room=room,
            turn_games=_TURN_GAMES,
        )
    )
    return page.encode(errors="backslashreplace")


def _section(
    whole: Contest, optimum: float | None, charts: Charts, room: Room, viewer_bytes: int
) -> Section:
    contest = replace(whole, entries=whole.entries[: room.solvers])
    every, kept = pairs_of(whole, most=MOST_TESTED), set(contest.entries)
    pairs: list[Pair] = [pair for pair in every if pair.other in kept]
    hardest = {entry: hardest_of(entry.store, entry.matchup)[:3] for entry in contest.entries}
    ids = {entry: [row[-1] for row in rows] for entry, rows in hardest.items()}
    chief = chief_pairs(pairs)
    return Section(
        contest,
        len(whole.entries) - len(contest.entries),
        findings.contest_finding(whole, every, optimum),
        ranking_table(whole, optimum),
        pair_texts(chief),
        len(chief) == len(every),
        list(cpu_tables(whole)),
        {
            "ranking": charts.ranking(contest, optimum),
            "distribution": charts.distribution(contest),
            "by_budget": charts.by_budget(contest),
            "by_turn": charts.by_turn(contest, _TURN_GAMES),
            "head_to_head": charts.head_to_head(contest, pairs),
            "cpu_time": list(charts.cpu_time(contest)),
        },
        any(entry.row["games"] > _TURN_GAMES for entry in contest.entries),
        [(entry.label, rows) for entry, rows in hardest.items() if rows],
        examples_of(contest, charts.spread, ids, viewer_bytes),
    )


def _facts(figures: Figures) -> list[str]:
    store, summary = figures.store, figures.summary
    facts = [counted(int(summary["games"].sum()), "game")]
    for kind in ("solver", "codemaker", "variant"):
        facts.append(counted(summary[kind].nunique(), kind))
    seed = store.manifest.config.get("seed")
    return [*facts, *([] if seed is None else [f"seed {seed}"]), store.manifest.created[:10]]


def _file_name(path: str) -> str:
    """A report is passed around, and need not tell where its author keeps things."""
    return PurePath(path).name


def _config_text(store: Store) -> str:
    config = store.manifest.config
    if not config:
        return ""
    config = {**config, "plugins": [_file_name(each) for each in config.get("plugins", [])]}
    config["variants"] = [
        each
        | {key: f"({len(each[key]):,} words)" for key in ("words", "guess_words") if key in each}
        for each in config["variants"]
    ]
    for key, value in config.items():
        if isinstance(value, str) and PurePath(value).is_absolute():
            config[key] = _file_name(value)
    text: str = yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return text


def _as_text(value: Any) -> Any:
    """Show control characters as escapes. Jinja then escapes what HTML would read as markup."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value, 1000)
    return value


def _lines(text: str, most: int) -> list[str]:
    """A long text's lines, with the folders of a traceback's files left out."""
    lines = re.sub(r'(?<=File ")[^"\n]*[/\\]', "", text).splitlines()
    return (
        [*lines[:most], f"... and {counted(len(lines) - most, 'more line')}"]
        if lines[most:]
        else lines
    )


def _shortened(texts: Sequence[str], most: int) -> list[str]:
    """Labels that are too long lose the start that they share, before the part that differs."""
    if max(map(len, texts), default=0) <= most:
        return list(texts)
    alike = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    start = "".join(column[0] for column in alike)
    shared = len(start.rstrip(digits + ".")) if len(set(texts)) > 1 else 0
    rests = [f"…{text[shared:]}" if shared > 1 else text for text in texts]
    return [text if len(text) <= most else f"{text[: most - 1]}…" for text in rests]


@cache
def page_environment() -> Environment:
    environment = environment_for("harness.features.report", finalize=_as_text)
    assert environment.loader is not None
    # Other features give their sections' templates by their paths in the package.
    environment.loader = loader = ChoiceLoader([environment.loader, PackageLoader("harness", "")])
    environment.globals |= {
        "asset": lambda name: Markup(loader.get_source(environment, name)[0]),
        "palette": kinds.COLOURS,
    }
    environment.filters |= {
        "lines": _lines,
        "shortened": _shortened,
        "pc": lambda share: f"{share * 100:.1f}",
    }
    environment.tests["known"] = isfinite
    return environment
