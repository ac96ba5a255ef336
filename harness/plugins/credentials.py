"""What must not be shown: values of type `SecretStr`, and all that are named or look like keys.

Some names always mean a credential, such as `api_key`. Under others, such as `sort_key` or
`openai_key`, the value decides.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from harness.game.masking import MASK, never_show

_NAME = re.compile(
    r"(?:^|[^a-z])(?:(?:(?:api|access|secret|private|auth|subscription)_?(?:key|token)|credential"
    r"|pass(?:word|wd|phrase)|(?:api|app|client)_?secret|authorization|bearer)s?_?\d*|token|pwd)$"
)
_DOUBTFUL_NAME = re.compile(
    r"(?:(?:key|token|secret|auth|cookie)s?|(?<![a-z])(?:pass|pat|sig|signature))(?![a-z])"
    r"(?!.*(?:file|path|dir|folder)s?$)"
)
_VARIABLE = re.compile(r"_(KEY|SECRET|PAT|PASS)$", re.IGNORECASE)
_ISSUED = re.compile(r"(?:sk-|hf_|gsk_|xai-|gh[pousr]_|github_pat_|AIza)[\w-]{16,}")
_LONG_RUN = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}|[A-Za-z]{32}")
_SWITCH = re.compile(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_PAIR = re.compile(r"([\w-]{1,40})=(?=([^&\s]+))")  # such as --token=... or ...?api_key=...
_HEADER = re.compile(r"([\w-]{1,40}): ?(?=(?:Bearer |Basic )?(\S+))")
_URL_KEY = re.compile(r"[?&](key|auth|sig)=([^&\s]{8,})")
_URL_PASSWORD = re.compile(r"://[^\s/:]*:([^\s/]+)@")


def _in_words(name: str) -> str:
    return re.sub("-|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def names_a_credential(name: str) -> bool:
    """True of `api_key`, `hfToken` and `--password`, but not of `max_tokens` or `secret`."""
    return bool(_NAME.search(_in_words(name)))


def _may_name_a_credential(name: str) -> bool:
    return names_a_credential(name) or bool(_DOUBTFUL_NAME.search(_in_words(name)))


def holds_a_credential(variable: str) -> bool:
    """Whether an environment variable is named like one."""
    named = bool(_VARIABLE.search(variable)) or names_a_credential(variable)
    return named and variable != "PWD"


def mask_environment() -> None:
    """Keep the credentials in environment variables out of all messages."""
    for name, value in os.environ.items():
        if len(value) >= 8 and name != "PWD":
            found = (text for _, text in credentials_in(value, name))
            never_show([value] if holds_a_credential(name) else found)


def credentials_in(value: Any, name: str = "", depth: int = 6) -> Iterator[tuple[str, str]]:
    """The name and the text of each credential in an argument of this name."""
    kind = type(value)
    if hasattr(kind, "get_secret_value"):
        text = value.get_secret_value()
        yield name, text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    elif _is_credential(value, name):
        yield name, str(value)
    elif isinstance(value, str) and name != "label":
        yield from ((inner, value[start:stop]) for (start, stop), inner in _places_in(value))
    elif depth:
        for inner, each in _parts(value, name):
            yield from credentials_in(each, _name_within(name, inner), depth - 1)


def masked(value: Any, name: str = "") -> Any:
    """An argument of this name as it may be shown or stored. A `SecretStr` masks itself."""
    if not any(credentials_in(value, name)) or hasattr(type(value), "get_secret_value"):
        return value
    if _is_credential(value, name):
        return MASK
    if isinstance(value, str):
        shown, done = "", 0
        for (start, stop), _ in sorted(_places_in(value)):
            if start >= done:
                shown += value[done:start] + MASK
            done = max(done, stop)
        return shown + value[done:]
    parts = [(key, masked(each, _name_within(name, key))) for key, each in _parts(value, name)]
    return [each for _, each in parts] if isinstance(value, Sequence | set) else dict(parts)


def _is_credential(value: object, name: str) -> bool:
    if not isinstance(value, str):
        number = type(value) is int and not name.lower().endswith("token")  # as in max_token
        return number and names_a_credential(name)
    if names_a_credential(name):
        return value != ""
    issued = _ISSUED.fullmatch(value) and _LONG_RUN.search(value)
    if (issued or value == MASK) and name != "label":
        return True
    if name == "auth":  # such as me:password, but not a word such as basic
        return bool(re.search(r"[:\s]", value)) or _looks_random(value)
    if name in ("secret", "secrets") and value == value.upper():  # a code of the game
        return False
    return _may_name_a_credential(name) and _looks_random(value)


def _looks_random(text: str) -> bool:
    """True of what services issue, but not of words such as `expected_size_v2`."""
    if not (found := re.fullmatch(r"(?:Bearer )?((?!\w+://)\S+)", text)):
        return False
    mixed = len(text) >= 16 and len(_SWITCH.findall(text)) >= 5
    return mixed or found[1].startswith(("sk-", MASK)) or bool(_LONG_RUN.search(text))


def _places_in(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Where a URL, an option or a header holds a credential, and under which name."""
    if "=" not in (text := text[:2000]) and ":" not in text:
        return
    yield from ((each.span(2), each[1]) for each in _URL_KEY.finditer(text))
    yield from ((each.span(1), "password") for each in _URL_PASSWORD.finditer(text))
    for each in _PAIR.finditer(text):
        if _may_name_a_credential(each[1]) and _is_credential(each[2], each[1]):
            yield each.span(2), each[1]
    for each in _HEADER.finditer(text):  # prose has colons too, so the value always decides
        if _may_name_a_credential(each[1]) and _looks_random(each[2]):
            yield each.span(2), each[1]


def _name_within(outer: str, inner: str) -> str:
    """In `api_keys: {openai: ...}` the value decides."""
    return "key" if _may_name_a_credential(outer) and not _may_name_a_credential(inner) else inner


def _parts(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if hasattr(type(value), "__pydantic_fields__") or is_dataclass(type(value)):
        value = getattr(value, "__dict__", {})
    if isinstance(value, Mapping):
        yield from ((str(key), each) for key, each in value.items())
    elif isinstance(value, list | tuple | set):
        for before, each in zip(["", *value], value, strict=False):
            # In a command, an option names what follows it.
            yield before if isinstance(before, str) and before.startswith("-") else name, each
