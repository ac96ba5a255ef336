"""Run our jobs and the peers in turn, check each total, and print the ratios of the medians."""

import argparse
import compileall
from dataclasses import replace
from math import isnan, nan
from pathlib import Path
from statistics import median

from benchmarks.cases import CASES, Case
from benchmarks.jobs import Job, Peer
from benchmarks.measure import Measurement

PEERS = sorted({case.other.name for case in CASES if isinstance(case.other, Peer)})


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if name not in PEERS or not value:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, with one of: {', '.join(PEERS)}")
    return name, value


def _arguments() -> argparse.Namespace:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, epilog=f"Peers: {', '.join(PEERS)}."
    )
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help=f"by default all: {', '.join(names)}"
    )
    parser.add_argument("--peer", type=_pair, action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument(
        "--recorded",
        type=_pair,
        action="append",
        default=[],
        metavar="NAME=SECONDS",
        help="a slow peer's time on this machine, in place of running it again",
    )
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    for unknown in set(arguments.cases) - set(names):
        parser.error(f"there is no case {unknown}")
    return arguments


def _figures(name: str, measured: Measurement) -> str:
    values = zip(
        (measured.wall, measured.cpu, measured.megabytes), (".3f", ".3f", ".0f"), strict=True
    )
    wall, cpu, memory = (
        "-" if isnan(value) or not value else format(value, form) for value, form in values
    )
    return f"  {name:<42}{wall:>9} s wall{cpu:>9} s CPU{memory:>6} MB"


def _verdict(case: Case, ours: Measurement, other: Measurement) -> str:
    if case.memory:
        ratio = ours.megabytes / other.megabytes
        words, met = f"{ratio:.2f} times the memory", ratio <= case.target
    else:
        work = case.ours.games / case.other.games
        ratio, by_cpu = work * other.wall / ours.wall, work * other.cpu / ours.cpu
        words = f"{ratio:.2f} times the speed" + (
            "" if isnan(by_cpu) else f" ({by_cpu:.2f} by CPU)"
        )
        met = ratio >= case.target
    return f"  {words}; target {case.target:g}: {'met' if met else 'MISSED'}"


def main() -> None:
    arguments = _arguments()
    commands = dict(arguments.peer)
    recorded = {name: Measurement(float(seconds), nan, nan) for name, seconds in arguments.recorded}
    for folder in ("harness", "strategies"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    CASES[0].ours.run()  # fills numba's cache
    for case in CASES:
        if arguments.cases and case.name not in arguments.cases:
            continue
        jobs: list[Job] = [case.ours]
        if not isinstance(case.other, Peer):
            jobs.append(case.other)
        elif case.other.name in commands:
            jobs.append(replace(case.other, command=commands[case.other.name]))
        # A job that two cases share is run for each: a machine's speed drifts between them.
        known = dict(recorded)
        jobs = [job for job in jobs if job.name not in known]
        rounds = [[job.run() for job in jobs] for _ in range(arguments.repeat)]
        for job, runs in zip(jobs, zip(*rounds, strict=True), strict=True):
            known[job.name] = Measurement(
                *(median(getattr(run, key) for run in runs) for key in ("wall", "cpu", "megabytes"))
            )
        print(case.name, _figures(case.ours.name, known[case.ours.name]), sep="\n")
        if case.other.name in known:
            print(_figures(case.other.name, known[case.other.name]))
            print(_verdict(case, known[case.ours.name], known[case.other.name]), flush=True)
        else:
            print(f"  no ratio: give --peer {case.other.name}=COMMAND", flush=True)


if __name__ == "__main__":
    main()
