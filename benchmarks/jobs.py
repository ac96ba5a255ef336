"""The jobs that are timed. Each checks its total, so a fast wrong answer stops the benchmark."""

import csv
import json
import re
import shlex
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.measure import Measurement, measure

PYTHON = shlex.quote(sys.executable)
CONSISTENT_MEAN = 4.1286  # on letters

_CALL = """
import json, time, harness
def work(variant): return {expression}
work(harness.variant("gentle"))  # loads the kernels
variant = harness.variant({variant})
wall, cpu = time.perf_counter(), time.process_time()
result = work(variant)
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps([wall, cpu, result.total_guesses]))
"""
_PLUGIN = """
from harness import Solver, hookimpl

class Plain(Solver):
    name = "plain"

    def guess(self, view):
        return view.rng.choice(view.candidates)

@hookimpl
def harness_solvers():
    return [Plain]
"""


def _check(name: str, total: int, expected: int | None, games: int) -> None:
    """With no exact total to expect, the games are those of random consistent play."""
    right = (
        abs(total / games - CONSISTENT_MEAN) < 5 / games**0.5
        if expected is None
        else total == expected
    )
    if not right:
        raise SystemExit(f"{name}: the total {total} is wrong")


@dataclass(frozen=True)
class Call:
    """One library call, timed in a process that has loaded its kernels."""

    name: str
    expression: str
    variant: str
    total: int
    games: int = 1

    def run(self) -> Measurement:
        script = _CALL.format(expression=self.expression, variant=self.variant)
        whole = measure(f"{PYTHON} -c {shlex.quote(script)}")
        wall, cpu, total = json.loads(whole.output.splitlines()[-1])
        _check(self.name, total, self.total, self.games)
        return replace(whole, wall=wall, cpu=cpu)


@dataclass(frozen=True)
class Tournament:
    """A whole `harness run`, from start-up to the last file."""

    name: str
    config: dict[str, Any]
    workers: int
    total: int | None = None
    report: bool = False

    @property
    def games(self) -> int:
        return 1 if self.total else int(self.config["games"])

    def run(self) -> Measurement:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cup.yaml").write_text(json.dumps(self.config))
            Path(folder, "plain.py").write_text(_PLUGIN)
            options = f"--out out --workers {self.workers} {'' if self.report else '--no-report'}"
            measured = measure(f"{PYTHON} -m harness run cup.yaml {options}", Path(folder))
            with Path(folder, "out/summary.csv").open() as summary:
                total = int(next(csv.DictReader(summary))["total_guesses"])
        _check(self.name, total, self.total, self.games)
        return measured


@dataclass(frozen=True)
class Baseline:
    name: str = "plain script"
    games: int = 20_000

    def run(self) -> Measurement:
        script = shlex.quote(str(Path(__file__).with_name("baseline.py")))
        measured = measure(f"{PYTHON} {script} {self.games}")
        _check(self.name, int(measured.output), None, self.games)
        return measured


@dataclass(frozen=True)
class Peer:
    """Another program, given as a command line. Its output must hold `figure`."""

    name: str
    figure: str
    command: str = ""
    games: int = 1

    def run(self) -> Measurement:
        measured = measure(self.command)
        if not re.search(rf"\b{re.escape(self.figure)}\b", measured.output):
            raise SystemExit(f"{self.name}: its output lacks {self.figure}:\n{measured.output}")
        return measured


Job = Call | Tournament | Baseline | Peer
