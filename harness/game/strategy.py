"""The base classes of solvers and codemakers."""

import random
from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from inspect import iscoroutinefunction
from typing import Any, ClassVar, Self, cast

import numpy as np

from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.feedback import Told
from harness.game.loop import Game, Loop
from harness.game.variant import Variant
from harness.game.view import Batch, View


class Strategy:
    """What solvers and codemakers share. Every game gets a fresh instance."""

    name: ClassVar[str] = ""
    """What a config calls it."""

    prepared: Any = None
    """What `prepare` returned. Many games share it, so it must hold no game's state."""

    def unsupported(self, variant: Variant) -> str | None:
        """Why this strategy cannot play `variant`, or None if it can."""
        return None

    def prepare(self, variant: Variant) -> Any:
        """Do costly set-up, once per worker and matchup and off the move clock."""
        return None

    def release(self) -> None:
        """Free what `prepare` took, when the matchup is over."""

    @cached_property
    def _shared(self) -> dict[object, object]:
        """Where base classes keep what all games of one entrant may share."""
        return {}

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        memo[id(self.prepared)], memo[id(self._shared)] = self.prepared, self._shared
        state = object.__getstate__(self)
        for attributes in state if isinstance(state, tuple) else (state,):  # a pair, with slots
            for key, value in (attributes or {}).items():
                object.__setattr__(twin, key, deepcopy(value, memo))
        return twin


class Solver(Strategy):
    """Finds the secret. A subclass defines `guess`, or else `play`."""

    deterministic: bool = False
    """The guess depends on the history alone, so the solver can be played as a tree."""

    needs_candidates: bool = True
    """Set to False if `view.candidates` is never read, to play boards too big to list."""

    def guess(self, view: View) -> str:
        """The next guess."""
        if (loop := vars(self).get("_loop")) is None:
            # On a twin, or the loop would hold this instance, and never be ended with it.
            loop = vars(self)["_loop"] = Loop(_twin_of(self).play)
        return cast(str, loop.guess(view))

    def play(self, game: Game) -> str | None:
        """A whole game, as a loop that calls `game.ask(guess)`. It may return its last guess."""
        raise NotImplementedError(f"{type(self).__name__} must define guess(self, view)")

    def guess_batch(self, batch: Batch) -> Array | None:
        """What `guess` would say in each game, as places in `variant.guesses`; None declines."""
        return None


class Codemaker(Strategy):
    """Hides a secret. A subclass sets `name` and defines `secret`, `weights` or both."""

    def secret(self, variant: Variant, rng: random.Random) -> str:
        """The secret of one game. By default it is drawn by `weights`."""
        odds = odds_of(self, variant)
        if odds is None:
            return rng.choice(variant.secrets)
        return variant.secrets[int(by_odds(np.cumsum(odds), rng.random()))]

    def weights(self, variant: Variant) -> Sequence[float] | Array | None:
        """The relative odds of each of `variant.secrets`, or None if they are not known."""
        return None


class AdaptiveCodemaker(Codemaker):
    """Fixes no secret, and makes up feedback as it goes. Plays only adaptive variants."""

    def answer(self, view: View, guess: str) -> Told:
        """The feedback for `guess`. At least one of `view.candidates` must fit it."""
        raise NotImplementedError(f"{type(self).__name__} must define answer(self, view, guess)")


def odds_of(codemaker: Codemaker, variant: Variant) -> Array | None:
    """The codemaker's weights as a checked array, or None if it has none."""
    weights = codemaker.weights(variant)
    if weights is None:
        return None
    odds = np.asarray(weights, dtype=np.float64)
    if odds.shape != (len(variant.secrets),):
        raise HarnessError(
            f"weights must give one number for each of the {len(variant.secrets):,} secrets, "
            f"not {odds.size:,}"
        )
    if not (np.isfinite(odds.sum()) and odds.min() >= 0 and odds.max() > 0):
        raise HarnessError("weights must be finite, not negative and not all zero")
    # Near the smallest float, a share of the total would round up to all of it.
    return odds / odds.max() if odds.max() < 1e-290 else odds


def by_odds(running_total: Array, draws: Array | float) -> Array:
    """The places that draws from [0, 1) pick, given the running total of the odds."""
    return np.asarray(running_total.searchsorted(draws * running_total[-1], side="right"))


def _twin_of(solver: Solver) -> Solver:
    twin = object.__new__(type(solver))
    vars(twin).update(vars(solver))
    return twin


def is_loop(cls: type) -> bool:
    """Whether a solver is written as `play(game)`."""
    return issubclass(cls, Solver) and cls.guess is Solver.guess and cls.play is not Solver.play


def overrides(strategy: Strategy, method: str, base: type[Strategy]) -> bool:
    """Whether the strategy has its own `method` in place of the one in `base`."""
    return getattr(getattr(strategy, method), "__func__", None) is not getattr(base, method)


def picks_own_secrets(codemaker: Codemaker) -> bool:
    """Whether it does not leave the drawing of secrets to its weights."""
    return isinstance(codemaker, AdaptiveCodemaker) or overrides(codemaker, "secret", Codemaker)


def why_unsupported(strategy: Strategy, variant: Variant) -> str | None:
    """Why a strategy cannot play a variant: by the rules, or by its own account."""
    adaptive = isinstance(strategy, AdaptiveCodemaker)
    if adaptive and not variant.adaptive:
        return "it fixes no secret, which only a variant with adaptive: true allows"
    if isinstance(strategy, Solver) and is_loop(type(strategy)):
        if iscoroutinefunction(strategy.play):
            return 'play() cannot be async. Write "async def guess(self, view)"'
        if variant.miscount:
            return "a loop cannot be told that earlier feedback was miscounted. Write guess(view)"
    if not variant.listable:
        too_big = f"a board of {len(variant.guesses):,} codes is too big to list"
        if adaptive:
            return f"its answers must be checked against the candidates, and {too_big}"
        if isinstance(strategy, Solver) and strategy.needs_candidates:
            return (
                f'it needs the list of candidates, and {too_big}. The solver "sampler" needs '
                "none, nor does a plugin that sets needs_candidates = False"
            )
    return strategy.unsupported(variant)
