"""Turning values as people write them into the types that annotations ask for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from harness.game.errors import HarnessError, did_you_mean, fold, printable

_NUMBER = re.compile(r"[-+]?(\d{1,3}([, _]\d{3})+|\d[\d_]*)?(\.\d+)?([eE][-+]?\d{1,2})?")


class Text(str):
    """A scalar from a config file, not yet given a type."""

    line = 0
    quoted = False


@dataclass(frozen=True)
class Problem:
    """Something wrong with a config. `at` is a piece of it, which may know its line."""

    at: object
    message: str


class Invalid(HarnessError):
    """All the problems with one value."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(problem.message for problem in problems))
        self.problems = problems


def by_known_key(
    given: Mapping[Any, Any], known: Iterable[str], owner: str, problems: list[Problem]
) -> dict[str, tuple[Any, Any]]:
    """Each key as written and its value, under the known key that it spells."""
    spelt = {fold(key): key for key in known}
    found: dict[str, tuple[Any, Any]] = {}
    for written, value in given.items():
        key, shown = spelt.get(fold(str(written))), printable(str(written), 60)
        if key is None:
            remedy = did_you_mean(shown, spelt.values())
            remedy = remedy or f" It takes: {', '.join(spelt.values()) or 'nothing'}."
            problems.append(Problem(written, f'{owner} has no key "{shown}".{remedy}'))
        elif key in found:
            problems.append(Problem(written, f'"{key}" is given twice. Keep one.'))
        else:
            found[key] = written, value
    return found


def read_number(text: str) -> int | float | None:
    """10000, 10_000, 10,000 and 1e4 alike; None if the text is no number."""
    if len(text) > 40 or not _NUMBER.fullmatch(text) or not re.match(r"[-+]?\.?\d", text):
        return None
    if re.match(r"[-+]?0+,", text):  # 0,125 is a decimal comma, not a thousands separator
        return None
    number = Decimal(re.sub("[, _]", "", text))
    return int(number) if number == int(number) else float(number)


def plain(value: Any, guess_types: bool = False) -> Any:
    """The value without line numbers. With `guess_types`, bare scalars become what they seem."""
    if isinstance(value, Mapping):
        return {plain(key): plain(each, guess_types) for key, each in value.items()}
    if isinstance(value, list):
        return [plain(each, guess_types) for each in value]
    if not isinstance(value, Text):
        return value
    if guess_types and not value.quoted:
        if value.lower() in ("true", "false"):
            return value.lower() == "true"
        if not re.match(r"0\d", value) and (number := read_number(value)) is not None:
            return float(number) if "." in value else number
    return str.__str__(value)


def shown(value: object) -> str:
    """A value as a message quotes it."""
    if value is None:
        return "nothing"
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "a mapping"
    return f'"{printable(str(value), 60)}"'


def convert(annotation: Any, value: Any, key: str, at: object = None, context: Any = None) -> Any:
    """`value` as the annotated type. Raises `Invalid`, with problems that name `key`."""
    from pydantic import ValidationError

    if annotation is Any:
        return plain(value, guess_types=True)
    adapter, tried = _adapter(annotation), set()
    holder = [value]
    while True:
        try:
            converted = adapter.validate_python(holder[0], context=context)
            break
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        fresh = [error for error in errors if (error["loc"], error["type"]) not in tried]
        tried |= {(error["loc"], error["type"]) for error in fresh}
        mended = [_mend(holder, (0, *error["loc"]), error) for error in fresh]
        if not any(mended):
            raise Invalid([each for error in errors for each in _explain(error, key, at)][:20])
    if type(converted) is int and isinstance(value, str) and re.fullmatch(r"\d+\.000", value):
        readings = f"{converted} or {converted}000"
        raise Invalid([Problem(at, f'{key}: "{value}" could be {readings}. Write one of those.')])
    return plain(converted, guess_types=True)


@lru_cache(maxsize=1024)
def _cached_adapter(annotation: Any) -> Any:
    from pydantic import ConfigDict, PydanticUserError, TypeAdapter

    config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
    try:
        return TypeAdapter(annotation, config=config)
    except PydanticUserError:  # a model or dataclass, which brings its own settings
        return TypeAdapter(annotation)


def _adapter(annotation: Any) -> Any:
    try:
        return _cached_adapter(annotation)
    except TypeError:
        return _cached_adapter.__wrapped__(annotation)


def _mend(holder: Any, place: tuple[Any, ...], error: Any) -> bool:
    """Rewrite a refused value that is only spelt another way, and say whether that was done."""
    given = error["input"]
    mended: object = None
    if error["type"] in ("list_type", "tuple_type", "set_type", "sequence_str") and given:
        mended = [given]
    elif isinstance(given, str) and error["type"] in ("int_parsing", "float_parsing"):
        mended = read_number(given)
    elif isinstance(given, str) and error["type"] == "literal_error":
        words = re.findall("'([^']*)'", error["ctx"]["expected"])
        mended = next((each for each in words if fold(each) == fold(given)), read_number(given))
    if mended is None:
        return False
    for step in place:  # steps that lead nowhere name the branches of a union
        if step in (range(len(holder)) if isinstance(holder, list) else holder):
            if holder[step] is given or holder[step] == given:
                holder[step] = mended
                return True
            if not isinstance(holder[step], list | dict):
                break
            holder[step] = holder[step].copy()
            holder = holder[step]
    return False


def _explain(error: Any, key: str, at: object) -> list[Problem]:
    given, cause = error["input"], error.get("ctx", {}).get("error")
    at = given if hasattr(given, "line") else at
    if isinstance(cause, Invalid):
        return [
            Problem(each.at if hasattr(each.at, "line") else at, each.message)
            for each in cause.problems
        ]
    if cause is not None:
        return [Problem(at, f"{key}: {cause}")]
    kind = error["type"]
    wanted = {
        "int": "a whole number",
        "float": "a number",
        "bool": "true or false",
        "string": "text",
    }
    message = re.sub("^Input ", "", error["msg"]).replace("a valid ", "a ")
    if kind.endswith(("_parsing", "_type", "_from_float")) and kind.split("_")[0] in wanted:
        message = f"should be {wanted[kind.split('_')[0]]}"
    elif kind in ("too_long", "too_short"):
        bound = "most {max_length}" if kind == "too_long" else "least {min_length}"
        return [Problem(at, f"{key} should list at {bound.format(**error['ctx'])}.")]
    hint = ""
    if kind == "literal_error" and isinstance(given, str):
        hint = did_you_mean(given, re.findall("'([^']*)'", error["ctx"]["expected"]))
    return [Problem(at, f"{key} {message}, not {shown(given)}.{hint}")]
