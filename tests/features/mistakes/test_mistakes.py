"""Where a solver loses, against known answers."""

import re
from io import StringIO
from pathlib import Path

import pytest

import harness
from harness.features.mistakes import losses, results
from harness.features.tabletop import hindsight
from harness.search.optimal import appraisal, probing

PATIENT = {"seconds": 600}
OPTIMAL = 1446 / 360


@pytest.mark.parametrize(
    ("solver", "by_row", "history", "guess", "candidates", "lost"),
    [
        ("first", {2: 16, 3: 19, 4: 12}, [("ABCD", 1, 2), ("ACBE", 0, 3)], "BACF", 18, 4),
        ("minimax", {2: 24, 3: 20}, [("ABCD", 1, 1)], "ABDE", 48, 10),
    ],
)
def test_the_known_losses_on_letters(exhaustive, solver, by_row, history, guess, candidates, lost):
    table = exhaustive.mistakes(solver, codemaker="random", **PATIENT)
    assert list(table) == [
        "row",
        "history",
        "candidates",
        "guess",
        "better",
        "games",
        "cost",
        "proven",
    ]
    assert (table.groupby("row")["cost"].sum() * 360).to_dict() == pytest.approx(by_row)
    assert table["proven"].all() and table["cost"].round(12).is_monotonic_decreasing
    worst = table.iloc[0]
    assert (list(worst["history"]), worst["guess"]) == (history, guess)
    assert worst["candidates"] == worst["games"] == candidates
    played, better = (
        harness.solve(history=worst["history"], opening=worst[key]).tree.total_guesses
        for key in ("guess", "better")
    )
    assert played - better == lost == pytest.approx(worst["cost"] * 360)


@pytest.mark.parametrize(
    "variant",
    [
        {"use": "letters", "hard_mode": True},
        {"use": "gentle", "feedback": "exact", "max_guesses": 12},
        {"use": "mastermind", "length": 3, "symbols": "1-4", "feedback": "marks"},
    ],
)
@pytest.mark.parametrize("codemaker", ["random", "human"])
def test_costs_add_up_to_the_distance_from_optimal(play, variant, codemaker):
    run = play(games="all", variants=[variant], codemakers=[codemaker], solvers=["first"])
    odds = run.games.sort_values("secret")["weight"].to_numpy()
    (rules,) = run._store.manifest.rules.values()
    distance = run.summary["mean_guesses"].item() - harness.solve(rules, odds=odds).mean_guesses
    assert run.mistakes("first", **PATIENT)["cost"].sum() == pytest.approx(distance) != 0


def test_faults_and_lost_games_have_their_cost(play, command):
    class Fragile(harness.Solver):
        name = "fragile"

        def guess(self, view):
            if len(view.candidates) == 7:
                raise ValueError
            return "ABCD" if len(view.candidates) == 4 else view.candidates[0]

    run = play(games="all", solvers=[Fragile])
    table = run.mistakes("fragile", **PATIENT)
    assert {"error", "lost"} < set(run.games["outcome"])
    assert table["cost"].sum() == pytest.approx(run.summary["mean_guesses"].item() - OPTIMAL)
    assert table["games"][table["guess"].isna()].sum() == run.summary["faults"].item()
    text = " ".join(command("analyze", run.folder, "--seconds", 600).stdout.split())
    assert "Faults cost" in text and "(a fault)" in text


def test_a_solver_with_chance_loses_about_its_distance_from_optimal(sampled):
    table = sampled.mistakes("consistent", "letters", "random", **PATIENT)
    assert table["cost"].sum() == pytest.approx(4.1286 - OPTIMAL, abs=0.03)
    row = table.query("row == 2").iloc[0]
    played, better = (
        harness.solve(history=row["history"], opening=row[key]).mean_guesses
        for key in ("guess", "better")
    )
    assert (played - better) * row["games"] / 150 == pytest.approx(row["cost"])


def analysed(command, run):
    return " ".join(command("analyze", run.folder, "--seconds", 600).stdout.split())


def test_a_loss_in_one_game_is_not_stated_as_the_solvers_own(play, command):
    text = analysed(command, play(games=1, solvers=["minimax"]))
    assert re.search(r"In 1 game, minimax lost (\d\.\d\d |nothing).* So few games", text)
    assert "minimax loses" not in text and "95%" not in text


def test_a_sampled_loss_has_an_interval_that_holds_the_true_one(play, command):
    text = analysed(command, play(games=100, solvers=["minimax"]))
    said = r"In 100 games, minimax lost (\d\.\d{3}) guesses .*? \(95% interval (\S+) to (\S+)\)"
    loss, low, high = map(float, re.search(said, text).groups())
    assert 0.05 < low < 44 / 360 < high < 0.2 and low < loss < high
    assert '"vs optimal"' in text


def test_the_first_of_all_secrets_are_no_sample_and_get_no_interval(play, command, monkeypatch):
    monkeypatch.setattr(losses, "_MOST_PATHS", 30)
    text = analysed(command, play(games="all", solvers=["minimax"]))
    assert "In the first 30 of its 360 games, minimax lost" in text and "95%" not in text


def test_a_flagged_solver_is_said_to_be(command, write, caplog):
    codes = harness.variant("letters").secrets[::40]
    write("log.csv", "game,guess,exact,misplaced\n" + "".join(f"{e},{e},4,0\n" for e in codes))
    command("import", "log.csv", "--variant", "letters", "--even-odds", "--out", "peeked", status=1)
    run = harness.load("peeked")
    (label,) = run.summary["solver"]
    assert f"{label} is flagged: a mean of 1.000 is too good" in analysed(command, run)
    caplog.clear()
    run.mistakes(label)
    assert "is flagged" in caplog.text


def test_optimal_play_has_no_mistakes(play, command):
    run = play(games="all", variants=["gentle"], solvers=["optimal"])
    assert run.mistakes("optimal", **PATIENT).empty
    assert "optimal loses nothing against optimal play." in command("analyze", run.folder).stdout


def test_the_command_gives_the_cost_by_row_and_of_impossible_guesses(exhaustive, command):
    options = ["--solver", "minimax", "--codemaker", "random", "--seconds", 600]
    text = command("analyze", exhaustive.folder, *options).stdout
    table = exhaustive.mistakes("minimax", None, "random")
    impossible = [
        row.cost
        for row in table.itertuples()
        if not all(each.fits(row.guess) for each in row.history)
    ]
    assert f"the secret cost {sum(impossible):.4f} of that" in " ".join(text.split())
    assert re.search(rf"ABCD 1/1 +48 +ABDE +\w+ +48 +{10 / 360:.4f}", text)
    assert re.search(rf"\n +2 +{24 / 360:.4f} +54.5%", text)
    assert max(map(len, text.splitlines())) <= 80


def test_without_time_it_says_what_is_not_proven(play, command, monkeypatch, tmp_path):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path))
    run = play(games=50, variants=["mastermind"], solvers=["consistent"])
    text = " ".join(command("analyze", run.folder, "--seconds", 0).stdout.split())
    assert "the best play that was found" in text and "the first 1 of its 50 games" in text


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("exhaustive", ["minmax"], 'Did you mean "minimax"?'),
        ("exhaustive", ["minimax"], 'Add codemaker="random" or codemaker="human"'),
        ("unruly", ["=1+1"], "with miscounts"),
        ("big", ["random"], "too many to search"),
        ("people", ["bo"], "none of its games has a result"),
    ],
)
def test_what_cannot_be_analysed_is_refused(name, arguments, words, request):
    with pytest.raises(harness.HarnessError, match=re.escape(words)):
        request.getfixturevalue(name).mistakes(*arguments)


def test_a_lesson_and_a_students_page_give_the_same_cost(command, write, monkeypatch):
    harness.solve("letters")  # so that the search is compiled
    monkeypatch.setattr(appraisal, "_SMALL", 360)
    monkeypatch.setattr(appraisal, "_SECONDS_FOR_SMALL", 600)
    write("sheet.csv", "guess,exact,misplaced\nABCD,1,1\nABDE,1,1\n")
    lesson = command("review", "sheet.csv", "--variant", "letters").stdout
    assert re.search(rf"2 +ABDE +1 +1 +\d+ +\w+ +{10 / 48:.2f} ", lesson)
    assert "Best play averages 4.02" in lesson
    write("hand-in/ada.py", "def guess(view):\n    return view.candidates[0]\n")
    run = harness.run({"submissions": "hand-in", "games": "all"}, workers=1, report=False)
    page = (run.folder / "feedback/ada.html").read_text(encoding="utf-8")
    board = page.split('<div class="board">')[1]
    rows = re.findall(r"Cost ([\d.]+).*?, luck ([-+][\d.]+)", board)
    assert len(rows) == run.summary["worst"].max()
    assert OPTIMAL + sum(map(float, sum(rows, ()))) == pytest.approx(len(rows), abs=0.05)


def test_assist_gives_the_proven_best_guess(command, monkeypatch):
    best = harness.solve("letters", history=["ABCD 1 1"])
    monkeypatch.setattr(hindsight, "_SECONDS", 600)
    monkeypatch.setattr("sys.stdin", StringIO("ABCD 1 1\n"))
    said = " ".join(command("assist", "--no-save").stdout.split())
    guess, mean = re.search(r"(\w+) is proven best: ([\d.]+) more", said).groups()
    own = harness.solve("letters", history=["ABCD 1 1"], opening=guess)
    assert (own.mean_guesses, mean) == (best.mean_guesses, f"{best.mean_guesses:.2f}")


def test_the_report_has_them_but_a_runs_own_waits_for_no_compiler(play, command, monkeypatch):
    monkeypatch.setattr(results, "_SECONDS", 600)
    with monkeypatch.context() as patch:
        patch.setattr(appraisal, "load_if_compiled", lambda name: None)
        patch.delattr(probing, "Searcher")
        run = play(report=True, games="all", solvers=["minimax"])
    page = Path(run.folder, "report.html")
    assert "harness analyze run" in page.read_text(encoding="utf-8")
    command("report", run.folder)
    assert "minimax loses 0.1222 guesses a game to optimal play" in page.read_text(encoding="utf-8")
