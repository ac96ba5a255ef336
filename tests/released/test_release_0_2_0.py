"""What release 0.2.0 wrote still opens, verifies, reports and resumes."""

import html
import json
from pathlib import Path

import pandas as pd
import pytest
from released.digests import digests_of
from released.tables import assert_holds, assert_holds_games

import harness

pytestmark = pytest.mark.usefixtures("samples")

COMPLETE = ["words", "contest", "study", "imported"]
STOPPED = ["until-stopped", "plugin-stopped", "contest-stopped"]


@pytest.fixture
def release():
    return "0.2.0"


def assert_grades(gradebook):
    columns = ["student", "status", "rank", "mean_guesses", "win_rate"]
    assert_columns(gradebook, "contest/gradebook.csv", columns)


def assert_columns(table, released, columns):
    pd.read_csv(released)[columns].to_csv("wanted.csv", index=False)
    assert_holds(table[columns], "wanted.csv")


@pytest.mark.parametrize("name", [*COMPLETE, *STOPPED, "study-stopped"])
def test_a_run_opens_with_the_same_games(name, digests):
    run = harness.load(name)
    assert run.status == ("complete" if name in COMPLETE else "partial")
    assert digests_of(run) == digests[name]


@pytest.mark.parametrize("name", COMPLETE)
def test_a_run_gives_the_same_summary(name):
    assert_holds(harness.load(name).summary, f"{name}/summary.csv")


def test_only_its_plugins_may_have_unseen_faults():
    matchups = harness.load("plugin-stopped")._store.manifest.matchups
    assert {each.solver: each.may_fault for each in matchups} == {"first": False, "opener": True}


def test_a_run_gets_adjusted_means_from_its_log():
    summary = harness.load("words").summary.query("codemaker == 'random'")
    assert len(summary) and summary["adjusted_guesses"].notna().all()
    assert harness.load("imported").summary["adjusted_guesses"].isna().all()


def test_a_contest_gives_the_same_grades():
    gradebook = harness.load("contest").gradebook
    assert_grades(gradebook)
    assert "SyntaxError" in gradebook.set_index("student").reason["bo"]


@pytest.mark.parametrize("name", ["study", "study-stopped"])
def test_a_study_gives_the_same_trials(name):
    assert_holds(harness.load(name).trials, f"{name}/trials.csv")


@pytest.mark.parametrize("name", [*COMPLETE, *STOPPED, "study-stopped"])
def test_a_run_verifies(name, command):
    assert f"{len(harness.load(name).games):,} game" in command("verify", name).stdout


@pytest.mark.parametrize("name", [*COMPLETE, *STOPPED, "study-stopped"])
def test_a_report_names_every_solver_that_played(name, command):
    command("report", name)
    page = html.unescape(Path(name, "report.html").read_text(encoding="utf-8"))
    solvers = set(harness.load(name).games["solver"]) or {"satisficer"}
    assert [each for each in solvers if each not in page] == []


@pytest.mark.parametrize(
    ("name", "summary", "status"),
    [
        ("until", "until.csv", 0),
        ("plugin", "plugin.csv", 0),
        ("contest", "contest/summary.csv", 1),
        ("study", "study/summary.csv", 0),
    ],
)
def test_a_stopped_run_resumes_to_the_games_of_an_unbroken_one(
    name, summary, status, command, digests
):
    command("resume", f"{name}-stopped", "--workers", 1, "--no-report", status=status)
    run = harness.load(f"{name}-stopped")
    assert run.status == "complete"
    assert digests_of(run) == digests[name]
    assert_holds(run.summary, summary)
    assert "OK" in command("verify", f"{name}-stopped").stdout
    if name == "contest":
        assert_grades(run.gradebook)
    if name == "study":
        assert_holds(run.trials, "study/trials.csv")


def test_a_config_with_lists_and_other_rules_plays_the_same_games(digests):
    run = harness.run("words.yaml", "again", workers=1, report=False)
    assert digests_of(run) == digests["words"]


def test_an_export_holds_what_it_held(command):
    command("export", "words", "--format", "jsonl", "--out", "games.jsonl")
    assert_holds_games("games.jsonl", "exported-words.jsonl")


@pytest.mark.parametrize(
    ("file", "name", "status"),
    [
        ("exported-words.csv", "words", 0),
        ("exported-class.csv", "imported", 0),
        ("class.csv", "imported", 1),
    ],
)
def test_a_log_imports_with_the_same_summary(file, name, status, command):
    command("import", file, "--out", "again", "--no-report", status=status)
    assert_holds(harness.load("again").summary, f"{name}/summary.csv")


def test_a_tree_of_format_2_loads_with_its_guesses():
    tree, saved = harness.DecisionTree.load("tree.json"), json.loads(Path("tree.json").read_bytes())
    assert saved["format"] == 2 and len(saved["guesses"]) > 1
    for path, guess in saved["guesses"].items():
        history = []
        for marks in path.split():
            history.append(tree.variant.feedback_rule.row(tree.guess(history), marks))
        assert tree.guess(history) == guess
