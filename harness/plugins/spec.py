"""A spec: a strategy class with its parameters, from which each game gets a fresh instance."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import sha256
from inspect import isawaitable, iscoroutinefunction
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from harness.extras import lacking_for
from harness.game.clock import clock
from harness.game.errors import HarnessError
from harness.game.masking import never_show
from harness.game.printing import printable
from harness.game.spelling import fold
from harness.game.strategy import Codemaker, Solver, Strategy, why_unsupported
from harness.game.variant import Variant
from harness.plugins.credentials import credentials_in, mask_environment, masked
from harness.plugins.finding import class_of_function, is_bare_function, with_one_method
from harness.plugins.parameters import validate
from harness.plugins.registry import Kind, Registry, installed
from harness.plugins.values import Invalid, Problem, shown
from harness.plugins.waiting import games_at_once, let_plain_code_call, wait_for
from harness.search.asking import independent_copy

S = TypeVar("S", bound=Strategy)

MAX_LABEL = 100


@dataclass(frozen=True)
class Scope:
    """Where names are looked up, and where relative paths start."""

    registry: Registry = field(default_factory=installed)
    folder: Path = field(default_factory=Path.cwd)


class Spec(Generic[S]):
    kind: ClassVar[Kind]
    base: ClassVar[type[Strategy]]

    def __init__(
        self, cls: type[S], arguments: dict[str, Any], label: str, use: str, model: S | None = None
    ) -> None:
        self.cls, self.arguments, self.label = cls, arguments, label
        self.use = use
        """The qualified name, or "" for a class or instance given in Python."""
        self._model = model
        self._hosts: dict[Variant, S] = {}
        self._last: tuple[Variant, S] | None = None
        self._awaited = ""
        """The name of the coroutine that gives its guesses, if one does."""
        never_show(text for _, text in credentials_in(arguments))

    @classmethod
    def of(cls, entry: Any, scope: Scope | None = None) -> Self:
        """The spec of a name, a mapping with `use`, a class, an instance or a bare function."""
        if isinstance(entry, cls):
            return entry
        keys = dict(entry) if isinstance(entry, Mapping) else {"use": entry}
        own = {
            fold(str(key)): keys.pop(key)
            for key in list(keys)
            if fold(str(key)) in ("use", "label")
        }
        use: Any = own.get("use")
        model: Any = None
        scope = scope or Scope()
        if cls.base is Solver and is_bare_function(use):
            use = class_of_function(use)
        if isinstance(use, str):
            try:
                offer = scope.registry.find(cls.kind, use)
            except HarnessError as error:
                raise Invalid([Problem(use, str(error))]) from None
            strategy, qualified = offer.value, offer.qualified
            if lack := lacking_for(qualified):
                raise Invalid([Problem(use, lack)])
            name = offer.name if fold(use) == fold(offer.name) else qualified
        elif isinstance(use, cls.base) or (isinstance(use, type) and issubclass(use, cls.base)):
            strategy, model = (use, None) if isinstance(use, type) else (type(use), use)
            offers = (each for each in scope.registry.offers if each.value is use)
            name, qualified = (
                strategy.name or strategy.__name__,
                next((each.qualified for each in offers), ""),
            )
        else:
            wrong = '"use" is missing' if use is None and keys else f"this is {shown(use)}"
            message = f"a {cls.kind} is written as NAME or {{use: NAME, ...}}, but {wrong}."
            raise Invalid([Problem(entry, message)])
        if model is not None and keys:
            raise HarnessError(
                f'the {cls.kind} "{name}" is an instance, which takes no parameters.'
            )
        arguments, given = dict[str, Any](), list[str]()
        if model is None:
            owner = f'the {cls.kind} "{name}"'
            arguments, given = validate(strategy, keys, owner, entry, scope, Spec)
        label = own.get("label")
        label = (
            label_with(name, {key: brief(masked(arguments[key], key)) for key in given})
            if label is None
            else read_label(label)
        )
        if cls.base is Solver:
            strategy, model = with_one_method(strategy, arguments, model)
        return cls(strategy, arguments, label, qualified, model)

    def build(self) -> S:
        """A fresh instance for which `prepare` has not run."""
        if self._model is not None:
            return independent_copy(self._model) or _copy_by_pickling(self._model)
        if self._mutable:
            return self.cls(**self.arguments | deepcopy(self._mutable))
        return self.cls(**self.arguments)

    @cached_property
    def _mutable(self) -> dict[str, Any]:
        """The arguments of which each game needs its own copy."""
        return {key: value for key, value in self.arguments.items() if _needs_copy(value)}

    def create(self, variant: Variant) -> S:
        """A fresh instance for one game. The first call for a variant runs `prepare`."""
        if self._last is None or self._last[0] is not variant:
            self._last = variant, self._host(variant)
        host, strategy = self._last[1], self.build()
        vars(strategy).update(prepared=host.prepared, _shared=host._shared)
        if self._awaited:
            let_plain_code_call(strategy, self._awaited)
        return strategy

    @cached_property
    def may_wait(self) -> bool:
        """Whether it is a solver with `async def guess`, or with `guess_async`."""
        guess = getattr(self.cls, "guess", None)
        return iscoroutinefunction(guess) or iscoroutinefunction(_twin_of_guess(self.cls))

    def _host(self, variant: Variant) -> S:
        if variant not in self._hosts:
            host: Any = self.build()
            prepare = host.prepare
            if self.may_wait and iscoroutinefunction(host.guess):
                self._awaited = "guess"
            elif self.may_wait and (games := games_at_once.get()):
                self._awaited = "guess_async"
                if hasattr(host, "prepare_async"):
                    prepare = partial(host.prepare_async, games=games)
            with clock.paused():
                vars(host).update(prepared=prepare(variant), _shared={})
            mask_environment()  # it may have loaded a .env file
            self._hosts[variant] = host
        return self._hosts[variant]

    def unsupported(self, variant: Variant) -> str | None:
        """Why the strategy cannot play `variant`, or None if it can."""
        return why_unsupported(self.build(), variant)

    def release(self) -> None:
        """Run `release` wherever `prepare` has run, here and in the specs among the parameters."""
        for spec in self.walk():
            hosts, spec._hosts, spec._last = spec._hosts, {}, None
            for host in hosts.values():
                if isawaitable(released := host.release()):
                    wait_for(released)

    def walk(self) -> Iterator["Spec[Any]"]:
        """This spec, and all that are nested in its parameters."""
        yield self
        waiting = list((self.arguments if self._model is None else vars(self._model)).values())
        while waiting:
            value = waiting.pop()
            if isinstance(value, Spec):
                yield from value.walk()
            elif isinstance(value, list | tuple | dict):
                waiting += value.values() if isinstance(value, dict) else value

    @property
    def written(self) -> dict[str, Any]:
        """The entry as plain data, as a config would hold it."""
        use = self.use or f"python:{self.cls.__qualname__}"
        parameters: dict[str, Any] = json.loads(
            json.dumps(masked(self.arguments), default=_as_data, skipkeys=True)
        )
        return {"use": use, "label": self.label, **parameters}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_hosts": {}, "_last": None, "_awaited": ""}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        never_show(text for _, text in credentials_in(self.arguments))

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(
            lambda entry, info: cls.of(entry, info.context), metadata={"strategy": cls.kind}
        )


class SolverSpec(Spec[Solver]):
    """A solver as a parameter of another strategy, written as in a config."""

    kind, base = "solver", Solver


class CodemakerSpec(Spec[Codemaker]):
    """A codemaker as a parameter of another strategy, written as in a config."""

    kind, base = "codemaker", Codemaker


SPECS: dict[str, type[Spec[Any]]] = {"solver": SolverSpec, "codemaker": CodemakerSpec}


def _twin_of_guess(cls: type) -> Any:
    """`guess_async`, unless a subclass has since changed `guess`."""
    owners = (vars(each) for each in cls.__mro__ if vars(each).keys() & {"guess", "guess_async"})
    return next((each.get("guess_async") for each in owners), None)


def _copy_by_pickling(model: S) -> S:
    """For an instance that holds a closure. What cannot be pickled, such as a lock, is shared."""
    import cloudpickle

    try:
        return cloudpickle.loads(cloudpickle.dumps(model))  # type: ignore[no-any-return]
    except Exception:
        return deepcopy(model)


def _needs_copy(value: object) -> bool:
    try:
        return not isinstance(value, Path) and deepcopy(value) is not value
    except Exception:  # a connection or a lock, which is there to be shared
        return isinstance(value, list | dict | set)


def _as_data(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    return (
        value.written if isinstance(value, Spec) else to_jsonable_python(value, fallback=_kind_of)
    )


def _kind_of(value: object) -> str:
    return f"python:{type(value).__qualname__}"


def given_in_python(written: Any) -> bool:
    """Whether written entries stand for a class or a value that only a Python session had."""
    if isinstance(written, dict | list):
        return any(map(given_in_python, written.values() if isinstance(written, dict) else written))
    return isinstance(written, str) and written.startswith("python:")


def read_label(label: object) -> str:
    """A label as the user gave it, checked."""
    text = str(label).strip() if isinstance(label, str | int | float) else ""
    if not 0 < len(text) <= MAX_LABEL:
        message = f"a label is text of 1 to {MAX_LABEL} characters, not {shown(label)}."
        raise Invalid([Problem(label, message)])
    return text.encode(errors="backslashreplace").decode()


def label_with(name: str, parameters: Mapping[str, str]) -> str:
    """A readable label such as `forgetful(memory=2)`, from values that are `brief`."""
    listed = ", ".join(f"{key}={value}" for key, value in parameters.items())
    if len(name) + len(listed) + 2 > MAX_LABEL:
        name, mark = name[:40], sha256(ascii(listed).encode()).hexdigest()[:6]
        listed = f"{listed[:40]}...{mark}"
    return f"{name}({listed})" if listed else name


def brief(value: Any) -> str:
    """A parameter's value as a label shows it."""
    if isinstance(value, Spec):
        return value.label
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(brief, value))}]"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {brief(each)}' for key, each in value.items())}}}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Path):
        return value.name
    return printable(str(value if isinstance(value, str | int | float | None) else _as_data(value)))
