import numpy as np
import pytest

import harness
from harness import CodemakerSpec, HarnessError, SolverSpec, decision_tree


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))


def test_a_tournament_of_perfect_players_gives_the_known_figures(write):
    config = write(
        "cup/cup.yaml",
        """
        variants: [mastermind]
        games: all
        codemakers: [random, equilibrium]
        solvers:
          - optimal
          - {use: optimal, prior: equilibrium, label: reply}
          - {use: optimal, objective: worst, label: careful}
          - {use: tree, file: knuth.json.gz, label: saved}
        """,
    )
    decision_tree("minimax", "mastermind").save("cup/knuth.json.gz")
    summary = harness.run(config, out="run", workers=2).summary.set_index(["codemaker", "solver"])
    totals = summary.total_guesses["random"]
    assert [totals[label] for label in ("optimal", "careful", "saved")] == [5625, 5626, 5801]
    assert summary.mean_guesses["equilibrium", "reply"] == pytest.approx(5600 / 1290, abs=1e-12)
    assert summary.mean_guesses["equilibrium"].min() == pytest.approx(5600 / 1290, abs=1e-12)


@pytest.mark.parametrize("use", ["optimal", "lookahead"])
def test_a_reply_to_a_prior_beats_even_play_there_and_still_finds_every_secret(use):
    letters = harness.variant("letters")
    odds = np.array(CodemakerSpec.of("human").create(letters).weights(letters))
    reply, even = decision_tree({"use": use, "prior": "human"}), decision_tree("optimal")
    assert reply.costs @ odds < even.costs @ odds
    assert sum(reply.distribution) == 360


def test_lookahead_beats_the_greedy_rules_and_keeps_its_opening():
    assert 5625 <= decision_tree("lookahead", "mastermind").total_guesses < 5668
    assert decision_tree({"use": "lookahead", "opening": "1122"}, "mastermind").guess() == "1122"


def test_optimal_plays_on_where_no_strategy_always_wins():
    short = harness.variant("letters", max_guesses=3)
    best = decision_tree("optimal", short)
    assert sum(best.distribution) < 360
    assert best.total_guesses <= decision_tree("most-parts", short).total_guesses


@pytest.mark.parametrize(
    ("entry", "variant", "reason"),
    [
        ("optimal", harness.variant("super-mastermind"), 'Try "lookahead"'),
        ("optimal", harness.variant("letters", miscount={"rate": 0.1}), "true feedback"),
        ({"use": "optimal", "prior": "evasive"}, harness.variant("letters"), "no weights"),
        ("lookahead", harness.Variant("1-9", 6, repeats=True), "531,441 codes"),
        ({"use": "lookahead", "opening": "AABB"}, harness.variant("letters"), "is illegal"),
        ({"use": "tree", "file": "none.json"}, harness.variant("letters"), "none.json: No such"),
    ],
)
def test_what_cannot_be_played_is_refused_with_a_reason(entry, variant, reason):
    assert reason in SolverSpec.of(entry).unsupported(variant)


def test_equilibrium_refuses_a_board_that_cannot_be_solved():
    with pytest.raises(HarnessError, match="32,768 codes"):
        harness.play_game("first", variant="super-mastermind", codemaker="equilibrium")


def test_tree_plays_what_the_file_now_holds():
    for solver in ("first", "minimax"):
        tree = decision_tree(solver)
        tree.save("tree.json")
        assert (decision_tree({"use": "tree", "file": "tree.json"}).costs == tree.costs).all()
