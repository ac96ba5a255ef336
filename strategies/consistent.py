"""Random consistent play: the usual baseline for strategies that use all the feedback."""

import numpy as np
from numpy.typing import NDArray

from harness import Batch, Solver, View, hookimpl


class Consistent(Solver):
    """Guess a random one of the codes that are still possible."""

    name = "consistent"

    def guess(self, view: View) -> str:
        return view.rng.choice(view.candidates)

    def guess_batch(self, batch: Batch) -> NDArray[np.int64]:
        return batch.candidate(batch.rng.randrange(batch.candidate_counts))


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Consistent]
