"""The codemaker with no habits, against which published averages are measured."""

import numpy as np
from numpy.typing import NDArray

from harness import Codemaker, Variant, hookimpl


class EvenOdds(Codemaker):
    """Hide any legal secret, all with the same odds."""

    name = "random"

    def weights(self, variant: Variant) -> NDArray[np.float64] | None:
        # With no weights, the base class draws evenly without listing the board.
        return np.ones(len(variant.secrets)) if variant.listable else None


@hookimpl
def harness_codemakers() -> list[type[Codemaker]]:
    return [EvenOdds]
