"""A run folder while it is being played: its parts, its spending, and who has stopped early."""

from collections import Counter
from dataclasses import replace

from harness.config.resolved import Config
from harness.game.printing import printable
from harness.game.wording import listed
from harness.notices import notices
from harness.store.manifest import Manifest, MatchupRecord
from harness.store.parts import Part
from harness.store.reader import Store
from harness.store.spending import add_spending, read_spending
from harness.store.writer import RunWriter, write_manifest
from harness.tournament.dependencies import Recorder
from harness.tournament.workers.logs import RunLog


class FolderOutput:
    def __init__(self, store: Store, writer: RunWriter, config: Config, log: RunLog) -> None:
        self.store, self._writer, self._until = store, writer, config.settings.until
        self.max_spend = config.settings.limits.max_spend or {}
        self.arriving = log.spending
        """Where workers' reports of spending are put, from any thread."""
        self.recorder, self._observed = Recorder(config, log.observed), log.observed
        self.costly: set[tuple[str, str, str]] = set()
        """The matchups whose games are paid for, so that a power cut must not lose them."""
        self.spent, self._warned = Counter[str](), False
        for each in read_spending(store.root):
            self.costly.add(each[:3])
            self.spent.update(each.amounts)

    def commit(self, part: Part) -> None:
        self.record_dependencies()
        self._writer.commit(part, self._is_costly(part))
        self.store.add(part)

    def keep_ahead(self, part: Part) -> None:
        self.record_dependencies()
        self._writer.keep_ahead(part, self._is_costly(part))

    def _is_costly(self, part: Part) -> bool:
        matchup = self.store.matchup_of(part.start)
        return matchup is not None and matchup.labels in self.costly

    def record_dependencies(self) -> None:
        """This comes before any game that depends on them is stored."""
        self._update(self.recorder.updated(self.store.manifest))

    def shorten(self, matchup: MatchupRecord) -> None:
        planned = self.store.manifest.matchups
        matchups = [matchup if each.first == matchup.first else each for each in planned]
        self._update(replace(self.store.manifest, matchups=matchups))

    def _update(self, manifest: Manifest) -> None:
        if manifest is not self.store.manifest:
            self.store.manifest = manifest
            write_manifest(self.store.root, manifest)

    def budget(self) -> dict[str, float]:
        """Write down what workers have reported since the last call, and give what is left."""
        if self._observed:
            self.record_dependencies()
        arrived = [self.arriving.popleft() for _ in range(len(self.arriving))]
        add_spending(self.store.root, arrived)
        for each in arrived:
            self.costly.add(each[:3])
            self.spent.update(each.amounts)
        if (
            arrived
            and not self._warned
            and self.max_spend
            and not self.max_spend.keys() & self.spent
        ):
            self._warned = True
            capped, spent = (printable(listed(each)) for each in (self.max_spend, self.spent))
            notices.warning(f"limits.max_spend caps {capped}, but what is being spent is {spent}.")
        return {name: most - self.spent[name] for name, most in self.max_spend.items()}

    def looks(self, matchup: MatchupRecord) -> list[int]:
        """The numbers of games at which `until` compares rivals."""
        if self._until is None or matchup.in_order:
            return []
        from harness.analysis.stats.intervals import look_points

        return look_points(matchup.secrets)[:-1]

    def stop_at(self, rivals: list[MatchupRecord], look: int) -> list[MatchupRecord]:
        """Those of the rivals that need no more games, which the manifest then says."""
        from harness.analysis.rankings.stopping import stops_at

        store = self.store
        reasons = stops_at(store, rivals, look, self._until.margin)
        stopped = [each for each in rivals if each.solver in reasons and store.played(each) == look]
        if stopped:
            new = {str(each.first): (look, reasons[each.solver]) for each in stopped}
            store.manifest = replace(store.manifest, stopped=store.manifest.stopped | new)
            write_manifest(store.root, store.manifest)
        return stopped
