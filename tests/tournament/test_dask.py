"""A real Dask scheduler and workers on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.api import cluster_at
from harness.search.optimal import passes, proving
from harness.search.optimal.solving import Question
from harness.search.optimal.watch import Watch
from harness.search.tree import as_data
from harness.tournament.workers import cluster as clusters

pytest.importorskip("distributed")
pytestmark = [pytest.mark.system, pytest.mark.workers]


@pytest.fixture
def cluster(tmp_path):
    home, processes = tmp_path / "cluster", []
    home.mkdir()

    def start(*arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"]
        common += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(
            subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *common],
                cwd=home,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        )

    try:
        start("scheduler", "--port", "0")
        start("worker", "--nthreads", "1", "--no-nanny")
        start("worker", "--nthreads", "1")  # under a nanny, a worker is a daemon process
        deadline = time.monotonic() + 90
        while not (home / "scheduler.json").exists() or not (home / "scheduler.json").read_text():
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads((home / "scheduler.json").read_text())["address"]
        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes
    finally:
        for process in processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def test_a_cluster_gives_the_same_run_even_if_a_worker_is_killed(cluster, plugin, write):
    address, (_, victim, _) = cluster
    write("mine/pace.py", "SECONDS = 0.001")
    plugin(
        "mine/rough.py",
        """
        import pace, psutil
        class Rough(Solver):
            name = "rough"
            def guess(self, view):
                time.sleep(pace.SECONDS)
                open(f"busy-{psutil.Process().parent().ppid()}", "w").close()
                luck = view.rng.random()
                if luck < 0.0008:
                    os._exit(1)
                while luck > 0.9992:
                    pass
                if luck < 0.002:
                    logging.getLogger("rough").warning("about to fail")
                    raise ValueError
                return view.rng.choice(view.candidates)
    """,
    )
    write(
        "cup.yaml",
        """
        plugins: mine/rough.py
        games: 1200
        solvers: [minimax, consistent, rough]
        limits: {move_seconds: 1, max_faults: 20}
    """,
    )
    local = harness.run("cup.yaml", report=False)
    assert {"crash", "timeout", "error"} < set(local.games.outcome)
    command = [sys.executable, "-m", "harness", "run", "cup.yaml", "--out", "out", "--no-report"]
    with subprocess.Popen([*command, "--scheduler", address], stdout=subprocess.DEVNULL) as client:
        while not Path("out").exists() and client.poll() is None:
            time.sleep(0.01)
        Path("mine").rename("hidden")  # the files must travel
        while not Path(f"cluster/busy-{victim.pid}").exists():
            assert client.poll() is None
            time.sleep(0.01)
        victim.kill()
    assert client.returncode == 1
    remote = harness.load("out")
    pd.testing.assert_frame_equal(remote.games, local.games)
    pd.testing.assert_frame_equal(remote.turns, local.turns)
    assert Path("out/summary.csv").read_bytes() == (local.folder / "summary.csv").read_bytes()
    assert "about to fail" in Path("out/run.log").read_text()


def test_a_loop_plays_on_a_cluster_sealed_or_not(cluster, write):
    write("loop.py", "def play(game):\n    while True:\n        game.ask(game.candidates[0])")
    for sealed in (False, True):
        config = {"solvers": {"from": "loop.py"}, "games": "all", "sealed": sealed}
        found = harness.run(config, scheduler=cluster[0], report=False)
        assert (found.summary.total_guesses[0], found.warnings) == (1493, [])


def test_a_run_whose_workers_are_all_gone_says_so_and_stops(cluster, plugin, monkeypatch, caplog):
    address, (_, *workers) = cluster
    monkeypatch.setattr(clusters, "NO_WORKER_SECONDS", 1)
    end_all = f"[os.killpg(pid, 9) for pid in {[each.pid for each in workers]}]"
    plugin("mine.py", f"class Mine(Solver):\n name = 'mine'\n def guess(self, view): {end_all}")
    with pytest.raises(harness.HarnessError, match=r"(?s)has no workers.*harness resume out"):
        harness.run({"plugins": "mine.py", "solvers": "mine"}, "out", scheduler=address)
    assert "Waiting up to 1 s for one" in caplog.text
    assert harness.load("out").summary[["games", "status"]].iloc[0].tolist() == [0, "partial"]


def test_a_bad_address_writes_nothing(cli):
    done = cli("run", "published", "--scheduler", "nonsense://127.0.0.1", status=2)
    assert "no Dask scheduler answers" in done.stderr
    assert not Path("results").exists()


def test_a_cluster_proves_the_same_tree_even_if_a_worker_is_killed(cluster, cli):
    address, (_, victim, _) = cluster
    variant, killed = harness.variant("mastermind", symbols="1-8"), []

    def kill_halfway(progress):
        if progress.share > 0.2 and not killed:
            killed.append(victim.kill())

    local = harness.solve(variant, cache=False)
    with cluster_at(address) as cores:
        remote = Question(variant).answer(Watch(report=kill_halfway, cluster=cores), cache=False)
    assert killed and remote.proven and as_data(remote.tree) == as_data(local.tree)
    options = "--variant", "mastermind", "--feedback", "marks", "--after", "1122 BBBB", "--no-cache"
    assert cli("solve", *options, "--scheduler", address).stdout == cli("solve", *options).stdout


def test_a_search_keeps_its_time_with_no_worker_or_only_a_busy_one(caplog, monkeypatch):
    from distributed import Client, Event, LocalCluster

    monkeypatch.setattr(proving, "_SECONDS_TO_STOP", 0.1)
    monkeypatch.setattr(passes.Search, "_ladder", lambda *_: [1])  # so that the proof starts soon
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **options) as local:
        solve = partial(harness.solve, seconds=0.7, cache=False, scheduler=local.scheduler_address)
        found = solve("mastermind")
        assert found.always_wins and not found.proven and "has no workers" in caplog.text
        local.scale(1)
        with Client(local) as client:
            client.wait_for_workers(1)
            busy = client.submit(lambda: Event("free").wait(120), priority=1)
            assert not solve("mastermind").proven and not busy.done()
            Event("free").set()
