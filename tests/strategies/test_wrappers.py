"""The solvers that are made of other solvers: `team` and `disguised`."""

from collections import Counter

import pytest

import harness
from harness import HarnessError, Row, Solver, SolverSpec, Variant, View, decision_tree, play_game

LETTERS = harness.variant("letters")
BIG = Variant("A-L", 8, repeats=True)


class Says(Solver):
    name = "says"
    deterministic = True

    def __init__(self, code: str):
        self.code = code

    def guess(self, view):
        return self.code


def decide(rule, codes, rows=(), variant=LETTERS):
    members = [{"use": Says, "code": code, "label": f"m{at}"} for at, code in enumerate(codes)]
    view = View(variant, rows)
    team = SolverSpec.of({"use": "team", "rule": rule, "members": members})
    return team.create(variant).guess(view), view.noted


def test_vote_goes_to_the_most_proposed_guess_and_notes_every_proposal():
    assert decide("vote", ["ABCD", "FEDC", "f e d c"]) == ("FEDC", "m0: ABCD; m1: FEDC; m2: FEDC")


def test_tied_vote_goes_to_the_earlier_member():
    assert decide("vote", ["FEDC", "ABCD"])[0] == "FEDC"


def test_rotate_takes_the_members_in_turn():
    codes, row = ["ABCD", "BCDE", "CDEF"], Row("FEDC", 0, 2)
    assert [decide("rotate", codes, [row] * rows)[0] for rows in range(4)] == [*codes, "ABCD"]


def test_best_split_leaves_the_fewest_codes_on_average():
    # Irving's opening beats Knuth's by this measure.
    codes = ["1111", "1122", "1123", "1234"]
    assert decide("best-split", codes, variant=harness.variant("mastermind"))[0] == "1123"


@pytest.mark.parametrize("rule", ["vote", "rotate", "best-split"])
def test_illegal_proposals_are_passed_over(rule):
    assert decide(rule, ["AAAA", "AAAA", "ABCD"]) == ("ABCD", "m0: illegal; m1: illegal; m2: ABCD")


def test_hard_mode_passes_over_a_proposal_that_does_not_fit():
    hard = LETTERS.replace(hard_mode=True)
    assert decide("vote", ["ABCD", "ABCE"], [Row("ABCD", 3, 0)], hard)[0] == "ABCE"


@pytest.mark.parametrize(("use", "key"), [("team", "members"), ("disguised", "solver")])
def test_wrapped_solver_still_forfeits_by_illegal_guesses(use, key):
    inner = {"use": Says, "code": "AAZ"}
    game = play_game({"use": use, key: [inner] if key == "members" else inner}, "ABCD")
    assert game.outcome == "forfeit"
    assert '"Z" is not one of the symbols' in game.detail


class Follower(Solver):
    name = "follower"

    def prepare(self, variant):
        return decision_tree("first", variant)

    def guess(self, view):
        return self.prepared.guess(view.history)


def test_member_that_follows_a_tree_passes_once_it_is_overruled():
    members = [{"use": "minimax", "opening": "FEDC"}, Follower]
    game = play_game({"use": "team", "members": members, "rule": "rotate"}, "BADC")
    assert game.outcome == "won"
    assert game.turns[0].note.endswith("follower: ABCD")
    assert "follower: passes, as row 1" in game.turns[1].note


def test_members_own_failure_is_not_taken_for_a_pass():
    class Broken(Solver):
        def guess(self, view):
            raise HarnessError("out of order")

    with pytest.raises(HarnessError, match="out of order"):
        play_game({"use": "team", "members": ["first", Broken]})


def test_team_of_one_plays_as_its_member():
    team = decision_tree({"use": "team", "members": ["first"]})
    assert (team.costs == decision_tree("first").costs).all()


def test_team_is_deterministic_only_if_every_member_is():
    assert SolverSpec.of("team").build().deterministic
    mixed = SolverSpec.of({"use": "team", "members": ["first", "consistent"]})
    assert not mixed.build().deterministic


@pytest.mark.parametrize(("count", "bound"), [(0, "least 1"), (8, "most 7")])
def test_team_has_one_to_seven_members(count, bound):
    with pytest.raises(HarnessError, match=f"members should list at {bound}"):
        SolverSpec.of({"use": "team", "members": ["first"] * count})


def test_wrappers_pass_on_why_a_solver_cannot_play():
    assert 'member "minimax"' in SolverSpec.of("team").unsupported(BIG)
    assert 'solver "minimax"' in SolverSpec.of("disguised").unsupported(BIG)
    team = {"use": "team", "members": ["deducer", "sampler"]}
    assert SolverSpec.of(team).unsupported(BIG) is None
    assert "best-split" in SolverSpec.of({**team, "rule": "best-split"}).unsupported(BIG)


def openings(variant, code, count):
    spec = SolverSpec.of({"use": "disguised", "solver": {"use": Says, "code": code}})
    views = (View(variant, rng=harness.Rng(seed)) for seed in range(count))
    return Counter(spec.create(variant).guess(view) for view in views)


def test_disguise_spreads_a_guess_evenly_over_all_that_are_like_it():
    seen = openings(Variant("A-C", 3, repeats=True), "AAB", 1800)
    assert len(seen) == 18
    assert all(len(set(code)) == 2 and 65 < count < 135 for code, count in seen.items())


def test_disguise_leaves_zero_and_the_first_place_alone_where_they_are_special():
    seen = openings(Variant("0-2", 3, repeats=True, leading_zero=False), "101", 100)
    assert set(seen) == {"101", "110", "202", "220"}


def test_disguised_solver_plays_its_own_game_against_a_relabelled_secret():
    spec, tree = SolverSpec.of("disguised"), decision_tree("minimax", "mastermind")
    for seed in range(20):
        game = play_game(spec, "1213", "mastermind", seed=seed)
        rows = [Row(turn.note[:4], turn.exact, turn.misplaced) for turn in game.turns]
        assert game.outcome == "won"
        assert all(tree.guess(rows[:at]) == row.guess for at, row in enumerate(rows))
