"""The search of `optimal`, narrowed so that it ends on boards that cannot be solved."""

from harness import CodemakerSpec, DecisionTree, HarnessError, Solver, Variant, hookimpl, solve

from .optimal import Searcher, too_big

MAX_SEARCHED = 32_768


class Lookahead(Searcher):
    """Play out the `width` most promising guesses at every turn, and take the best."""

    name = "lookahead"

    def __init__(
        self, width: int = 4, opening: str | None = None, prior: CodemakerSpec | None = None
    ) -> None:
        if width < 1:
            raise ValueError("width must be 1 or more")
        self.width, self.opening, self.prior = width, opening, prior

    def unsupported(self, variant: Variant) -> str | None:
        try:
            variant.read_guess(variant.guesses[0] if self.opening is None else self.opening)
        except HarnessError as error:
            return f'its opening "{self.opening}" is illegal there: {error}'
        return super().unsupported(variant) or too_big(variant, MAX_SEARCHED, "entropy")

    def prepare(self, variant: Variant) -> DecisionTree:
        return solve(variant, odds=self.odds(variant), width=self.width, opening=self.opening).tree


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Lookahead]
