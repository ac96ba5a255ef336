"""What a chat server answered: a model's reply, or a failure and whose fault it is."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from time import time
from typing import Any


class Cause(Enum):
    OUTAGE = auto()
    NO_CREDIT = auto()
    WRONG_KEY = auto()
    WRONG_SETTINGS = auto()
    NO_SYSTEM_ROLE = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    UNEXPLAINED = auto()
    """A bad request, which may be due to the settings or to this one conversation."""


_BY_CODE = {
    "rate_limit_exceeded": Cause.OUTAGE,
    "insufficient_quota": Cause.NO_CREDIT,
    "invalid_api_key": Cause.WRONG_KEY,
    "model_not_found": Cause.WRONG_SETTINGS,
    "unknown_parameter": Cause.WRONG_SETTINGS,
    "unsupported_parameter": Cause.WRONG_SETTINGS,
    "context_length_exceeded": Cause.TOO_LONG,
    "exceed_context_size_error": Cause.TOO_LONG,  # llama.cpp
    "content_filter": Cause.FILTERED,  # Azure
    "content_policy_violation": Cause.FILTERED,
    "invalid_prompt": Cause.FILTERED,  # OpenAI's reasoning models
}
# For servers that give every refused request the same code, as vLLM, Gemini and Anthropic do.
_BY_TEXT = {
    r"context[ _](length|size|window)|prompt is too long|exceeds the maximum number of tokens": (
        Cause.TOO_LONG
    ),
    r"credit balance is too low": Cause.NO_CREDIT,
    r"system (role|message)|role\b.*\bsystem|developer instruction|roles must alternate": (
        Cause.NO_SYSTEM_ROLE
    ),
}
_INTERRUPTED = ("error", "abort", "aborted", "insufficient_system_resource")
_UNFINISHED = {
    "length": "[the reply reached its limit of tokens]",
    "content_filter": "[the server's content filter stopped the reply]",
}


@dataclass(frozen=True)
class Failure:
    cause: Cause
    message: str
    """In the server's own words, which may repeat the key."""


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str
    finish_reason: str
    prompt_tokens: int
    reply_tokens: int
    tokens: int

    @property
    def interrupted(self) -> bool:
        """Whether the server gave up on it, for reasons of its own."""
        return self.finish_reason in _INTERRUPTED

    @property
    def finished(self) -> bool:
        return self.finish_reason not in _UNFINISHED

    @property
    def spent(self) -> dict[str, int]:
        if not self.tokens:
            return {"uncounted_replies": 1}
        return {"tokens": self.tokens, "reply_tokens": self.reply_tokens}

    def as_note(self) -> str:
        lines = [self.text or "[an empty reply]"]
        if not self.finished:
            lines.append(_UNFINISHED[self.finish_reason])
        if self.reasoning:
            lines += ["[reasoning]", self.reasoning]
        return "\n".join(lines)


def read_reply(body: str) -> Reply | None:
    """None for what is no answer at all, such as a proxy's page or an error with status 200."""
    try:
        data = json.loads(body)
        choice, usage = data["choices"][0], data.get("usage") or {}
        message = choice["message"]
        text = message.get("content") or message.get("refusal") or ""
        if isinstance(text, list):  # parts of other types hold reasoning
            text = "".join(part["text"] for part in text if part.get("type", "text") == "text")
        reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
        read = int(usage.get("prompt_tokens") or 0)
        written = int(usage.get("completion_tokens") or 0)
        total = int(usage.get("total_tokens") or read + written)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return Reply(str(text), str(reasoning), str(choice.get("finish_reason")), read, written, total)


def read_failure(status: int, body: str) -> Failure:
    """The cause goes by the error's code, then by the status, and only then by the text."""
    error = _error_in(body)
    message = str(error.get("message") or error.get("detail") or body or "no reason")
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    for code in (error.get("code"), error.get("type"), metadata.get("error_type")):
        if cause := _BY_CODE.get(str(code)):
            return Failure(cause, message)
    if status == 200 and isinstance(error.get("code"), int):
        status = error["code"]  # OpenRouter sends 200 before it has asked the model
    if status == 403 and metadata.keys() & {"reasons", "flagged_input"}:  # OpenRouter's moderation
        return Failure(Cause.FILTERED, message)
    if status == 500 and "exceeds the available context size" in message:  # llama.cpp
        return Failure(Cause.TOO_LONG, message)
    if cause := _by_status(status):
        return Failure(cause, message)
    text = f"{message} {metadata.get('raw', '')}"  # OpenRouter passes a provider's error on there
    causes = (cause for words, cause in _BY_TEXT.items() if re.search(words, text, re.IGNORECASE))
    otherwise = Cause.UNEXPLAINED if status in (400, 422) else Cause.WRONG_SETTINGS
    return Failure(next(causes, otherwise), message)


def _by_status(status: int) -> Cause | None:
    if status < 400 or status in (408, 409, 429) or status >= 500:
        return Cause.OUTAGE
    return {
        401: Cause.WRONG_KEY,
        402: Cause.NO_CREDIT,
        403: Cause.WRONG_KEY,
        404: Cause.WRONG_SETTINGS,
        413: Cause.TOO_LONG,
    }.get(status)


def _error_in(body: str) -> dict[str, Any]:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        data = json.loads(body)
        if isinstance(data, list):  # Gemini
            data = data[0]
        if data.get("choices"):  # OpenRouter, when the reply had begun
            data = data["choices"][0]
        error = data.get("error") or data
        return error if isinstance(error, dict) else {"message": error}
    return {}


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds for which the server asks to be left alone."""
    from email.utils import parsedate_to_datetime

    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time()
    return None
