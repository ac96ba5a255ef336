"""Running a tournament, or the rest of one, into its folder."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.config.extension import Extensions
from harness.config.reader import read_config
from harness.config.written import Written
from harness.disk import write_whole
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.wording import quoted
from harness.notices import notices
from harness.search.kernels.loading import NoKernels
from harness.store.manifest import Manifest, read_manifest
from harness.store.reader import Store
from harness.store.repair import is_sound, repair
from harness.store.reusable import Piece, Reusable
from harness.store.writer import RunWriter, check_unused
from harness.tournament.dependencies import unsteady
from harness.tournament.dispatch import Dispatcher
from harness.tournament.inspection import Odds
from harness.tournament.loading import InWorkers
from harness.tournament.output import FolderOutput
from harness.tournament.pausing import why_paused, why_stopped
from harness.tournament.plan import Plan, make_plan
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.tasks import RunAll
from harness.tournament.resuming import plan_again
from harness.tournament.reuse import Reuse
from harness.tournament.schedule import MatchupSchedule
from harness.tournament.slow_schedule import SlowSchedule
from harness.tournament.workers.dask_executor import DaskExecutor
from harness.tournament.workers.local_executor import Executor, LocalExecutor, Stopped
from harness.tournament.workers.logs import RunLog

Progress = Callable[[float, int, str, Mapping[str, float]], None]
"""Told the games done, the games planned, what is being played, and what has been spent."""
_MOST_NAMED = 6


@dataclass
class Runner:
    """Plans and plays one run. Make it with `open_runner`."""

    _stack: ExitStack
    log: RunLog
    _local: LocalExecutor
    _scheduler: str | None
    progress: Progress | None
    _extensions: Extensions
    folder: Path | None = None
    """Where the run is, once anything has been written."""
    pauses: list[str] = field(default_factory=list)
    """Why the run could not be played to its end, and how to go on."""
    _writer: RunWriter | None = None

    @property
    def run_all(self) -> RunAll:
        """For planning, which is always done on this machine."""
        return self._local.run_all

    def plan(
        self,
        written: Written,
        seed: int | str | None = None,
        games: int | str | None = None,
        drawn_seed: int | None = None,
    ) -> Plan:
        workers, written = InWorkers(self.run_all), replace(written, extensions=self._extensions)
        config = read_config(written, workers, seed, games, drawn_seed=drawn_seed)
        return make_plan(config, self._local.run_all)

    def start(self, plan: Plan, out: Path | None, earlier: Store | None = None) -> Store:
        """Play a plan into a new folder, with the games of an `earlier` run that still hold."""
        if out is not None:
            check_unused(out)
        with self.executor() as executor:
            self.create(plan.manifest(), out)
            for name, content in plan.config.kept_files.items():
                write_whole(self.store().root / name, content())
            return self._play(plan, executor, earlier)

    def create(self, manifest: Manifest, out: Path | None) -> None:
        """Make the run's folder, and hold it."""
        self._writer = self._stack.enter_context(RunWriter.create(manifest, out))

    def store(self) -> Store:
        """The folder that this runner holds, as it is now."""
        assert self._writer is not None
        if self.folder is None:
            self.folder = self._writer.folder
            self.log.open(self.folder / "run.log")
        return Store(self.folder)

    def output(self, plan: Plan) -> FolderOutput:
        """Where the games of a plan go, and what they spend."""
        assert self._writer is not None
        return FolderOutput(self.store(), self._writer, plan.config, self.log)

    def reopen(self, folder: Path, max_spend: Mapping[str, float]) -> tuple[Store, Plan | None]:
        """Lock a run and repair it for `resume`. The plan is None if it was complete and whole."""
        read_manifest(folder)
        self._writer = self._stack.enter_context(RunWriter(folder))
        store = Store(folder, strict=False)
        if store.strangers:
            raise HarnessError(store.strangers[0])
        whole = not store.problems and all(map(is_sound, store.parts()))
        if whole and store.manifest.status == "complete":
            return store, None
        if max_spend and store.manifest.config:
            limits = store.manifest.config["limits"]
            limits["max_spend"] = {**(limits.get("max_spend") or {}), **max_spend}
        plan = plan_again(store, self.run_all, self._extensions)
        for path in repair(store):
            notices.warning(f"A damaged part is now {path}, and its games are played again.")
        return store, plan

    def resume(self, plan: Plan, earlier: Store | None = None) -> Store:
        """Play what the open run lacks."""
        with self.executor() as executor:
            return self._play(plan, executor, earlier)

    @contextmanager
    def executor(self, last: bool = True) -> Iterator[Executor]:
        """Where games are played. After the `last` use, the local workers end."""
        if self._scheduler is None:
            yield self._local
        else:
            with DaskExecutor(self._scheduler, self.log.receive, self._local) as cluster:
                yield cluster
        if last:
            self._local.close()

    def _play(self, plan: Plan, executor: Executor, earlier: Store | None) -> Store:
        output, log = self.output(plan), self.log.own
        store, manifest = output.store, output.store.manifest
        log.info(
            "Playing %s: %d games, %d at a time", manifest.name, manifest.games, executor.slots
        )
        for name, reason in manifest.disqualified.items():
            log.warning("Disqualified %s: %s", name, reason)

        def report(done: float, title: str) -> None:
            if self.progress:
                self.progress(done, store.manifest.games, title, output.spent)

        with self.resumable():
            reuse = Reuse(earlier, plan, self.run_all) if earlier else None
            if reuse:
                output.arriving.extend(reuse.spending())
                for who, record in reuse.records().items():
                    output.recorder.add(who, record)
            schedules = [_schedule(*each, output, reuse) for each in plan.matchups]
            try:
                Dispatcher(schedules, executor, output, report, log).play()
                # So that what entrants write in `release` is known as theirs.
                executor.close()
                self._local.close()
            finally:
                budget = output.budget()
                output.record_dependencies()
        if reuse:
            reused = {each.record.first: each.reused for each in schedules}
            played = {e.first: store.played(e) - reused[e.first] for e in manifest.matchups}
            notices.info("\n".join(reuse.account(reused, played)))
        for name in unsteady(store.manifest)[:_MOST_NAMED]:
            notices.warning(
                f"{printable(name)} changed while an entrant that reads it was playing."
            )
        if not all(each.over for each in schedules):
            self.pauses = why_paused(schedules, output.max_spend, budget, store.folder)
        return self.store()

    @contextmanager
    def concluding(self, store: Store) -> Iterator[None]:
        """Surround the writing of a played run's last files. Only then is it complete on disk."""
        if not self.pauses:
            store.manifest = replace(store.manifest, status="complete")
        with self.resumable():
            yield
            if self._writer and not self.pauses:
                self._writer.finish(store.manifest)
        self.log.own.info("\n".join(self.pauses) or "Finished")

    @contextmanager
    def resumable(self) -> Iterator[None]:
        """Turn what stops the run into an error that says how to go on."""
        try:
            yield
        except (OSError, Stopped, NoKernels) as error:
            cause = why_stopped(error)
            self.log.own.error("Stopped: %s", cause)
            raise Stopped(
                f"The run stopped: {cause}. The games so far are kept. When that is mended:\n"
                f"  harness resume {quoted(self.folder or '')}"
            ) from error


def _schedule(
    matchup: Matchup, odds: Odds | None, output: FolderOutput, reuse: Reuse | None
) -> MatchupSchedule:
    record, store = matchup.record, output.store
    if matchup.slow:
        output.costly.add(record.labels)
    if reuse is None:
        pieces = [Piece(*each.games[:2], each) for each in store.ahead(record)]
    else:
        pieces = [*reuse.pieces(record)]
        if reuse.is_paid_for(matchup):  # `resume` knows no earlier run, and would pay again
            output.budget()
            for piece in pieces:
                output.keep_ahead(piece.load(piece.start, piece.stop))
    kind = SlowSchedule if matchup.slow else MatchupSchedule
    return kind(matchup, odds, store, Reusable(pieces))


@contextmanager
def open_runner(
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    extensions: Extensions = (),
) -> Iterator[Runner]:
    with ExitStack() as stack:
        log = stack.enter_context(RunLog().attached())
        held = stack.enter_context(ExitStack())  # the folder's lock outlasts the workers
        pool = stack.enter_context(LocalExecutor(workers, log.receive))
        yield Runner(held, log, pool, scheduler, progress, extensions)
