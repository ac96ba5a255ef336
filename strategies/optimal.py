"""Perfect play, by exhaustive search (first done for Mastermind by Koyama and Lai 1993)."""

from typing import Literal

from harness import (
    Codemaker,
    CodemakerSpec,
    DecisionTree,
    HarnessError,
    Solver,
    Variant,
    hookimpl,
    solve,
)

from .tree import TreePlayer

MAX_SOLVED = 10_000


def too_big(variant: Variant, limit: int, instead: str) -> str | None:
    """Why a board is more than a search can take, or None."""
    if len(variant.guesses) <= limit:
        return None
    return (
        f"it searches whole games, and this board has {len(variant.guesses):,} codes (the limit "
        f'is {limit:,}). Try "{instead}"'
    )


class Optimal(TreePlayer):
    """Take the fewest guesses that are possible on average; computed once, then cached."""

    name = "optimal"

    def __init__(
        self, prior: CodemakerSpec | None = None, objective: Literal["mean", "worst"] = "mean"
    ) -> None:
        self.prior, self.objective = prior, objective

    def unsupported(self, variant: Variant) -> str | None:
        if self.prior and self.prior.cls.weights is Codemaker.weights:
            return f'its prior "{self.prior.label}" has no weights to reply to'
        if self.prior and (reason := self.prior.unsupported(variant)):
            return f'its prior "{self.prior.label}" cannot: {reason}'
        return super().unsupported(variant) or too_big(variant, MAX_SOLVED, "lookahead")

    def prepare(self, variant: Variant) -> DecisionTree:
        odds = None
        if self.prior and (odds := self.prior.create(variant).weights(variant)) is None:
            raise HarnessError(f'the prior "{self.prior.label}" has no weights to reply to.')
        return solve(variant, odds=odds, objective=self.objective).tree


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Optimal]
