"""What earlier releases stored must open whole. Never rewrite the folders here."""

from pathlib import Path

import pandas as pd

import harness
from harness.analysis.tables import to_csv
from harness.store.reader import Store
from harness.store.verify import problems_in

FORMAT_1 = Path(__file__).with_name("format-1")


def test_a_run_of_format_1_opens_whole():
    run = harness.load(FORMAT_1)
    assert len(run.games) == 8
    assert set(run.turns.kind) == {"guess", "correction"}
    assert to_csv(run.summary) == (FORMAT_1 / "summary.csv").read_bytes()
    assert list(problems_in(Store(FORMAT_1))) == []


def test_its_config_still_gives_the_same_games():
    stored = harness.load(FORMAT_1)
    again = harness.run(stored.config, report=False)
    pd.testing.assert_frame_equal(again.games, stored.games)
    pd.testing.assert_frame_equal(again.turns, stored.turns)


def test_a_tree_of_format_1_opens_whole():
    assert harness.DecisionTree.load(FORMAT_1 / "tree.json").total_guesses == 86
