"""Reading YAML as people write it: scalars stay text, and everything remembers its line."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from harness.disk import decode
from harness.game.errors import HarnessError
from harness.game.masking import never_show
from harness.game.printing import printable
from harness.game.spelling import fold
from harness.plugins.credentials import credentials_in
from harness.plugins.values import Problem, Text

MAX_BYTES = 256_000
MAX_DEPTH = 32
MAX_VALUES = 50_000  # after aliases are expanded

_TOO_DEEP = f"a config may be nested at most {MAX_DEPTH} levels deep."
_INVISIBLE = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None, "\x1a": None})
_JOINED = re.compile(r"([\w-]+)[:= ]+(.+)")
_CURLY = {"\u201c": "\u201d", "\u2018": "\u2019"}


class Keys(dict[Any, Any]):
    """A mapping from a config file."""

    line = 0


class Items(list[Any]):
    """A list from a config file."""

    line = 0


def like(entry: object, content: Mapping[Any, Any]) -> Keys:
    """A mapping that stands on the same line as `entry`."""
    keys = Keys(content)
    keys.line = getattr(entry, "line", 0)
    return keys


class ConfigError(HarnessError):
    """Everything that is wrong with a config, a line each."""

    def __init__(self, place: str, problems: list[Problem]) -> None:
        lines = sorted(
            (getattr(each.at, "line", 0), at, each.message) for at, each in enumerate(problems)
        )
        found = dict.fromkeys(
            f"{place}{f':{line}' if line else ''}: {text}" for line, _, text in lines
        )
        more = [f"... and {len(found) - 50} more."] if len(found) > 50 else []
        super().__init__("\n".join([*list(found)[:50], *more]))

    def __reduce__(self) -> tuple[Any, ...]:
        return HarnessError, self.args


def read_file(path: Path, place: str, problems: list[Problem] | None = None) -> Any:
    """The data in a YAML file; see `read_text`."""
    try:
        with path.open("rb") as file:
            data = file.read(4 * MAX_BYTES + 8)
    except OSError as error:
        raise HarnessError(f"{place}: cannot read it: {error.strerror}.") from None
    return read_text(decode(data), place, problems)


def read_text(text: str, place: str, problems: list[Problem] | None = None) -> Any:
    """Nested `Keys`, `Items`, `Text` and None.

    Duplicate keys join `problems`, if it is given, so that they can be reported with the rest.
    """
    if len(text) > MAX_BYTES:
        raise _refuse(place, 0, f"a config may be at most {MAX_BYTES // 1000} kB.")
    text = re.sub("\r\n?", "\n", text).translate(_INVISIBLE)
    builder = _Builder(text, place)
    try:
        data = builder.document()
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text, place) from None
    except (yaml.YAMLError, UnicodeError):
        odd = re.search("[^\t\n -~\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        line = text.count("\n", 0, odd.start() if odd else 0) + 1
        raise _refuse(place, line, "this is not plain text. Save the file as UTF-8 text.") from None
    if problems is not None:
        problems += builder.problems
    elif builder.problems:
        raise ConfigError(place, builder.problems)
    return data


class _Builder:
    """Builds data from the parser's events, which lets limits stop a hostile file early."""

    def __init__(self, text: str, place: str) -> None:
        self.problems: list[Problem] = []
        self._place = place
        self._events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._deepest = 0

    def document(self) -> Any:
        data = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                another = self._value(event, 0)
                if data is not None and another is not None:
                    raise self._refuse(event, "a config is one document. Remove the --- above.")
                data = another if data is None else data
        return data

    def _value(self, event: Any, depth: int) -> Any:
        before, deepest, self._deepest = self._values, self._deepest, depth
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refuse(
                    event, f"*{event.anchor} has no &{event.anchor} that ends above it."
                )
            value, size, height = self._anchors[event.anchor]
            self._count(event, size, depth + height)
        else:
            self._count(event, 1, depth)
            value = self._build(event, depth)
            if value is not None:
                value.line = event.start_mark.line + 1
            if event.anchor:
                self._anchors[event.anchor] = value, self._values - before, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values, self._deepest = self._values + values, max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._refuse(event, _TOO_DEEP)
        if self._values > MAX_VALUES:
            raise self._refuse(
                event, f"a config may hold at most {MAX_VALUES:,} values, with aliases expanded."
            )

    def _build(self, event: Any, depth: int) -> Any:
        if event.tag and not re.fullmatch(
            "tag:yaml.org,2002:(str|int|float|bool|seq|map)", event.tag
        ):
            raise self._refuse(
                event, 'tags are not supported. Put text that starts with "!" in quotes.'
            )
        if isinstance(event, yaml.ScalarEvent):
            return _scalar(event)
        values = []
        while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
            values.append(self._value(inner, depth + 1))
        if isinstance(event, yaml.SequenceStartEvent):
            return Items(values)
        return self._mapping(event, values)

    def _mapping(self, event: Any, values: list[Any]) -> Keys:
        own: dict[str, tuple[Text, Any]] = {}
        merged: dict[str, tuple[Text, Any]] = {}
        for key, value in zip(values[::2], values[1::2], strict=True):
            if not isinstance(key, Text):
                raise self._refuse(event, "a key must be a word, such as solvers.")
            if value is None and (joined := _JOINED.fullmatch(key)):
                name, rest = joined.groups()
                if any(credentials_in(rest, name)):
                    message = f'write "{name}: ...", with a colon and a space.'
                    raise _refuse(self._place, key.line, message)
            if key == "<<" and not key.quoted:
                for source in value if isinstance(value, Items) else [value]:
                    if not isinstance(source, Keys):
                        raise _refuse(self._place, key.line, "<< merges mappings only.")
                    merged = {fold(each): (each, source[each]) for each in source} | merged
            elif fold(key) in own:
                first = own[fold(key)][0].line
                message = f'duplicate key "{printable(key, 60)}", also on line {first}. Keep one.'
                self.problems.append(Problem(key, message))
            else:
                own[fold(key)] = key, value
        return Keys((merged | own).values())

    def _refuse(self, event: Any, message: str) -> ConfigError:
        return _refuse(self._place, event.start_mark.line + 1, message)


def _scalar(event: Any) -> Text | None:
    value, quoted = event.value, bool(event.style or str(event.tag).endswith(":str"))
    if not quoted and value in ("", "~", "null"):
        return None
    if not quoted and len(value) > 1 and _CURLY.get(value[0]) == value[-1]:
        value, quoted = value[1:-1], True
    never_show(each for _, each in credentials_in(value))  # an error may quote it
    text = Text(value)
    text.quoted = quoted
    return text


def _explain(error: yaml.MarkedYAMLError, text: str, place: str) -> ConfigError:
    lines = text.split("\n")
    mark = error.problem_mark or error.context_mark
    line = min(mark.line if mark else 0, len(lines) - 1)
    if sum(map(lines[line].count, "[{")) - sum(map(lines[line].count, "]}")) > MAX_DEPTH:
        # The parser reads ahead, and has a limit too.
        return _refuse(place, line + 1, _TOO_DEEP)
    if re.match(r" *-?\s*\t", lines[line]):
        return _refuse(place, line + 1, "YAML allows no tab here. Indent with spaces.")
    remedy = "Check the indentation, and put text that holds : [ ] { } or , in quotes."
    if start := error.context_mark:
        if text.startswith(("[", "{", "'", '"'), start.index):
            line, remedy = start.line, "Close the bracket or quote that opens here."
        elif isinstance(error, yaml.scanner.ScannerError) and mark and start.line < mark.line:
            line, remedy = start.line, 'Write "key: value", with a colon and a space.'
    return _refuse(place, line + 1, f"this is not valid YAML ({error.problem}). {remedy}")


def _refuse(place: str, line: int, message: str) -> ConfigError:
    return ConfigError(place, [Problem(Text.on(line), message)])
