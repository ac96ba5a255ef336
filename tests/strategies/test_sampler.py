"""The solver for boards too big to list."""

from statistics import mean

import numpy as np
import pytest
from _harness_strategies import sampler
from hypothesis import given
from hypothesis import strategies as st

from harness import Rng, Row, SolverSpec, Variant, View, play_game, score

BIG = [Variant("A-L", 8, repeats=True, max_guesses=20), Variant("A-T", 10, max_guesses=20)]


def ask(variant, rows):
    view = View(variant, rows)
    return SolverSpec.of("sampler").create(variant).guess(view), view.noted


@given(st.integers(1, 5), st.integers(0, 2), st.booleans(), st.integers(0, 4), st.integers(0, 999))
def test_search_finds_exactly_the_candidates(length, repeats, leading_zero, rows, seed):
    variant = Variant(
        "AB012C", length, repeats=repeats == 2, guess_repeats=repeats > 0, leading_zero=leading_zero
    )
    rng = Rng(seed)
    secret, guesses = rng.choice(variant.secrets), rng.choices(variant.guesses, k=rows)
    history = [Row(guess, *score(secret, guess)) for guess in guesses]
    if history and seed % 4 == 0:
        history[0] = Row(guesses[0], *rng.choice(variant.feedbacks))  # perhaps a contradiction
    found = sampler.Search(variant, history, np.random.default_rng(seed)).sample(10_000, set())
    fitting = [code for code in variant.secrets if all(row.fits(code) for row in history)]
    assert sorted(found) == sorted(fitting)


@pytest.mark.parametrize("variant", BIG, ids=lambda variant: variant.name)
def test_wins_big_boards_in_hard_mode_without_counting_candidates(variant):
    game = play_game("sampler", variant=variant.replace(hard_mode=True))
    assert game.outcome == "won"
    assert {(turn.kind, turn.candidates) for turn in game.turns} == {("guess", None)}


def test_ranking_a_sample_beats_taking_any_code_that_fits():
    one, many = (SolverSpec.of({"use": "sampler", "sample": size}) for size in (1, 200))
    unranked, ranked = (
        mean(play_game(spec, variant="mastermind", seed=seed).guesses for seed in range(300))
        for spec in (one, many)
    )
    assert ranked < unranked - 0.1


def test_contradiction_from_a_miscount_sets_the_latest_row_aside():
    variant = BIG[0].replace(miscount={"rate": 0.1})
    rows = [Row("AAAABBBB", 4, 3), Row("CCCCDDDD", 2, 0)]
    guess, note = ask(variant, rows)
    assert rows[0].fits(guess)
    assert note.endswith("1 of the 2 rows")


def test_wins_a_big_board_under_miscounts():
    game = play_game("sampler", variant=BIG[0].replace(miscount={"rate": 0.4, "found_after": 3}))
    assert game.outcome == "won"
    assert game.replacements > 0


def test_out_of_patience_it_fits_fewer_rows_but_never_in_hard_mode(monkeypatch):
    rng = Rng(1)
    secret, *guesses = (rng.choice(BIG[1].secrets) for _ in range(15))
    rows = [Row(guess, *score(secret, guess)) for guess in guesses]
    assert ask(BIG[1], rows)[1].endswith("found to fit")
    monkeypatch.setattr(sampler, "PATIENCE", 5_000)
    assert ask(BIG[1], rows)[1].endswith("of the 14 rows")
    guess, _ = ask(BIG[1].replace(hard_mode=True), rows)
    assert all(row.fits(guess) for row in rows)
