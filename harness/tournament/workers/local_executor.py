"""The local executor: supervised worker processes, started as they are needed."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, Self

from harness.config.limits import MAX_WORKERS
from harness.game.errors import HarnessError
from harness.tournament.play.guard import Failure
from harness.tournament.play.tasks import MatchupTask, Task, is_slow
from harness.tournament.workers.processes import OTHER_HASH_SEED, Processes, shared_processes
from harness.tournament.workers.supervisor import Receive, Worker

_MOST_RETRIES = 3
_SPARE = 2  # idle workers, beyond one for each that has been busy at once


class Stopped(HarnessError):
    """A run could not go on. Its folder holds whole chunks, and can be resumed."""


class Executor(Protocol):
    """Runs tasks. A future's result is the task's own, or a `Failure`."""

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""

    def submit(self, task: Task) -> Future[Any]: ...

    def close(self, gently: bool = True) -> None:
        """End its processes. `gently` lets them release their strategies first."""


class WorkerSet:
    """The worker processes of one run on one machine. Any number of threads may call `run`."""

    def __init__(self, log: Receive, processes: Processes | None = None) -> None:
        self._log, self._processes = log, processes or shared_processes()
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._most_busy, self._closed = 0, False
        self._slow_crashes: dict[str, list[int]] = {}

    def run(self, task: Task) -> Any:
        """The task's result or its `Failure`.

        A crash may come from outside, or from what an earlier task left behind. It counts only
        when a fresh process meets it at the same call, or when one after another crashes.
        """
        if isinstance(task, MatchupTask) and task.matchup.checked:
            shared_processes(OTHER_HASH_SEED)  # whose imports need not wait for the first answer
        # A slow solver's games span many tasks, so its crash may come again only in a later one.
        call_ids = self._slow_crashes.setdefault(task.topic, []) if is_slow(task) else []
        result, most = self._use(self._take(task), task), len(call_ids) + _MOST_RETRIES
        while isinstance(result, Failure) and result.outcome == "crash":
            if result.call_id in call_ids or len(call_ids) == most:
                break
            call_ids.append(result.call_id)
            result = self._use(self._take(task, fresh=not result.remote), task)
        return result

    def _take(self, task: Task, fresh: bool = False) -> Worker:
        with self._lock:
            if self._closed:
                raise HarnessError("the run was stopped")
            fit = [each for each in self._idle if each.owner == task.owner]
            if fit and not fresh:
                # The most recently used comes last, and one that knows the matchup is better still.
                worker = sorted(fit, key=lambda each: task.topic in each.topics)[-1]
                self._idle.remove(worker)
            else:
                second = isinstance(task, MatchupTask) and task.matchup.second
                processes = shared_processes(OTHER_HASH_SEED) if second else self._processes
                worker = Worker(processes, self._log, task.owner)
            self._busy.add(worker)
            self._most_busy = max(self._most_busy, len(self._busy))
            worker.keeps_games = is_slow(task)
            spare = [each for each in self._idle if not each.keeps_games]
            spare = spare[: max(0, len(spare) - self._most_busy - _SPARE)]
            self._idle = [each for each in self._idle if each not in spare]
        _finish(spare)
        return worker

    def _use(self, worker: Worker, task: Task) -> Any:
        keep = False
        try:
            result = worker.run(task)
            keep = not isinstance(result, Failure) or result.remote
        finally:
            with self._lock:
                self._busy.discard(worker)
                if keep := keep and not self._closed:
                    self._idle.append(worker)
            if not keep:
                worker.close()
        return result

    def close(self, gently: bool) -> None:
        """End every process. `gently` lets the idle ones release their strategies first."""
        with self._lock:
            self._closed = True
            idle, self._idle, busy = self._idle, [], list(self._busy)
        for worker in busy:
            worker.kill()
        _finish(idle, gently)


def _finish(workers: list[Worker], gently: bool = True) -> None:
    for worker in workers if gently else ():
        worker.ask_to_finish()
    for worker in workers:
        worker.close(wait=gently)


class LocalExecutor:
    """Worker processes on this machine, each watched by a thread."""

    def __init__(
        self, workers: int | None, log: Receive, processes: Processes | None = None
    ) -> None:
        from loky import cpu_count

        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
            raise HarnessError(f"workers is a number from 1 to {MAX_WORKERS}, not {workers!r}.")
        self.slots: int = workers or cpu_count()
        self._workers = WorkerSet(log, processes)
        self._threads = ThreadPoolExecutor(self.slots, "harness-supervisor")
        self._slow_threads = ThreadPoolExecutor(MAX_WORKERS, "harness-supervisor")

    def submit(self, task: Task) -> Future[Any]:
        """A slow solver's task mostly waits, and so takes none of the slots."""
        threads = self._slow_threads if is_slow(task) else self._threads
        return threads.submit(self._workers.run, task)

    def run_all(self, tasks: Iterable[Task]) -> list[Any]:
        return [future.result() for future in [self.submit(task) for task in tasks]]

    def close(self, gently: bool = True) -> None:
        self._workers.close(gently)
        self._threads.shutdown(cancel_futures=True)
        self._slow_threads.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        self.close(gently=kind is None)
