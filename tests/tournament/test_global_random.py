"""The same seed gives the same games for ordinary Python too."""

import random

import numpy as np
import pandas as pd
import pytest

import harness

pytestmark = pytest.mark.system

PLUGINS = """
    import asyncio, random
    import numpy as np
    ORDER = random.sample(range(360), 360)

    class Plain(Solver):
        name = "plain"
        def guess(self, view):
            return random.choice(view.candidates)

    class Numeric(Solver):
        name = "numeric"
        def prepare(self, variant):
            return np.random.randint(1000)
        def guess(self, view):
            return view.candidates[(self.prepared + np.random.randint(360)) % len(view.candidates)]

    class Seldom(Solver):
        name = "seldom"
        def guess(self, view):
            if view.rng.random() < 0.004:
                return random.choice(view.candidates)
            return view.candidates[ORDER[0] % len(view.candidates)]

    class Hashed(Solver):
        name = "hashed"
        def guess(self, view):
            return next(iter(set(view.candidates)))

    class Batched(Plain):
        name = "batched"
        def guess(self, view):
            return view.candidates[np.random.randint(len(view.candidates))]
        def guess_batch(self, batch):
            return batch.candidate(np.random.randint(batch.candidate_counts))

    class Waiting(Solver):
        name = "waiting"
        async def guess(self, view):
            await asyncio.sleep(os.urandom(1)[0] / 1e6)
            return random.choice(view.candidates)

    OWN, NUMERIC, OLD = random.Random(42), np.random.default_rng(), np.random.RandomState(0)

    class Kept(Solver):
        name, rng = "kept", random.Random()
        def prepare(self, variant):
            assert OWN.random() == random.Random(42).random()
        def guess(self, view):
            at = OWN.getrandbits(9) + NUMERIC.integers(360) + OLD.randint(9) + self.rng.randrange(9)
            return view.candidates[at % len(view.candidates)]

    class Hider(Codemaker):
        name = "hider"
        def secret(self, variant, rng):
            return random.choice(variant.secrets)
"""


def run(plugin, workers, **config):
    plugin("mine.py", PLUGINS)
    config = {"plugins": "mine.py", "games": 300, **config}
    return harness.run(config, workers=workers, report=False)


@pytest.mark.parametrize("sealed", [False, True])
def test_a_seed_gives_the_same_games_however_they_are_shared_out(plugin, monkeypatch, sealed):
    solvers = ["plain", "numeric", "seldom", "hashed", "batched", "waiting", "kept"]
    whole = run(plugin, 1, solvers=solvers, sealed=sealed)
    monkeypatch.setattr("harness.tournament.schedule.MAX_CHUNK_ROWS", 8 * 70)
    in_pieces = run(plugin, 2, solvers=solvers, sealed=sealed)
    assert whole.summary.total_guesses.tolist() == in_pieces.summary.total_guesses.tolist()
    pd.testing.assert_frame_equal(whole.turns, in_pieces.turns)
    assert not whole.warnings
    openings = whole.turns.query("row == 1").merge(whole.games).groupby("solver").guess.nunique()
    assert (openings[["plain", "numeric", "batched", "waiting", "kept"]] > 150).all()


def test_each_matchup_prepares_with_a_kept_generator_as_the_import_left_it(plugin):
    found = run(plugin, 1, solvers="kept", codemakers=["random", "human"], games=2)
    assert "error" not in set(found.games.outcome)


def test_all_solvers_meet_the_same_secrets_of_a_codemaker_and_another_seed_changes_them(plugin):
    def secrets(seed):
        found = run(plugin, 2, solvers=["plain", "first"], codemakers="hider", seed=seed)
        return [group.tolist() for _, group in found.games.groupby("solver").secret]

    (first, plain), (other, _) = secrets(1), secrets(2)
    assert first == plain != other
    assert len(set(first)) > 150


def test_one_game_here_is_repeatable_and_leaves_the_generators_as_they_were():
    class Plain(harness.Solver):
        def guess(self, view):
            return view.candidates[
                random.randrange(7) * np.random.randint(99) % len(view.candidates)
            ]

    before = random.getstate()
    games = [harness.play_game(Plain, "FACE", seed=seed).history for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]
    assert random.getstate() == before
