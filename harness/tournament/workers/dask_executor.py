"""The Dask executor. Each Dask worker supervises processes of its own, just as a local run does."""

import copyreg
import io
import logging
import pickle
import threading
import time
import uuid
from collections import deque
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self

from harness.plugins.packing import as_local_path
from harness.tournament.play.tasks import Task, is_slow
from harness.tournament.workers.cluster import IDLE_SECONDS, Cluster
from harness.tournament.workers.local_executor import Executor, WorkerSet
from harness.tournament.workers.supervisor import Receive


class _RemoteRun:
    """One run's workers on one Dask worker."""

    def __init__(self, run: str) -> None:
        self.records: deque[logging.LogRecord] = deque()
        self.workers = WorkerSet(self.records.append)
        self.running, self.last_used = 0, time.monotonic()
        threading.Thread(target=self._expire, args=(run,), daemon=True).start()

    def take_records(self) -> list[logging.LogRecord]:
        with _lock:
            return [self.records.popleft() for _ in range(len(self.records))]

    def _expire(self, run: str) -> None:
        while _remote_runs.get(run, self) is self and not self._retire(run):
            time.sleep(1)

    def _retire(self, run: str) -> bool:
        with _lock:
            if self.running or time.monotonic() - self.last_used < IDLE_SECONDS:
                return False
            _remote_runs.pop(run, None)
        self.workers.close(gently=True)
        return True


_remote_runs: dict[str, _RemoteRun] = {}
_lock = threading.Lock()


def _run_there(run: str, packed: bytes) -> tuple[Any, list[logging.LogRecord]]:
    with _lock:
        remote = _remote_runs[run] = _remote_runs.get(run) or _RemoteRun(run)
        remote.running += 1
    try:
        return remote.workers.run(pickle.loads(packed)), remote.take_records()
    finally:
        with _lock:
            remote.running, remote.last_used = remote.running - 1, time.monotonic()


def _close_there(run: str, gently: bool) -> list[logging.LogRecord]:
    with _lock:
        remote = _remote_runs.pop(run, None)
    if remote is None:
        return []
    remote.workers.close(gently)
    return remote.take_records()


def _pickled(task: Task) -> bytes:
    pickler = pickle.Pickler(file := io.BytesIO())
    pickler.dispatch_table = {**copyreg.dispatch_table, type(Path()): as_local_path}
    pickler.dump(task)
    return file.getvalue()


class DaskExecutor:
    """The workers of a Dask scheduler."""

    def __init__(self, address: str, receive: Receive, local: Executor) -> None:
        self._cluster, self._local = Cluster(address), local
        self._receive, self._run = receive, uuid.uuid4().hex

    @property
    def slots(self) -> int:
        return self._cluster.slots

    def submit(self, task: Task) -> Future[Any]:
        if is_slow(task):  # it needs this machine's keys, and no processor
            return self._local.submit(task)

        def unpack(answer: tuple[Any, list[logging.LogRecord]]) -> Any:
            for record in answer[1]:
                self._receive(record)
            return answer[0]

        # As bytes, which Dask will not take apart in search of its own collections.
        return self._cluster.submit(task.topic, unpack, _run_there, self._run, _pickled(task))

    def close(self, gently: bool = True) -> None:
        with suppress(Exception):
            for records in self._cluster.run_everywhere(_close_there, self._run, gently):
                for record in records:
                    self._receive(record)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        with closing(self._cluster):
            self.close(gently=kind is None)
