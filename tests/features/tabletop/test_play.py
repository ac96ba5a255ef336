import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from harness.features.tabletop.match import points
from harness.features.tabletop.saved_games import Logbook
from harness.store.verify import problems_in


def against(*secrets):
    entry = f"{{use: fixed, secrets: [{', '.join(secrets)}], label: mine}}"
    return ["play", "--out", "run", "--codemaker", entry]


def saved(folder="run"):
    run = harness.load(folder)
    assert not list(problems_in(run._store))
    return run


MAKER = "play --role codemaker --solver first --out run"


def test_illegal_guesses_are_explained_without_end_and_use_no_row(piped):
    said = piped(against("FACE"), *["AABB"] * 12, "ABC", "ABCX", "", "f-a-c-e")
    assert "A is repeated" in said
    assert "this has 3" in said
    assert '"X" is not one of the symbols' in said
    game = saved().game(0)
    assert (game.outcome, game.guesses, len(game.turns)) == ("won", 1, 15)


def test_the_variant_is_announced_and_a_loss_reveals_the_secret(piped):
    said = piped([*against("FACE"), "--max-guesses", 2], "ABCD", "ABCE")
    assert said.startswith("letters: 4 of ABCDEF, no repeats, 2 guesses")
    assert "1 row left" in said
    assert "Lost after 2 guesses. The secret was FACE." in said
    assert "Row 2 ignored row 1" in said


def test_codes_left_stay_hidden_until_a_hint_is_asked(piped):
    before, after = piped(against("FACE"), "ABCD", "hint", "hint", "FACE").split(
        "hint 48 codes left"
    )
    assert "48" not in before
    assert "leaves at most" in after
    assert saved().game(0).turns[-1].note == "after 2 hints"


def test_a_command_that_is_a_legal_code_is_a_guess(piped):
    said = piped([*against("QUIT"), "--symbols", "HINTQU"], "hint", "/hint", "quit")
    assert "codes left" in said
    assert [row.guess for row in saved().game(0).history] == ["HINT", "QUIT"]


def test_a_seed_gives_the_secrets_of_a_tournament(piped):
    piped("play --seed 7 --rounds 3 --max-guesses 1 --out run", *["ABCD"] * 3)
    config = {"seed": 7, "games": 3, "solvers": ["first"]}
    theirs = harness.run(config, out="theirs", workers=1, report=False)
    assert saved().games.secret.tolist() == theirs.games.secret.tolist()
    assert theirs.games.secret.nunique() == 3


def test_report_and_compare_put_a_person_beside_the_solvers(piped):
    piped([*against("FACE"), "--name", "Ada", "--rival", "first"], "ABCD", "FACE")
    assert "1 Ada 2.000" in piped("compare run")
    piped("report run")
    assert "Ada" in Path("run/report.html").read_text(encoding="utf-8")


def test_rivals_meet_the_same_secrets_in_the_same_run(piped):
    piped([*against("FACE", "BEAD"), "--rounds", 2, "--rival", "first"], "FACE", "BEAD")
    games = saved().games
    assert games.solver.tolist() == ["person", "person", "first", "first"]
    assert games.secret.tolist() == ["FACE", "BEAD"] * 2
    assert games.guesses[2] == harness.play_game("first", "FACE").guesses


def test_a_miscounting_codemaker_corrects_itself_in_sight(piped):
    said = piped([*against("FACE"), "--miscount", 1], "ABCD", "BCDE", "FACE")
    assert "miscounted row 1" in said
    assert saved().game(0).replacements == 2


def test_an_adaptive_codemaker_can_be_played(piped):
    piped("play --adaptive --codemaker evasive --max-guesses 2 --out run", "ABCD", "CDEF")
    assert saved().game(0).outcome == "lost"


def test_a_board_too_big_to_list_can_be_played(piped):
    said = piped("play --symbols A-Z --length 6 --seed 1 --out run", "ABCDEF", "hint", "ABCDEF")
    assert "Try " in said
    assert "Row 2 ignored row 1" in said
    assert saved().game(0).guesses == 2


def test_when_no_code_fits_the_suspects_are_named_and_a_fix_grants_replacements(piped):
    # The secret is ABDC. "first" asks ABCD, and on being told 3 and 0, ABCE.
    said = piped(MAKER, "3 0", "0 3", "1 1", "fix 1 2 2", "fix 2 2 1", "4 0", "")
    assert "No code fits all the rows. One mistake in row 1 or 2" in said
    assert "No guess can follow" in said
    assert "1 replacement guess granted" in said
    game = saved().game(0)
    assert (game.secret, game.outcome, game.guesses, game.replacements) == ("ABDC", "won", 3, 1)


def test_a_false_win_is_caught_and_the_solver_plays_on(piped):
    said = piped(MAKER, "4 0", "AABB", "FACE")
    assert "cannot be the secret" in said
    assert "Row 1 is miscounted: ABCD against FACE is 1 exact and 1 misplaced" in said
    game = saved().game(0)
    assert game.history[-1] == ("FACE", 4, 0)


def test_a_miscount_found_at_the_end_reopens_a_lost_game(piped):
    piped(f"{MAKER} --max-guesses 2", "3 0", "2 1", "ABDC")
    game = saved().game(0)
    assert (game.outcome, game.guesses, game.replacements) == ("won", 3, 1)


def test_a_secret_that_is_never_told_is_not_made_up(piped):
    piped(MAKER, "1 1")
    game = saved().game(0)
    assert (game.outcome, game.secret) == ("unfinished", None)


def test_swap_alternates_roles_and_adds_up_the_rounds(piped):
    command = [*against("FACE", "BEAD"), "--role", "swap", "--rounds", 2, "--solver", "first"]
    said = piped(command, "FACE", "4", "", "BEAD", "2 2", "4", "")
    assert "Round 1 is drawn" in said
    assert "Score: person 1.5, first 0.5. You win the match." in said
    assert saved().games.codemaker.tolist() == ["mine", "mine", "person", "person"]


def test_a_win_on_the_last_row_beats_a_loss():
    short = harness.variant("letters", max_guesses=1)
    won, lost = (harness.play_game("first", secret, short) for secret in ("ABCD", "FACE"))
    assert (points(won, lost), points(lost, won), points(lost, lost)) == (1, 0, 0.5)


def test_a_piped_secret_is_not_echoed(piped):
    said = piped("play --host --no-save", "face", "abcd")
    assert "face" not in said.partition("The secret was")[0].lower()
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("body", "outcome"), [("raise KeyError(7)", "error"), ("return 'AAAA'", "forfeit")]
)
def test_a_faulty_solver_ends_its_game_and_is_saved(piped, write, body, outcome):
    write(
        f"{outcome}.py",
        f"""
        from harness import Solver, hookimpl

        class Bad(Solver):
            name = "bad"

            def guess(self, view):
                {body}

        @hookimpl
        def harness_solvers():
            return [Bad]
        """,
    )
    piped(f"play --role codemaker --solver bad --plugin {outcome}.py --out run", "FACE", status=1)
    assert saved().game(0).outcome == outcome


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--host --role swap", "--host cannot go with"),
        ("--players Ann,Bo", "Add --host"),
        ("--host --players Ann,ann", "different names"),
        ("--solver minimax", "Add --role codemaker"),
        ("--role codemaker --solver minmax", 'Did you mean "minimax"'),
        ("--codemaker evasive", "adaptive"),
        ("--name random", "Use another"),
        ("--out taken", "not an empty folder"),
        ("--out taken/notes.txt/run", "cannot write"),
    ],
)
def test_bad_options_are_refused_before_play(piped, write, options, cause):
    write("taken/notes.txt", "mine")
    said = piped(f"play {options}", "ABCD", status=2)
    assert cause in said
    assert "Guess" not in said
    assert not Path("results").exists()


def test_games_go_to_a_new_folder_in_results(piped):
    said = piped("play --seed 1 --name Ada", "ABCD")
    (folder,) = Path("results").iterdir()
    assert f"Saved in {folder}" in said
    assert "Ada" in (folder / "summary.md").read_text()
    assert "Ada against random" in piped(["replay", folder, 0])


def test_leaving_at_once_leaves_nothing_behind(piped):
    assert "Saved" not in piped("play", "quit")
    assert not Path("results").exists()


def test_games_are_saved_elsewhere_if_their_folder_goes_during_play(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    logbook = Logbook("play", harness.variant("letters"), Path("run"), rounds=2)
    logbook.add("host", "person", harness.play_game("first", "FACE"))
    shutil.rmtree("run")
    logbook.add("host", "person", harness.play_game("first", "BEAD"))
    assert saved(logbook.close()).games.secret.tolist() == ["FACE", "BEAD"]


def test_the_folder_opens_after_every_single_write(monkeypatch):
    logbook, seen = Logbook("play", harness.variant("letters"), Path("run"), rounds=3), []
    replace = Path.replace

    def watched(path, target):
        replace(path, target)
        seen.append(len(saved().games))

    monkeypatch.setattr(Path, "replace", watched)
    for solver in ("person", "rival", "person"):
        logbook.add("host", solver, harness.play_game("first", "FACE"))
    logbook.close()
    assert seen == sorted(seen) and set(seen) == {0, 1, 2, 3}


def test_a_match_that_is_left_early_can_be_compared_and_reported(piped):
    piped([*against("FACE", "BEAD"), "--rounds", 5, "--rival", "first"], "FACE", "BEAD", "quit")
    assert saved().summary.games.tolist() == [2, 2]
    assert "1 person 1.000" in piped("compare run")
    piped("report run")
    assert "with gaps" in piped("replay run 2", status=2)


def test_nothing_heavy_is_imported_before_it_is_needed():
    command = [sys.executable, "-X", "importtime", "-m", "harness", "play", "--seed", "1"]
    done = subprocess.run(command, input="hint\n", capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "360 codes left" in done.stdout
    assert "numpy" in imported
    assert not imported & {"numba", "pandas", "scipy", "matplotlib"}


def test_assist_shows_codes_left_certainties_and_best_guesses(piped):
    rows = ["0123 0 1", "4 5 6 7 0 3", "9045", "1 bull 0 cows", "9-0-4-8 0,0", "2675 4"]
    said = piped("assist --variant digits --out run", *rows)
    assert "9 codes left: 1675 2675" in said
    assert "In the code: 5 6 7 Not in the code: 0 4 8 9" in said
    assert "Place 4 is 5" in said
    assert "1672 1.4 2 no" in said
    assert saved().game(0).secret == "2675"


def test_assist_takes_a_fix_even_after_a_win_that_cannot_be(piped):
    said = piped("assist --out run", "AABB 1 1", "ACFE 3 1", "ACFE 1 2", "ABCD 4 0", "fix 1 1 1")
    assert "A is repeated" in said
    assert "impossible" in said
    assert "No code fits" in said
    game = saved().game(0)
    assert (game.outcome, game.secret, game.replacements) == ("won", "ABCD", 1)


def test_assist_takes_back_mistyped_rows_and_fixes(piped):
    rows = ["undo", "ABCD 2 1", "BCEA 0 2", "undo", "BCEF 0 2", "fix 1 1 1", "undo", "FACD 4 0"]
    assert "nothing to take back" in piped("assist --out run", *rows)
    game = saved().game(0)
    assert [turn.guess for turn in game.turns] == ["ABCD", "BCEF", "FACD"]
    assert (game.secret, game.replacements) == ("FACD", 0)


def test_assist_logs_that_a_win_contradicts_the_rows(piped):
    piped("assist --out run", "ABCE 3 0", "ABCE 4 0")
    assert "no code fits" in saved().game(0).detail


@pytest.mark.parametrize(
    ("codemaker", "optimum"),
    [
        ("random", 1446 / 360),
        ("{use: weighted, file: odds.csv}", 1.25),
        ("{use: fixed, secrets: [FACE]}", 0),
    ],
)
def test_a_persons_games_have_an_optimum_only_at_known_odds(piped, write, codemaker, optimum):
    write("odds.csv", "code,odds\nFACE,3\nBEAD,1\n")
    piped(["play", "--out", "run", "--codemaker", codemaker], *["ABCD"] * 8)
    assert saved().ranking["optimal"].fillna(0).item() == optimum


def test_nobody_is_asked_for_a_secret_that_no_row_depends_on(piped, plugin):
    plugin("bad.py", "class Bad(Solver):\n name = 'bad'\n def guess(self, view): 1 / 0\n")
    said = piped("play --role codemaker --solver bad --plugin bad.py --no-save", status=1)
    assert "ZeroDivisionError" in said
    assert "What was your secret" not in said


@pytest.mark.parametrize("command", ["--help", "play --help"])
def test_help_shows_no_value_after_a_flag(piped, command):
    assert "--help -h Show this message" in piped(command)
    assert "<bool>" not in piped(command)


def test_named_players_host_in_turn_and_score_the_guesses_that_it_takes(piped):
    games = ["FACE", "ABCD", "FACE", "BEAD", "BEAD", "ABCD", "ABCD", "FEDC", "ABCD", "ABCE"]
    said = piped("play --host --players Ann,Bo --rounds 2 --max-guesses 2 --out run", *games)
    assert "Ann earns 2 points. Score: Ann 2, Bo 0." in said
    assert "Bo earns 3 points. Score: Ann 3, Bo 4. Bo wins the match." in said
    rows = saved().games[["codemaker", "solver", "secret"]].to_numpy().tolist()
    assert rows == [
        ["Ann", "Bo", "FACE"],
        ["Ann", "Bo", "ABCD"],
        ["Bo", "Ann", "BEAD"],
        ["Bo", "Ann", "FEDC"],
    ]


def test_more_than_two_players_guess_as_a_group(piped):
    said = piped(["play", "--host", "--players", "Ann, Bo, Cy Li", "--out", "run"], *["FACE"] * 6)
    assert "Cy Li hides a secret from Ann and Bo" in said
    assert "Ann, Bo and Cy Li share the match." in said
    assert set(saved().games.solver) == {"group"}


def test_assist_and_play_take_the_usual_notations(piped):
    rows = ["1122 2B", "1122 0A2B", "3344 1B", "5535 -", "1436 ●○●", "fix 4 2 balls", "undo"]
    said = piped("assist --variant mastermind --out run", *rows, "2 4 1 6 (4, 0)")
    assert '"2B" could be 0 exact and 2 misplaced (write 0A2B) or 2 exact' in said
    assert saved().turns.candidates.tolist() == [96, 24, 6, 1, 1]
    assert "Won in 2" in piped("play --role codemaker --solver first --no-save", "BWBW", "4A", "")
