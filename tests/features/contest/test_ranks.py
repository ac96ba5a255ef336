"""Ranks that are fair to each student, and a page that says no more than is known."""

import re
from html import unescape

import numpy as np
import pytest

import harness
from harness.features.contest.ranks import ranks_of

DRAWS = "import random\ndef guess(view):\n    return random.choice(view.candidates)\n"
AT = "def guess(view):\n    return view.candidates[{}]\n"
CLASS = {
    **dict.fromkeys(("twin a", "twin b", "twin c"), DRAWS),
    **dict.fromkeys(("wild a", "wild b"), DRAWS.replace("random.", "random.SystemRandom().")),
    "first": AT.format(0),
    "last": AT.format(-1),  # by symmetry, exactly as good
    "stuck": "def guess(view):\n    return 'ABCD'\n",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    (folder / "class").mkdir()
    for name, text in CLASS.items():
        (folder / "class" / f"{name}.py").write_text(text)
    config = {"submissions": str(folder / "class"), "games": 60, "seed": 3}
    return harness.run(config, folder / "run", report=False)


def page(run, student):
    html = (run.folder / "feedback" / f"{student}.html").read_text(encoding="utf-8")
    return " ".join(unescape(re.sub("<style.*?</style>|<[^>]*>", " ", html, flags=re.S)).split())


def test_identical_programs_that_draw_tie_and_are_found(graded):
    twins = graded.gradebook.set_index("student").loc[["twin a", "twin b", "twin c"]]
    assert len(twins.drop_duplicates()) == 1
    assert "twin a, twin b, twin c" in (graded.folder / "summary.md").read_text(encoding="utf-8")


def test_identical_programs_tie_although_no_seed_reaches_them(graded):
    book = graded.gradebook.set_index("student")
    assert book["rank"]["wild a"] == book["rank"]["wild b"]
    assert "wild a, wild b" in (graded.folder / "summary.md").read_text(encoding="utf-8")


def ranks_in(solvers, games, seed):
    run = harness.run({"games": games, "seed": seed, "solvers": solvers}, report=False)
    [contest] = run._figures.contests
    entries = {each.label: [each] for each in contest.entries}
    return ranks_of([contest], entries, {each: each for each in entries})


def test_two_equal_students_are_seldom_told_apart():
    pair = [{"use": "consistent", "label": label} for label in "ab"]
    ranks = [ranks_in(pair, 100, seed)["a"] for seed in range(12)]
    assert sum((each.best, each.worst) == (1, 2) for each in ranks) >= 11


def test_equal_solvers_lie_in_each_others_range_and_a_page_says_so(graded):
    book = graded.gradebook.set_index("student")
    for one, other in (("first", "last"), ("last", "first")):
        assert book.best_rank[one] <= book["rank"][other] <= book.worst_rank[one]
    assert book.loc["stuck", ["rank", "best_rank", "worst_rank"]].tolist() == [8, 8, 8]
    words = f"may be any from {book.best_rank['first']} to {book.worst_rank['first']}"
    assert words in page(graded, "first")


def test_a_page_tells_of_lost_games_and_shows_the_longest(graded):
    assert "won none of its games" in page(graded, "stuck")
    assert "needed" not in page(graded, "stuck")
    games = graded.games.query("solver == 'twin a'")
    assert f"Won in {games.guesses.max()} guesses" in page(graded, "twin a")
    assert "One solver plays" not in page(graded, "twin a")


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 4, 12])
def test_the_true_rank_lies_in_the_range_in_200_classes(size):
    """The solvers' means are known exactly, and many of them are equal or close."""
    rules = ["minimax", "entropy", "most-parts", "expected-size"]
    solvers = [{"use": use, "candidates_only": only} for use in rules for only in (False, True)]
    solvers += [{"use": use, "opening": "FEDC"} for use in rules[:3]] + ["first"]
    if size < 12:  # all equal, by symmetry
        solvers = [{"use": "entropy", "opening": each} for each in ("ABCD", "FEDC", "CAFE", "BEAD")]
        solvers = solvers[:size]
    truth = harness.run({"games": "all", "solvers": solvers}, report=False).summary
    true_ranks = dict(zip(truth.solver, truth.total_guesses.rank(method="min"), strict=True))
    inside, widths = [], []
    for seed in range(200):
        for label, rank in ranks_in(solvers, 200, seed).items():
            inside.append(rank.best <= true_ranks[label] <= rank.worst)
            widths.append(rank.worst - rank.best)
    print(f"inside: {np.mean(inside):.4f}, mean width: {np.mean(widths):.1f}")
    assert np.mean(inside) >= 0.95
    assert np.mean(widths) < 9  # a range of all twelve would always hold
