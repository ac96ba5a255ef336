"""A file with no hook offers its classes, or its bare function."""

import pytest

import harness
from harness.plugins.registry import Registry

BARE = "def guess(view):\n    return view.candidates[0]\n"
SOLVER = "class {}(harness.Solver):\n    {}\n    def guess(self, view): return 'ABCD'\n"
HIDER = "class Hider(harness.Codemaker):\n    def secret(self, variant, rng): return 'FACE'\n"


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (BARE, ["solver mine"]),
        ("def play(game): pass", ["solver mine"]),
        ("def play(): pass\ndef guess(a, b): pass", []),
        (BARE + SOLVER.format("A", "name = 'own'"), ["solver own"]),
        (SOLVER.format("A", "") + HIDER, ["solver mine", "codemaker mine"]),
        (SOLVER.format("A", "") + SOLVER.format("B", ""), ["solver A", "solver B"]),
        (SOLVER.format("Base", "") + "class Real(Base): pass", ["solver mine"]),
        (BARE + "@harness.hookimpl\ndef harness_solvers(): return []", []),
    ],
)
def test_what_a_file_offers(write, text, offered):
    file = write("mine.py", f"import harness\n{text}")
    found = Registry([file], installed=False).offers
    assert [f"{each.kind} {each.name}" for each in found if each.file] == offered


def test_from_enters_such_files_but_not_their_helpers_and_says_what_is_wrong(write):
    write("in/ann.py", "from base import Base\nclass Mine(Base): pass")
    write("in/base.py", "import harness\n" + SOLVER.format("Base", ""))
    write("in/bo.py", BARE)
    write("in/cy.py", BARE.replace("view)", "self, view)"))
    run = harness.run({"games": 2, "solvers": {"from": "in"}}, report=False)
    assert run.summary.solver.tolist() == ["ann", "bo"]
    [warning] = run.warnings
    assert "in/cy.py" in warning and 'write "def guess(view):"' in warning


def test_run_ranks_a_file_on_any_variant(write, command):
    write("minimax.py", BARE)
    command("run", "minimax.py", "--variant", "{use: letters, length: 3}", "--out", "out")
    summary = harness.load("out").summary
    assert summary.solver.tolist() == ["minimax:minimax", "consistent", "minimax", "entropy"]
    assert set(summary.variant) == {"letters(length=3)"}
    assert 'Did you mean "minimax.py"' in command("run", "minmax.py", status=2).stderr


ASKS = "def play(game):\n    while True: game.ask(game.candidates[-1])\n"
HELPED = "def play(g):\n    while True: g.ask(guess(g.candidates))\n"
MOCK = "def play(secret):\n    while Oracle(secret).ask(guess(VIEW)): pass\n"
ORACLE = "class Oracle:\n    def __init__(self, code): self.code = code.upper()\n"
STUBBORN = "def play(secret):\n    while True:\n        try: input().ask()\n        except: pass\n"


@pytest.mark.parametrize(
    ("text", "method"),
    [
        ("def guess(codes): return codes[0]\n" + HELPED, "play"),
        (HELPED + "def guess(codes): return codes[0]", "play"),
        (ASKS + "def guess(game): return game.candidates[0]", "play"),
        (BARE + ASKS, "play"),
        (ASKS + BARE, "guess"),
        (BARE + "def play(game): return guess(game)", "guess"),
        (BARE + ORACLE + MOCK, "guess"),
        (BARE + STUBBORN, "guess"),
        (BARE + "def play(secret):\n    while True: ask()\ndef ask(): pass", "guess"),
    ],
)
def test_of_guess_and_play_a_helper_or_a_test_is_no_solver(write, text, method):
    [offer] = [e for e in Registry([write("mine.py", text)], installed=False).offers if e.file]
    assert method in vars(offer.value)


def test_bare_functions_and_a_loop_with_a_helper_called_guess_go_straight_in():
    def guess(view):
        return view.candidates[0]

    def loop(table):
        while True:
            table.ask(table.candidates[0])

    class Both(harness.Solver):
        def play(self, game):
            while True:
                game.ask(self.guess(game.candidates))

        def guess(self, codes):
            return codes[0]

    for solver in (guess, loop, Both, Both()):
        assert harness.play_game(solver, "FACE").outcome == "won"
    assert harness.decision_tree(guess).total_guesses == 1493
    with pytest.raises(harness.HarnessError, match="not deterministic"):
        harness.decision_tree(lambda view: view.rng.choice(view.candidates))
    config = {"games": "all", "passes": 1, "solvers": [guess, loop, Both]}
    summary = harness.run(config, workers=1, report=False).summary
    assert summary.solver.tolist() == ["guess", "loop", "Both"]
    assert summary.total_guesses.tolist() == [1493] * 3
