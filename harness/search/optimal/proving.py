"""Seeing a proof through: handing its pieces to the cores, and keeping what they find."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from math import inf
from time import monotonic, sleep

from harness.search.optimal.cache import CacheFile
from harness.search.optimal.choice import Task
from harness.search.optimal.cores import Cores
from harness.search.optimal.proof import Proof
from harness.search.optimal.searcher import Result
from harness.search.optimal.watch import Progress, Watch

SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_REPORTS, _SECONDS_BETWEEN_SAVES = 0.2, 5.0
_WORTH_SAVING = 1.0  # seconds that a finished proof has taken
_SECONDS_TO_STOP = 2.0  # a piece may never report back, if its worker is lost or busy


class Estimate:
    """The time that is left, at the pace of the later half of the time so far."""

    def __init__(self) -> None:
        self._started, self._seen = monotonic(), deque[tuple[float, float]]()

    def seconds_left(self, share: float) -> float | None:
        now = monotonic() - self._started
        self._seen.append((now, share))
        while self._seen[0][0] < now / 2:
            self._seen.popleft()
        then, before = self._seen[0]
        return (1 - share) * (now - then) / (share - before) if share > before and now > 2 else None


def prove(
    proof: Proof,
    cores: Cores,
    watch: Watch,
    file: CacheFile | None,
    mean: Callable[[], float | None],
) -> None:
    """Until it is done or the watch stops it. What is proven goes to `file`, however it ends."""
    running: dict[Future[Result], Task] = {}
    started = reported = monotonic()
    save_at = started + _SECONDS_BETWEEN_SAVES
    estimate, finished, leave_at = Estimate(), False, inf

    def report() -> Progress:
        unsettled, share = proof.root.unsettled(), proof.share_done()
        settled, left = len(unsettled) - int(unsettled.sum()), estimate.seconds_left(share)
        return Progress(mean(), None, 0, settled, len(unsettled), share, left)

    try:
        while True:
            try:
                finished, slots = not proof.root.unsettled().any(), cores.slots
                if finished or watch.is_over():
                    cores.stop()
                    leave_at = min(leave_at, monotonic() + _SECONDS_TO_STOP)
                    if finished or not running or monotonic() > leave_at:
                        return
                else:
                    while len(running) < slots and (task := proof.next_task(slots)):
                        running[cores.submit(task.piece)] = task
                    assert running or not slots
                    if not running:
                        sleep(SECONDS_BETWEEN_LOOKS)
                for future in wait(running, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                    proof.take(running.pop(future), future.result())
                if file and (now := monotonic()) > save_at:
                    file.write(proof.as_data())  # which may take a fiftieth of the time
                    save_at = now + max(_SECONDS_BETWEEN_SAVES, 50 * (monotonic() - now))
                if watch.report and monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    reported = monotonic()
                    watch.report(report())
            except KeyboardInterrupt:
                if not watch.take_interrupt():
                    raise
    finally:
        if file and (not finished or monotonic() - started > _WORTH_SAVING):
            watch.has_kept_a_proof |= file.write(proof.as_data()) and not finished
