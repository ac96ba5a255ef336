"""`Run`: the games of a tournament and the tables that follow from them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.game.transcript import Transcript
from harness.store.reader import Store

if TYPE_CHECKING:
    import pandas as pd

    from harness.analysis.alerts import Alert


class Run:
    """A run folder, from `harness.run` or `harness.load`. Each table is read on first use."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def folder(self) -> Path:
        return self._store.folder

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
        from harness.analysis.summary import summarise

        return summarise(self._store)

    @cached_property
    def leaderboard(self) -> "pd.DataFrame":
        """A row for each solver, best first."""
        from harness.analysis.leaderboard import leaderboard

        return leaderboard(self.summary)

    @cached_property
    def standings(self) -> "pd.DataFrame":
        """The points of `players`, overall and head to head. Empty for any other run."""
        from harness.analysis.standings import standings

        return standings(self._store)

    @cached_property
    def timings(self) -> "pd.DataFrame":
        """Calls and seconds for each matchup: the one table that differs from run to run."""
        from harness.analysis.summary import timings

        return timings(self._store)

    @property
    def warnings(self) -> list[str]:
        """A sentence for each disqualified file, faulting matchup and claim that cannot be true."""
        return [alert.text for alert in self._alerts]

    @cached_property
    def _alerts(self) -> list["Alert"]:
        from harness.analysis.alerts import alerts

        return alerts(self._store, self.summary)

    def game(self, game_id: int) -> Transcript:
        """One game, which prints as a board."""
        return self._store.game(game_id)[1]

    def _write_files(self, report: bool) -> None:
        """Write all that follows from the games into the folder."""
        from harness.analysis.tables import write_summaries
        from harness.store.export import export

        write_summaries(self._store, self.summary, self.standings, self._alerts)
        for format in self.config.get("exports", []):
            export(self._store, format)

    def __repr__(self) -> str:
        games = sum(map(self._store.played, self._store.manifest.matchups))
        return f"<Run {self.name}: {games:,} games, {self.status}, in {self.folder}>"
