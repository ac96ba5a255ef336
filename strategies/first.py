"""The simple strategy of Shapiro (1983)."""

from harness import Solver, View, hookimpl


class First(Solver):
    """Guess the first code, in code order, that is still possible."""

    name = "first"
    deterministic = True

    def guess(self, view: View) -> str:
        return view.candidates[0]


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [First]
