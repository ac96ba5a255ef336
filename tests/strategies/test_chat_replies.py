"""Which code `chat` plays for a reply. The right answers are model-labelled."""

import pytest
from chat_server import completion, serving

import harness
from harness import HarnessError, SolverSpec, Variant, View

VARIANTS = {
    "letters": harness.variant("letters"),
    "digits": harness.variant("digits"),
    "words": harness.variant("words"),
    "colours": Variant("red,green,blue,yellow,white", 4, repeats=True),
    "shades": Variant(["red", "green", "light blue", "white"], 4),
    "numbers": Variant("1-12", 4),
    "signs": Variant("*0^]", 4),
}
ILLEGAL = None
AFTER_ABCD = [("ABCD", 2, 1)]


@pytest.fixture(scope="module")
def played():
    """The code that is played for a reply, as people read it, or None if it is illegal."""
    with serving() as server:
        spec = SolverSpec.of(server.entry())

        def played(reply, variant="letters", rows=()):
            rules = VARIANTS[variant]
            server.script = lambda request: reply if isinstance(reply, dict) else completion(reply)
            guess = spec.create(rules).guess(View(rules, rows))
            try:
                return rules.show(rules.read_guess(guess))
            except HarnessError:
                return ILLEGAL

        yield played
        spec.release()


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("After ABCD I drop B.\nGuess: ACD", ILLEGAL),
        ("Guess: ACDE (swapping two letters of ABCD)", "ACDE"),
        ("Guess: ACDE because ABCD had one", "ACDE"),
        ("Guess: ACDE\nThat should tell us more than ABCD did.", "ACDE"),
        ("Guess: ACDE\nMy previous guess: ABCD", "ACDE"),
        ("Guess: ACDE (last guess: ABCD)", "ACDE"),
        ("Guess: ACDE\nGuess 1: ABCD has 1 exact and 2 misplaced.", "ACDE"),
        ("Guess: ABCD\nNo, wait.\nGuess: FEDC", "FEDC"),
        ("ABCD was close. Guess: BCDE", "BCDE"),
        ("ABCD was close.\n**Guess:** bcde.", "BCDE"),
        ("ABCD was close.\n__Final Guess__: `B C D E` - a fade of it", "BCDE"),
        ("ABCD was close.\nGuess:\n```text\nBCDE\n```", "BCDE"),
        ("ABCD was close.\nGuess: $\\boxed{\\text{BCDE}}$", "BCDE"),
        ("ABCD was close.\nGuess: ('F', 'E', 'D', 'C')", "FEDC"),
        ("ABCD was close.\nGuess: BCDG", ILLEGAL),
        ("ABCD was close.\nGuess:", ILLEGAL),
        ("Guess: BCDEF", ILLEGAL),
        ("Guess: B C D E F", ILLEGAL),
        ("Guess: ABCD or BCDE", ILLEGAL),
        ("Guess: ABCD, BCDE", ILLEGAL),
        ("Guess: ABCD -> BCDE", ILLEGAL),
        ("Guess:\n\nABCD was poor, so let me think.", ILLEGAL),
        ("Guess: not ABCD", ILLEGAL),
        ("Guess: CODE", ILLEGAL),
    ],
)
def test_the_last_guess_line_decides(played, reply, code):
    assert played(reply) == code


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Guess: ABDE. Let me know!", "ABDE"),
        ("Guess: ABDE, which keeps three of ABCD", "ABDE"),
        ("Guess: ABDE (leaves ACDE and BCDE)", "ABDE"),
        ("Guess:\nABDE (not ABCD)", "ABDE"),
        ("Guess: FEDC would contradict row 1", ILLEGAL),
        ("Guess: FEDC -> 0 exact, so it is out", ILLEGAL),
        ("Guess: FEDC - that is out, so ABDE", ILLEGAL),
        ("Guess: FEDC (which is out), so ABDE", ILLEGAL),
        ("Guess: FEDC... no wait, ABDE", ILLEGAL),
        ("Guess: FEDC. No, that is out.", ILLEGAL),
        ("Guess: face it, ABDE", ILLEGAL),
        ("Guess: F, E, D, C, G", ILLEGAL),
        ("Guess: F - E - D - C - G - H", ILLEGAL),
        ("Guess: F E D C G", ILLEGAL),
        ("Guess: FEDC A", ILLEGAL),
        ("Guess: FEDC-A", ILLEGAL),
        ("Guess: FEDC, A", ILLEGAL),
        ("I try F, E, D, C, G", ILLEGAL),
        ("I try G F E D C", ILLEGAL),
        ("I try FEDC-A", ILLEGAL),
    ],
)
def test_only_a_remark_may_follow_the_code(played, reply, code):
    assert played(reply, rows=AFTER_ABCD) == code


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Guess: ABCD -> 2 exact, 1 misplaced\nSo my final guess: ABDE", "ABDE"),
        ("Guess: ABCD -> 2 exact, 1 misplaced\n**Final Answer:** Guess: ABDE", "ABDE"),
        ("Guess: ABCD\nFeedback: 1 exact\n\n### Next guess: FEDC", "FEDC"),
        ("Guess: ABDE\nMy guess: ABCD was poor, so this should help.", "ABDE"),
        ("ABCD is out.\n$$\\boxed{\\text{Guess: ABDE}}$$", "ABDE"),
        ("After ABCD the answer is \\boxed{\\text{Guess: ABDE}}", "ABDE"),
        ("After ABCD it is clear, <b>Guess:</b> ABDE", "ABDE"),
        ("Guess: ABCD -> 2 exact, 1 misplaced\nSo I go on with ABD.", ILLEGAL),
        ("Guess: FEDC\nGuess: ABCD was wrong, so ACDE", ILLEGAL),
        ("Guess: ABCD was wrong, so ACDE", ILLEGAL),
        ("ABCD had two. I now try ACD.", ILLEGAL),
        ("I will not repeat ABCD.", ILLEGAL),
        ("FEDC is out.\nGuess: ABCD", "ABCD"),
        ('{"guess": "ABCD", "reason": "to be sure"}', "ABCD"),
        ("ABCD", "ABCD"),
    ],
)
def test_an_earlier_row_is_played_again_only_as_the_last_word(played, reply, code):
    assert played(reply, rows=AFTER_ABCD) == code


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Guess: ABDE\nIf that is wrong, I will go on. Next guess: FEDC.", ILLEGAL),
        ("Guess: ABDE\nNext guess: FEDC", ILLEGAL),
        ("Guess: FEDC\nNo. Revised guess: ABDE", ILLEGAL),
        ("Guess: FEDC\nNo. Revised guess: ABD", ILLEGAL),
        ("Guess: FEDC\nNo. My final guess: ABCD\nGood luck!", ILLEGAL),
        ("Guess: FEDC\nGuess 2: ABDE", ILLEGAL),
        ("Guess: FEDC\nFinal answer: ABDE", ILLEGAL),
        ("Guess: FEDC\nNo, my final guess is ABDE.", ILLEGAL),
        ("Guess: FEDC\n\\boxed{ABDE}", ILLEGAL),
        ('Guess: FEDC\n{"guess": "ABDE"}', ILLEGAL),
        ("Guess: FEDC - out by row 1\nSo I play ABDE.", ILLEGAL),
        ("I play ABDE. If that fails, my guess: FEDC", ILLEGAL),
        ("I play ABDE. Next guess: FEDC", ILLEGAL),
        ("Guess: ABDE\nFinal answer: Guess: ABDE", "ABDE"),
        ("Guess: ABDE\nMy guess: this will give two exact.", "ABDE"),
        ("Guess: ABDE\nThat tells ACDE from BCDE.", "ABDE"),
        ("After ABCD, here is my next guess: ABDE\nThat tells ACDE from BCDE.", "ABDE"),
        ("Guess: ABDE\nUntested: C, D, E, F\nCodes left:\n- ACDE\n- BCDE", "ABDE"),
        ("Guess: ABDE to test E<|im_end|>\nConfidence in this guess: 40%", "ABDE"),
        ("Next guess: FEDC\nNo, that is out. I play ABDE.", ILLEGAL),
    ],
)
def test_a_reply_that_goes_on_to_give_another_code_is_illegal(played, reply, code):
    assert played(reply, rows=AFTER_ABCD) == code


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ('Here is my move: {"guess": "ABDE", "reason": "differs from ABCD"}', "ABDE"),
        ('I choose {"guess": "ABDE", "reason": "differs from ABCD"}.', "ABDE"),
        ('[{"guess": "ABDE", "reason": "differs from ABCD"}]', "ABDE"),
        ('Answer: {"reason":"ABCD is out","guess":"ACD"}', ILLEGAL),
        ('{"reason":"ABCD is out","guess":"ACD"', ILLEGAL),
        ('{"move":{"guess":"ACD"},"prev":"ABCD"}', ILLEGAL),
        ('{"guess": "ABDE"}\n{"guess": "FEDC"}', ILLEGAL),
        ('{"guess": "ACDE", "reason": "differs from ABCD"}', "ACDE"),
        ('{"guess": "ACDE", "reason": "It was poor. Guess: ABCD had one"}', "ACDE"),
        ('After ABCD:\n```json\n{\n  "Guess": ["F", "E", "D", "C"]\n}\n```', "FEDC"),
        ('{"guess": "F-E-D-C", "rows": [\n{"guess": "ABCD"}]}', "FEDC"),
        ('{"guess": "ACD", "reason": "ABCD without B"}', ILLEGAL),
        ('{"guess": null, "reason": "ABCD was poor"}', ILLEGAL),
        ('{"guess": "ABCD", "exact": 1}\nGuess: BCDE', "BCDE"),
        ('The row was {"guess": "ABCD", "exact": 1}, so BCDE.', ILLEGAL),
    ],
)
def test_so_does_the_guess_of_a_json_reply(played, reply, code):
    assert played(reply) == code


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("BCDE", "BCDE"),
        ("I will try **B C D E**. Yes, BCDE!", "BCDE"),
        ("BCDE, from the symbols A B C D E F", "BCDE"),
        ("I would say bcde.", "BCDE"),
        ("i say b c d e", "BCDE"),
        ("答案是ABCD。", "ABCD"),
        ("ABCD had two, so BCDE.", ILLEGAL),
        ("ABCD, then ['F', 'E', 'D', 'C']", ILLEGAL),
        ("ABCD had two, so I try bcde next", ILLEGAL),
        ("After ABCD, guess 2: ACD", ILLEGAL),
        ("Here is my guess: BCDE", "BCDE"),
        ("ABCD? No: AABB", ILLEGAL),
        ("ABCDEF are the symbols, and I am DEAFENED", ILLEGAL),
        ("I face a problem", ILLEGAL),
        ("", ILLEGAL),
    ],
)
def test_without_a_label_only_a_single_code_is_played(played, reply, code):
    assert played(reply) == code


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (completion("<think>FEDC is ruled out, since", "length"), ILLEGAL),
        (completion("<think>Perhaps\nGuess: FEDC"), ILLEGAL),
        (completion("<think>\nGuess: FEDC\n</think>BCDE"), "BCDE"),
        (completion("Not FEDC.</think>BCDE"), "BCDE"),
        (completion("<thought>FEDC?</thought>I give up."), ILLEGAL),
        (completion("[THINK]FEDC?[/THINK]BCDE"), "BCDE"),
        (completion(None, reasoning_content="Guess: FEDC"), ILLEGAL),
        (completion("BCDE", reasoning="Guess: FEDC"), "BCDE"),
        (completion([{"type": "reasoning", "text": "Guess: FEDC"}]), ILLEGAL),
        (completion([{"type": "thinking"}, {"type": "text", "text": "BCDE"}]), "BCDE"),
        (completion("FEDC is ruled out, since", "length"), ILLEGAL),
        (completion("Guess: BCDE\nIt differs from FEDC in", "length"), ILLEGAL),
        (completion("Hm.\nGuess: FEDC would contradict row 1. Instead I", "length"), ILLEGAL),
        (completion("Let me test some.\nGuess: FEDC", "length"), ILLEGAL),
        (completion("Guess: BCDE", "length"), "BCDE"),
        (completion("◁think▷Guess: FEDC◁/think▷BCDE"), "BCDE"),
        (completion("<|channel|>analysis<|message|>Hm. Guess: FEDC"), ILLEGAL),
        (completion("BCDE", "length"), "BCDE"),
    ],
)
def test_reasoning_is_never_read_for_a_guess(played, reply, code):
    assert played(reply) == code


@pytest.mark.parametrize(
    ("variant", "reply", "code"),
    [
        ("colours", "RRGG gave one.\nGuess: red, green, blue, and yellow", "red green blue yellow"),
        ("colours", "Guess: Blue green red and white, unlike RRGG", "blue green red white"),
        ("colours", "RRGG gave one.\nGuess: red, green, blue", ILLEGAL),
        ("colours", "Guess: red, green, blue, white and yellow", ILLEGAL),
        ("colours", "RRGG gave one, so red, green, blue, and yellow", ILLEGAL),
        ("colours", "RGBY, that is red, green, blue, yellow", "red green blue yellow"),
        ("colours", "Guess: red, green, blue, yellow: RGBY", "red green blue yellow"),
        ("colours", "Guess: red, green, blue, yellow, and pink", ILLEGAL),
        ("colours", "Guess: red green blue yellow, light pink", ILLEGAL),
        ("colours", "red, green, blue, yellow, and pink", ILLEGAL),
        ("colours", "pink, red, green, blue, yellow", ILLEGAL),
        ("numbers", "Guess: 1 2 3 4 13", ILLEGAL),
        ("digits", "Guess: 1234.5", ILLEGAL),
        ("shades", "Not red. Try Green, light blue, red, white!", "green, light blue, red, white"),
        ("numbers", "After 1 2 3 4:\nGuess: [1, 10, 3, 12].", "1 10 3 12"),
        ("numbers", '{"guess": [1, 10, 12, 3]}', "1 10 12 3"),
        ("digits", "Guess 2 - 0 1 2 3 (2 exact, 1 left)", "0123"),
        ("digits", "Guess: 0123, 1 of 5040", "0123"),
        ("digits", '{"guess": 1234, "last": "5678"}', "1234"),
        ("signs", "Guess: *0^]", "*0^]"),
        ("signs", "I say *0^]", "*0^]"),
        ("words", "Guess: crane\nLet me know the marks!", "CRANE"),
        ("words", "Guess: crane (unlike SLATE)", "CRANE"),
        ("words", "Guess: crane. Let me know!", "CRANE"),
        ("words", "Guess: CRANE\nGreen: A, E\nNotes:\nReady!", "CRANE"),
        ("words", "I'll start with CRANE as my first guess.", "CRANE"),
        ("words", "Guess: maybe CRANE", ILLEGAL),
        ("words", "After BBYGG I think about CRANE, which could give GGGGG", ILLEGAL),
        ("words", "BBYGG, so I try CRANE and hope for GGGGG", "CRANE"),
        ("words", "I try **crane** now", "CRANE"),
        ("words", "CRANE gave one green. I will try slate.", ILLEGAL),
        ("words", "I pick slate over CRANE", ILLEGAL),
        ("words", "Guess: Right, CRANE it is", ILLEGAL),
        ("words", "Guess: Right, crane it is", ILLEGAL),
        ("words", "Guess: crane because it has vowels", "CRANE"),
        ("words", 'Guess: "crane" - common letters', "CRANE"),
        ("words", "Guess: crane\nBetter guess: slate is good", ILLEGAL),
        ("words", "I think about **crane** these days", ILLEGAL),
        ("words", "Think about these.\nCrane", "CRANE"),
        ("words", "SLATE gave BBYGG, so CRANE", ILLEGAL),
        ("words", "I would rather think about these.", ILLEGAL),
    ],
)
def test_names_digits_and_words_are_codes_too(played, variant, reply, code):
    assert played(reply, variant) == code


def test_a_word_that_was_played_is_not_played_again_in_place_of_one_in_lower_case(played):
    rows = [VARIANTS["words"].feedback_rule.row("SLATE", "BBGBG")]
    assert played("SLATE was poor, so I try crane next", "words", rows) is ILLEGAL
