"""Which of the solvers in a student's module plays."""

import inspect
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from harness.game.errors import HarnessError
from harness.game.strategy import Solver
from harness.plugins import finding

HOOK = "harness_solvers"


def enter_solver(module: ModuleType, name: str, latest: tuple[str, Any] | None = None) -> None:
    """The first that its hook returns; else the `latest`, its last class, or its bare function.

    It is kept in the module, which has this `name`, and its own name says which it was.
    """
    hook = vars(module).get(HOOK)
    listed = hook() if callable(hook) else ()
    hooked = [
        ("", type(each) if isinstance(each, Solver) else each)
        for each in (listed if isinstance(listed, Iterable) else [listed])
    ]
    classes = [("", each) for each in reversed(finding.own_classes(module))]
    order: list[tuple[str, Any] | None] = [*hooked, latest, *classes]
    usable = (e for e in order if e and (e[0] or finding.is_complete(e[1], Solver)))
    if (chosen := next(usable, None) or finding.bare_function(module)) is None:
        raise HarnessError(finding.why_no_solver(module))
    method, found = chosen
    if method:
        body = finding.function_body(vars(module), method, found)
        finding.keep_solver(module, name, Solver, name=f"function {method}", **body)
    else:
        _check(found)
        body = {"name": f"class {found.__name__}", "__doc__": found.__doc__}
        finding.keep_solver(module, name, found, **body)


def _check(cls: type[Solver]) -> None:
    if not finding.can_call(cls, 0):
        raise HarnessError(f"give each parameter of {cls.__name__}.__init__ a default")
    methods = {
        name: inspect.getattr_static(cls, name)
        for name in finding.FUNCTIONS
        if getattr(cls, name) is not getattr(Solver, name)
    }
    wrong = [n for n, f in methods.items() if inspect.isfunction(f) and not finding.can_call(f, 2)]
    if len(wrong) == len(methods):
        name = wrong[0]
        raise HarnessError(
            f'{methods[name].__qualname__} cannot be called: write it as "def {name}(self, '
            f'{finding.FUNCTIONS[name]}):"'
        )
