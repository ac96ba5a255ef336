"""Secrets chosen by whoever writes the config: a worked example, or known hard cases."""

import random

import numpy as np
from numpy.typing import NDArray

from harness import Codemaker, HarnessError, Rng, Variant, hookimpl


class Fixed(Codemaker):
    """Hide the given secrets, in turn."""

    name = "fixed"

    def __init__(self, secrets: tuple[str, ...]) -> None:
        if not secrets:
            raise ValueError("secrets must list at least one code")
        self.secrets = secrets

    def unsupported(self, variant: Variant) -> str | None:
        for secret in self.secrets:
            try:
                variant.read_secret(secret)
            except HarnessError as error:
                return f'its secret "{secret}" is illegal there: {error}'
        return None

    def secret(self, variant: Variant, rng: random.Random) -> str:
        if isinstance(rng, Rng) and rng.number is not None:
            return variant.read_secret(self.secrets[rng.number % len(self.secrets)])
        return variant.read_secret(rng.choice(self.secrets))

    def weights(self, variant: Variant) -> NDArray[np.int64] | None:
        if not variant.listable:
            return None
        places = [variant.secrets.index(variant.read_secret(each)) for each in self.secrets]
        return np.bincount(places, minlength=len(variant.secrets))


@hookimpl
def harness_codemakers() -> list[type[Codemaker]]:
    return [Fixed]
