"""A language model as a solver, behind any endpoint that speaks OpenAI's chat completions."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from harness import Row, Solver, Variant, View, hookimpl, instructions

from ._chosen_code import chosen_code, without_reasoning
from ._endpoint import BaseUrl, Endpoint, KeyVariable
from ._service import Messages, Service

PROMPT = """\
Let us play a code-breaking game. I have a secret code. Find it in as few guesses as you can.

{{ rules }}

You may reason first. End each reply with one line of the form "Guess: CODE".\
"""
_FORM = 'End your reply with one line of the form "Guess: CODE", with nothing after the code.'


class Chat(Solver):
    """Ask a language model, behind an OpenAI-compatible endpoint, for each guess."""

    name = "chat"
    needs_candidates = False

    def __init__(
        self,
        model: str,
        base_url: BaseUrl,
        key_variable: KeyVariable = None,
        prompt: Path | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.model, self.options = model, options or {}
        self.endpoint = Endpoint(base_url, key_variable)
        if own := self.options.keys() & {"model", "messages", "stream"}:
            raise ValueError(f'options cannot hold "{min(own)}", which the solver sets itself')
        self.prompt = PROMPT if prompt is None else _read(Path(prompt))
        _template(self.prompt)
        self.conversation: Messages = []
        self.told: tuple[Row, ...] = ()
        self.code: str | None = None
        """What the last reply gave as its guess."""
        self.was_cut = False
        self.last_size = 0, 0
        """The words of the last request, and the tokens that the server counted in it."""

    def unsupported(self, variant: Variant) -> str | None:
        try:
            self.rules(variant)
        except Exception as error:
            return f"its prompt cannot be filled in ({error})"
        return None

    def rules(self, variant: Variant) -> str:
        return str(_template(self.prompt).render(rules=instructions(variant), variant=variant))

    def prepare(self, variant: Variant) -> tuple[Service, str]:
        return Service(self.endpoint, self.model, self.options), self.rules(variant)

    async def release(self) -> None:  # type: ignore[override]
        await self.prepared[0].close()

    async def guess(self, view: View) -> str:  # type: ignore[override]
        service, rules = self.prepared
        # A server that shortens a conversation keeps these two, so they hold the whole game.
        first, last = _message("system", rules), _message("user", self.news(view, every_row=True))
        messages = [first, *self.conversation, last]
        reply = await service.ask(messages, view.spend)
        size = sum(len(each["content"].split()) for each in messages), reply.prompt_tokens
        if self.conversation and _grew_too_little(self.last_size, size):
            await service.check_nothing_was_dropped(messages, reply, view.spend)

        # Only now does anything change, as a move that fails is asked of this instance again.
        answer = without_reasoning(reply.text)
        self.conversation += [
            _message("user", self.news(view, every_row=False)),
            _message("assistant", answer or "(no answer)"),  # some servers refuse an empty one
        ]
        played = [row.guess for row in view.history]
        choice = chosen_code(answer, view.variant, played, reply.finished)
        if choice.text and choice.text not in view.variant.guesses:
            # An illegal guess is logged, and once tidied, a key in it could not be found.
            masked = self.endpoint.without_key(answer)
            choice = chosen_code(masked, view.variant, played, reply.finished)
        self.code, self.told, self.last_size = choice.text, view.history, size
        self.was_cut = not reply.finished
        view.spend(
            cut_replies=int(reply.finish_reason == "length"),
            unlabelled_replies=int(not choice.labelled),
        )
        view.note(self.endpoint.without_key(reply.as_note()))
        return self.code or ""

    def news(self, view: View, every_row: bool) -> str:
        """What has happened since the model's last reply. In a team, others play rows too."""
        rule, lines = view.variant.feedback_rule, []
        for at, row in enumerate(view.history):
            feedback = f"{row.guess} has {rule.describe(row.feedback)}."
            if at < len(self.told) and row != self.told[at]:
                lines.append(f"Correction of guess {at + 1}: {feedback}")
            elif every_row or at >= len(self.told):
                lines.append(f"Guess {at + 1}: {feedback}")
        if view.rejected and self.code:
            lines.append(f"{self.code[:80]} is illegal: {view.rejected}. {_FORM}")
        elif view.rejected:
            why = "was cut off" if self.was_cut else "has no code that is clearly its one guess"
            lines.append(f"That is illegal: your reply {why}. {_FORM}")
        return "\n".join([*lines, f"Guesses left: {view.guesses_left}. What is your guess?"])


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _grew_too_little(before: tuple[int, int], now: tuple[int, int]) -> bool:
    """Whether a request gained fewer tokens than words. A count that never moves says nothing."""
    words, tokens = now[0] - before[0], now[1] - before[1]
    return now[1] > 0 and tokens != 0 and tokens < words


def _read(path: Path) -> str:
    try:
        return _decode(path.read_bytes())
    except OSError as error:
        raise ValueError(f"prompt: cannot read {path} ({error.strerror})") from None


@lru_cache(maxsize=64)  # every game reads the prompt
def _decode(data: bytes) -> str:
    from chardet import EncodingEra, detect

    found = detect(data, max_bytes=len(data) + 1, encoding_era=EncodingEra.MODERN_WEB)
    if found["encoding"] is None:
        raise ValueError("prompt: the file is not text. Save it as plain text, best in UTF-8")
    return data.decode(found["encoding"], errors="replace")


@lru_cache(maxsize=64)
def _template(text: str) -> Any:
    from jinja2 import StrictUndefined, TemplateSyntaxError, meta
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(undefined=StrictUndefined)
    try:
        names = meta.find_undeclared_variables(environment.parse(text))
    except TemplateSyntaxError as error:
        raise ValueError(f"prompt: line {error.lineno} is not Jinja: {error.message}") from None
    if unknown := names - {"rules", "variant"}:
        raise ValueError(f'prompt: there is no "{min(unknown)}". It can use rules and variant')
    if "rules" not in names and re.search(r"[{$]rules\b", text):
        raise ValueError("prompt: write {{ rules }}, with two braces, where the rules should stand")
    return environment.from_string(text)


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Chat]
