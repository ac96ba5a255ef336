"""Each student's files lie in a real folder of their own, for as long as they play."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

import harness

CASES = Path(__file__).parents[2] / "cases" / "own-folders"
TOTALS = {1: 1507, 2: 1507, 3: 1507, 4: 1507, 5: 1493, 6: 1493, 7: 1493}


@pytest.mark.parametrize("sealed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_students_who_read_and_write_files_get_their_totals(sealed):
    shutil.copytree(CASES, "hand-in")
    before = sorted(Path().rglob("*"))
    config = {"submissions": "hand-in", "games": "all", "sealed": sealed}
    with tempfile.TemporaryDirectory() as out:
        summary = harness.run(config, out, report=False).summary.set_index("solver")
    assert {at: summary.total_guesses[f"student-{at}"] for at in TOTALS} == TOTALS
    assert sorted(Path().rglob("*")) == before


LOOKS = """
    import json, os

    def guess(view):
        above = [name for _, _, names in os.walk("..") for name in names]
        view.note(json.dumps([os.getcwd(), sorted(above)]))
        return view.candidates[0]
"""


def test_the_folder_holds_all_of_a_students_files_and_is_gone_afterwards(write, tmp_path):
    write("class/ann/solver.py", LOOKS)
    write("class/ann/data/never named.bin", "")
    for name in (".book", ".ipynb_checkpoints/solver.py", ".git/HEAD", "._solver.py"):
        write(f"class/ann/{name}", "def guess(view): pass")
    write("class/bo.py", LOOKS)
    run = harness.run({"submissions": "class", "games": 1, "explain": True}, report=False)
    seen = [json.loads(run.game(at).turns[0].note) for at in (0, 1)]
    of_ann = [".book", "never named.bin", "solver.py", "solver.py"]
    assert [names for _, names in seen] == [of_ann, ["bo.py"]]
    for folder, _ in seen:
        assert tmp_path.name not in folder and not Path(folder).parent.exists()


def test_a_module_with_a_librarys_name_is_to_be_renamed(write):
    for student, start in (("ann", "from code import pick"), ("bo", "import code")):
        write(f"class/{student}/code.py", "def pick(codes): return codes[0]")
        exported = f"get_ipython().system('ls')\n{start}\ndef guess(view): return code.pick([])"
        write(f"class/{student}/solver.py", exported)
    run = harness.run({"submissions": "class", "games": 1}, report=False)
    advice = 'your code.py has the name of the library "code". Rename it'
    assert [advice in each for each in run.gradebook.reason] == [True, True]
