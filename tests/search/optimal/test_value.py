from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import harness
from harness import Variant, equilibrium, score


def value_of_the_whole_game(variant):
    """One linear program over every secret and every tree that always wins."""

    @cache
    def trees(secrets, rows):
        found = set()
        for guess in variant.guesses if rows else ():
            parts = {}
            for secret in secrets:
                if secret != guess:
                    parts.setdefault(score(secret, guess), []).append(secret)
            own = [int(secret in secrets) for secret in variant.secrets]
            for below in product(*(trees(tuple(part), rows - 1) for part in parts.values())):
                found.add(tuple(map(sum, zip(own, *below, strict=True))))
        return found

    costs = np.array(list(trees(tuple(variant.secrets), variant.max_guesses)))
    count = costs.shape[1]
    inequalities = np.column_stack([-costs, np.ones(len(costs))])
    return -linprog(
        [0] * count + [-1], inequalities, np.zeros(len(costs)), [[1] * count + [0]], [1]
    ).fun


@pytest.mark.parametrize(
    "variant",
    [
        Variant("AB", 2, repeats=True, max_guesses=4),
        Variant("AB", 3, repeats=True, max_guesses=4),
        Variant("ABC", 2, repeats=True, max_guesses=3),
        Variant("ABC", 2, repeats=True, max_guesses=4),
        Variant("012", 2, repeats=True, leading_zero=False, max_guesses=4),
        Variant("0123", 2, leading_zero=False, max_guesses=4),
    ],
    ids=Variant.describe,
)
def test_value_is_that_of_the_whole_game(variant):
    assert equilibrium(variant).value == pytest.approx(value_of_the_whole_game(variant), abs=1e-9)


@pytest.mark.parametrize(("name", "value"), [("gentle", 86 / 24), ("letters", 1446 / 360)])
def test_alike_secrets_are_hidden_evenly(name, value):
    found = equilibrium(name)
    assert found.value == value
    assert [kind.share for kind in found.kinds] == [1]


def test_mastermind_is_worth_5600_over_1290_and_is_computed_once(searches):
    found = equilibrium("mastermind")
    assert found.value == 5600 / 1290 and found.reply.proven
    wanted = [(len(set(secret)) > 1) / 1290 for secret in harness.variant("mastermind").secrets]
    assert found.odds.tolist() == wanted
    searches.clear()
    assert equilibrium("mastermind").value == found.value and not searches
