"""The strategies of a file that has no hook: its classes, or else its bare `guess` or `play`."""

import inspect
from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from types import ModuleType
from typing import Any

from harness.game.feedback import FeedbackRule
from harness.game.loop import Game
from harness.game.strategy import AdaptiveCodemaker, Codemaker, Solver, Strategy
from harness.plugins import hooks
from harness.plugins.guess_or_play import is_a_loop, loop_plays
from harness.search.ranking import RankingSolver

NO_SOLVER = (
    'Write a function "def guess(view):" that returns a code, '
    'or a class "class Mine(Solver):" with a method "guess(self, view)".'
)
FUNCTIONS = {"guess": "view", "play": "game"}
"""What a solver may define, and what that is given."""
_MADE = "_solver_of_the_file"

# A class must define one of the methods that go with the first of these bases that it has.
_NEEDED = (
    (RankingSolver, ("cost", "part_cost", "guess", "cost_in_row")),
    (Solver, ("guess", "play")),
    (AdaptiveCodemaker, ("answer",)),
    (Codemaker, ("secret", "weights")),
    (FeedbackRule, ("score",)),
)


def missing_methods(cls: type) -> tuple[str, ...]:
    """The methods of which a strategy must define one, if it defines none."""
    parent, methods = next(each for each in _NEEDED if issubclass(cls, each[0]))
    return methods if all(getattr(cls, e) is getattr(parent, e) for e in methods) else ()


def is_complete(value: object, base: type) -> bool:
    return isinstance(value, type) and issubclass(value, base) and not missing_methods(value)


def has_hooks(module: ModuleType) -> bool:
    functions = filter(inspect.isfunction, vars(module).values())
    return any(hasattr(each, f"{hooks.PROJECT}_impl") for each in functions)


def own_classes(module: ModuleType) -> list[type]:
    """Those that the module defines, in the order in which it does."""
    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    own = (each for each in classes if each.__module__ == module.__name__)
    return sorted((each for each in own if each.__qualname__ != _MADE), key=_last_line)


def _last_line(cls: type) -> tuple[int, int]:
    """A name that is defined again keeps its old place among a module's names."""
    methods = (each for base in cls.__mro__ for each in vars(base).values())
    own = (e for e in methods if inspect.isfunction(e) and e.__module__ == cls.__module__)
    return max((each.__code__.co_firstlineno for each in own), default=0), len(cls.__mro__)


def can_call(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except (TypeError, ValueError):
        return False
    return True


def bare_function(module: ModuleType) -> tuple[str, Any] | None:
    """Its `guess` or its `play`, with that name."""
    found = {name: vars(module)[name] for name in FUNCTIONS if can_call(vars(module).get(name), 1)}

    def line(name: str) -> int:
        function = inspect.unwrap(found[name])
        own = inspect.isfunction(function) and function.__module__ == module.__name__
        return function.__code__.co_firstlineno if own else 0

    return one_function({name: found[name] for name in sorted(found, key=line)})


def one_function(found: Mapping[str, Any], owner: type = object) -> tuple[str, Any] | None:
    """The solver among a `guess` and a `play`, which are in the order of their definitions."""
    if len(found) < 2:
        return next(iter(found.items()), None)
    is_loop = loop_plays(found["guess"], found["play"], [*found][-1] == "guess", owner)
    name = "play" if is_loop else "guess"
    return name, found[name]


def is_bare_function(value: object) -> bool:
    return not isinstance(value, type | Strategy) and can_call(value, 1)


def class_of_function(function: Callable[..., Any]) -> type[Solver]:
    """The solver of a bare function that is given in Python."""
    name = getattr(function, "__name__", type(function).__name__)
    method = name if name in FUNCTIONS else "play" if is_a_loop(function) else "guess"
    body = function_body(getattr(function, "__globals__", {}), method, function)
    return type(name, (Solver,), {"__module__": function.__module__, **body})


def with_one_method(cls: Any, arguments: Mapping[str, Any], model: Any) -> tuple[Any, Any]:
    """A solver's class and instance (or None), made a loop if `play` and not `guess` is to play."""
    if cls.guess is Solver.guess or cls.play is Solver.play:
        return cls, model
    try:
        trial = cls(**deepcopy(arguments)) if model is None else deepcopy(model)
    except Exception:  # which is reported when the solver is first built
        return cls, model
    names = [name for base in cls.__mro__ for name in reversed(vars(base)) if name in FUNCTIONS]
    methods = {name: getattr(trial, name) for name in reversed(dict.fromkeys(names))}
    chosen = one_function({name: f for name, f in methods.items() if can_call(f, 1)}, cls)
    if chosen is None or chosen[0] == "guess":
        return cls, model

    def play(self: Solver, game: Game) -> Any:
        self.__class__ = cls  # a loop runs on a twin of the solver, which needs its own `guess`
        return self.play(game)

    body = {key: getattr(cls, key) for key in ("__module__", "__qualname__", "__doc__")}
    body |= {"play": play, "guess": Solver.guess, "guess_batch": Solver.guess_batch}
    loop = type(cls.__name__, (cls,), body)
    if model is not None:
        model = copy(model)
        model.__class__ = loop
    return loop, model


def keep_solver(module: ModuleType, module_name: str, base: type, **body: Any) -> type[Solver]:
    """Make a solver class, and keep it in the module, where other processes find it again."""
    cls: type[Solver] = type(base.__name__, (base,), body)
    cls.__module__, cls.__qualname__ = module_name, _MADE
    setattr(module, _MADE, cls)
    return cls


def kept_solver(module: ModuleType) -> type[Solver]:
    solver: type[Solver] = getattr(module, _MADE)
    return solver


def function_body(beside: Mapping[str, Any], name: str, function: Any) -> dict[str, Any]:
    """The class body of a solver that is a bare function. `beside` it are its file's names."""
    claims = beside.get("deterministic") is True
    return {name: staticmethod(function), "__doc__": function.__doc__, "deterministic": claims}


def name_strategies(module: ModuleType, file_name: str) -> None:
    """Give each strategy of a file with no hook a name. A lone one takes the file's."""
    if has_hooks(module):
        return
    for base in (Solver, Codemaker):
        nameless = [each for each in _offered(module, base) if "name" not in vars(each)]
        for each in nameless:
            each.name = each.__name__ if nameless[1:] else file_name
    if not _offered(module, Solver) and (bare := bare_function(module)):
        body = function_body(vars(module), *bare)
        keep_solver(module, module.__name__, Solver, name=file_name, **body)


def _offered(module: ModuleType, base: type) -> list[Any]:
    """A class with no name of its own from which another derives is only a base."""
    own = [each for each in own_classes(module) if is_complete(each, base)]
    bases = {parent for each in own for parent in each.__mro__[1:]}
    return [each for each in own if "name" in vars(each) or each not in bases]


class Found:
    """Stands in for the hooks of a file that has none."""

    def __init__(self, solvers: list[Any], codemakers: list[Any]) -> None:
        self._solvers, self._codemakers = solvers, codemakers

    @classmethod
    def of(cls, module: ModuleType) -> "Found":
        """After `name_strategies`."""
        solvers = [kept_solver(module)] if _MADE in vars(module) else _offered(module, Solver)
        return cls(solvers, _offered(module, Codemaker))

    @hooks.hookimpl
    def harness_solvers(self) -> list[Any]:
        return self._solvers

    @hooks.hookimpl
    def harness_codemakers(self) -> list[Any]:
        return self._codemakers


def why_no_solver(module: ModuleType) -> str:
    """Why a file offers none, with the remedy."""
    for name, argument in FUNCTIONS.items():
        if inspect.isfunction(function := vars(module).get(name)) and not can_call(function, 1):
            return (
                f'{name} cannot be called with one argument: outside a class, write "def '
                f'{name}({argument}):"'
            )
    for cls in reversed(own_classes(module)):
        if issubclass(cls, Solver):
            return f'{cls.__name__} needs a method "def guess(self, view):"'
        if hasattr(cls, "guess"):
            return (
                f'{cls.__name__} is no solver yet. Write "from harness import Solver" '
                f'and "class {cls.__name__}(Solver):"'
            )
    return f"it has no solver outside its functions and if-blocks. {NO_SOLVER}"
