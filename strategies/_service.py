"""Asking a chat server, and what each of its failures means for the game and the matchup."""

import re
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any

from harness import Unavailable

from ._completion import Cause, Reply, read_failure, read_reply, retry_after
from ._endpoint import Endpoint

Messages = list[dict[str, str]]
"""The system message with the rules, and then the user's and the model's by turns."""

_REFUSAL_SECONDS = 1.0
_OF_ONE_CONVERSATION = {
    Cause.TOO_LONG: "the conversation has filled the model's context",
    Cause.FILTERED: "the server's content filter refused the conversation",
    Cause.UNEXPLAINED: "the server refuses this conversation, though it answers another",
}


class _Failed(Exception):
    """A request got no reply. `why` has no key in it."""

    def __init__(self, cause: Cause, why: str, wait: float | None = None) -> None:
        self.cause, self.why, self.wait = cause, why, wait


class Service:
    """One client for all open games of a matchup."""

    def __init__(self, endpoint: Endpoint, model: str, options: dict[str, Any]) -> None:
        import asyncio

        self._endpoint, self._model, self._options = endpoint, model, options
        self._client = endpoint.connect()
        self._asked, self._answered = False, asyncio.Event()
        self._has_replied, self._takes_system_role = False, True
        self._refusal = ""
        """Why no request can succeed. None is sent once that is known."""
        if not re.fullmatch("[!-~]*", endpoint.key):
            self._refusal = f"the key in {endpoint.key_variable} has a space or an odd character"

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, messages: Messages, spend: Callable[..., None], **more: Any) -> Reply:
        """The model's reply. What is raised has no key in it, and no cause that might."""
        import asyncio

        try:
            await self._let_one_go_first()
            if self._refusal:
                raise Unavailable(self._refusal, inf)
            return await self._reply_or_cause(messages, spend, self._options | more)
        except asyncio.CancelledError:
            late = "did not answer within limits.move_seconds. A slow model needs more"
            error: Exception = Unavailable(f"{self._endpoint.url} {late}")
        except _Failed as failed:
            error = self._consequence(failed, is_opening=len(messages) == 2)
        finally:
            self._answered.set()
        raise error from None

    async def check_nothing_was_dropped(
        self, messages: Messages, reply: Reply, spend: Callable[..., None]
    ) -> None:
        """Pause the matchup if the server counts no fewer tokens without the first exchange.

        Ollama leaves out the oldest messages that do not fit its context, and does not say so.
        """
        limit = (
            "max_completion_tokens" if "max_completion_tokens" in self._options else "max_tokens"
        )
        shorter = await self.ask([messages[0], *messages[3:]], spend, **{limit: 1})
        if shorter.prompt_tokens == reply.prompt_tokens:
            self._refusal = (
                f"{self._endpoint.url} dropped the start of a conversation, and read only "
                f"{reply.prompt_tokens:,} tokens of it. Give the model a longer context: in "
                "Ollama, with OLLAMA_CONTEXT_LENGTH or the model's num_ctx"
            )
            raise Unavailable(self._refusal, inf)

    async def _let_one_go_first(self) -> None:
        """So that a wrong key, which is refused at once, is tried only once."""
        import asyncio

        asked, self._asked = self._asked, True
        if asked:
            with suppress(TimeoutError):
                async with asyncio.timeout(_REFUSAL_SECONDS):
                    await self._answered.wait()

    async def _reply_or_cause(
        self, messages: Messages, spend: Callable[..., None], options: dict[str, Any]
    ) -> Reply:
        """An unexplained refusal is blamed on a conversation only if a harmless one is answered.

        That one has two turns, since some settings fail from every game's second request on. It has
        the same options, since a limit of one token can hide a fault in them, or be refused itself.
        """
        try:
            return await self._in_a_form_it_takes(messages, spend, options)
        except _Failed as failed:
            if failed.cause is not Cause.UNEXPLAINED:
                raise
            if len(messages) == 2:
                raise _Failed(Cause.WRONG_SETTINGS, failed.why) from None
        rules, opening = messages[:2]
        harmless = [rules, opening, {"role": "assistant", "content": "I am ready."}, opening]
        try:
            await self._in_a_form_it_takes(harmless, spend, options)
        except _Failed as failed:
            if failed.cause in _OF_ONE_CONVERSATION:
                raise _Failed(Cause.WRONG_SETTINGS, failed.why) from None
            raise
        # The fault may have been one that passed in the meantime.
        return await self._in_a_form_it_takes(messages, spend, options)

    async def _in_a_form_it_takes(
        self, messages: Messages, spend: Callable[..., None], options: dict[str, Any]
    ) -> Reply:
        """Some models, such as Gemma, take no system message. Their rules open the user's first."""
        if self._takes_system_role:
            try:
                return await self._request(messages, spend, options)
            except _Failed as failed:
                if failed.cause is not Cause.NO_SYSTEM_ROLE:
                    raise
            self._takes_system_role = False
        rules, first, *rest = messages
        opening = {"role": "user", "content": f"{rules['content']}\n\n{first['content']}"}
        return await self._request([opening, *rest], spend, options)

    async def _request(
        self, messages: Messages, spend: Callable[..., None], options: dict[str, Any]
    ) -> Reply:
        from openai import APIConnectionError, APIStatusError

        url = self._endpoint.url
        try:
            response: Any = await self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=messages,  # type: ignore[arg-type]
                extra_body=options,
            )
        except APIConnectionError as error:
            why = self._in_short(str(error.__cause__ or "") or str(error))
            raise _Failed(Cause.OUTAGE, f"cannot reach {url}: {why}") from None
        except APIStatusError as error:
            response, what = error.response, f"answered {error.status_code}"
        else:
            what = "sent no chat completion, but"
            if reply := read_reply(response.text):
                spend(**reply.spent)
                if not reply.interrupted:
                    self._has_replied = True
                    return reply
                what = f'broke off its reply ("{reply.finish_reason}")'
        failure = read_failure(response.status_code, response.text)
        why = f"{url} {what}: {self._in_short(failure.message)}"
        raise _Failed(failure.cause, why, retry_after(response.headers))

    def _in_short(self, text: str) -> str:
        return " ".join(self._endpoint.without_key(text).split())[:240].rstrip(".")

    def _consequence(self, failed: _Failed, is_opening: bool) -> Exception:
        """An outage is waited for, a refused conversation ends its game, and the rest pause all."""
        if failed.cause is Cause.OUTAGE:
            return Unavailable(failed.why, failed.wait)
        # All games open alike, so a server that has never taken the opening would end every one.
        if failed.cause in _OF_ONE_CONVERSATION and (self._has_replied or not is_opening):
            return RuntimeError(f"{_OF_ONE_CONVERSATION[failed.cause]}: {failed.why}")
        self._refusal = f"{failed.why}. {self._remedy(failed.cause)}"
        return Unavailable(self._refusal, inf)

    def _remedy(self, cause: Cause) -> str:
        match cause:
            case Cause.WRONG_KEY:
                return self._endpoint.advice_on_key()
            case Cause.NO_CREDIT:
                return "The account's credit has run out. Add some"
            case Cause.TOO_LONG:
                return (
                    "Not even a game's first request fits. Lower max_tokens in options, or give "
                    "the model a longer context"
                )
            case Cause.FILTERED:
                return "The content filter refuses a game's first request. Reword the prompt"
        return f'Check the model "{self._model}", base_url (most end in /v1) and options'
