import os
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from harness.search.kernels import loading
from harness.search.partition import expect_to_narrow

pytestmark = pytest.mark.system

AFTER_LOADING = """
import sys, numba, numpy, harness
print(harness.decision_tree("minimax", harness.variant("mastermind", length=5)).worst)
print(harness.solve(cache=False).tree.total_guesses)
print("numba.np.arraymath" in sys.modules)
print(numba.njit(lambda values: numpy.median(values))(numpy.arange(5.0)))
"""
ON_A_BIG_BOARD = """
import harness, logging
logging.basicConfig(level="INFO")
big = harness.variant("super-mastermind")
print(harness.partition_sizes(big, big.secrets, ["11111"])[0, 0])
"""


def python(code, **environment):
    command, environment = [sys.executable, "-c", code], {**os.environ, **environment}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_cached_kernels_load_without_the_compiler_and_leave_it_working():
    loading.load("greedy"), loading.load("exact.solve_by_classes")
    done = python(AFTER_LOADING)
    assert done.stdout.split() == ["6", "1446", "False", "2.0"], done.stderr


def test_the_table_serves_until_the_work_adds_up_to_what_kernels_cost(monkeypatch):
    monkeypatch.setattr(loading, "_process", loading._Process())
    monkeypatch.setattr(loading, "_load_once_if_compiled", lambda name: "loaded")
    monkeypatch.setattr(loading, "_load_if_possible", lambda name: "compiled")
    monkeypatch.setattr(loading, "load", lambda name: "needed")
    small, big = (harness.variant(name).board for name in ("digits", "super-mastermind"))
    work = 0.6 * loading.WORTH_LOADING, 0.6 * loading.WORTH_LOADING, loading.WORTH_COMPILING
    assert [loading.kernels_for("any", small, each) for each in work] == [
        None,
        "loaded",
        "compiled",
    ]
    assert loading.kernels_for("any", big, 0) == "needed"


@pytest.fixture
def imported(write, monkeypatch):
    """Puts a broken numba on every new process's path. The file exists once that is imported."""
    mark = Path("imported").absolute()
    broken = write("broken/numba.py", f"open({str(mark)!r}, 'w')\nraise ImportError('no numba')")
    monkeypatch.setenv("PYTHONPATH", str(broken.parent))
    return mark


@pytest.mark.parametrize(
    "name",
    [*(pytest.param(each, marks=pytest.mark.slow) for each in ("letters", "mastermind")), "digits"],
)
def test_a_beginners_commands_never_import_numba(name, imported, cli, write, monkeypatch):
    variant, option = harness.variant(name), ("--variant", name)
    secret, guess = variant.secrets[100], variant.secrets[0]
    row = "{} {} {}".format(guess, *variant.score(secret, guess))
    cli("new", "solver", "mine")
    cli("check", "mine.py", *option)
    cli("check", "minimax", *option)
    # Lessons and advice use the exact search once it is compiled, which a beginner's is not.
    monkeypatch.setenv("NUMBA_CACHE_DIR", "empty")
    typed = f"hint\nhint\n{guess}\nhint\nhint\nquit\n"
    assert "Try " in cli("play", *option, "--seed", 1, input=typed).stdout
    assert "best next" in cli("assist", *option, input=f"{row}\nquit\n").stdout
    write("sheet.csv", f"guess,exact,misplaced\n{row.replace(' ', ',')}\n{secret},4,0\n")
    assert "row by row" in cli("review", "sheet.csv", *option).stdout
    assert not imported.exists()


def test_a_first_run_and_its_report_never_import_numba(imported, cli, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "empty")
    monkeypatch.setenv("HARNESS_CACHE_DIR", "empty")
    cli("run", "quickstart", "--games", 20, "--out", "out")
    assert Path("out/report.html").exists() and not imported.exists()


def test_without_numba_a_big_board_gives_the_cause(imported):
    assert "numba cannot compile" in (error := python(ON_A_BIG_BOARD).stderr)
    assert "ImportError: no numba" in error and imported.exists()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b"\x80\x04junk"])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_mended(suffix, damage):
    cache = {"NUMBA_CACHE_DIR": "numba"}
    python(ON_A_BIG_BOARD, **cache)
    assert [path.write_bytes(damage) for path in Path("numba").rglob(f"*.{suffix}")]
    mended, later = python(ON_A_BIG_BOARD, **cache), python(ON_A_BIG_BOARD, **cache)
    assert mended.stdout == later.stdout == f"{7**5}\n"
    assert "Compiling" in mended.stderr and "Compiling" not in later.stderr


@pytest.mark.slow
def test_kernels_are_compiled_where_no_cache_can_be_written():
    nowhere = "import tempfile\ndef refuse(*_, **__): raise PermissionError\n"
    done = python(f"{nowhere}tempfile.TemporaryFile = refuse{ON_A_BIG_BOARD}")
    assert done.stdout == f"{7**5}\n" and "NUMBA_CACHE_DIR" in done.stderr


@pytest.mark.slow
def test_numba_disable_jit_holds_for_plugins_alone():
    code = f"{ON_A_BIG_BOARD}import numba\nprint(numba.config.DISABLE_JIT)"
    for _ in ("compiled", "loaded"):
        done = python(code, NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR="numba")
        assert done.stdout.split() == [str(7**5), "1"], done.stderr


def test_work_that_is_sure_to_come_loads_the_kernels_at_once(monkeypatch):
    loaded = []
    monkeypatch.setattr(loading, "_load_once_if_compiled", loaded.append)
    expect_to_narrow(harness.variant("letters"), 10_000)
    assert loaded == []
    expect_to_narrow(harness.variant("letters"), 5_000_000)
    assert loaded == ["partitions"]
