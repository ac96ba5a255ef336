"""The life of a worker process: cut itself off from the terminal, then run tasks until told.

It starts with tasks on standard input, answers on standard output, and as standard error a file
that holds its clock, followed by its stack if it crashes or hangs.
"""

import faulthandler
import gc
import logging
import mmap
import os
import signal
import sys
import traceback
from contextlib import suppress
from functools import partial

from harness.game.clock import CALL_ID, SHARED_BYTES, TICK, clock
from harness.game.printing import describe
from harness.game.variant import kin
from harness.game.view import on_spending
from harness.plugins.credentials import mask_environment
from harness.plugins.files import scratch
from harness.plugins.files.observer import observer
from harness.search.kernels.loading import NoKernels
from harness.store.spending import ABANDONED, Spent
from harness.tournament.play.guard import COLLECTING, current_call_id, game_at
from harness.tournament.play.tasks import OpenMatchups
from harness.tournament.workers.logs import Printed, WorkerLog
from harness.tournament.workers.messages import Broken, Channel, Done, Logged, Ready
from harness.tournament.workers.solver_per_game import connect
from harness.tournament.workers.supervisor import Receive


def load_libraries() -> None:
    """Import and read what any worker would later."""
    import cloudpickle  # noqa: F401
    import numpy.random  # noqa: F401
    import platformdirs  # noqa: F401
    import pyarrow.parquet  # noqa: F401

    import harness.tournament.loading
    import harness.tournament.play.checking
    import harness.tournament.play.chunk
    import harness.tournament.play.slow
    import harness.tournament.play.trees

    for name in harness.__all__:
        getattr(harness, name)
    kin()


def main() -> None:
    scratch.take_over()
    channel, clock_file = Channel(os.dup(0), os.dup(1)), os.dup(2)
    clock.shared = memoryview(mmap.mmap(clock_file, SHARED_BYTES)).cast("q")
    os.lseek(clock_file, SHARED_BYTES, os.SEEK_SET)  # on Windows, mmap has rewound it
    faulthandler.enable(clock_file, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, clock_file, all_threads=False)
    load_libraries()
    sys.modules["numpy.random"].seed()  # or all forked workers would draw the same numbers
    gc.freeze()  # what has been imported is no garbage
    gc.set_threshold(20_000)
    log, matchups = _detach(channel), OpenMatchups()
    relay = partial(_relay, channel, matchups)
    on_spending.append(partial(_report_spending, relay, matchups))
    observer.tell_at_once = report_observed = partial(_report_observed, channel, log)
    with suppress(OSError):
        if (start := channel.receive()) is None:
            os._exit(0)
        os.chdir(start.folder)
        os.environ.clear()
        os.environ.update(start.environment)
        mask_environment()
        sys.path[:] = start.path
        matchups.connect = partial(connect, relay, start)
        channel.send(Ready(os.getpid()))
        while (task := channel.receive()) is not None:
            log.topic, log.pid = task.topic, os.getpid()
            if task.owner.strip() and not gc.callbacks:
                observer.start()
                gc.callbacks.append(_collect_on_the_clock)
            # Afresh each time, as the last plugin may have put others in their place.
            sys.stdout, sys.stderr = Printed("stdout", 1, log), Printed("stderr", 2, log)
            try:
                answer: object = Done(task.run(matchups))
            except NoKernels as error:
                answer = error
            except Exception as error:
                answer = Broken(describe(error), traceback.format_exc())
            _flush()
            report_observed(observer.take())
            channel.send(answer)
        for opened in matchups.values():
            opened.release()
        _flush()
        report_observed(observer.take())
        channel.send(Done(None))
    os._exit(0)  # threads that plugins left running must not keep the process alive


def _detach(channel: Channel) -> WorkerLog:
    """Give plugins an empty standard input, drop their raw output, and send on what they log."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    log = WorkerLog(channel)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    logging.basicConfig(handlers=[log], level=logging.INFO, format="%(message)s", force=True)
    logging.captureWarnings(True)
    if sys.platform != "win32":
        os.register_at_fork(
            before=log.before_fork,
            after_in_parent=log.after_fork_in_parent,
            after_in_child=log.after_fork_in_child,
        )
    return log


def _relay(channel: Channel, matchups: OpenMatchups, record: logging.LogRecord) -> None:
    """Send on a report of spending, or a record of a solver that plays out of process."""
    if (spent := getattr(record, "spent", None)) and matchups.current:
        matchups.current.spent.update(spent.amounts)
        vars(record)["spent"] = spent._replace(attempt=matchups.current.attempt)
    channel.send(Logged(vars(record)))


def _report_observed(channel: Channel, log: WorkerLog, seen: dict[str, str]) -> None:
    if seen and os.getpid() == log.pid:  # a plugin's child must not write into our messages
        channel.send(Logged({"observed": (" ".join(observer.owners), seen)}))


def _report_spending(relay: Receive, matchups: OpenMatchups, amounts: dict[str, float]) -> None:
    if matchups.current is not None:
        record, game_id = matchups.current.record, game_at(current_call_id())
        game_id = game_id if game_id is not None and game_id < record.stop else None
        game_id = ABANDONED if matchups.current.repeating else game_id
        relay(logging.makeLogRecord({"spent": Spent(*record.labels, game_id, amounts)}))


def _collect_on_the_clock(phase: str, info: object) -> None:
    """The collector may run a plugin's `__del__` between two calls."""
    shared = clock.shared
    if shared[CALL_ID] == (0 if phase == "start" else COLLECTING):
        shared[TICK] += 1
        shared[CALL_ID] = COLLECTING if phase == "start" else 0


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
