"""The built-in strategies: an ordinary plugin, which offers whatever the files here offer."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from harness import hookimpl


def _gather(hook: str) -> list[Any]:
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    return [strategy for module in modules for strategy in getattr(module, hook, list)()]


@hookimpl
def harness_solvers() -> list[Any]:
    return _gather("harness_solvers")


@hookimpl
def harness_codemakers() -> list[Any]:
    return _gather("harness_codemakers")
