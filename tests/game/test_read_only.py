"""A solver may read its history and its candidates as it would read lists."""

import copy
import pickle
import random
import tracemalloc

import pytest

import harness
from harness import Row, Solver
from harness.game.referee import Referee
from harness.testing import make_view

ROWS = [Row("ABCD", 1, 1), Row("ACEF", 2, 1)]


@pytest.mark.parametrize("name", ["history", "candidates"])
def test_it_reads_as_a_list(name):
    held = getattr(make_view(ROWS), name)
    plain = list(held)
    assert held == plain and plain == held and not held != plain  # noqa: SIM202
    assert held != [] and held[:0] == [] and held[-1:] == plain[-1:] and held[::-1] == plain[::-1]
    assert held + plain[:1] == plain + plain[:1] and plain[:1] + held == plain[:1] + plain
    assert held + held == plain * 2
    assert (held.index(plain[1]), held.count(plain[1])) == (1, 1)
    assert pickle.loads(pickle.dumps(held)) == copy.deepcopy(held) == plain
    twin = held.copy()
    assert twin.pop() == plain[-1] and held == plain


@pytest.mark.parametrize("name", ["history", "candidates"])
@pytest.mark.parametrize(
    "change",
    [
        lambda held: held.append(held[0]),
        lambda held: held.remove(held[0]),
        lambda held: held.pop(),
        lambda held: held.sort(),
        lambda held: held.__delitem__(0),
        random.Random(1).shuffle,
    ],
)
def test_changing_it_says_to_make_a_list_first(name, change):
    with pytest.raises(TypeError, match=rf"make a list of it first: list\(view.{name}\)"):
        change(getattr(make_view(ROWS), name))


@pytest.mark.parametrize("name", ["history", "candidates"])
def test_any_copy_may_be_changed_but_a_solvers_copy_shares_it(name):
    held = getattr(make_view(ROWS), name)
    for twin in (held[:], held * 1, 1 * held, copy.copy(held), copy.deepcopy(held)):
        twin.reverse()
        assert twin == list(held)[::-1]
    assert copy.deepcopy((held, []))[0] is copy.deepcopy({"a": held})["a"] is held


def test_a_slice_of_a_history_serves_as_a_tuple():
    key = first = make_view(ROWS).history[:1]
    key += (ROWS[1],)
    assert {tuple(ROWS): 1}[key] == 1 and first == (ROWS[0],)
    assert (ROWS[1],) + first == (ROWS[1], ROWS[0])  # noqa: RUF005


def test_malformed_feedback_is_refused_and_impossible_feedback_fits_no_code():
    words, pegs = harness.variant("words").secrets, harness.variant("black-peg").secrets
    for codes, feedback in ((words, "BBBY"), (words, "BBXBB"), (pegs, "two")):
        with pytest.raises(harness.HarnessError, match="feedback is text such as"):
            codes.giving(codes[0], feedback)
    assert words.giving("CRANE", "GGGGY") == pegs.giving(pegs[0], "9") == []


def test_a_history_is_still_a_tuple_and_the_key_of_a_dict():
    history = make_view(ROWS).history
    known = {tuple(ROWS): 1, tuple(ROWS[:1]): 2}
    assert (known[history], known[history[:1]], known[history[:1] + history[1:]]) == (1, 2, 1)
    assert history == tuple(ROWS) and history[:1] + tuple(ROWS[1:]) == tuple(ROWS)


def test_a_solver_that_compares_its_history_with_an_empty_list_plays():
    class Beginner(Solver):
        name = "beginner"

        def guess(self, view):
            return "FEDC" if view.history == [] else view.candidates.copy().pop(0)

    run = harness.run({"games": "all", "passes": 1, "solvers": [Beginner]}, workers=1, report=False)
    assert run.summary.total_guesses[0] == 1507


def test_a_long_game_keeps_no_copy_of_its_candidates_for_each_row():
    variant = harness.variant("super-mastermind", max_guesses=10_000)
    referee = Referee(variant)
    referee.record("11111", variant.score("22222", "11111"))
    tracemalloc.start()
    for _ in range(9_999):
        referee.record("11111", variant.score("22222", "11111"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (referee.outcome, len(referee.candidates)) == ("lost", 7**5)
    assert peak < 10_000_000


def test_adding_to_a_list_in_place_extends_that_very_list():
    view = harness.View(harness.Variant("ABC", 2), [("AB", 1, 0)])
    for more in (view.candidates, view.history):
        for _ in range(50):  # until the interpreter has specialised the instruction
            mine = same = ["first"]
            assert mine + more == ["first", *more] and mine == ["first"]
            mine += more
            assert mine is same and same == ["first", *more]
