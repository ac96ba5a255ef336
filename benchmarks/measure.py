"""Timing one command and all the processes that it starts."""

import resource
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Measurement:
    wall: float
    cpu: float
    megabytes: float
    """The peak of the resident memory of all its processes together, sampled every 50 ms."""
    output: str = ""


def measure(command: str, folder: Path | None = None) -> Measurement:
    peak, over = 0, threading.Event()

    def sample(root: psutil.Process) -> None:
        nonlocal peak
        family, rounds = [root], 0
        while not over.wait(0.05):
            with suppress(psutil.Error):
                rounds += 1
                if rounds % 5 == 1:  # finding children costs more than reading their memory
                    family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))

    with tempfile.TemporaryFile("w+") as output:
        cpu, started = _cpu_of_children(), time.perf_counter()
        process = subprocess.Popen(command, shell=True, cwd=folder, stdout=output, stderr=output)
        sampler = threading.Thread(target=sample, args=(psutil.Process(process.pid),))
        sampler.start()
        try:
            status = process.wait()
            wall = time.perf_counter() - started
        finally:
            over.set()
            sampler.join()
        output.seek(0)
        text = output.read()
    if status:
        raise SystemExit(f"{command} exited with status {status}:\n{text}")
    return Measurement(wall, _cpu_of_children() - cpu, peak / 2**20, text)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
