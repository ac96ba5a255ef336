"""Logs of word games, in the shapes that people keep them."""

import json

import pytest

import harness

GAMES = [
    ("house", ["flame", "mouse", "house"], ["BBBBG", "BGGGG", "GGGGG"]),
    ("night", ["light", "night"], ["BGGGG", "GGGGG"]),
    ("drift", ["amber", "cloud", "brick", "drift"], ["BBBBY", "BBBBY", "BGGBB", "GGGGG"]),
]


@pytest.fixture
def imported(piped, cases, write):
    def run(log, *options, status=0):
        file = write("log.txt", log) if isinstance(log, str) else log
        words = ["--variant", "words", "--words", cases / "words/words.txt"]
        said = piped(
            ["import", file, *words, "--out", "run", "--no-report", *options], status=status
        )
        return said if status == 2 else harness.load("run")

    return run


def table(header, row):
    return "\n".join([header, *(row(*game) for game in GAMES)])


def records(record):
    return "\n".join(json.dumps(record(*game)) for game in GAMES)


def wide(header):
    return table(f"Answer,{header}", lambda secret, guesses, _: ",".join([secret, *guesses]))


def in_a_cell(between):
    return table("Answer,Guesses", lambda secret, guesses, _: f"{secret},{between.join(guesses)}")


def by_turn(digits):
    scale = str.maketrans("BYG", digits)
    rows = (
        f"{secret},{guess},{marks.translate(scale)}"
        for secret, guesses, told in GAMES
        for guess, marks in zip(guesses, told, strict=True)
    )
    return "\n".join(["answer,guess,result", *rows])


def assert_the_three_games(run):
    assert list(run.games.secret) == ["HOUSE", "NIGHT", "DRIFT"]
    assert list(run.turns.feedback) == [marks for *_, told in GAMES for marks in told]
    assert (run.summary.wins[0], run.summary.mean_guesses[0]) == (3, 3)


@pytest.mark.parametrize(
    ("name", "options"),
    [("state.jsonl", []), ("wide.csv", []), ("wide.csv", ["--column", "guess=guess1"])],
)
def test_a_game_to_a_row_is_a_whole_game(imported, cases, name, options):
    assert_the_three_games(imported(cases / "words" / name, *options))


SHAPES = {
    "pairs of columns": table(
        ",".join(f"attempt_{n},marks_{n}" for n in range(4)),
        lambda _, guesses, told: ",".join(map("{},{}".format, guesses, told)),
    ),
    "ordinals and dashes": table(
        "Word;Tries;Result;1st guess;2nd guess;3rd guess;4th guess",
        lambda secret, guesses, _: ";".join(
            [secret, str(len(guesses)), "won", *guesses, "-", "-"][:7]
        ),
    ),
    "a list in a cell": table(
        "answer,guesses,result", lambda secret, guesses, _: f"{secret},{' '.join(guesses)},won"
    ),
    "a start word": wide("Start word,Guess 2,Guess 3,Guess 4"),
    "a first guess with no number": wide("Guess,Guess 2,Guess 3,Guess 4"),
    "ordinals in words": wide("First guess,Second guess,3rd guess,4th guess"),
    "a starter and its result": table(
        "Starter,Result,Guess 2,Result 2,Guess 3,Result 3,Guess 4,Result 4",
        lambda _, guesses, told: ",".join(map("{},{}".format, guesses, told)),
    ),
    "other columns that hold no guesses": table(
        "Answer,Opener,Hard,Colours,Guess 1,Guess 2,Guess 3,Guess 4",
        lambda secret, guesses, told: ",".join([secret, guesses[0], "FALSE", told[0], *guesses]),
    ),
    "names and notes that could be codes": table(
        "First name,Second name,Answer,Mode,Guess 1,Guess 2,Guess 3,Guess 4",
        lambda secret, guesses, _: ",".join(["Alice", "Smith", secret, "daily", *guesses]),
    ),
    "advice beside each guess": "answer,guess,best\n"
    + "\n".join(f"{secret},{guess},grape" for secret, guesses, _ in GAMES for guess in guesses),
    **{f"a list with {mark}": in_a_cell(mark) for mark in (" > ", "-", " - ", "/", " => ")},
    "a list called guess": records(lambda secret, guesses, _: {"answer": secret, "guess": guesses}),
    "two lists": table(
        "guesses,patterns", lambda _, guesses, told: f'"{",".join(guesses)}",{"|".join(told)}'
    ),
    "as Python prints it": table(
        "answer,history", lambda secret, guesses, _: f'{secret},"{guesses}"'
    ),
    "objects": records(
        lambda secret, guesses, told: {
            "word": secret,
            "guesses": [{"word": w, "result": t} for w, t in zip(guesses, told, strict=True)],
        }
    ),
    "text in JSON": records(
        lambda secret, guesses, _: {"answer": secret, "guesses": ",".join(guesses)}
    ),
    "nested state": records(
        lambda secret, guesses, _: {"game": {"boardState": [*guesses, ""]}, "solution": secret}
    ),
    "fenced": f"```csv\n{by_turn('BYG')}\n```\n",
    "wide letters": by_turn("BYG").replace("drift", "\uff44\uff52\uff49\uff46\uff54"),
    "marks from 0": by_turn("012"),
    "marks from 1": by_turn("123"),
    "Nerdle's purple": by_turn("BPG"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_games(imported, shape):
    assert_the_three_games(imported(SHAPES[shape]))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("1,2,3,4", ["guess=1"]),
        ("Guess,Guess 2,Guess 3,Guess 4", ["guess=Guess"]),
        ("First guess,Second guess,Third guess,Fourth guess", ["guess=First guess"]),
        ("Opener,Next,Then,Last", ["guess=Opener, Next, Then, Last"]),
        ("Opener,Next,Then,Last", ["guess=Opener,Next", "guess=Then,Last"]),
        ("Guess,Guess,Guess,Guess", ["guess=Guess,Guess,Guess,Guess"]),
    ],
)
def test_the_columns_of_guesses_may_be_named(imported, header, columns):
    options = [each for column in columns for each in ("--column", column)]
    assert_the_three_games(imported(wide(header), *options))


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (wide("Guess 1,Guess 2,Guess 3,Final guess"), [], ':4: the codes under "Final guess"'),
        (wide("Opener,Guess 1,Guess 2,Guess 3"), [], ':2: the codes under "Opener"'),
        (wide("Opener 1,Opener 2,Guess 1,Guess 2"), [], 'the codes under "opener"'),
        (wide("Guesses,,,"), [], "the codes under column 3, column 4 and column 5"),
        (wide("Guess 1,Guess 2,,"), [], 'the codes under "column 4" and "column 5"'),
        (wide("Opener,Next,Then,Last"), ["--column", "guess=Opener"], 'under "Next", "Then"'),
        (wide("Guess,Guess.1,Guess.2,Guess.3"), ["--column", "guess=Guess"], 'under "Guess.1"'),
        (wide("Guess 1,Guess 2,Guess 3,Ende"), [], ':4: the codes under "Ende"'),
        (wide("Guess 1,Guess 2,Guess 4,Guess 5"), [], "no column for guess 3"),
        ("Word,Guess 2,Guess 3\nflame,mouse,house", [], "no column for guess 1"),
        (in_a_cell(" then "), [], ':2: "flame then mouse then house" may be several guesses'),
    ],
    ids=range(11),
)
def test_guesses_are_never_passed_over(imported, log, options, message):
    assert message in " ".join(imported(log, *options, status=2).split())


def test_codes_that_are_no_guesses_may_be_ignored(imported):
    log = table(
        "Answer,Opener,Bot guess,Guess 1,Guess 2,Guess 3,Guess 4",
        lambda secret, guesses, _: ",".join([secret, "daily", "grape", *guesses]),
    )
    assert "ignore=Opener" in imported(log, status=2)
    ignored = "--column", "ignore=Opener", "--column", "ignore=Bot guess"
    assert_the_three_games(imported(log, *ignored))


def test_wins_at_the_first_guess_do_not_hide_the_lists(imported):
    run = imported("answer,guess\nhouse,mouse house\nnight,night\namber,amber\n")
    assert list(run.games.guesses) == [2, 1, 1]


def test_a_first_guess_is_found_when_no_variant_is_named(piped, write):
    write("log.csv", "secret,opening,guess 2,guess 3\n0579,0123,5678,0579\n")
    piped("import log.csv --out run --no-report")
    assert list(harness.load("run").turns.guess) == ["0123", "5678", "0579"]


def test_digits_that_could_be_on_either_scale_are_asked_about(imported):
    said = imported("guess,result\nlight,12222\n", status=2)
    assert "could be YGGGG (if marks run from 0 to 2) or BYYYY (if marks run from 1 to 3)" in said


def test_feedback_that_is_missing_from_a_list_is_refused(imported):
    log = "guesses,marks\nlight night,BGGGG GGGGG\nflame mouse house,BBBBG GGGGG\n"
    assert 'log.txt:3: "marks" must have an entry for each of the 3' in imported(log, status=2)


def test_numbered_columns_of_single_symbols_are_one_guess(piped, write):
    write("log.csv", "secret,guess 1,guess 2,guess 3,guess 4\nFACE,A,B,C,D\nFACE,F,A,C,E\n")
    piped("import log.csv --out run --no-report")
    assert list(harness.load("run").turns.guess) == ["ABCD", "FACE"]


@pytest.mark.parametrize(
    ("player", "game"),
    [("Équipe Une", "A"), ("e\u0301quipe\xa0une", "a"), ("équipe  une ", "\uff41")],
)
def test_a_name_is_the_same_in_any_case_form_or_spacing(piped, write, player, game):
    write(
        "log.csv", f"player,game,secret,guess\néquipe une,a,0579,0123\n{player},{game},0579,0579\n"
    )
    piped("import log.csv --out run --no-report")
    games = harness.load("run").games
    assert games[["solver", "outcome", "guesses"]].to_numpy().tolist() == [["équipe une", "won", 2]]


def test_the_sample_of_a_name_in_two_cases_is_one_game(piped, cases):
    said = piped(["import", cases / "words/name-case.csv", "--out", "run", "--no-report"])
    assert '"Équipe Une" is taken to be the player "équipe une"' in said
    assert list(harness.load("run").summary.mean_guesses) == [2]


def test_the_host_is_the_codemaker(imported):
    run = imported("Host,Player,Guess,Result\nAnn,Bo,house,GGGGG\n")
    assert (run.games.codemaker[0], run.games.solver[0]) == ("Ann", "Bo")


def test_a_word_of_another_script_is_no_guess(imported):
    run = imported("answer,guess\nhouse,\u0441\u043b\u043e\u0432\u043e\nhouse,house\n")
    assert list(run.turns.kind) == ["illegal", "guess"]
