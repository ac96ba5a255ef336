"""The generators of `random` and `numpy.random`, and a plugin's own, seeded for each of its games.

Seeding takes as long as a quick game, so it stops for a generator that the first games leave alone.
"""

import ctypes
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from harness.game.rng import Rng

_TRIAL_GAMES = 64
_TWISTER_BYTES = 625 * 4  # the state of a Mersenne Twister: 624 words, and a place among them


class _Python:
    seed, save, restore = random.seed, random.getstate, random.setstate
    mark = random.getstate


class _NumPy:
    """`get_state` and `set_state` take as long as a quick game, and seeding takes a twentieth."""

    _seeded: tuple[object, int] = None, 0
    """The mark that the last seed left, and that seed."""

    @classmethod
    def seed(cls, number: int) -> None:
        np.random.seed(number % 2**32)
        cls._seeded = cls.mark(), number

    @classmethod
    def save(cls) -> Any:
        mark, number = cls._seeded
        return number if cls.mark() == mark else np.random.get_state(legacy=False)

    @classmethod
    def restore(cls, state: Any) -> None:
        if isinstance(state, int):
            cls.seed(state)
        else:
            np.random.set_state(state)

    @staticmethod
    def mark() -> object:
        bits = np.random.get_bit_generator()  # type: ignore[attr-defined]
        if type(bits) is np.random.MT19937:
            return ctypes.string_at(bits.ctypes.state_address, _TWISTER_BYTES)
        return pickle.dumps(bits.state)


class _Own:
    """A generator that a plugin made. `salt` keeps two from drawing the same numbers."""

    def __init__(self, generator: Any, salt: int) -> None:
        self._generator, self._salt = generator, salt

    def seed(self, number: int) -> None:
        generator, number = self._generator, Rng(number, self._salt).getrandbits(64)
        if isinstance(generator, np.random.Generator):
            self.restore(type(generator.bit_generator)(number).state)
        else:
            generator.seed(number % 2**32)

    def save(self) -> Any:
        if isinstance(generator := self._generator, np.random.Generator):
            return generator.bit_generator.state
        if isinstance(generator, random.Random):
            return generator.getstate()
        return generator.get_state(legacy=False)

    def restore(self, state: Any) -> None:
        if isinstance(generator := self._generator, np.random.Generator):
            generator.bit_generator.state = state
        elif isinstance(generator, random.Random):
            generator.setstate(state)
        else:
            generator.set_state(state)

    def mark(self) -> object:
        state = self.save()
        return state if isinstance(state, tuple) else pickle.dumps(state)


_GENERATORS: tuple[Any, ...] = (_Python, _NumPy)
States = dict[Any, Any]
_first_states: States = {}


def seed_both(number: int) -> None:
    for each in _GENERATORS:
        each.seed(number)


def rewind(generators: list[object]) -> None:
    """Put a plugin's own back as they were first seen, before any matchup had drawn from them."""
    for generator in generators:
        own = _Own(generator, 0)
        own.restore(_first_states.setdefault(generator, own.save()))


def marks() -> States:
    """Equal for as long as nothing draws."""
    return {each: each.mark() for each in _GENERATORS}


@contextmanager
def seeded(number: int) -> Iterator[None]:
    """For a game in the user's own process, whose generators are left as they were."""
    before = {each: each.save() for each in _GENERATORS}
    seed_both(number)
    try:
        yield
    finally:
        for each, state in before.items():
            each.restore(state)


class GlobalRandom:
    """Of one matchup in one process."""

    def __init__(self) -> None:
        self.active = list(_GENERATORS)
        """Those that are seeded for each game."""
        self._all = list(_GENERATORS)
        self._adopted: set[int] = set()
        self._used: set[Any] = set()
        self._trials = _TRIAL_GAMES
        self._marks = marks()

    def adopt(self, generators: list[object]) -> None:
        """Seed a plugin's own generators too."""
        for salt, generator in enumerate(generators):
            if id(generator) not in self._adopted:
                self._adopted.add(id(generator))
                self._all.append(own := _Own(generator, salt))
                self.active.append(own)
                self._marks[own] = own.mark()

    def marks(self) -> States:
        return {each: each.mark() for each in self._all}

    def begin_game(self, key: int, stream: int) -> None:
        if self._trials:
            self._note_use()
            self._trials -= 1
            if not self._trials:
                self.active = [each for each in self._all if each in self._used]
        # Under another key, or `random.random()` and `view.rng` would start from one number.
        number = Rng(key ^ 1, stream).getrandbits(64)
        for each in self.active:
            each.seed(number)
        if self._trials:
            self.start_watching()

    def keep_seeding(self) -> None:
        """For games that take so long that seeding costs nothing."""
        self.active, self._trials = list(self._all), 0

    def suspend(self) -> States:
        """Where games take turns: what `resume` needs to go on with this one."""
        if self._trials:
            self._note_use()
        return {each: each.save() for each in self.active}

    def resume(self, states: States) -> None:
        for each in self.active:
            if each in states:
                each.restore(states[each])
        if self._trials:
            self.start_watching()

    def start_watching(self) -> None:
        self._marks = self.marks()

    def missed_a_draw(self) -> bool:
        """Whether a generator that was not seeded has been drawn from. From now on it is seeded."""
        self._note_use()
        missed = [each for each in self._all if each in self._used and each not in self.active]
        self.active += missed
        return bool(missed)

    def _note_use(self) -> None:
        before, self._marks = self._marks, self.marks()
        self._used |= {each for each in self._all if before[each] != self._marks[each]}
