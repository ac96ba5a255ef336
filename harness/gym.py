"""The solver's side of a game as a Gymnasium environment. Importing this module registers it."""

from contextlib import ExitStack
from typing import Any

import numpy as np

from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.play import Source, hide
from harness.game.referee import Referee
from harness.game.rng import Rng
from harness.game.variant import Variant
from harness.game.view import View
from harness.plugins import registry
from harness.plugins.in_process import engaged, source_of
from harness.plugins.spec import CodemakerSpec

try:
    import gymnasium
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'harness.gym needs Gymnasium: pip install "codebreaker-harness[gym]"', name=error.name
    ) from error

__all__ = ["CodebreakerEnv", "action_mask", "observe"]

Observation = dict[str, Array]


def _rows(variant: Variant) -> int:
    return variant.max_guesses * (2 if variant.miscount else 1)  # replacements add rows


def observe(view: View) -> Observation:
    """A view as the environment shows it, so that a policy can play as a solver."""
    variant = view.variant
    board = np.full((_rows(variant), variant.length + 2), -1, np.int16)
    for line, row in zip(board, view.history[-len(board) :], strict=False):
        line[:] = [*map(variant.symbols.index, row.guess), row.exact, row.misplaced]
    if not variant.listable:
        return {"board": board}
    return {"board": board, "candidates": _marked(variant, view.candidates.indexes)}


def action_mask(view: View) -> Array:
    """1 for each of `variant.guesses` that the referee would take now, else 0."""
    return _marked(view.variant, view.legal_guesses.indexes)


def _marked(variant: Variant, places: Array) -> Array:
    marks = np.zeros(len(variant.guesses), np.int8)
    marks[places] = 1
    return marks


class CodebreakerEnv(gymnasium.Env[Observation, np.int64]):
    """An action is a place in `variant.guesses`. The rewards add up to minus the game's cost."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        variant: str | Variant = "letters",
        codemaker: Any = "random",
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise HarnessError(f'render_mode is "ansi" or None, not {render_mode!r}.')
        self.variant = variant = registry.variant(variant, **rules)
        self.render_mode = render_mode
        self._engagement = ExitStack()
        self._codemaker = self._engagement.enter_context(engaged(CodemakerSpec, codemaker, variant))
        self._referee = Referee(variant)
        self._secret: str | None = None
        self._source: Source | None = None
        self._games = 0
        highest = [len(variant.symbols) - 1] * variant.length + [variant.length] * 2
        high = np.tile(np.array(highest, np.int16), (_rows(variant), 1))
        parts: dict[str, spaces.Space[Any]] = {"board": spaces.Box(-1, high, dtype=np.int16)}
        if variant.listable:
            parts["candidates"] = spaces.MultiBinary(len(variant.guesses))
        self.observation_space: spaces.Space[Any] = spaces.Dict(parts)
        self.action_space = spaces.Discrete(len(variant.guesses))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a game. `options={"secret": ...}` takes the place of the codemaker."""
        super().reset(seed=seed)
        number = self._games if seed is None else 0
        key, secret = int(self.np_random.integers(2**63)), (options or {}).get("secret")
        if secret is None:
            source = source_of(self._codemaker, self.variant, key, number)
        else:
            source = hide(self.variant, secret, Rng(key))
        self._source, self._referee, self._secret = source, Referee(self.variant), None
        self._games = number + 1
        return self._show()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        referee, codes = self._referee, self.variant.guesses
        if self._source is None or referee.outcome != "unfinished":
            raise gymnasium.error.ResetNeeded("No game is in progress. Call reset() first.")
        if int(action) != action or not 0 <= action < len(codes):
            raise HarnessError(f"an action is a number from 0 to {len(codes) - 1}, not {action}.")
        before = self._cost()
        if (guess := referee.check(codes[int(action)])) is not None:
            self._source.answer(referee, guess)
        outcome = self._referee.outcome
        over, void = outcome != "unfinished", outcome == "void"
        if over:
            self._secret = self._source.reveal(referee)
        observation, info = self._show()
        return observation, float(before - self._cost()), over and not void, void, info

    def _cost(self) -> int:
        """What the game counts for so far: its rows, or the limit + 1 once it cannot be won."""
        referee = self._referee
        failed = referee.outcome in ("lost", "forfeit")
        return len(referee.history) + (referee.guesses_left + 1 if failed else 0)

    def _show(self) -> tuple[Observation, dict[str, Any]]:
        view = self._referee.view(Rng())
        info: dict[str, Any] = {"outcome": self._referee.outcome}
        if self.variant.listable:
            info["action_mask"] = action_mask(view)
        if self._secret is not None:
            info["secret"] = self._secret
        return observe(view), info

    def action_masks(self) -> Array:
        """The action mask as booleans, under the name by which maskable learners ask for it."""
        return action_mask(self._referee.view(Rng())).astype(bool)

    def render(self) -> Any:
        return repr(self._referee.transcript(self._secret)) if self.render_mode else None

    def close(self) -> None:
        self._engagement.close()


gymnasium.register("Codebreaker-v0", "harness.gym:CodebreakerEnv")
