"""Play from a table that holds a guess for every history."""

from functools import lru_cache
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


@lru_cache(maxsize=4)
def _load(file: Path, variant: Variant, version: object) -> DecisionTree:
    """Checking a big tree is slow, and `play_game` asks `unsupported` before every game."""
    return DecisionTree.load(file, variant)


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
        file = Path(self.file).absolute()
        try:
            status = file.stat()
        except OSError as error:
            raise HarnessError(f"{file}: {error.strerror}. Check the path.") from None
        return _load(file, variant, (status.st_ino, status.st_mtime_ns, status.st_size))


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [SavedTree]
