"""What planning needs to learn from plugins. A worker asks, so that no plugin can stop the run."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.game.board import Array
from harness.game.clock import clock
from harness.game.errors import HarnessError, printable
from harness.game.rng import Streams
from harness.game.strategy import AdaptiveCodemaker, Codemaker, odds_of, overrides, why_unsupported
from harness.game.variant import Variant
from harness.plugins.files import SourceFile, forget_plugin_files
from harness.plugins.registry import Registry
from harness.tournament.guard import ERRAND, Casualty, Fault, Guard
from harness.tournament.limits import Limits
from harness.tournament.parcel import Parcel
from harness.tournament.tasks import Desk


@dataclass(frozen=True)
class TryImport:
    """Import a plugin file. Gives the reason if that fails, else None."""

    source: SourceFile
    limits: Limits
    guest: bool

    @property
    def topic(self) -> str:
        return self.source.path.name

    def run(self, desk: Desk) -> str | Casualty | None:
        registry, threads, reason = Registry(), set(threading.enumerate()), None
        try:
            Guard()(ERRAND, registry.add_file, self.source)
        except Fault as fault:
            reason = fault.casualty.detail.removeprefix("HarnessError: ")
        finally:
            forget_plugin_files()
        if self.guest and any(not each.daemon for each in set(threading.enumerate()) - threads):
            # It would keep the parent from ever exiting. As a casualty, this worker is ended too.
            return Casualty(ERRAND, "error", "it leaves a thread running when it is imported")
        return reason


@dataclass(frozen=True)
class Traits:
    """What an entrant says of itself. The defaults stand if asking fails: its games will tell."""

    refusal: str | None = None
    """Why its constructor refused its parameters."""
    unsupported: tuple[str | None, ...] = ()
    deterministic: bool = False
    has_weights: bool = True


@dataclass(frozen=True)
class Inspect:
    """Ask an entrant which of its variants it can play, and how."""

    parcel: Parcel
    variants: tuple[Variant, ...]
    limits: Limits
    topic: str

    def run(self, desk: Desk) -> Traits:
        guard = Guard()
        try:
            spec = guard(ERRAND, self.parcel.open)
        except Fault as fault:
            return Traits(f"a worker cannot load it: {fault}")
        try:
            strategy = guard(ERRAND, spec.build)
        except Fault as fault:
            refused = spec.arguments and fault.raised and issubclass(fault.raised, ValueError)
            return Traits(str(fault).partition(": ")[2] if refused else None)
        try:
            deterministic = guard(ERRAND, lambda: bool(getattr(strategy, "deterministic", False)))
        except Fault:
            deterministic = False
        has_weights = isinstance(strategy, Codemaker) and overrides(strategy, "weights", Codemaker)
        return Traits(
            None,
            tuple(_reason(guard, strategy, variant) for variant in self.variants),
            deterministic,
            has_weights and not isinstance(strategy, AdaptiveCodemaker),
        )


def _reason(guard: Guard, strategy: Any, variant: Variant) -> str | None:
    try:
        reason = guard(ERRAND, why_unsupported, strategy, variant)
    except Fault as fault:
        return f"its unsupported() raised {fault}"
    return printable(str(reason)).rstrip(".") if reason else None


@dataclass(frozen=True)
class Odds:
    """What follows from a codemaker's weights on one variant."""

    even: bool
    best_case: list[float]
    secrets: Array | None
    """For a census: the secrets that it can choose, shuffled, as places in `variant.guesses`."""
    weights: Array | None
    """And their weights, which average 1."""


@dataclass(frozen=True)
class Weigh:
    """Ask a codemaker for its weights. Gives `Odds`, or the reason that there are none."""

    parcel: Parcel
    variant: Variant
    shuffle_key: int | None
    limits: Limits
    topic: str

    def run(self, desk: Desk) -> Odds | str:
        try:
            odds = Guard()(ERRAND, self._ask)
        except Fault as fault:
            return str(fault).removeprefix("HarnessError: ")
        possible = np.flatnonzero(odds)
        secrets = weights = None
        if self.shuffle_key is not None:
            order = possible[np.argsort(Streams(self.shuffle_key, possible).draw(), kind="stable")]
            relative = odds[order] / odds.max()
            secrets, weights = self.variant.secrets.indexes[order], relative / relative.mean()
        return Odds(
            bool(odds.min() == odds.max()), self._best_case(odds[possible]), secrets, weights
        )

    def _ask(self) -> Array:
        spec = self.parcel.open()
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
