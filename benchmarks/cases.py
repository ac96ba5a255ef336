"""What is compared with what, and the ratio that is aimed for."""

from dataclasses import dataclass, replace
from typing import Any

from benchmarks.jobs import (
    Allowed,
    Analysis,
    Baseline,
    Call,
    Contest,
    FirstUse,
    Job,
    Peer,
    Solve,
    Study,
    Tournament,
)


@dataclass(frozen=True)
class Case:
    name: str
    ours: Job
    other: Job | None
    """None stands for the same job in release 0.2.0, which `--release` names."""
    target: float
    memory: bool = False
    """The ratio is our peak memory over the other's, and should be at most the target."""
    needs: str = ""
    """An environment variable without which the case is passed over."""
    new: bool = False
    """That release is not run: it cannot do the job, or takes too long."""


_ON_GENTLE = "work(harness.variant('gentle'))"
_LOAD_KERNELS = "work(harness.variant('mastermind', length=5))"


def _tree(solver: str, variant: str, total: int, opening: str | None = None) -> Call:
    entry = f"{{'use': {solver!r}, 'opening': {opening!r} if len(variant.symbols) == 8 else None}}"
    return Call(
        f"{solver} tree of {variant}",
        f"harness.decision_tree({entry}, variant)",
        repr(variant),
        total,
        _LOAD_KERNELS,
    )


def _optimum(name: str, variant: str, total: int) -> Call:
    return Call(
        f"optimum of {name}", "harness.solve(variant, cache=False).tree", variant, total, _ON_GENTLE
    )


def _exhaustive(name: str, variant: Any, opening: str, total: int, workers: int) -> Tournament:
    config = {
        "games": "all",
        "variants": [variant],
        "solvers": [{"use": "minimax", "opening": opening}],
    }
    return Tournament(f"run of {name}, workers: {workers}", config, workers, total)


def _six_of_nine(workers: int) -> Tournament:
    return _exhaustive(
        "6 of 9", {"symbols": "1-9", "length": 6, "repeats": True}, "112234", 3416564, workers
    )


def _sample(solver: str, games: int, workers: int, report: bool = False) -> Tournament:
    config = {
        "games": games,
        "solvers": [solver],
        "plugins": [f"{solver}.py"] if solver in ("plain", "loop") else [],
    }
    return Tournament(
        f"{games:,} {solver} games, workers: {workers}", config, workers, report=report
    )


def _waiting(games: int, concurrency: int) -> Tournament:
    config = {"games": games, "solvers": ["waiting"], "plugins": ["waiting.py"]}
    name = f"{games:,} games of 0.25 s calls, {concurrency} at once"
    return Tournament(name, config | {"limits": {"concurrency": concurrency}}, 1)


def _own_cost(name: str, before: str) -> Call:
    return Call(name, "harness.decision_tree(Own, variant)", "'mastermind'", 5722, before)


def _games(solver: str, total: int) -> Call:
    each = "harness.play_game(spec, secret, variant, seed=at).guesses"
    expression = f"sum({each} for at, secret in enumerate(variant.secrets))"
    before = f"spec = harness.SolverSpec.of({solver!r})"
    return Call(f"1,296 games of {solver}", expression, "'mastermind'", total, before)


def _first_solve(variant: str, total: str) -> FirstUse:
    return FirstUse(f"first solve of {variant}", (f"harness solve --variant {variant}",), total)


def _word_lists(secrets: str = "orig_hidden", guesses: str = "orig_all") -> str:
    lists = f'--words "$WORDLE_LISTS/wordlist_{secrets}"'
    return f'--variant words {lists} --guess-words "$WORDLE_LISTS/wordlist_{guesses}"'


def _wordle(name: str, total: int, options: str = "") -> Case:
    ours = Solve(
        "best tree from SALET", f"{_word_lists()} --opening SALET --workers 1 {options}", total
    )
    return Case(name, ours, Peer(f"selby-{name}", str(total)), 2, needs="WORDLE_LISTS")


def _proof(name: str, options: str, total: int, allowed: float | None = None) -> Case:
    """On two cores. Without a time that is allowed, it is held against the release."""
    ours = Solve(f"proof of {total}", f"{options} --workers 2", total)
    needs = "WORDLE_LISTS" if "WORDLE_LISTS" in options else ""
    if allowed is None:
        return Case(f"proof-{name}", ours, None, 3, needs=needs)
    return Case(f"proof-{name}", ours, Allowed("allowed", allowed), 1, needs=needs, new=True)


def _on_both_cores(name: str, options: str, total: int, target: float) -> Case:
    two, one = (Solve(f"{name}, workers: {n}", f"{options} --workers {n}", total) for n in (2, 1))
    return Case(f"workers-{name}", two, one, target, new=True)


def _digits_search(workers: int) -> Call:
    search = f"harness.solve(variant, cache=False, workers={workers}).tree"
    return Call(f"search of digits, workers: {workers}", search, "'digits'", 26274, _ON_GENTLE)


_NO_SLOWER = 0.91
_ASKED_TWICE = 0.45  # a deterministic plugin's guesses are checked, in up to 2.2 times the time
_4_OF_9 = "--variant mastermind --symbols 1-9"
_FIRST_ANALYSIS = FirstUse(
    "first run and analyze of letters",
    (
        "echo '{games: all, solvers: minimax}' > cup.yaml",
        "harness run cup.yaml --out out --no-report",
        "harness analyze out",
    ),
    "0.1222",
)
_QUICKSTART = FirstUse(
    "first quickstart", ("harness run quickstart --out out", "ls out/report.html"), "minimax"
)
_FIRST_STEPS = FirstUse(
    "first new, check and hint on digits",
    (
        "harness new solver mine",
        "harness check mine.py --variant digits",
        r"printf 'hint\nhint\nquit\n' | harness play --variant digits",
    ),
    "Try 0123",
)
_MAGRUDER = Peer("magruder-5-of-8", "5.6084")  # it prints the mean: 183775 / 32768

_PLAIN, _MILLION = _sample("plain", 300_000, 1), _sample("plain", 1_000_000, 2)
_STEADY = Tournament(
    "a deterministic plugin on all of digits",
    {"games": "all", "variants": ["digits"], "plugins": ["steady.py"], "solvers": ["steady"]},
    2,
    28024,
)
_SEALED = replace(_PLAIN, name="the same, sealed", config=_PLAIN.config | {"sealed": True})
_FILES, _SEALED_FILES = (
    Tournament(name, {"games": 100, "solvers": {"from": "many"}, "sealed": sealed}, 2, files=300)
    for name, sealed in (("300 plugin files", False), ("300 plugin files, sealed", True))
)

CASES = [
    Case("quickstart", _QUICKSTART, None, 1.5),
    # Taking the luck out may cost 15%.
    Case("luck-batches", _sample("consistent", 5_000_000, 2), None, 0.87),
    *(
        Case(
            f"analyze-{variant}{end}",
            Analysis(variant, solver),
            Allowed("allowed", seconds),
            1,
            new=True,
        )
        for variant, seconds in (("mastermind", 5), ("words", 30))
        for solver, end in (("minimax", ""), ("consistent", "-by-chance"))
    ),
    Case("first-steps", _FIRST_STEPS, None, _NO_SLOWER),
    Case("first-solve-letters", _first_solve("letters", "1446"), None, 3),
    Case("first-analyze-letters", _FIRST_ANALYSIS, Allowed("allowed", 5), 1, new=True),
    Case("first-solve-mastermind", _first_solve("mastermind", "5625"), None, _NO_SLOWER),
    Case("own-cost", _own_cost("first tree of a plugin's cost", ""), None, _ASKED_TWICE),
    Case(
        "own-cost-again",
        _own_cost("a later tree of a plugin's cost", _ON_GENTLE),
        None,
        _ASKED_TWICE,
    ),
    Case("deducer", _games("deducer", 7729), None, _NO_SLOWER),
    Case("satisficer", _games("satisficer", 10417), None, _NO_SLOWER),
    Case("digits-table", replace(_tree("minimax", "digits", 27139), before=""), None, _NO_SLOWER),
    Case("tree-5-of-8", _tree("minimax", "super-mastermind", 183775, "11223"), _MAGRUDER, 10),
    Case("run-5-of-8", _exhaustive("5 of 8", "super-mastermind", "11223", 183775, 1), _MAGRUDER, 4),
    Case("run-6-of-9", _six_of_nine(2), Peer("magruder-6-of-9", "6.4289"), 20),
    # mmstrat breaks ties in its own way, so its greedy totals differ from ours.
    Case("digits-minimax", _tree("minimax", "digits", 27139), Peer("mmstrat-minimax", "27030"), 2),
    Case("digits-entropy", _tree("entropy", "digits", 26424), Peer("mmstrat-entropy", "26409"), 2),
    Case("batches", _sample("consistent", 5_000_000, 2), Baseline(), 100),
    Case("plugin", _PLAIN, Baseline(), 5),
    Case("loop", _sample("loop", 300_000, 1), _PLAIN, 0.5, new=True),
    Case("deterministic", _STEADY, None, _ASKED_TWICE),
    Case("sealed", _SEALED, _PLAIN, 0.5),
    Case("reuse", replace(_MILLION, name="the same, reused", reused=True), _MILLION, 5),
    Case("files", _FILES, None, _NO_SLOWER),
    Case("files-sealed", _SEALED_FILES, None, _NO_SLOWER),
    Case("tune", Study("1,500 trials", "weighted-entropy", 5660), Allowed("allowed", 60), 1),
    Case("workers-tree", _six_of_nine(2), _six_of_nine(1), 1.7),
    Case("workers-games", _MILLION, _sample("plain", 1_000_000, 1), 1.7),
    Case("concurrency", _waiting(1280, 64), _waiting(25, 1), 40),
    Case("class", Contest("200 students, 1,000 games each", 200), Allowed("allowed", 180), 1),
    Case(
        "memory",
        _sample("consistent", 20_000_000, 2, report=True),
        _sample("consistent", 2_000_000, 2, report=True),  # enough to load the same kernels
        1.3,
        memory=True,
    ),
    Case(
        "optimal-mastermind",
        _optimum("mastermind", "'mastermind'", 5625),
        Peer("mmstrat-mastermind", "5625"),
        1,
    ),
    Case(
        "optimal-4-of-7",
        _optimum("4 of 7", "'mastermind', symbols='1-7'", 11228),
        Peer("mmstrat-4-of-7", "11228"),
        5,
    ),
    Case(
        "optimal-digits", _optimum("digits", "'digits'", 26274), Peer("mmstrat-digits", "26274"), 5
    ),
    _wordle("wordle", 7920),
    _wordle("wordle-hard", 8122, "--keep-hints"),
    _on_both_cores("marks", "--variant mastermind --symbols 1-7 --feedback marks", 8406, 1.5),
    _on_both_cores("digits", "--variant digits", 26274, 1.7),
    Case("workers-digits-search", _digits_search(2), _digits_search(1), 1.7),
    _on_both_cores("4-of-9", _4_OF_9, 34666, 1.7),
    _proof("wordle", _word_lists(), 7920),
    _proof("wordle-hard", f"{_word_lists()} --keep-hints", 8122, 600),
    _proof("wordle-2023", _word_lists("nyt20230701_hidden", "nyt20220830_all"), 11219, 900),
    _proof("4-of-9", _4_OF_9, 34666),
    _proof("4-of-10", "--variant mastermind --symbols 0-9", 55632, 3600),
    _proof("5-of-6", "--variant mastermind --length 5", 36721, 3600),
]
