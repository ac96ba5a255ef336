"""`Run`: the games of a tournament and the tables that follow from them."""

import os
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.features import additions
from harness.game.transcript import Transcript
from harness.notices import notices
from harness.store.reader import Store

if TYPE_CHECKING:
    import pandas as pd

    from harness.analysis.addition import Addition
    from harness.analysis.figures import Figures
    from harness.analysis.tables import TextTable
    from harness.features.report.charts.plots import Plots


def load_writers(report: bool) -> None:
    """Do ahead what `Run._write_files` needs no game for: a third of a second of loading."""
    import_module("harness.analysis.tables")
    if report:
        from harness.features.report.page import compile_templates

        compile_templates()


class Run:
    """A run folder, from `harness.run` or `harness.load`. Each table is read on first use."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def folder(self) -> Path:
        return self._store.root

    @property
    def name(self) -> str:
        return self._store.manifest.name

    @property
    def status(self) -> str:
        """`complete`, or `partial` for a run that was stopped and can be resumed."""
        return self._store.manifest.status

    @property
    def config(self) -> dict[str, Any]:
        """The config with all defaults written out. `harness.run` takes it as it stands."""
        return self._store.manifest.config

    @cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game."""
        return self._store.frame("games")

    @cached_property
    def turns(self) -> "pd.DataFrame":
        """A row for each guess, illegal guess and correction."""
        return self._store.frame("turns")

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each matchup."""
        return self._figures.summary.copy()

    @cached_property
    def leaderboard(self) -> "pd.DataFrame":
        """A row for each solver, best first."""
        return self._figures.leaderboard.table.copy()

    @cached_property
    def standings(self) -> "pd.DataFrame":
        """The points of `players`, overall and head to head. Empty for any other run."""
        return self._figures.standings.table.copy()

    @cached_property
    def gradebook(self) -> "pd.DataFrame":
        """A row for each student of `submissions`, best first. Empty for any other run."""
        from harness.features.contest.gradebook import Gradebook

        return Gradebook(self._figures).frame()

    @cached_property
    def timings(self) -> "pd.DataFrame":
        """Calls, seconds and CPU seconds for each matchup. Times differ from run to run."""
        from harness.analysis.stats.summary import timings

        return timings([(self._store, each) for each in self._store.manifest.matchups])

    @cached_property
    def spending(self) -> "pd.DataFrame":
        """A row for each matchup, and a column for each counter of `view.spend`."""
        from harness.analysis.stats.spending import spending

        return spending([(self._store, each) for each in self._store.manifest.matchups])

    @cached_property
    def grid(self) -> "pd.DataFrame":
        """The summary, with each rule and parameter that varies, `codes`, and `cpu_seconds`."""
        from harness.analysis.grid import grid

        return grid(self._figures)

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """A row for each trial of `harness.tune`. Empty for any other run."""
        from harness.features.tuning.outcome import trials_table

        return trials_table(self._store)

    @cached_property
    def ranking(self) -> "pd.DataFrame":
        """The summary, best first, with the distance from optimal where that is quickly known."""
        from harness.analysis.comparison import ranking_frame
        from harness.analysis.rankings.optimum import optima_of

        return ranking_frame(self._figures.contests, optima_of(self._figures.contests))

    def compare(
        self, *others: "Run | str | os.PathLike[str]", baseline: str | None = None
    ) -> "pd.DataFrame":
        """A row for each pair of solvers: the differences, their 95% intervals, and verdicts.

        `others` are further runs or their folders. With `baseline`, each meets only that solver.
        """
        from harness.analysis.comparison import Comparison

        runs = [self, *(run if isinstance(run, Run) else Run(Store(Path(run))) for run in others)]
        return Comparison([run._figures for run in runs], baseline).table()

    def mistakes(
        self,
        solver: str,
        variant: str | None = None,
        codemaker: str | None = None,
        *,
        seconds: float = 20,
    ) -> "pd.DataFrame":
        """A row for each position and guess that cost a solver something, the costliest first.

        `cost` is in guesses a game. What the search cannot prove in `seconds` is not `proven`.
        """
        from harness.features.mistakes.losses import Losses, analyse, choose, only
        from harness.features.mistakes.telling import finding

        entry = only(choose(self._figures.contests, solver, variant, codemaker))
        (losses,) = analyse([entry], seconds)
        if not isinstance(losses, Losses):
            raise losses
        if losses.games < entry.sample.games or not losses.odds_known or entry.sample.flag:
            notices.warning(finding(losses))
        return losses.frame()

    @cached_property
    def distribution(self) -> "pd.DataFrame":
        """For each matchup, the games won with each number of guesses, and those not won."""
        from harness.analysis.stats.breakdown import distribution

        return distribution(self._store)

    @cached_property
    def by_budget(self) -> "pd.DataFrame":
        """For each matchup, the win rate within 1, 2, ... guesses."""
        from harness.analysis.stats.breakdown import by_budget

        return by_budget(self._store)

    @cached_property
    def by_turn(self) -> "pd.DataFrame":
        """For each matchup and row: candidates left, bits gained, and impossible guesses."""
        from harness.analysis.stats.by_turn import by_turn

        return by_turn(self._store)

    @cached_property
    def hardest(self) -> "pd.DataFrame":
        """For each matchup, the ten secrets that cost the most guesses."""
        from harness.analysis.stats.breakdown import hardest

        return hardest(self._store)

    @cached_property
    def codemakers(self) -> "pd.DataFrame":
        """For each variant, the codemakers by the guesses that they cost, hardest first."""
        return self._figures.codemakers.table.copy()

    @cached_property
    def plot(self) -> "Plots":
        """The charts, as Matplotlib figures: `run.plot.ranking()` and so on."""
        from harness.features.report.charts.plots import Plots

        return Plots(self._store, self._figures.contests, self._additions)

    @cached_property
    def _figures(self) -> "Figures":
        from harness.analysis.figures import Figures

        return Figures(self._store)

    @cached_property
    def _additions(self) -> list["Addition"]:
        return additions(self._figures)

    def _first_tables(self) -> list["TextTable"]:
        return [table for each in self._additions for table in each.first_tables()]

    def _last_tables(self) -> list["TextTable"]:
        return [table for each in self._additions for table in each.last_tables()]

    @property
    def warnings(self) -> list[str]:
        """A sentence for each disqualified file, faulting matchup and claim that cannot be true."""
        return [alert.text for alert in self._figures.alerts]

    def game(self, game_id: int) -> Transcript:
        """One game, which prints as a board."""
        return self._store.game(game_id)[1]

    def _write_files(self, report: bool) -> None:
        """Write all that follows from the games into the folder."""
        from harness.analysis.tables import text_tables, write_summaries
        from harness.store.export import FILES, export

        tables = *self._first_tables(), *text_tables(self._figures), *self._last_tables()
        write_summaries(self._figures, tables)
        for each in self._additions:
            each.write_files()
        # A file that was made while the run was partial must not pass for that of the whole.
        for format, name in FILES.items():
            if format in self.config.get("exports", []) or (self.folder / name).exists():
                export(self._store, format)
        if report or (self.folder / "report.html").exists():
            self._write_report(quick=True)

    def _write_report(self, quick: bool, path: Path | None = None) -> Path:
        from harness.features.report.page import write_report

        def added_to(figures: "Figures") -> list["Addition"]:
            return self._additions if figures is self._figures else additions(figures)

        return write_report(self._figures, added_to, quick, path)

    def _repr_html_(self) -> str:
        from harness.features.report.page import notebook_html

        return notebook_html(self._figures, self._last_tables())

    def __repr__(self) -> str:
        games = sum(map(self._store.played, self._store.manifest.matchups))
        return f"<Run {self.name}: {games:,} games, {self.status}, in {self.folder}>"
