"""The four classic rules that look one guess ahead, at the parts into which it splits the codes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness import RankingSolver, Solver, hookimpl


class Minimax(RankingSolver):
    """Make the largest part as small as possible (Knuth 1977)."""

    name = "minimax"
    combine = "max"

    def part_cost(self, sizes: NDArray[np.int64]) -> ArrayLike:
        return sizes


class ExpectedSize(RankingSolver):
    """Leave the fewest codes on average (Irving 1979)."""

    name = "expected-size"

    def part_cost(self, sizes: NDArray[np.int64]) -> ArrayLike:
        return sizes**2


class Entropy(RankingSolver):
    """Gain the most information on average (Neuwirth 1982)."""

    name = "entropy"

    def part_cost(self, sizes: NDArray[np.int64]) -> ArrayLike:
        return sizes * np.log2(np.maximum(sizes, 1))


class MostParts(RankingSolver):
    """Make as many different answers possible as can be (Kooi 2005)."""

    name = "most-parts"

    def part_cost(self, sizes: NDArray[np.int64]) -> ArrayLike:
        # Summed, this is the number of codes less the number of parts.
        return np.maximum(sizes - 1, 0)


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Minimax, ExpectedSize, Entropy, MostParts]
