"""The pieces of an exact search on a Dask cluster. Each worker's threads share a table of sets."""

import pickle
import threading
import uuid
from concurrent.futures import Future

from harness.search.kernels.exact.table import Table
from harness.search.optimal.cores import Threads
from harness.search.optimal.searcher import Piece, Problem, Result
from harness.tournament.workers.cluster import IDLE_SECONDS, Cluster


class _RemoteSearch:
    """One search on one Dask worker. It is forgotten when no piece has come for a while."""

    def __init__(self, search: str) -> None:
        self._search, self._running, self._stopped = search, 0, False
        self._threads: Threads | None = None
        self._starting = threading.Lock()
        self._timer = self._forget_later()

    def _forget_later(self) -> threading.Timer:
        timer = threading.Timer(IDLE_SECONDS, _searches.pop, (self._search, None))
        timer.daemon = True
        timer.start()
        return timer

    def run(self, packed_problem: bytes, piece: Piece) -> Result:
        with self._starting:
            self._timer.cancel()
            if self._threads is None:
                problem: Problem = pickle.loads(packed_problem)
                self._threads = Threads(problem, Table(problem.variant), 1)
                self._threads.stop(self._stopped)
            self._running += 1
        try:
            return self._threads.run(piece)
        finally:
            with self._starting:
                self._running -= 1
                if not self._running:
                    self._timer = self._forget_later()

    def stop(self) -> None:
        self._stopped = True
        if self._threads:
            self._threads.stop()


_searches: dict[str, _RemoteSearch] = {}
_lock = threading.Lock()


def _found_there(search: str) -> _RemoteSearch:
    with _lock:
        remote = _searches[search] = _searches.get(search) or _RemoteSearch(search)
    return remote


def _run_there(search: str, packed_problem: bytes, packed_piece: bytes) -> Result:
    return _found_there(search).run(packed_problem, pickle.loads(packed_piece))


def _stop_there(search: str, forget: bool) -> None:
    _found_there(search).stop()
    if forget:
        _searches.pop(search, None)


class ClusterCores:
    def __init__(self, cluster: Cluster, problem: Problem) -> None:
        self._cluster, self._search = cluster, uuid.uuid4().hex
        self._problem, self._stopped = cluster.hold(pickle.dumps(problem)), False

    @property
    def slots(self) -> int:
        return self._cluster.threads

    def submit(self, piece: Piece) -> Future[Result]:
        arguments = self._search, self._problem, pickle.dumps(piece)
        return self._cluster.submit("the search", lambda result: result, _run_there, *arguments)

    def stop(self) -> None:
        if not self._stopped:
            self._stopped = True
            self._cluster.run_everywhere(_stop_there, self._search, False)

    def close(self) -> None:
        self._cluster.run_everywhere(_stop_there, self._search, True)
