"""Finding the random generators that a plugin keeps from game to game.

Left alone, they would make each game depend on those that its process had played before.
"""

import random
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from harness.plugins.files.libraries import OURS, is_library
from harness.plugins.spec import Spec

_MOST_LOOKED_AT = 20_000


def kept_generators(spec: Spec[Any]) -> list[object]:
    """Those that its own modules, classes, functions and objects name, in a fixed order."""
    kinds = random.Random, np.random.RandomState, np.random.Generator
    values: list[Any] = [base for each in spec.walk() for base in each.cls.__mro__]
    packages = {each.cls.__module__.partition(".")[0] for each in spec.walk()} - {*OURS}
    seen, found = set[int](), []

    @cache
    def is_own(module: str) -> bool:
        package = module.partition(".")[0]
        return package in packages or not is_library(package)

    for value in values:  # which grows
        if id(value) in seen or len(seen) > _MOST_LOOKED_AT:
            continue
        seen.add(id(value))
        if type(value) in kinds:
            found.append(value)
        elif type(value) in (staticmethod, classmethod):
            values.append(value.__func__)
        elif is_own(_module_of(value)):
            values += _named_by(value)
    return found


def _module_of(value: Any) -> str:
    if type(value) is ModuleType:
        return str(vars(value).get("__name__"))
    defined = type(value) is FunctionType or issubclass(type(value), type)
    return str((value if defined else type(value)).__module__)


def _named_by(value: Any) -> Iterable[object]:
    if type(value) is FunctionType:
        return *value.__globals__.values(), *(value.__defaults__ or ())
    with suppress(TypeError):  # it has slots
        return tuple(vars(value).values())
    return ()
