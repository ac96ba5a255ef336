"""Play from a table that holds a guess for every history."""

from pathlib import Path

from harness import DecisionTree, HarnessError, Solver, Variant, View, hookimpl


class TreePlayer(Solver):
    """A solver whose `prepare` returns a `DecisionTree`."""

    deterministic = True
    prepared: DecisionTree

    def unsupported(self, variant: Variant) -> str | None:
        return "it follows a tree, which relies on true feedback" if variant.miscount else None

    def guess(self, view: View) -> str:
        return self.prepared.guess(view.history)


class SavedTree(TreePlayer):
    """Play a tree that `harness solve --out FILE` saved."""

    name = "tree"

    def __init__(self, file: Path) -> None:
        self.file = file

    def unsupported(self, variant: Variant) -> str | None:
        try:
            self.prepare(variant)
        except HarnessError as error:
            return str(error).rstrip(".")
        return super().unsupported(variant)

    def prepare(self, variant: Variant) -> DecisionTree:
        return DecisionTree.load(self.file, variant)


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [SavedTree]
