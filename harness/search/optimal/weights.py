"""Odds as whole numbers, so that the search compares costs exactly."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

import numpy as np

from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.variant import Variant

_TOTAL = 2**44


def whole_weights(variant: Variant, odds: Sequence[float] | Array | None) -> Array:
    """The smallest whole numbers in the ratio of `odds`, or else a rounding to 44 bits in all."""
    count = len(variant.secrets)
    given = np.ones(count) if odds is None else np.asarray(odds, np.float64)
    if given.shape != (count,) or not (np.isfinite(given).all() and given.max() > 0 <= given.min()):
        raise HarnessError(
            f"odds must hold a number for each of the {count:,} secrets: finite, not negative "
            "and not all zero."
        )
    ratios = given / given.max()
    scale = 1
    for ratio in np.unique(ratios).tolist():
        simple = Fraction(ratio).limit_denominator(100_000)
        scale = lcm(scale, simple.denominator)
        if abs(simple - ratio) > 1e-11 * ratio or scale * count > _TOTAL:
            scale = int(_TOTAL / ratios.sum())
            break
    weights: Array = np.rint(ratios * scale).astype(np.int64)
    return weights
