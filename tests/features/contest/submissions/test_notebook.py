"""A notebook runs as "Run all" would, and a cell that fails ends that cell alone."""

import json
from pathlib import Path

import pytest

import harness
from harness.features.contest.submissions.notebook import cells_of, without_magics

PLAYS = "def guess(view):\n    return view.candidates[AT]"
CLASS = "from harness import Solver\nclass Mine(Solver):\n    def guess(self, view):\n        return view.candidates[{}]"  # noqa: E501
LOOP = "def run(table):\n    while True: table.ask(table.candidates[-1])\ndef play(g): run(g)"
DRAFT = "def guess(view): return 'ABCD'"

# Each of these must play the last candidate.
NOTEBOOKS = {
    "magics": ["%load_ext autoreload\n!pip install x\nfiles = !ls\nlen?\nAT = -1", PLAYS],
    "cell magics": ["%%time\nAT = 3", "%%bash\nrm x", "%time AT -= 4", PLAYS],
    "notes": ["AT = (15\n % 8) - 8", "some notes, not code", PLAYS],
    "colab": ["from google.colab import drive\ndrive.mount('x')", PLAYS, "AT = -1\ndisplay(AT)"],
    "filled": ["T = []\ndef fill():\n    T.append(-1)", "fill()", "AT = T[0]", PLAYS],
    "test cell": ["AT = -1", PLAYS, "guess = 'ABCD'\nassert guess == 'FACE'"],
    "asks": ["AT = -1", PLAYS, "while True:\n    guess = input()"],
    "hangs": [f"{PLAYS}\nAT = -1\nwhile True:\n    try: input()\n    except: pass\nAT = 0"],
    "exits": ["AT = 0", PLAYS, "import os\nos._exit(1)", "raise SystemExit", "AT = -1"],
    "guarded": ["if __name__ == '__main__':\n    AT = -1", PLAYS],
    "writes": ["%%writefile o.py\nA = 1", "%%writefile -a o.py\nAT = -A", "from o import *", PLAYS],
    "class last": ["AT = 0", PLAYS, CLASS.format(-1), "Mine = Mine()"],
    "function last": [CLASS.format(0), "AT = -1", PLAYS],
    "ipython": ["import IPython.display as d\nfrom IPython.display import HTML\nd.display(HTML(''))\nAT = -1", PLAYS],  # noqa: E501
    "restored": ["AT = -1", PLAYS, "good = guess", DRAFT, "guess = good", "def play(secret): pass"],
    "loop last": [CLASS.format(0), DRAFT, LOOP, "def guess(codes): return codes[0]", "def play(n): pass"],  # noqa: E501
    "shell": [
        "%cd /\n%%nothing", "%%writefile my data/lib/h.py\nB = 1", "%cd 'my data'", "%%writefile ../../../k.py\nK = 1",  # noqa: E501
        "import asyncio\nawait asyncio.sleep(0)\nget_ipython().system('ls')\n%run k.py\nfrom lib.h import B\nAT = -B * K",  # noqa: E501
        PLAYS,
    ],
}  # fmt: skip


def notebook(cells):
    listed = [{"cell_type": "code", "metadata": {}, "source": e, "outputs": []} for e in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": listed})


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    for name, cells in NOTEBOOKS.items():
        (folder / f"{name}.ipynb").write_text(notebook(cells))
    config = {"submissions": str(folder), "games": 1, "limits": {"import_seconds": 2}}
    return harness.run(config, folder.parent / "notebooks-run", report=False)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_last_solver_plays_with_what_all_cells_left(played, name):
    [game_id] = played.games.query("solver == @name").game_id
    game = played.game(game_id)
    assert (game.history[0].guess, game.outcome) == ("FEDC", "won")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("hangs", "code cell 1, line 4 (while True:): it was stopped after 2 s"),
        ("exits", "code cell 3, line 2 (os._exit(1)): it crashed"),
        ("asks", "code cell 3, line 2 (guess = input()): it waits for input()"),
        ("notes", "code cell 2, line 1 (some notes, not code): SyntaxError"),
    ],
)
def test_the_students_page_lists_each_cell_that_failed(played, name, words):
    assert words in Path(played.folder, "feedback", f"{name}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("code", "python"),
    [
        ("!pip install a \\\n  b\nif x:\n  y = !ls (\n", "pass\n\nif x:\n  pass\n"),
        ("# it's (\n%x\na = (1\n % 2\n != 3)\n?a", "# it's (\npass\na = (1\n % 2\n != 3)\npass\n"),
        ("a = '''\n!hi\nwho?\n''' \\\n % ()\n!ls\n", "a = '''\n!hi\nwho?\n''' \\\n % ()\npass\n"),
        ("a = %time f(1\n % 2)", "a = f(1\n % 2)"),
    ],
)
def test_only_a_line_that_begins_a_statement_is_a_magic(code, python):
    assert without_magics(code) == python


def test_an_old_notebook_opens():
    cell = {"cell_type": "code", "input": ["a = 1\n", "b = 2"], "language": "python", "outputs": []}
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    assert cells_of("a.ipynb", json.dumps(old)) == ["a = 1\nb = 2"]
