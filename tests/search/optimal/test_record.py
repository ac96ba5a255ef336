from pathlib import Path

import pytest

import harness

RECORD = Path(__file__).parents[3] / "results" / "trees" / "super-mastermind.json.gz"
TOTAL, BEST_PUBLISHED = 178_465, 179_274


@pytest.mark.parametrize("every", [31, pytest.param(1, marks=pytest.mark.slow)])
def test_the_record_tree_has_its_total_and_the_referee_agrees(every):
    variant = harness.variant("super-mastermind")
    tree = harness.DecisionTree.load(RECORD, variant)
    assert tree.total_guesses == TOTAL < BEST_PUBLISHED
    spec = harness.SolverSpec.of({"use": "tree", "file": RECORD})
    games = [harness.play_game(spec, secret, variant) for secret in variant.secrets[::every]]
    assert all(game.outcome == "won" for game in games)
    assert [game.guesses for game in games] == tree.costs[::every].tolist()


@pytest.mark.slow
def test_lookahead_beats_the_best_published_total():
    tree = harness.decision_tree({"use": "lookahead", "opening": "11223"}, "super-mastermind")
    assert tree.total_guesses < BEST_PUBLISHED
