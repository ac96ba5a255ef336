"""The library's front door: `run` a tournament, `load` a played one, or `solve` a variant."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.features import config_extensions, features
from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.feedback import Row, Told
from harness.game.variant import Variant
from harness.notices import notices
from harness.plugins import registry
from harness.results import Run, load_writers
from harness.search.optimal.cores import Cores
from harness.search.optimal.searcher import Problem
from harness.search.optimal.solving import Objective, Question, Solution
from harness.search.optimal.value import Equilibrium, find_equilibrium
from harness.search.optimal.watch import Watch
from harness.store.reader import Store

if TYPE_CHECKING:
    from harness.config.written import Written
    from harness.tournament.plan import Plan
    from harness.tournament.runner import Runner


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    *,
    seed: int | str | None = None,
    games: int | str | None = None,
    report: bool = True,
    scheduler: str | None = None,
    reuse: str | os.PathLike[str] | Run | None = None,
) -> Run:
    """Play a tournament from a path, a bundled name, or a dict, in which entrants may be classes.

    The run folder is `out`, or a new one under results/. `seed` and `games` override the config's.
    `reuse` is an earlier run, from which every game that nothing has changed is copied.
    Raises `HarnessError`, before any game, if the config cannot work.
    """
    from harness.config.written import Written
    from harness.tournament.runner import open_runner

    written = Written.find(config)
    with open_runner(workers, scheduler, None, config_extensions()) as runner:
        planned, earlier = plan(runner, written, seed, games, _folder(reuse))
        finished, failures = play(
            runner, planned, None if out is None else Path(out), report, earlier
        )
    for warning in [*planned.config.warnings(), *finished.warnings, *failures]:
        notices.warning(warning)
    return finished


def tune(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    *,
    seed: int | str | None = None,
    games: int | str | None = None,
    report: bool = True,
    scheduler: str | None = None,
    reuse: str | os.PathLike[str] | Run | None = None,
) -> Run:
    """Search for the best values of the parameters under the config's `tune`. Options as for `run`.

    Gives a run of all solvers and `<label>-tuned`, on a seed that no trial saw, with its `trials`.
    """
    from harness.config.written import Written
    from harness.features.tuning.job import plan_study, play_study
    from harness.tournament.runner import open_runner

    written, earlier = Written.find(config), open_store(at) if (at := _folder(reuse)) else None
    with open_runner(workers, scheduler, None, config_extensions()) as runner:
        planned, study = plan_study(runner, written, seed, games, earlier)
        store = play_study(runner, planned, study, _folder(out), earlier)
        finished, failures = conclude(runner, planned, store, report)
    for warning in [*planned.config.warnings(), *finished.warnings, *failures]:
        notices.warning(warning)
    return finished


def _folder(run: str | os.PathLike[str] | Run | None) -> Path | None:
    return run.folder if isinstance(run, Run) else Path(run) if run else None


def load(folder: str | os.PathLike[str]) -> Run:
    """Open a run folder. None of its plugins is run. Raises `HarnessError` if it is damaged."""
    return Run(open_store(Path(folder)))


def open_store(folder: Path) -> Store:
    store = Store(folder)
    store.check()
    return store


def solve(
    variant: str | Variant = "letters",
    *,
    odds: Sequence[float] | Array | None = None,
    objective: Objective = "mean",
    width: int | None = None,
    opening: str | None = None,
    seconds: float | None = None,
    cache: bool = True,
    workers: int | None = 1,
    history: Sequence[str | Sequence[Any]] = (),
    scheduler: str | None = None,
) -> Solution:
    """The tree of least mean guesses among those that always win, or among all if none does.

    `odds` are the relative odds of `variant.secrets`. The objective "worst" first makes the
    longest game as short as can be. `width` tries only that many guesses at each node, `opening`
    fixes the first, and `seconds` stops early; the answer is then seldom `proven`.
    `workers` cores (None for all), or the Dask cluster at `scheduler`, find the same tree as one.
    With a `history`, it solves from there, and totals count the rows from there on.
    """
    rules = registry.variant(variant)
    question = Question(rules, odds, objective, width, opening, read_history(rules, history))
    with cluster_at(scheduler, seconds) as cluster:
        return question.answer(Watch(seconds, workers=workers, cluster=cluster), cache)


@contextmanager
def cluster_at(
    scheduler: str | None, seconds: float | None = None
) -> Iterator[Callable[[Problem], Cores] | None]:
    """What a `Watch` needs to use the Dask cluster at an address, if there is one.

    A search that has only some `seconds` starts at once, and waits for workers within them.
    """
    if scheduler is None:
        yield None
        return
    from harness.tournament.workers.cluster import Cluster
    from harness.tournament.workers.dask_search import ClusterCores

    with closing(Cluster(scheduler, wait=seconds is None)) as cluster:
        yield partial(ClusterCores, cluster)


def read_history(variant: Variant, history: Sequence[Any]) -> list[tuple[str, Told]]:
    """Guesses and feedback, from rows, from pairs, or from text such as "CRANE BBBYB"."""
    if not history:
        return []
    from harness.features.tabletop.reading.notation import FeedbackReader
    from harness.features.tabletop.reading.typed import split_row

    reader, rows = FeedbackReader(variant), []
    for number, row in enumerate([history] if isinstance(history, str) else history, 1):
        cells: Any = split_row(variant, row) if isinstance(row, str) else row
        if isinstance(row, Row):
            cells = row.guess, row.feedback
        if not isinstance(cells, tuple | list) or len(cells) not in (2, 3):
            raise HarnessError(f"row {number}: give a guess and its feedback, not {row!r}.")
        guess, told = cells if len(cells) == 2 else (cells[0], tuple(cells[1:]))
        try:
            rows.append((guess, reader.read(told) if isinstance(told, str) else told))
        except HarnessError as error:
            raise HarnessError(f"row {number}: {error}.") from None
    return rows


def equilibrium(variant: str | Variant = "letters") -> Equilibrium:
    """The mean guesses when both sides play perfectly, and the codemaker's odds that force it."""
    return find_equilibrium(registry.variant(variant), Watch())


def plan(
    runner: "Runner",
    written: "Written",
    seed: int | str | None,
    games: int | str | None,
    reuse: Path | None,
) -> tuple["Plan", Store | None]:
    """A config's plan, and the run at `reuse`."""
    if reuse is None:
        return runner.plan(written, seed, games), None
    earlier = open_store(reuse)
    planned = runner.plan(
        replace(written, reused=reuse), seed, games, earlier.manifest.config.get("seed")
    )
    return planned, earlier


def play(
    runner: "Runner", plan: "Plan", out: Path | None, report: bool, reuse: Store | None = None
) -> tuple[Run, list[str]]:
    """Play a plan into a new folder. Also returns why it paused, or which hooks failed."""
    # These take as long to import as a small run takes to play, and this process is idle.
    importing = threading.Thread(target=load_writers, args=(report,), daemon=True)
    importing.start()
    try:
        store = runner.start(plan, out, reuse)
    finally:
        importing.join()
    return conclude(runner, plan, store, report)


def resume(
    runner: "Runner", folder: Path, report: bool, max_spend: Mapping[str, float]
) -> tuple[Run, list[str]]:
    """Play what a stopped run lacks."""
    store, plan = runner.reopen(folder, max_spend)
    if plan is None:
        notices.info("This run is already complete.")
        return Run(store), []
    for feature in features():
        if (following := feature.resume(runner, plan)) is None:
            return conclude(runner, plan, runner.store(), report)
        plan = following
    return conclude(runner, plan, runner.resume(plan), report)


def conclude(runner: "Runner", plan: "Plan", store: Store, report: bool) -> tuple[Run, list[str]]:
    """Write a played run's last files. Also returns why it paused, or which hooks failed."""
    finished = Run(store)
    with runner.concluding(store):
        finished._write_files(report)
    if plan.config.settings.sealed and not runner.pauses:
        seeds = (each.seed for each in finished._additions if each.seed is not None)
        seed = next(seeds, plan.config.settings.seed)
        notices.info(f"To repeat this run, use --seed {seed}")
    return finished, runner.pauses or plan.config.files.registry.announce(finished)
