"""The solver or the codemaker of a matchup, in the process that runs its code."""

import logging
from collections.abc import Callable
from typing import Any

from harness.game.clock import Watched
from harness.game.variant import Variant
from harness.plugins.global_random import rewind, seeded
from harness.plugins.kept_generators import kept_generators
from harness.plugins.packing import PackedSpec
from harness.plugins.spec import Spec
from harness.tournament.play.guard import (
    INSPECTION,
    Fault,
    Guard,
)

log = logging.getLogger("harness.worker")


class Side:
    """The solver or the codemaker of an open matchup. It is set up on first use."""

    def __init__(
        self,
        packed: PackedSpec,
        variant: Variant,
        guard: Guard,
        call_id: int,
        seed: int,
        adopt: Callable[[list[object]], None] | None,
    ) -> None:
        """`seed` is that of the global generators for `prepare`. `adopt` gets the plugin's own."""
        self.guard, self._seed, self._adopt = guard, seed, adopt
        self._packed, self._variant, self._call_id = packed, variant, call_id
        self._spec: Spec[Any] | None = None
        self._sample: Any = None
        self._failure: Fault | None = None

    def sample(self) -> Any:
        """An instance to look at. If set-up fails, its fault is raised every time."""
        if self._sample is None:
            if self._failure is not None:
                raise self._failure.with_traceback(None)
            try:
                self._sample = self.guard.set_up(self._call_id, Side.create, self)
            except Fault as fault:
                self._failure = fault
                raise
        return self._sample

    def create(self) -> Any:
        """A fresh instance. This runs plugin code, so call it under the guard."""
        if self._spec is None:
            self._spec = self._packed.open()
            if self._packed.owner:
                rewind(kept_generators(self._spec))
                with seeded(self._seed):
                    made = self._spec.create(self._variant)
                if self._adopt:
                    self._adopt(kept_generators(self._spec))
                return made
        return self._spec.create(self._variant)

    def method(self, call_id: int, name: str) -> Watched:
        """A method of a fresh instance."""
        return Watched(self.guard.set_up(call_id, self._method, name), call_id)

    def _method(self, name: str) -> Any:
        return getattr(self.create(), name)

    def release(self) -> None:
        if self._spec is not None:
            try:
                self.guard(INSPECTION, self._spec.release)
            except Fault as fault:
                log.error("release() of %s failed\n%s", self._spec.label, fault.failure.traceback)
