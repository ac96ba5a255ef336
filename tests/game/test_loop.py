"""A solver that is written as `play(game)` works wherever `guess` does."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from greenlet import greenlet

import harness
from harness import HarnessError
from harness.testing import check_plugin, make_view

LOOP = """
    def play(game):
        codes = list(game.variant.secrets)
        try:
            while True:
                guess = codes[0]
                feedback = game.ask(guess)
                codes = [c for c in codes if game.variant.score(c, guess) == feedback]
        finally:
            with open({ended!r}, "a") as file:
                file.write(".")
"""


@pytest.fixture
def loop(write, tmp_path):
    return lambda name, more="": write(name, LOOP.format(ended=str(tmp_path / "ended")) + more)


@pytest.mark.parametrize("config", [{}, {"explain": True}], ids=["tight loop", "referee"])
def test_the_loop_totals_1493_and_each_game_ends_it_once(loop, config):
    loop("mine.py")
    run = harness.run({"plugins": "mine.py", "solvers": "mine", "games": "all", **config})
    assert (run.summary.total_guesses[0], run.warnings) == (1493, [])
    assert Path("ended").read_text() == "." * 360


@pytest.mark.parametrize("claim", [False, True])
def test_it_plays_the_games_of_guess_in_a_contest_and_as_a_tree(loop, claim):
    loop("class/ann.py", f"\n    deterministic = {claim}")
    config = {"submissions": "class", "solvers": "first", "games": "all" if claim else 200}
    run = harness.run(config, report=False)
    assert run.summary.total_guesses.nunique() == 1 and not run.warnings
    assert run.summary.is_exact.tolist() == [claim, claim]


def test_it_passes_the_checks(loop):
    check_plugin(loop("mine.py"), variants=["letters"])


def solver(body):
    return type("Mine", (harness.Solver,), {"play": lambda self, game: body(game)})


def first(game):
    while True:
        game.ask(game.candidates[0])


def swallows(game):
    while True:
        try:
            try:  # noqa: SIM105
                game.ask(game.candidates[0])
            except BaseException:
                pass
        except:  # noqa: E722
            continue


def gives_up(game):
    game.ask("FEDC")


def test_the_game_is_kept_current_and_an_illegal_guess_can_be_caught():
    seen = []

    def tries(game):
        with pytest.raises(HarnessError, match="A is repeated"):
            game.ask("AAAA")
        game.note("why")
        seen.extend([game.ask("abcd"), game.guesses_left, len(game.history)])
        return "FACE"

    game = harness.play_game(solver(tries), "FACE")
    assert seen == [(1, 1), 7, 1]
    assert [turn.kind for turn in game.turns] == ["illegal", "guess", "guess"]
    assert (game.outcome, game.turns[1].note) == ("won", "why")


@pytest.mark.parametrize("sealed", [False, True])
def test_a_loop_that_swallows_or_returns_loses_its_games_and_is_told_why(sealed, command):
    reasons = {
        "swallows": (swallows, 'Write "except Exception:"'),
        "gives up": (gives_up, "returned before it had won"),
        "returns": (lambda game: "FEDC", "returned 'FEDC', which did not win"),
    }
    solvers = [{"use": solver(body), "label": label} for label, (body, _) in reasons.items()]
    run = harness.run({"games": 20, "solvers": solvers, "sealed": sealed}, report=False)
    assert set(run.games.outcome) == {"error"}
    for label, (_, words) in reasons.items():
        assert all(words in each for each in run.games.detail[run.games.solver == label])
    command("verify", run.folder)


def test_no_greenlet_is_left_behind():
    def running():
        return sum(type(each) is greenlet and bool(each) for each in gc.get_objects())

    harness.play_game(solver(first), "FACE")
    before = running()
    with pytest.raises(HarnessError):
        harness.play_game(solver(swallows), "FACE")
    harness.play_game({"use": "disguised", "solver": solver(first)}, "FACE")
    solver(first)().guess(make_view())
    assert running() == before


def test_each_ask_has_the_move_clock(plugin):
    plugin(
        "slow.py",
        """
        class Slow(Solver):
            name = "slow"
            def __init__(self, seconds: float):
                self.seconds = seconds
            def play(self, game):
                while True:
                    time.sleep(self.seconds)
                    game.ask("ABCD")
        """,
    )
    solvers = {"use": "slow", "sweep": {"seconds": [0.1, 30]}}
    config = {"plugins": "slow.py", "games": 1, "solvers": solvers, "limits": {"move_seconds": 0.6}}
    assert harness.run(config, report=False).games.outcome.tolist() == ["lost", "timeout"]


def test_it_catches_up_with_its_own_rows_and_no_others():
    rows = harness.play_game("first", "FACE").history
    assert solver(first)().guess(make_view(rows[:2])) == rows[2].guess
    with pytest.raises(HarnessError, match="cannot go on from another guess"):
        solver(first)().guess(make_view(["FEDC"], secret="FACE"))


def test_an_outage_costs_a_loop_no_game():
    def flaky(game, failed=[]):  # noqa: B006
        while True:
            if len(game.history) == 2 and not failed:
                failed.append(True)
                raise harness.Unavailable("down")
            game.ask(game.rng.choice(game.candidates))

    def steady(game):
        while True:
            game.ask(game.rng.choice(game.candidates))

    one, other = (
        harness.run({"games": 3, "solvers": solver(each)}, report=False) for each in (flaky, steady)
    )
    assert one.turns.equals(other.turns)


def test_it_declines_miscounts_and_a_team():
    with pytest.raises(HarnessError, match="cannot be told that earlier feedback was miscounted"):
        harness.play_game(solver(first), variant=harness.variant(miscount={"rate": 0.1}))
    with pytest.raises(HarnessError, match="is a loop, which cannot go on once overruled"):
        harness.play_game({"use": "team", "members": [solver(first), "minimax"]})


def test_the_debugger_opens_inside_a_loop_at_the_move_that_hung(write, cli):
    write(
        "mine.py",
        """
        def play(game):
            told = game.ask("ABCD")
            while told: pass
        """,
    )
    config = {"plugins": "mine.py", "solvers": "mine", "games": 1, "limits": {"move_seconds": 0.2}}
    harness.run(config | {"codemakers": {"use": "fixed", "secrets": "ABCE"}}, "out", report=False)
    shown = cli("replay", "out", 0, "--debug", input="p told\nq\n", status=130, timeout=60).stdout
    assert "mine.py(3)play()" in shown and "Feedback(exact=3, misplaced=0)" in shown


def test_asking_from_another_thread_says_where_to_ask():
    def play(game):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(game.ask, "ABCD").result()

    with pytest.raises(RuntimeError, match=r"only in the thread that runs play\(\)"):
        harness.play_game(play, "FACE")
