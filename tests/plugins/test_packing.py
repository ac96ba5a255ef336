import pickle
from pathlib import Path

import pytest

import harness
from harness.plugins.packing import pack
from harness.tournament.workers.dask_executor import _pickled


def test_the_users_own_pickles_are_left_alone():
    assert type(Path()).__name__.encode() in pickle.dumps(Path("a"))


@pytest.mark.parametrize("dump", [_pickled, lambda value: pack(value)[0]])
def test_a_packed_path_names_no_class_of_this_system(dump):
    path = Path("trees/mine.json").absolute()
    assert type(path).__name__.encode() not in dump(path)
    assert pickle.loads(dump(path)) == path


SPAWNS = """
    import multiprocessing
    def work():
        pass
    def guess(view):
        if not view.history:
            (child := multiprocessing.get_context("spawn").Process(target=work)).start()
            child.join()
            assert child.exitcode == 0
        return view.candidates[0]
"""


def test_a_spawned_child_finds_the_plugin_or_the_students_file(write):
    write("mine.py", SPAWNS), write("class/ann/solver.py", SPAWNS)
    config = {"games": 1, "solvers": {"from": "mine.py"}, "submissions": "class"}
    assert list(harness.run(config, report=False).games.outcome) == ["won", "won"]
