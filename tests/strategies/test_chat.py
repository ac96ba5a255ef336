"""The solver `chat`, against a scripted server."""

import json
import re
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
from chat_server import completion, in_turn, play_letters, serving

import harness
from harness import HarnessError, Row, SolverSpec, View, extras, play_game

LETTERS = harness.variant("letters")


@pytest.fixture
def server():
    with serving() as server:
        yield server


def run(*solvers, **config):
    return harness.run({"games": 6, "solvers": [*solvers], **config}, workers=1, report=False)


def test_it_plays_under_another_feedback_rule(server):
    server.script = in_turn(*map(completion, ["XXXXX", "BABES", "Guess: abbey"]))
    assert play_game(server.entry(), "ABBEY", "words").guesses == 2
    opening, _, _, illegal, _, marks = (each["content"] for each in server.requests[-1]["messages"])
    assert "G (green)" in opening and "not in the list" in illegal and "BABES has YYGGB" in marks


def test_it_states_the_rules_keeps_the_conversation_and_explains_illegal_guesses(server):
    replies = "<think>FEDC?</think>Hm.", "Guess: AABC", None, "So ABCE", "Line\nGuess: ABCD"
    server.script = in_turn(*map(completion, replies))
    game = play_game(server.entry(options={"temperature": 0, "top_k": 5}), "ABCD")
    assert [turn.kind for turn in game.turns] == ["illegal"] * 3 + ["guess"] * 2
    assert game.turns[1].note == "A is repeated, and repeats are not allowed\nGuess: AABC"
    assert game.turns[-1].note == replies[-1]
    last = server.requests[-1]
    assert (last["temperature"], last["top_k"]) == (0, 5)
    roles = [each["role"] for each in last["messages"]]
    assert roles == ["system"] + ["user", "assistant"] * 4 + ["user"]
    opening, _, first, *said = (each["content"] for each in last["messages"])
    assert harness.instructions(LETTERS) in opening and first == "Hm."
    assert "has no code" in said[0] and "AABC is illegal: A is repeated" in said[2] and said[3]
    assert '"Guess: CODE"' in said[0]
    assert said[-1].startswith("Guess 1: ABCE has 3 exact and 0 misplaced.\nGuesses left: 7.")


def test_it_passes_on_corrections(server):
    spec = SolverSpec.of(server.entry())
    server.script, solver = lambda request: completion("ABCD"), spec.create(LETTERS)
    solver.guess(View(LETTERS, [Row("ABCD", 1, 1)]))
    solver.guess(View(LETTERS, [Row("ABCD", 1, 2), Row("BCDE", 0, 3)]))
    spec.release()
    assert server.requests[-1]["messages"][-1]["content"].startswith(
        "Correction of guess 1: ABCD has 1 exact and 2 misplaced.\nGuess 2: BCDE has 0 exact"
    )


def test_the_note_tells_of_a_truncated_reply_and_holds_its_reasoning(server):
    server.script = in_turn(completion("", "length", reasoning_content="FEDC?"), completion("ABCD"))
    illegal, _ = play_game(server.entry(), "ABCD").turns
    assert illegal.note.endswith("its limit of tokens]\n[reasoning]\nFEDC?")


def test_the_model_is_told_that_its_reply_was_cut_off(server):
    server.script = in_turn(completion("Guess: FEDC is", "length"), completion("ABCD"))
    play_game(server.entry(), "ABCD")
    told = server.requests[-1]["messages"][-1]["content"]
    assert "was cut off" in told and '"Guess: CODE"' in told


def test_a_closing_sentence_changes_no_game(server):
    def chatty(request):
        earlier = request["messages"][-2]["content"].partition("Guess: **")[2][:7]
        reply = play_letters(request)
        reply["choices"][0]["message"]["content"] += f"\nThat should do better than {earlier}."
        return reply

    server.script = chatty
    for secret in ("FEDC", "BADC", "CAFE"):
        assert play_game(server.entry(), secret).history == play_game("first", secret).history


def test_cut_and_unlabelled_replies_are_counted_beside_the_tokens(server, write, command):
    cut = completion("<think>FEDC is ruled out, since", "length")
    server.script = in_turn(cut, *map(completion, ["FEDC", '{"guess": "BCDE"}', "Guess: ABCD"]))
    secret = {"use": "fixed", "secrets": ["ABCD"]}
    write("cup.yaml", json.dumps({"games": 1, "solvers": [server.entry()], "codemakers": [secret]}))
    shown = command("run", "cup.yaml", "--out", "out", "--no-report").stdout
    counters = {"tokens": 400, "reply_tokens": 40, "cut_replies": 1, "unlabelled_replies": 2}
    assert harness.load("out").spending.loc[0, [*counters]].to_dict() == counters
    for name, total in counters.items():
        assert re.search(rf"large +{name} +[\d.]+ +{total}\b", shown), shown


def test_a_call_that_outlasts_the_move_clock_is_tried_again_and_is_no_loss(server):
    calls = count()
    server.script = lambda request: time.sleep(3) if next(calls) == 2 else play_letters(request)
    found = run(server.entry(), limits={"move_seconds": 1})
    assert found.summary.wins[0] == 6
    assert "did not answer within limits.move_seconds" in (found.folder / "run.log").read_text()


@pytest.mark.slow
def test_no_member_of_a_team_pays_for_anothers_outage(server):
    calls = count()
    server.script = lambda request: (
        (503, "", {}) if request["model"] == "small" and next(calls) % 3 else play_letters(request)
    )
    members = [server.entry(), server.entry("small")]
    found = run({"use": "team", "members": members}, games=2, limits={"retry_seconds": 2})
    assert sum(each["model"] == "large" for each in server.requests) == len(found.turns)
    assert found.turns.note[0].startswith("large: ABCD (Not FADE, I think.\n\nGuess:")


@pytest.mark.slow
def test_a_troubled_run_ends_with_the_summary_of_an_untroubled_one(server, write, command):
    config = {"games": 24, "solvers": [server.entry(), "consistent"]}
    config["limits"] = {"retry_seconds": 8}
    untroubled = run(**config)
    calls, down = count(1), range(30, 54)

    def troubled(request):
        if (call := next(calls)) in down:
            return None
        if call >= 115 and parent.poll() is None:
            parent.kill()
        return play_letters(request) if call % 5 else (429 if call % 2 else 500, "", {})

    server.script = troubled
    write("cup.yaml", json.dumps(config))
    with subprocess.Popen(
        [sys.executable, "-m", "harness", "run", "cup.yaml", "--out", "out"]
    ) as parent:
        assert parent.wait(120) != 0
    assert 0 < len(harness.load("out").games) < 48
    command("resume", "out", "--no-report")
    assert Path("out/summary.csv").read_bytes() == (untroubled.folder / "summary.csv").read_bytes()
    assert harness.load("out").turns.equals(untroubled.turns)
    paid, needed = (each.spending.tokens[0] for each in (harness.load("out"), untroubled))
    assert needed == 100 * untroubled.games.query("solver == 'large'").guesses.sum() <= paid


@pytest.mark.slow
def test_check_makes_few_calls_and_fails_no_solver_for_an_outage(server, command):
    server.script = lambda request: completion("ABCD")
    done = command("check", json.dumps(server.entry()))
    assert "All checks passed" in done.stdout and len(server.requests) <= 16
    server.script = lambda request: (503, "", {})
    done = command("check", json.dumps(server.entry()), "--move-seconds", "0.5")
    assert "No check failed, but an outage" in done.stdout


@pytest.mark.parametrize(
    ("greeting", "encoding"),
    [
        *(("Voilà.", each) for each in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("Давай сыграем: найди мой секретный код.", "cp1251"),
    ],
)
def test_a_prompt_is_a_template_as_people_save_it(server, greeting, encoding):
    text = greeting + ' {{ rules }} Answer as {"guess": ...}, {{ variant.length }} long.'
    Path("prompt.txt").write_text(text, encoding=encoding)
    play_game(server.entry(prompt="prompt.txt"), "ABCD")
    assert server.requests[0]["messages"][0]["content"].startswith(
        f'{greeting} {harness.instructions(LETTERS)} Answer as {{"guess": ...}}, 4 long.'
    )


@pytest.mark.parametrize(
    ("keys", "prompt", "message"),
    [
        ({"base_url": "127.0.0.1:1"}, "", "such as http://"),
        ({"options": {"stream": True}}, "", 'cannot hold "stream"'),
        ({"prompt": "gone.txt"}, "", "cannot read"),
        ({}, "{{ rule }}", 'there is no "rule"'),
        ({}, "{rules}", "two braces"),
        ({}, "\n{% if", "line 2"),
        ({}, "{{ variant.colours }}", "cannot be filled in"),
    ],
)
def test_bad_settings_are_refused_before_any_call(server, write, keys, prompt, message):
    Path("prompt.txt").write_text(prompt)
    with pytest.raises(ValueError, match=message):
        play_game(server.entry(**{"prompt": "prompt.txt", **keys}))
    assert not server.requests


def test_it_says_how_to_install_its_client(server, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(HarnessError, match=r'"chat" needs a library.* install'):
        run(server.entry())
