"""What planning needs to learn from plugins. A worker asks, so that no plugin can stop the run."""

from dataclasses import dataclass
from inspect import iscoroutinefunction
from typing import Any

import numpy as np

from harness.config.limits import Limits
from harness.game.board import Array
from harness.game.clock import clock
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.rng import Streams
from harness.game.strategy import (
    AdaptiveCodemaker,
    Codemaker,
    odds_of,
    overrides,
    picks_own_secrets,
    why_unsupported,
)
from harness.game.variant import Variant
from harness.plugins.packing import PackedSpec
from harness.store.odds import PackedOdds, pack_odds
from harness.tournament.play.guard import INSPECTION, Fault, Guard
from harness.tournament.play.tasks import OpenMatchups


@dataclass(frozen=True)
class Traits:
    """What an entrant says of itself. The defaults stand if asking fails: its games will tell."""

    refusal: str | None = None
    """Why its constructor refused its parameters."""
    unsupported: tuple[str | None, ...] = ()
    deterministic: bool = False
    has_weights: bool = True
    raised: tuple[bool, ...] = ()
    """For each variant, whether its `unsupported` raised an exception."""
    slow: bool = False
    """It waits for its answers, or a solver within it does."""
    own_secrets: bool = True
    """It is a codemaker that does not leave the drawing of secrets to its weights."""


@dataclass(frozen=True)
class Inspect:
    """Ask an entrant which of its variants it can play, and how."""

    packed: PackedSpec
    variants: tuple[Variant, ...]
    limits: Limits
    topic: str

    @property
    def owner(self) -> str:
        return self.packed.owner

    def run(self, matchups: OpenMatchups) -> Traits:
        guard = Guard()
        try:
            spec = guard(INSPECTION, self.packed.open)
        except Fault as fault:
            return Traits(f"a worker cannot load it: {fault}")
        try:
            strategy = guard(INSPECTION, spec.build)
        except Fault as fault:
            refused = spec.arguments and fault.raised and issubclass(fault.raised, ValueError)
            return Traits(str(fault).partition(": ")[2] if refused else None)
        try:
            deterministic = guard(
                INSPECTION, lambda: bool(getattr(strategy, "deterministic", False))
            )
        except Fault:
            deterministic = False
        waiting = [each.cls for each in spec.walk() if each.may_wait]
        slow = any(iscoroutinefunction(each.guess) for each in waiting) or bool(
            waiting and self.limits.concurrency and not deterministic
        )
        has_weights = isinstance(strategy, Codemaker) and overrides(strategy, "weights", Codemaker)
        adaptive = isinstance(strategy, AdaptiveCodemaker)
        reasons = [_reason(guard, strategy, variant) for variant in self.variants]
        return Traits(
            None,
            tuple(reason for reason, _ in reasons),
            deterministic and not slow,  # a service's answers are not its to vouch for
            has_weights and not adaptive,
            tuple(raised for _, raised in reasons),
            slow,
            isinstance(strategy, Codemaker) and picks_own_secrets(strategy),
        )


def _reason(guard: Guard, strategy: Any, variant: Variant) -> tuple[str | None, bool]:
    try:
        reason = guard(INSPECTION, why_unsupported, strategy, variant)
    except Fault as fault:
        return f"its unsupported() raised {fault}", True
    return printable(str(reason)).rstrip(".") if reason else None, False


@dataclass(frozen=True)
class Odds:
    """What follows from a codemaker's weights on one variant."""

    even: bool
    best_case: list[float]
    secrets: Array | None
    """With `games: all`: its possible secrets, shuffled, as places in `variant.guesses`."""
    weights: Array | None
    """And their weights, which average 1."""
    packed: PackedOdds | None
    """The odds of all secrets, unless they are even."""


@dataclass(frozen=True)
class Weigh:
    """Ask a codemaker for its weights. Gives `Odds`, or the reason that there are none."""

    packed: PackedSpec
    variant: Variant
    shuffle_key: int | None
    limits: Limits
    topic: str

    @property
    def owner(self) -> str:
        return self.packed.owner

    def run(self, matchups: OpenMatchups) -> Odds | str:
        try:
            odds = Guard()(INSPECTION, self._ask)
        except Fault as fault:
            return str(fault).removeprefix("HarnessError: ")
        possible = np.flatnonzero(odds)
        secrets = weights = None
        if self.shuffle_key is not None:
            order = possible[np.argsort(Streams(self.shuffle_key, possible).draw(), kind="stable")]
            relative = odds[order] / odds.max()
            secrets, weights = self.variant.secrets.indexes[order], relative / relative.mean()
        even = bool(odds.min() == odds.max())
        packed = None if even else pack_odds(odds)
        return Odds(even, self._best_case(odds[possible]), secrets, weights, packed)

    def _ask(self) -> Array:
        spec = self.packed.open()
        try:
            codemaker = spec.create(self.variant)
            with clock.paused():
                odds = odds_of(codemaker, self.variant)
        finally:
            spec.release()
        if odds is None:
            raise HarnessError("it gives no weights for this variant")
        return odds

    def _best_case(self, odds: Array) -> list[float]:
        """A guess finds one secret at most, and each other feedback leads to one more guess."""
        likeliest = np.sort(odds)[::-1] / odds.sum()
        shares, room = list[float](), 1
        while len(likeliest):
            if len(shares) == self.variant.max_guesses:
                room = len(likeliest)
            shares.append(float(likeliest[:room].sum()))
            likeliest, room = likeliest[room:], room * (len(self.variant.feedbacks) - 1)
        return shares
