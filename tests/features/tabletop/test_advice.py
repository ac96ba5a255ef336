import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness import Feedback, HarnessError, Row, score
from harness.cli.options import odds_of_prior
from harness.features.tabletop import hindsight
from harness.features.tabletop.coach import Coach, Prospect
from harness.features.tabletop.facts import certainties, suspects
from harness.features.tabletop.lesson import lesson
from harness.features.tabletop.reading.notation import FeedbackReader
from harness.features.tabletop.reading.typed import split_fix
from harness.game.referee import Referee

LETTERS = harness.variant("letters")
ROWS = st.lists(
    st.tuples(st.sampled_from(list(LETTERS.guesses)), st.sampled_from(LETTERS.feedbacks)),
    min_size=1,
    max_size=4,
)


def played(variant, secret, *guesses):
    referee = Referee(variant)
    for guess in guesses:
        referee.record(guess, score(secret, guess))
    return referee


@given(ROWS)
def test_suspects_are_the_rows_of_the_smallest_sets_whose_removal_helps(rows):
    history = [Row(guess, *feedback) for guess, feedback in rows]
    for size in range(len(history) + 1):
        helping = [
            dropped
            for dropped in combinations(range(1, len(history) + 1), size)
            if any(
                all(row.fits(code) for at, row in enumerate(history, 1) if at not in dropped)
                for code in LETTERS.secrets
            )
        ]
        if helping:
            break
    assert suspects(LETTERS, history) == (size, sorted(set().union(*helping)))


def test_certainties_count_repeated_symbols():
    mastermind = harness.variant("mastermind")
    facts = certainties(mastermind, played(mastermind, "1123", "1111", "4455").candidates)
    assert facts == ["In the code: 1 1", "Not in the code: 4 5"]


def test_knuths_opening_leaves_at_most_256_codes():
    prospect = Prospect.of("1122", harness.variant("mastermind").secrets)
    assert (prospect.worst, round(prospect.average, 1), prospect.could_win) == (256, 204.5, True)


def test_the_last_row_is_never_spent_on_a_probe():
    roomy, tight = (played(LETTERS.replace(max_guesses=rows), "FACD", "ABCD") for rows in (8, 2))
    assert Coach(roomy.variant).hint(roomy)[0] not in roomy.candidates
    assert Coach(tight.variant).hint(tight)[0] in tight.candidates


def test_hints_are_legal_in_hard_mode():
    referee = played(LETTERS.replace(hard_mode=True), "FACD", "ABCD")
    assert all(referee.check(each.guess) for each in Coach(referee.variant).best(referee))


def test_nobody_is_blamed_for_trusting_a_miscount():
    referee = Referee(LETTERS)
    referee.record("ABCD", Feedback(3, 0))
    referee.record("ABCE", score("FACE", "ABCE"))
    referee.correct(1, score("FACE", "ABCD"))
    referee.record("ABCF", score("FACE", "ABCF"))
    steps = lesson(referee.transcript("FACE"), Coach(LETTERS))
    assert [bool(step.ignored) for step in steps] == [False, False, True]


@pytest.mark.parametrize(
    ("rules", "guesses"),
    [
        ({}, ["ABCD", "BCEF", "BCEF", "FACD"]),
        ({"hard_mode": True}, ["ABCD", "ABDE", "FACD"]),
        ({"miscount": {"rate": 0.1}}, ["ABCD", "FACD"]),
        ({"max_guesses": 3}, ["ABCD", "BCEF", "DEFA"]),
    ],
)
def test_a_lessons_costs_and_luck_add_up_to_the_game(rules, guesses):
    variant = LETTERS.replace(**rules)
    game = played(variant, "FACD", *guesses).transcript("FACD")
    reviews = [step.reviewed for step in lesson(game, Coach(variant))]
    total = reviews[0].appraisal.least + sum(each.appraisal.cost + each.luck for each in reviews)
    assert total == pytest.approx(game.cost)


def test_the_hint_the_lesson_and_the_saved_game_go_by_the_codemakers_odds(piped, write):
    write("odds.csv", "code,odds\nFACE,3\nBEAD,1\n")
    maker = ["--codemaker", "{use: weighted, file: odds.csv}"]
    said = piped(["play", *maker, "--seed", 1, "--out", "run"], "hint", "hint", "face", "bead")
    assert "Try FACE." in said
    assert (
        "At those odds, best play averages 1.25 guesses. The choice of guesses added 0.00" in said
    )
    assert "odds are not known" not in piped("analyze run")


def test_a_codemaker_that_picks_its_own_secret_does_not_give_it_away(piped):
    maker = ["--codemaker", "{use: fixed, secrets: [FACE]}"]
    said = piped(["play", *maker, "--no-save"], "hint", "hint", "face")
    assert "Try FACE." not in said and "if all secrets are equally likely" in said


def test_where_costs_take_too_long_the_lesson_names_the_solvers_guess(piped, monkeypatch):
    monkeypatch.setattr(hindsight, "is_quick", lambda variant: False)
    said = piped("play --seed 1 --no-save", "abcd", "bcef", "facd")
    assert "codes left solver" in said and "2 BCEF 0 2 8 ACBE 3 FACD" in said and "luck" not in said


@pytest.mark.parametrize("prior", ["random", "human"])
def test_assist_leads_with_a_guess_that_no_other_beats(piped, prior, monkeypatch):
    monkeypatch.setattr(hindsight, "_SECONDS", 600)
    odds = odds_of_prior(prior, LETTERS, None)
    harness.solve(history=[("ABCD", (2, 2))])  # which compiles the search
    for told in ((1, 1), (0, 3), (1, 2)):
        said = piped(f"assist --no-save --prior {prior}", "ABCD {} {}".format(*told), "hint")
        lead, mean = re.search(r"(\w+) is proven best: (\S+) more guesses", said).groups()
        best, advised = (
            harness.solve(odds=odds, history=[("ABCD", told)], opening=each).mean_guesses
            for each in (None, lead)
        )
        assert advised == pytest.approx(best) and mean == f"{best:.2f}"
        assert re.search(rf"could win \W+ {lead} ", said) and f"Try {lead}." in said


def test_advice_that_is_not_proven_in_its_time_does_not_claim_to_be(piped, monkeypatch):
    monkeypatch.setattr(hindsight, "_SECONDS", 0)
    harness.solve(history=[("ABCD", (2, 2))])
    said = piped("assist --no-save --variant digits", "0123 0 1", "4567 1 1")
    assert "288 codes left" in said and "best next" in said and "proven" not in said


@pytest.mark.parametrize(
    "typed", ["1 2", "12", "1,2", " 1 / 2 ", "1-2", "1 exact, 2 misplaced", "2 cows 1 bull"]
)
def test_feedback_is_read_as_people_type_it(typed):
    assert FeedbackReader(LETTERS).read_typed(typed) == (1, 2)
    row, told = split_fix(harness.variant().feedback_rule, f"3 {typed.replace('12', '1 2')}")
    assert (row, FeedbackReader(LETTERS).read_typed(told)) == (3, (1, 2))


@pytest.mark.parametrize("typed", ["", "1", "1 2 3", "-1 2", "one two", "1 cow 2 cows", "1.5"])
def test_unclear_feedback_is_asked_for_again(typed):
    with pytest.raises(HarnessError, match="two numbers"):
        FeedbackReader(LETTERS).read_typed(typed)
