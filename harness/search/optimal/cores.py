"""Where the pieces of a search are done."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, lru_cache
from threading import Lock
from typing import Protocol

from harness.game.board import Array
from harness.search.kernels.exact.table import Table
from harness.search.kernels.exact.workspace import nothing_solved
from harness.search.optimal.position import Position
from harness.search.optimal.searcher import Piece, Problem, Result, Searcher

_MOST_THREADS = 256


class Cores(Protocol):
    @property
    def slots(self) -> int:
        """How many pieces can run at once: none while a cluster has no workers."""

    def submit(self, piece: Piece) -> Future[Result]: ...

    def stop(self) -> None:
        """Let the pieces that are running end now, with what they have proven."""

    def close(self) -> None: ...


class Threads:
    """The cores of this machine. They share one table of what is known about sets."""

    def __init__(self, problem: Problem, table: Table, slots: int | None) -> None:
        self._problem, self._table, self._slots = problem, table, slots
        self.solved = nothing_solved(table, problem.opening)
        # The first is made now, so that no clock counts the loading of its kernel.
        self._all = [Searcher(problem, table, self.solved)]
        self._idle, self._lock, self._stopped = self._all.copy(), Lock(), False
        self._pool = ThreadPoolExecutor(_MOST_THREADS)  # which starts no more than are needed
        self._position = lru_cache(256)(lambda rows: Position.of(problem.variant, rows))

    @cached_property
    def slots(self) -> int:
        if self._slots is None:
            from loky import cpu_count

            self._slots = cpu_count()
        return min(self._slots, _MOST_THREADS)

    @property
    def sets(self) -> int:
        return sum(each.sets for each in self._all)

    def go_on_from(self, solved: Array) -> None:
        """Between pieces: take the table of a search at the same weights and no stricter rules."""
        self.solved = solved
        self._all = [Searcher(self._problem, self._table, solved)]
        self._idle = self._all.copy()

    def submit(self, piece: Piece) -> Future[Result]:
        return self._pool.submit(self.run, piece)

    def run(self, piece: Piece) -> Result:
        with self._lock:
            if not self._idle:
                self._idle.append(Searcher(self._problem, self._table, self.solved))
                self._all.append(self._idle[0])
            searcher = self._idle.pop()
            searcher.set_stopped(self._stopped)
        try:
            return searcher.run(self._position(piece.history), piece)
        finally:
            with self._lock:
                self._idle.append(searcher)

    def stop(self, stopped: bool = True) -> None:
        with self._lock:
            self._stopped = stopped
            for searcher in self._all:
                searcher.set_stopped(stopped)

    def close(self) -> None:
        self.stop()
        self._pool.shutdown()
