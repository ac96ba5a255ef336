"""Solvers that wait: many games at once, outages, and spending."""

import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.store.reader import Store

pytestmark = pytest.mark.system

WAITING = """
    import asyncio

    calls = 0

    class Waiting(Solver):
        name = "waiting"
        def __init__(self, seconds: float = 0.001, trouble: str = "pass"):
            self.seconds, self.trouble = seconds, trouble
        async def guess(self, view):
            global calls
            guess = view.rng.choice(view.candidates)
            calls += 1
            view.note(calls)
            try:
                await asyncio.sleep(self.seconds * (1 + hash(guess) % 3))
                exec(self.trouble, scope := {**globals(), "view": view})
                await asyncio.sleep(scope.get("hang", 0))
            finally:
                calls -= 1
            view.spend(tokens=10)
            return guess

    class Plain(Solver):
        name = "plain"
        def __init__(self, trouble: str = "pass"):
            self.trouble = trouble
        def guess(self, view):
            guess = view.rng.choice(view.candidates)
            exec(self.trouble, {**globals(), "view": view})
            view.spend(tokens=10)
            return guess
"""
DOWN = "if os.path.exists('down') and len(view.history) == 4: raise Unavailable('503', 0.01)"
FLAKY = "if __import__('random').random() < 0.2: raise Unavailable('503')"


@pytest.fixture(autouse=True)
def waiting(plugin):
    plugin("mine.py", WAITING)


def entry(use="waiting", **parameters):
    return {"use": use, "label": "x", **parameters}


def run(*solvers, workers=2, **config):
    config = {"games": 40, "plugins": "mine.py", "solvers": [*solvers], **config}
    return harness.run(config, workers=workers, report=False)


def assert_untroubled(found, **config):
    built_in, plain = (run(entry(use), **config) for use in ("consistent", "plain"))
    pd.testing.assert_frame_equal(
        found.turns.drop(columns="note"), built_in.turns.drop(columns="note")
    )
    assert (found.folder / "summary.csv").read_bytes() == (
        plain.folder / "summary.csv"
    ).read_bytes()


@pytest.mark.parametrize("concurrency", [1, 16])
def test_concurrency_bounds_the_calls_of_the_whole_run_and_changes_no_game(concurrency):
    config = {"variants": ["letters", {"use": "gentle", "games": "all"}], "explain": True}
    found = run(entry(), workers=3, limits={"concurrency": concurrency}, **config)
    assert found.turns.note.astype(int).max() == concurrency
    log = (found.folder / "spending.jsonl").read_text().splitlines()
    games = [json.loads(line)["game_id"] for line in log]
    assert sorted(games) == found.turns.game_id.tolist()
    assert [game < 40 for game in games] == [game < 40 for game in sorted(games)]
    assert_untroubled(found, **config)


class Patient(harness.Solver):
    async def guess(self, view):
        await asyncio.sleep(0)
        return view.candidates[0]


def test_plain_code_can_call_an_async_solver():
    expected = harness.play_game("first", "FEDC").history
    assert harness.play_game(Patient, "FEDC").history == expected

    class Wrapping(harness.Solver):
        async def guess(self, view):
            return await harness.SolverSpec.of(Patient).create(view.variant).guess(view)

    async def in_a_notebook():
        return harness.play_game(Wrapping, "FEDC").history

    assert asyncio.run(in_a_notebook()) == expected


def test_a_team_with_an_async_member_has_many_games_open(write, command):
    member = {"use": "waiting", "trouble": "calls > 4 and open('many', 'w')"}
    found = run(entry("team", members=[member]))
    assert Path("many").exists()
    assert_untroubled(found)
    command("check", "waiting", "--plugin", "mine.py", "--variant", "gentle")


@pytest.mark.parametrize(
    "config", [{"sealed": True}, {"codemakers": "own", "plugins": ["mine.py", "own.py"]}]
)
def test_an_async_solver_can_play_from_a_process_of_its_own(plugin, config):
    plugin(
        "own.py",
        "class Own(Codemaker):\n name = 'own'\n def secret(self, variant, rng): return 'FEDC'",
    )
    found = run(entry(), games=12, explain=True, **config)
    assert found.turns.note.astype(int).max() == 8
    assert Store(found.folder).spending() == {0: {"tokens": 10 * len(found.turns)}}
    assert_untroubled(found, games=12, **config)


@pytest.mark.parametrize(
    ("trouble", "outcome"),
    [
        ("hang = 99", "timeout"),
        ("time.sleep(99)", "timeout"),
        ("sys.exit()", "error"),
        ("os._exit(1)", "crash"),
    ],
)
def test_one_bad_call_costs_one_game(trouble, outcome):
    secrets = {"use": "fixed", "secrets": ["ABCD"] * 3 + ["FEDC"] + ["ABCD"] * 16}
    solver = entry(trouble=f"if 'ABCD' not in view.candidates: {trouble}")
    found = run(solver, games=20, codemakers=[secrets], limits={"move_seconds": 0.5})
    assert found.games.outcome.tolist() == ["won"] * 3 + [outcome] + ["won"] * 16


@pytest.mark.parametrize("sealed", [False, True])
def test_a_crash_late_in_a_slow_game_counts_and_is_not_played_for_ever(sealed):
    late = entry(seconds=0.15, trouble="len(view.history) == 1 and os._exit(1)")
    found = run(late, games=1, sealed=sealed)
    assert found.games.outcome.tolist() == ["crash"]


def test_a_move_is_not_charged_for_the_time_that_others_block():
    solver = entry(trouble="view.history or time.sleep(0.1); hang = 0.001")
    assert (
        run(solver, games=10, limits={"move_seconds": 0.5, "concurrency": 10}).summary.wins[0] == 10
    )


@pytest.mark.parametrize("use", ["waiting", "plain"])
def test_a_call_that_is_tried_again_leaves_no_trace(use):
    found = run(
        entry(use, trouble=FLAKY), games=10, limits={"move_seconds": 0.3, "retry_seconds": 20}
    )
    assert "is waiting for its service (503)" in (found.folder / "run.log").read_text()
    assert_untroubled(found, games=10)


@pytest.mark.parametrize("use", ["waiting", "plain"])
def test_an_outage_pauses_one_solver_and_resuming_ends_as_if_there_had_been_none(use, command):
    Path("down").touch()
    found = run(entry(use, trouble=DOWN), "waiting", limits={"retry_seconds": 0.1})
    assert (found.status, found.summary.status.tolist()) == ("partial", ["partial", "complete"])
    assert found.summary.faults.sum() == 0
    assert "is paused" in command("resume", found.folder, "--no-report", status=1).stderr
    Path("down").unlink()
    command("resume", found.folder, "--no-report")
    whole = run(entry("plain"), "waiting")
    assert (found.folder / "summary.csv").read_bytes() == (
        whole.folder / "summary.csv"
    ).read_bytes()


@pytest.mark.parametrize("use", ["waiting", "plain"])
def test_max_spend_pauses_the_run(use, command):
    found = run(entry(use), games=100, limits={"max_spend": {"tokens": 1000}, "concurrency": 4})
    assert found.status == "partial"
    assert 1000 <= Store(found.folder).spending()[0]["tokens"] == 10 * len(found.turns) < 1400
    assert "--max-spend tokens=" in command("resume", found.folder, "--no-report", status=1).stderr
    command("resume", found.folder, "--no-report", "--max-spend", "tokens=1e5")
    whole = harness.load(found.folder)
    assert Store(found.folder).spending() == {0: {"tokens": 10 * len(whole.turns)}}
    assert_untroubled(whole, games=100)


def test_slow_solvers_advance_abreast():
    solvers = entry(seconds=0.01), {"use": "waiting", "seconds": 0}
    found = run(*solvers, games=500, limits={"max_spend": {"tokens": 2000}, "concurrency": 2})
    slow, quick = found.summary.games
    assert 15 < slow <= quick <= slow + 4


def test_a_paused_solver_is_compared_on_the_secrets_that_it_has_played(unadjusted):
    found = run("first", entry(), games=200, workers=1, limits={"max_spend": {"tokens": 800}})
    both = found.games.pivot(index="number", columns="solver", values="guesses").dropna()
    [pair] = unadjusted(found).compare().to_dict("records")
    assert len(both) < found.summary.games[0]
    assert pair["difference"] == pytest.approx((both[pair["solver"]] - both[pair["other"]]).mean())


def test_a_kill_loses_only_the_games_in_flight(write, command):
    secrets = {"use": "fixed", "secrets": ["FEDC"] + ["ABCD"] * 19}
    stuck = entry(trouble="hang = 99 * (os.path.exists('down') and 'ABCD' not in view.candidates)")
    write(
        "cup.yaml",
        json.dumps({"games": 20, "plugins": "mine.py", "solvers": stuck, "codemakers": secrets}),
    )
    Path("down").touch()

    def kept():
        return sum(each.games.stop - each.games.start for each in Store(Path("out")).ahead())

    with subprocess.Popen(
        [sys.executable, "-m", "harness", "run", "cup.yaml", "--out", "out"]
    ) as parent:
        while not Path("out/ahead").exists() or kept() < 19:
            assert parent.poll() is None
            time.sleep(0.05)
        parent.kill()
    Path("down").unlink()
    paid = len(Path("out/spending.jsonl").read_text().splitlines())
    command("resume", "out", "--no-report")
    later = Path("out/spending.jsonl").read_text().splitlines()[paid:]
    assert {json.loads(line)["game_id"] for line in later} == {0}
    assert not Path("out/ahead").exists()
    assert_untroubled(harness.load("out"), games=20, codemakers=secrets)


def test_waiting_is_no_cpu_time():
    found = run(entry(seconds=0.02), {"use": "plain", "trouble": "time.sleep(0.01)"}, games=8)
    for part in Store(found.folder).parts():
        assert part.remarks.timings["cpu_seconds"] < part.remarks.timings["seconds"] / 4


def test_threads_are_as_many_as_the_open_games_and_release_may_wait(plugin):
    plugin(
        "threads.py",
        """
        import asyncio, threading

        class Threads(Solver):
            name = "threads"
            def prepare(self, variant):
                return threading.Barrier(40), asyncio.get_running_loop()
            async def guess(self, view):
                view.history or await asyncio.to_thread(self.prepared[0].wait, 20)
                return view.rng.choice(view.candidates)
            async def release(self):
                open("released", "w").write(str(asyncio.get_running_loop() is self.prepared[1]))
        """,
    )
    found = run("threads", plugins="threads.py", limits={"concurrency": 40})
    assert found.summary.wins[0] == 40 and Path("released").read_text() == "True"


def test_play_offers_to_wait_for_an_outage(cli):
    trouble = "if not os.path.exists('up'): open('up', 'w'); raise Unavailable('503')"
    Path("mine.py").write_text(Path("mine.py").read_text().replace('"pass"', repr(trouble)))
    options = ["--role", "codemaker", "--solver", "waiting", "--plugin", "mine.py"]
    said = cli("play", *options, input="\nquit\n").stdout
    assert "service is unavailable: 503" in said and "Unfinished after 0 guesses" in said
    assert "Guess 1" in said.partition("Press Enter to try again")[2]
