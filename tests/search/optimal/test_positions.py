"""Searches from a position, the best openings, and appraisals, against the plain twin."""

import json
import random

import numpy as np
import pytest
from plain_search import brute_force

import harness
from harness.search.optimal import appraisal
from harness.search.optimal.appraisal import Appraiser, review
from harness.search.optimal.openings import best_openings
from harness.search.optimal.position import Position
from harness.search.optimal.probing import ExactProber
from harness.search.optimal.solving import Question
from harness.search.optimal.watch import Watch

WORDS = ["CAB", "CAR", "CAT", "BAT", "BAR", "TAB", "RAT", "ARC", "ART", "ACT", "TAR", "BRA"]
VARIANTS = {
    "plain": harness.Variant("ABC", 3, repeats=True, max_guesses=5),
    "few-rows": harness.Variant("ABCD", 3, max_guesses=3),
    "hard": harness.Variant("ABCD", 3, guess_repeats=True, hard_mode=True, max_guesses=5),
    "no-zero": harness.Variant("012", 3, repeats=True, leading_zero=False, max_guesses=4),
    "exact": harness.Variant("ABC", 3, repeats=True, feedback="exact", max_guesses=5),
    "hints": harness.Variant.of(
        words=WORDS, guess_words=["CRT", "BBC"], feedback="marks", keep_hints=True, max_guesses=4
    ),
}
each_game = pytest.mark.parametrize(
    ("name", "even"), [(name, even) for name in VARIANTS for even in (True, False)]
)


class Twin:
    """Random games of a variant, and the least cost of any of their positions."""

    def __init__(self, name, even):
        self.variant, self.rng = VARIANTS[name], random.Random(1)
        self.odds = np.array([1 if even else self.rng.randint(1, 9) for _ in self.variant.secrets])
        self._cost = brute_force(self.variant, self.odds.tolist()).func

    def game(self):
        position, secret = Position.after(self.variant), self.rng.choice(self.variant.secrets)
        while position.rows_left:
            guess = self.rng.choice(position.legal_guesses)
            yield position, guess
            position = position.then(guess, self.variant.score(secret, guess))
            if guess == secret:
                break
        self.history, self.length = position.history, len(position.history) + (guess != secret)

    def least(self, position, guess=None, must_win=False):
        legal = tuple(position.legal_guesses) if self.variant.restricts_guesses else ()
        cost = self._cost(tuple(position.candidates), legal, position.rows_left, must_win, guess)
        return cost / self.odds[position.places].sum()

    def solved(self, position, guess=None):
        winning = self.least(position, guess, must_win=True)
        return winning if winning < np.inf else self.least(position, guess)


@each_game
def test_a_search_from_a_position_finds_the_least_mean(name, even):
    twin = Twin(name, even)
    for position, _ in (each for _ in range(4) for each in twin.game()):
        found = harness.solve(twin.variant, odds=twin.odds, history=position.history, cache=False)
        assert found.proven and found.mean_guesses == pytest.approx(twin.solved(position))
        assert len(found.tree.costs) == len(position.candidates)
        assert twin.solved(position, found.tree.guess()) == pytest.approx(found.mean_guesses)


@each_game
def test_the_top_guesses_are_the_best_of_all(name, even):
    twin = Twin(name, even)
    for position, _ in list(twin.game())[:2]:
        history = [(row.guess, row.feedback) for row in position.history]
        question = Question(twin.variant, twin.odds, history=history)
        top, tried, openings, proven = best_openings(question, 7, Watch(), lambda *_: None)
        ranked = sorted(
            (twin.least(position, guess, True) == np.inf, twin.solved(position, guess))
            for guess in position.legal_guesses
        )
        assert tried == openings == len(ranked)
        assert [not each.always_wins for _, each in top] == [loses for loses, _ in ranked[:7]]
        assert proven and len({guess for guess, _ in top}) == len(top)
        means = [each.mean_guesses for _, each in top]
        assert means == pytest.approx([mean for _, mean in ranked[:7]])
        assert means == pytest.approx([twin.solved(position, guess) for guess, _ in top])


@each_game
def test_a_guess_costs_what_it_adds_and_a_game_is_its_costs_and_luck(name, even, monkeypatch):
    monkeypatch.setattr(appraisal, "_SMALL", 5)  # so that most answers have to be refined
    twin = Twin(name, even)
    with Appraiser(twin.variant, twin.odds) as appraiser:
        for _ in range(25):
            moves = list(twin.game())
            appraiser.review(twin.history)
            appraiser.refine(600)
            rows = appraiser.review(twin.history)
            for (position, guess), row in zip(moves, rows, strict=True):
                found, least = row.appraisal, twin.least(position)
                assert found.proven and found.least == pytest.approx(least)
                assert found.cost == pytest.approx(twin.least(position, guess) - least)
                assert twin.least(position, found.best) == pytest.approx(least)
            parts = sum(row.appraisal.cost + row.luck for row in rows)
            assert rows[0].appraisal.least + parts == pytest.approx(twin.length)


def test_what_was_solved_is_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path))
    letters = harness.variant("letters")
    history = [harness.Row("ABCD", 1, 1)]
    with Appraiser(letters) as appraiser:
        appraiser.appraise(history, "ABDE")
        appraiser.refine(600)
    monkeypatch.delattr(ExactProber, "probe")
    with Appraiser(letters) as appraiser:
        found = appraiser.appraise(history, "ABDE")
    assert (found.candidates, found.cost * 48, found.proven) == (48, pytest.approx(10), True)


def test_a_review_waits_for_no_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(appraisal, "load_if_compiled", lambda name: None)
    monkeypatch.delattr(ExactProber, "probe")
    game = harness.play_game("minimax", "AFEB", "letters")
    rows = review(game.variant, game.history)
    assert not rows[0].appraisal.proven and rows[-1].appraisal.proven
    assert 1446 / 360 <= rows[0].appraisal.least < 4.05
    parts = sum(row.appraisal.cost + row.luck for row in rows)
    assert rows[0].appraisal.least + parts == pytest.approx(game.guesses)


def test_the_parts_of_an_opening_add_up_to_its_total(command):
    letters, total = harness.variant("letters"), 360
    for exact, misplaced in list(letters.secrets.split("ABCD"))[:-1]:
        said = command("solve", "--after", f"abcd {exact} {misplaced}", "--json").stdout
        total += json.loads(said)["total_guesses"]
    assert total == 1446


def test_the_command_lists_the_best_guesses_after_some_rows(command):
    rows = ["--after", "ABCD 1 2", "--after", "ACBE 0 3", "--top", 3]
    found = json.loads(command("solve", *rows, "--json").stdout)
    history = ["ABCD 1 2", ("ACBE", 0, 3)]
    assert (found["secrets"], found["proven"], len(found["top"])) == (18, True, 3)
    for each in found["top"]:
        own = harness.solve(history=history, opening=each["guess"])
        assert each["total_guesses"] == own.tree.total_guesses >= found["total_guesses"]
    text = command("solve", *rows).stdout
    assert f"Next guess     {found['opening']}" in text and "After 2 rows" in text
    assert "note" not in text and "were tried" not in text


def test_a_top_guess_that_cannot_always_win_is_marked(command, write):
    write("atch.txt", "BATCH\nCATCH\nHATCH\nLATCH\nMATCH\nPATCH\nCLAMP\n")
    lists = ["--variant", "words", "--words", "atch.txt", "--guess-words", "atch.txt"]
    options = [*lists, "--max-guesses", 3, "--top", 4]
    top = json.loads(command("solve", *options, "--json").stdout)["top"]
    found = [(each["total_guesses"], each["always_wins"]) for each in top]
    assert found == [(14, True), (18, True), (18, True), (19, False)]
    text = " ".join(command("solve", *options).stdout.split())
    assert "HATCH 18 2.5714 CATCH 19 2.7143 cannot always win: misses " in text


@pytest.mark.parametrize(("limit", "tried"), [(["--seconds", 0], 0), (["--width", 1], 21)])
def test_a_top_list_says_how_many_openings_were_tried(command, limit, tried):
    options = ["--after", "ABCD 1 1", "--prior", "human", "--top", 1, *limit]
    found = json.loads(command("solve", *options, "--json").stdout)
    assert (found["openings_tried"], found["openings"], found["proven"]) == (tried, 360, False)
    assert f"Only {tried} of 360 openings were tried" in command("solve", *options).stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--after", "ABCD"], "row 1: the feedback is missing"),
        (["--after", "ABCZ 1 1"], "row 1: its guess is illegal"),
        (["--after", "ABCD 3 1"], "is no feedback of letters"),
        (["--after", "ABCD 1 1", "--after", "ABCD 2 0"], "row 2: no secret fits"),
        (["--after", "ABCD 4 0"], "the game ends there"),
        (["--hard-mode", "--after", "ABCD 1 1", "--opening", "ABCE"], "does not fit row 1"),
        (["--after", "ABCD 1 1", "--out", "tree.json"], "Leave out --after"),
        (["--top", 2, "--opening", "ABCD"], "Leave out --opening"),
    ],
)
def test_a_position_that_cannot_be_is_refused(command, options, words):
    assert words in " ".join(command("solve", *options, status=2).stderr.split())
