"""In a sealed run there is no secret to find, and nothing to gain from remembering."""

import pandas as pd
import pytest

import harness
from harness.store.reader import Store

pytestmark = pytest.mark.system

SEED = 2**100 + 7

HONEST = """
    class Lucky(Solver):
        name = "lucky"
        def guess(self, view):
            return view.rng.choice(view.candidates)

    class Steady(Solver):
        name = "steady"
        deterministic = True
        def guess(self, view):
            return view.candidates[-1]

    class Clumsy(Solver):
        name = "clumsy"
        def guess(self, view):
            luck = view.rng.random()
            if luck < 0.002:
                os._exit(1)
            return 1 / 0 if luck < 0.006 else [] if luck < 0.02 else view.candidates[0]

    played = []
    class Beginner(Solver):  # keeps its game in a global
        name = "beginner"
        def guess(self, view):
            if not view.history:
                played.clear()
            played.append(0)
            return view.candidates[len(played) % len(view.candidates)]

    turn = 0
    class Counting(Solver):  # which goes wrong only among a hundred other games
        name = "counting"
        def guess(self, view):
            global turn
            turn = turn + 1 if view.history else 1
            return "ABCD" if turn > 300 else view.candidates[0]

    class Paying(Solver):
        name = "paying"
        def guess(self, view):
            view.spend(calls=1)
            return view.candidates[0]

    class Seldom(Solver):
        name = "seldom"
        def guess(self, view):
            if len(view.history) > 4:
                view.spend(calls=1)
            return view.candidates[0]
"""

CHEATS = f"""
    import gc

    class Peeking(Solver):
        name = "peeking"
        def prepare(self, variant):
            held = [each for thing in gc.get_objects() for each in gc.get_referents(thing)]
            ours = {{type(each).__name__ for each in held}} & {{"Secret", "Chunk", "Odds"}}
            seed = [each for each in held if type(each) is int and each - 7 == 1 << int("100")]
            assert not ours and not seed and "{SEED}"[:20] not in repr([sys.argv, os.environ])
        def guess(self, view):
            for frame, _ in __import__("traceback").walk_stack(None):
                if isinstance(secret := frame.f_locals.get("secret"), int):
                    return view.variant.guesses[secret]
            return view.candidates[0]

    sys.seen, sys.last = set(), None
    class Remembering(Solver):
        name = "remembering"
        def guess(self, view):
            if not view.history:
                sys.seen.add(sys.last)
            unseen = [each for each in view.candidates if each not in sys.seen]
            sys.last = (unseen or view.candidates)[0]
            return sys.last
"""


def run(**config):
    return harness.run({"seed": SEED, "plugins": "mine.py", **config}, workers=2, report=False)


@pytest.mark.parametrize(
    "config",
    [
        {
            "games": 200,
            "variants": ["letters", {"use": "gentle", "hard_mode": True, "games": 1000}],
        },
        {"games": "all", "passes": 2, "variants": [{"use": "gentle", "miscount": {"rate": 0.2}}]},
        {"games": 5, "codemakers": "evasive", "variants": {"use": "letters", "adaptive": True}},
    ],
)
def test_the_games_are_those_of_an_unsealed_run(plugin, config):
    plugin("mine.py", HONEST)
    solvers = ["lucky", "steady", "clumsy", "beginner", "counting", "consistent"]
    sealed, plain = (run(**config, solvers=solvers, sealed=each) for each in (True, False))
    pd.testing.assert_frame_equal(sealed.games, plain.games)
    pd.testing.assert_frame_equal(sealed.turns, plain.turns)
    assert (sealed.timings.calls > 0).all()


def test_a_plain_solver_is_asked_in_batches_even_if_it_draws_from_random(plugin):
    wild = HONEST.replace("view.rng.choice", "__import__('random').choice")
    plugin("mine.py", wild)
    store = Store(run(games=100, solvers=["lucky", "beginner"], sealed=True).folder)
    lucky, beginner = (store.parts(each)[-1].remarks.timings for each in store.manifest.matchups)
    assert "chunks_by_batch" in lucky and "chunks_by_referee" in beginner


def test_no_call_is_paid_for_twice(plugin):
    plugin("mine.py", HONEST)
    found = run(games=40, solvers="paying", sealed=True)
    assert found.spending.calls.tolist() == [len(found.turns)]


def test_a_batch_ends_at_the_first_call_that_is_paid_for(plugin):
    plugin("mine.py", HONEST)
    found = run(games=400, solvers="seldom", sealed=True, seed=1)
    assert 0 <= found.spending.calls[0] - (found.turns.row > 5).sum() <= 1


MEETING = """
    import asyncio
    played = []
    class Meets(Solver):
        "It guesses only once four games are open, and tells how many its process has seen."
        name = "meets"
        async def guess(self, view):
            if not view.history:
                played.append(1)
                open(f"open/{os.urandom(8).hex()}", "w").close()
                while len(os.listdir("open")) < 4:
                    await asyncio.sleep(0.01)
                view.note(len(played))
            return view.candidates[0]
"""


@pytest.mark.parametrize("games", [24, "all"])
def test_a_slow_solver_from_a_file_keeps_its_concurrency(plugin, tmp_path, games):
    plugin("meets.py", MEETING)
    (tmp_path / "open").mkdir()
    limits = {"concurrency": 4, "move_seconds": 20, "max_faults": 1}
    config = {"solvers": {"from": "meets.py"}, "games": games, "variants": "gentle"}
    found = harness.run(config | {"limits": limits}, report=False)
    assert found.config["sealed"] and found.summary.wins[0] == 24
    # Over all secrets, each game rules one out for the others.
    assert (set(found.turns.note.dropna()) == {"1"}) == (games == "all")


def test_peeking_finds_nothing(plugin):
    plugin("mine.py", CHEATS)
    totals = run(games=100, solvers=["peeking", "first"], sealed=True).summary.total_guesses
    assert totals[0] == totals[1]
    assert run(games=5, solvers=["peeking"]).summary.faults[0] == 5  # its search does work


def test_remembering_gains_nothing(plugin):
    plugin("mine.py", CHEATS)
    config = {"games": "all", "solvers": ["remembering"]}
    assert run(**config, sealed=True).summary.total_guesses[0] == 1493
    assert run(**config).summary.total_guesses[0] < 1493


def test_a_random_seed_is_too_large_to_search_and_is_shown_at_the_end(caplog):
    caplog.set_level("INFO", "harness.notice")
    found = harness.run(
        {"seed": "random", "sealed": True, "games": 1, "solvers": "first"}, report=False
    )
    assert found.config["seed"] > 2**80
    assert f"--seed {found.config['seed']}" in caplog.text
