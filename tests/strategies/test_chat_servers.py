"""`chat` against the ways in which real servers fail, refuse and shorten a conversation."""

from math import inf

import pytest
from chat_server import completion, in_turn, play_letters, refusal, serving

import harness
from harness import Unavailable, play_game

MODERATED = {"reasons": ["violence"], "flagged_input": "code-breaking"}
GEMINI = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
TOO_LONG = {
    "OpenAI": refusal(400, "Your input is too large.", code="context_length_exceeded"),
    "vLLM": (400, {"object": "error", "message": "The maximum context length is 8 tokens."}, {}),
    "llama.cpp": refusal(400, code=400, type="exceed_context_size_error"),
    "llama.cpp, as 500": refusal(500, "the request exceeds the available context size"),
    "Gemini": (400, [{"error": {"code": 400, "message": GEMINI}}], {}),
    "OpenRouter": refusal(400, "Provider returned error", code=400, metadata={"raw": GEMINI}),
}
FILTERED = {
    "Azure": refusal(400, "The response was filtered.", code="content_filter"),
    "moderation": refusal(403, code=403, metadata=MODERATED),
    "late moderation": refusal(200, code=403, metadata=MODERATED),
}
UNEXPLAINED = {
    "vLLM": refusal(400, "The prompt is longer than the maximum model length of 8.", code=400),
    "TGI": (422, {"error": "`inputs` tokens + `max_new_tokens` must be <= 8."}, {}),
    "xAI": (400, {"error": "This model's maximum prompt length is 8."}, {}),
    "DeepSeek": refusal(400, "Content Exists Risk", code="invalid_request_error"),
}


@pytest.fixture
def server():
    with serving() as server:
        yield server


def run(server, secrets):
    config = {"solvers": [server.entry()], "codemakers": [{"use": "fixed", "secrets": secrets}]}
    return harness.run({"games": len(secrets), **config}, "out", workers=1, report=False)


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        ((429, {"error": {"message": "Slow down."}}, {"Retry-After": 7}), 7),
        ((429, "", {"Retry-After-Ms": 250, "Retry-After": 1}), 0.25),
        ((503, "<html>", {"Retry-After": "soon"}), None),
        ((408, "", {}), None),
        (None, None),
        ("<html>", None),
        ({"error": {"message": "overloaded"}}, None),
        ({"choices": []}, None),
        (completion("ABCD", "error"), None),
        (completion("ABCD", "abort"), None),
        (completion("ABCD", "insufficient_system_resource"), None),
        (refusal(413, "Too large for this context window.", code="rate_limit_exceeded"), None),
        (refusal(429, "You exceeded your current quota.", status="RESOURCE_EXHAUSTED"), None),
    ],
)
def test_an_outage_is_unavailable_after_one_call(server, answer, wait):
    server.script = in_turn(answer)
    with pytest.raises(Unavailable) as raised:
        play_game(server.entry())
    assert (raised.value.retry_after, len(server.requests)) == (wait, 1)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (refusal(404, "No such model."), 'Check the model "large"'),
        (refusal(400, "Unknown: context_size.", code="unknown_parameter"), "and options"),
        (refusal(403, "Not in your region.", code=403), "key_variable"),
        (refusal(429, code="insufficient_quota"), "credit has run out"),
        (refusal(429, type="insufficient_quota", code=None), "credit has run out"),
        (refusal(402, "Insufficient Balance"), "credit has run out"),
        (refusal(200, code=402), "credit has run out"),
        (refusal(400, "Your credit balance is too low."), "credit has run out"),
    ],
)
def test_what_no_waiting_mends_pauses_at_once_with_advice(server, answer, advice):
    server.script = in_turn(completion("ABCD"), answer)
    with pytest.raises(Unavailable, match=advice) as raised:
        play_game(server.entry(), "FEDC")
    assert (raised.value.retry_after, len(server.requests)) == (inf, 2)


@pytest.mark.parametrize("name", [*TOO_LONG, *FILTERED])
def test_a_refused_conversation_is_an_error_of_its_game(server, name):
    server.script = in_turn(completion("ABCD"), (TOO_LONG | FILTERED)[name])
    cause = "filled the model's context" if name in TOO_LONG else "content filter refused"
    with pytest.raises(RuntimeError, match=cause):
        play_game(server.entry(), "FEDC")


@pytest.mark.parametrize("name", UNEXPLAINED)
def test_so_is_one_refused_for_no_known_cause_while_another_is_answered(server, name):
    refused = UNEXPLAINED[name]
    server.script = in_turn(completion("ABCD"), refused, completion("BCDE"), refused)
    with pytest.raises(RuntimeError, match="refuses this conversation"):
        play_game(server.entry(options={"max_tokens": 50}), "FEDC")
    assert server.requests[2]["max_tokens"] == 50 and "ABCD has" not in str(server.requests[2])


@pytest.mark.parametrize(
    ("answer", "advice", "wait"),
    [
        (refusal(400, "Unknown option."), "and options", inf),
        (TOO_LONG["OpenAI"], "and options", inf),
        (refusal(402), "credit has run out", inf),
        (refusal(503), "answered 503", None),
    ],
)
def test_no_game_is_lost_if_a_harmless_conversation_fails_too(server, answer, advice, wait):
    server.script = in_turn(completion("ABCD"), refusal(400, "Unknown option."), answer)
    with pytest.raises(Unavailable, match=advice) as raised:
        play_game(server.entry(), "FEDC")
    assert (raised.value.retry_after, len(server.requests)) == (wait, 3)


@pytest.mark.parametrize("most", [0, 2])
def test_no_game_is_lost_to_a_server_that_refuses_every_game_alike(server, most):
    server.script = lambda request: (
        refusal(400) if len(request["messages"]) > most else play_letters(request)
    )
    with pytest.raises(Unavailable, match="and options"):
        play_game(server.entry(), "FEDC")


def test_no_game_is_lost_to_a_refusal_that_passes(server):
    server.script = in_turn(completion("ABCD"), refusal(400), *map(completion, ["BCDE", "FEDC"]))
    assert [row.guess for row in play_game(server.entry(), "FEDC").history] == ["ABCD", "FEDC"]


def test_the_other_games_go_on_after_a_refused_conversation(server):
    def script(request):
        refused = "ABCD has 3 exact" in request["messages"][-1]["content"]
        return FILTERED["moderation"] if refused else play_letters(request)

    server.script = script
    found = run(server, ["FEDC", "ABCE", "BADC"])
    assert (found.status, found.games.outcome.tolist()) == ("complete", ["won", "error", "won"])


@pytest.mark.parametrize(
    ("answer", "advice"), [(TOO_LONG["vLLM"], "Lower max_tokens"), (FILTERED["Azure"], "Reword")]
)
def test_no_game_is_scored_if_the_request_that_opens_them_all_is_refused(server, answer, advice):
    server.script = in_turn(answer)
    with pytest.raises(Unavailable, match=advice):
        play_game(server.entry())


def test_a_model_without_a_system_role_is_told_the_rules_by_the_user(server):
    def script(request):
        if request["messages"][0]["role"] == "system":
            return refusal(400, "System role not supported")
        return play_letters(request)

    server.script = script
    game = play_game(server.entry(), "FEDC")
    assert game.outcome == "won" and len(server.requests) == game.guesses + 1
    rules = harness.instructions(harness.variant("letters"))
    assert rules in server.requests[-1]["messages"][0]["content"]


def tokens_in(messages):
    return sum(4 + len(each["content"]) // 3 for each in messages)


def like_ollama(context, counts=True):
    """Drops the oldest messages until the rest fit, but keeps the system's and the last."""

    def script(request):
        kept = list(request["messages"])
        while tokens_in(kept) > context and len(kept) > 2:
            del kept[1 if kept[0]["role"] == "system" else 0]
        reply = play_letters({**request, "messages": kept})
        reply["usage"] = {"prompt_tokens": tokens_in(kept)} if counts else None
        return reply

    return script


def test_a_game_whose_start_was_dropped_is_played_again_with_a_longer_context(server, command):
    server.script = like_ollama(10_000)
    whole = play_game(server.entry(), "FEDC")
    assert len(server.requests) == whole.guesses > 3
    server.script = like_ollama(tokens_in(server.requests[1]["messages"]))
    found = run(server, ["FEDC"])
    assert (found.status, len(found.games)) == ("partial", 0)
    assert "OLLAMA_CONTEXT_LENGTH" in (found.folder / "run.log").read_text()
    server.script = like_ollama(10_000)
    command("resume", "out", "--no-report")
    assert harness.load("out").game(0).history == whole.history


def test_the_rules_and_every_row_reach_the_model_even_if_dropping_cannot_be_seen(server):
    server.script = like_ollama(0, counts=False)
    assert play_game(server.entry(), "FEDC").history == play_game("first", "FEDC").history
    rules = harness.instructions(harness.variant("letters"))
    assert all(rules in each["messages"][0]["content"] for each in server.requests)


def test_a_count_that_falls_for_another_reason_pauses_nothing(server):
    """A router may give each request to another provider, whose template is shorter."""
    sizes = [(500, "ABCD"), (480, "FEDC"), (430, "F")]
    server.script = in_turn(*(completion(text, prompt_tokens=size) for size, text in sizes))
    assert play_game(server.entry(), "FEDC").guesses == 2
    assert server.requests[-1]["max_tokens"] == 1
