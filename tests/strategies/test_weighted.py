"""The codemaker `weighted`, and the reader of its table."""

from pathlib import Path

import pytest

import harness
from harness import HarnessError, Variant

CASES = Path(__file__).parents[1] / "cases/words"
WORDS = Variant.of(words=["amber", "brick", "cloud"])
PINS = Variant("0-9", 4, repeats=True)


def odds(write, text, variant=WORDS):
    found = variant.read_odds(write("odds.txt", text))
    return {variant.secrets[at]: found[at] for at in found.nonzero()[0].tolist()}


def test_frequencies_are_the_odds_of_a_run(caplog):
    variant = {"use": "words", "words": str(CASES / "words.txt")}
    codemaker = {"use": "weighted", "file": str(CASES / "odds.csv")}
    config = {
        "games": "all",
        "variants": [variant],
        "codemakers": [codemaker],
        "solvers": ["first"],
    }
    run = harness.run(config, workers=1, report=False)
    games = run.games.set_index("secret")
    assert games.weight["NIGHT"] == pytest.approx(10 * games.weight["AMBER"])
    mean = (games.sort_index().guesses * list(range(1, 11))).sum() / 55
    assert run.summary.mean_guesses[0] == pytest.approx(mean) and run.summary.is_exact[0]


def test_a_code_that_is_left_out_is_never_hidden_and_changes_are_told_once(write, caplog):
    file = write("pins.csv", "pin,count\n1234,90\n123,10\n1111,500\n")
    codemaker = {"use": "weighted", "file": str(file)}
    config = {"games": 60, "variants": ["digits"], "codemakers": [codemaker], "solvers": ["first"]}
    assert set(harness.run(config, workers=1, report=False).games.secret) == {"1234", "0123"}
    assert caplog.text.count('left out 1 entry that cannot be the secret, such as "1111"') == 1
    assert caplog.text.count('gave back the leading zeros of 1 entry, such as "123"') == 1


@pytest.mark.parametrize(
    "text",
    [
        "amber 1500\nbrick 2.5",
        "amber\t1.5e3\nbrick\t2.5\ncloud\t0",
        "word;frequency\namber;1.500,0\nbrick;2,5",
        'Word,Count\nAmber,"1,500.0"\nBrick,2.5\nTotal,"1,502.5"',
        "rank,word,length,count\n1,amber,5,1500\n2,brick,5,2.5",
        "   1500 amber\n    2.5 brick",
        "amber,1000\nAmber,500\nbrick,2.5\nzebra,7",
        "word,n,cumulative %\namber,1500,99.8\nbrick,2.5,100",
        "word,letter count,uses\namber,5,1500\nbrick,5,2.5",
        "word,freq_rank,Frequency (per million),documents\namber,7,1500,9\nbrick,90,2.5,2",
        "word,lemma,Google frequency,score\namber,amber,1500,9\nbrick,brick,2.5,13",
        ",word,n\n70,amber,1500\n9,brick,2.5",
        "120,amber,1500\n2300,brick,2.5",
        "amber:1500\nbrick: 2.5",
        '{"amber": 1500, "brick": 2.5}',
        '[{"word": "amber", "p": 1500}, {"word": "brick", "p": 2.5}]',
    ],
)
def test_a_table_as_people_save_it_gives_the_same_odds(write, text):
    assert odds(write, text) == {"AMBER": 1500, "BRICK": 2.5}


@pytest.mark.parametrize(
    "text",
    [
        "1234,2555\n0000,1000\n1111,1000",
        "1,1234,2555\n2,0000,1000\n3,1111,1000",
        "frequency,password\n2555,1234\n1000,0\n1000,1111",
        "count,PIN number\n2555,1234\n1000,0\n1000,1111",
        "   2555 1234\n   1000 0000\n   1000 1111",
        "#1\t1234\t2555\n#2\t0000\t1000\n#3\t1111\t1000",
        "count,pin\n2555,1234\n1000,0\n1000,1111",
    ],
)
def test_codes_may_be_numbers_too(write, text):
    assert odds(write, text, PINS) == {"1234": 2555, "0000": 1000, "1111": 1000}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("amber\nbrick", "it has no numbers"),
        ("amber,-3.2\nbrick,-4", "odds.txt:1: .* not their logarithms"),
        ("word,Zipf\namber,3.2\nbrick,4.1", "not ranks or logarithms"),
        ("word,log_frequency\namber,3.2\nbrick,4.1", "not ranks or logarithms"),
        ("amber,3\nbrick,\ncloud,1", 'odds.txt:2: the odds of "brick"'),
        ("amber;1.234\nbrick;987", "odds.txt:1: .* thousands or a fraction"),
        ("amber,12\nbrick,1,234\ncloud,3", "odds.txt:2: .* more cells"),
        ("word,a,b\namber,3,1\nbrick,4,7", '"a" and "b" could each be the odds'),
        ("word,rank\namber,1\nbrick,2", "no column holds the odds"),
        ("word,frequency rank\namber,120\nbrick,2300", "no column holds the odds"),
        ("word,freq_rank\namber,120\nbrick,2300", "no column holds the odds"),
        ("word,ranking\namber,120\nbrick,2300", "no column holds the odds"),
        ("word,Rank (COCA)\namber,120\nbrick,2300", "no column holds the odds"),
        ("word,Platz\namber,2\nbrick,4\ncloud,1\ndrift,3", "no column holds the odds"),
        ("word,cumulative %\namber,90\nbrick,100", "no column holds the odds"),
        ("word,vowel count,uses\namber,2,90\nbrick,1,7", '"vowel count" and "uses" could each'),
        ("900,amber,5\n70,brick,5", '"1" and "3" could each be the odds'),
        ("en,es,n\namber,cloud,3\nbrick,amber,1", '"en" and "es" could each be the codes'),
        ("count,name\nN/A,amber\n3,brick\n1,cloud", 'odds.txt:2: the odds of "amber"'),
        ("amber,50%\nbrick,0.3", 'odds.txt:2: "0.3" has no "%"'),
        ("zebra,3\ntiger,1", "none of the secrets"),
    ],
)
def test_a_table_that_is_unclear_is_refused(write, text, message):
    with pytest.raises(HarnessError, match=message):
        odds(write, text)


def test_a_leading_zero_tells_the_codes_from_their_counts(write):
    assert odds(write, "2550 1234\n2210 0000", PINS) == {"1234": 2550, "0000": 2210}
    with pytest.raises(HarnessError, match=r'could each be the codes\. Head that one "code"'):
        odds(write, "2550 1234\n2210 1111", PINS)


def test_a_missing_file_is_refused_before_any_game():
    config = {"codemakers": [{"use": "weighted", "file": "none.csv"}], "solvers": ["first"]}
    with pytest.raises(HarnessError, match=r"none\.csv"):
        harness.run(config, workers=1, report=False)
