"""Saving people's games as a run folder, each as it ends."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.transcript import Transcript
from harness.game.variant import Variant
from harness.notices import notices
from harness.store.columns import from_transcripts
from harness.store.manifest import MANIFEST, Manifest, MatchupRecord
from harness.store.odds import pack_odds
from harness.store.parts import Remarks, encode
from harness.store.writer import RunWriter, write_manifest


class Logbook:
    """The games of one session. Raises `HarnessError` at once if `out` cannot take them.

    Each matchup has room for `rounds` games, so that no saved game ever needs another id.
    `odds` has the odds of each secret, by the label of each codemaker whose odds are known.
    """

    def __init__(
        self,
        name: str,
        variant: Variant,
        out: Path | None,
        odds: Mapping[str, Array] | None = None,
        rounds: int = 1,
    ) -> None:
        odds = odds or {}
        self._even = {label for label, each in odds.items() if each.min() == each.max()}
        uneven = {label: pack_odds(odds[label]) for label in odds.keys() - self._even}
        self._odds_keys = {label: each.key for label, each in uneven.items()}
        self._manifest = Manifest(
            name, {variant.name: variant.rules}, [], odds=dict(uneven.values())
        )
        self._variant, self._rounds = variant, rounds
        self._games: list[tuple[str, str, Transcript]] = []
        self._saved: dict[tuple[str, str], MatchupRecord] = {}
        self._failure: str | None = None
        self._new = [each for each in (out or Path("results"),) if not each.exists()]
        self._writer = RunWriter.create(self._manifest, out)
        if out is None:
            self._new.insert(0, self._writer.folder)

    def add(self, codemaker: str, solver: str, game: Transcript) -> None:
        """Save a game, unless it was left before anything had happened."""
        if not game.turns and game.outcome == "unfinished":
            return
        self._games.append((codemaker, solver, game))
        if game.variant != self._variant:  # the one game of `assist` may have added words
            self._variant = game.variant
            self._manifest = replace(
                self._manifest, variants={game.variant.name: game.variant.rules}
            )
        try:
            if self._failure is None:
                self._write(codemaker, solver, game)
                return
        except OSError as error:
            notices.warning(f"{self._writer.folder}: cannot write there: {error.strerror}.")
        self._move_to_spare_folder()

    def close(self) -> Path | None:
        """Say where the games are. With no games, leave nothing behind."""
        self._writer.close()
        if self._failure is not None:
            boards = "\n\n".join(repr(game) for _, _, game in self._games)
            raise HarnessError(
                f"{boards}\n\nThese games cannot be saved anywhere ({self._failure}). "
                "Copy them from here."
            )
        if self._games:
            return self._writer.folder
        with suppress(OSError):
            for name in (MANIFEST, ".lock"):
                (self._writer.folder / name).unlink(missing_ok=True)
            for folder in self._new:
                folder.rmdir()
        return None

    def _write(self, codemaker: str, solver: str, game: Transcript) -> None:
        first, even = len(self._saved) * self._rounds, codemaker in self._even
        labels, odds = (self._variant.name, codemaker, solver), self._odds_keys.get(codemaker, "")
        new = MatchupRecord(*labels, first, 0, even_odds=even, odds=odds)
        before = self._saved.get((codemaker, solver), new)
        matchup = self._saved[codemaker, solver] = replace(before, secrets=before.secrets + 1)
        # In this order the folder opens, whichever write is the last before a kill.
        planned = replace(self._manifest, matchups=[*self._saved.values()])
        write_manifest(self._writer.folder, planned)
        columns = from_transcripts(matchup, before.stop, [game])
        self._writer.commit(encode(before.stop, matchup.stop, columns, Remarks()))
        write_manifest(self._writer.folder, replace(planned, status="complete"))

    def _move_to_spare_folder(self) -> None:
        self._writer.close()
        self._saved, self._failure = {}, None
        try:
            spare = Path(mkdtemp(prefix=f"harness-{self._manifest.name}-"))
            self._writer = RunWriter.create(self._manifest, spare)
            for each in self._games:
                self._write(*each)
            notices.warning(f"The games go to {spare} instead.")
        except (OSError, HarnessError) as error:
            self._failure = getattr(error, "strerror", None) or str(error)
