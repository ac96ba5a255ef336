"""The move clock's face: a worker writes what it is doing, and its supervisor reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

SITE, TICK, PAUSES = range(3)
"""The face's three numbers: the running call into a plugin (or 0), a count of such calls, and
how many pauses are open."""
FACE_BYTES = 24


class Clock:
    """One process's clock. Outside a worker nobody reads it."""

    def __init__(self) -> None:
        self.face = memoryview(bytearray(FACE_BYTES)).cast("q")
        self.paused_seconds = 0.0
        self._paused_at = 0.0

    def working_time(self) -> float:
        """A time in seconds that does not count finished pauses."""
        return perf_counter() - self.paused_seconds

    def pause(self) -> None:
        if not self.face[PAUSES]:
            self._paused_at = perf_counter()
        self.face[PAUSES] += 1

    def resume(self) -> None:
        self.face[PAUSES] -= 1
        if not self.face[PAUSES]:
            self.paused_seconds += perf_counter() - self._paused_at

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Mark set-up or compilation, which does not count against a move."""
        self.pause()
        try:
            yield
        finally:
            self.resume()


clock = Clock()
