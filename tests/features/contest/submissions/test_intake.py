"""Reading a class's download. No student's code runs here."""

import io
import zipfile
from pathlib import Path

import pytest

from harness import HarnessError
from harness.features.contest.submissions import archive, intake, programs
from harness.features.contest.submissions.intake import Intake

FIRST = "def guess(view):\n    return view.candidates[0]\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as made:
        for name, content in files.items():
            made.writestr(name, content)
    return buffer.getvalue()


def read_zip(data, name="hand-in.zip", taken=()):
    Path(name).write_bytes(data)
    return Intake.read(Path(name), taken)


@pytest.fixture(params=["folder", "zip"])
def read(request):
    def read(files, name="hand-in", taken=()):
        if request.param == "zip":
            return read_zip(zipped(files), f"{name}.zip", taken)
        for path, content in files.items():
            Path(name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(name, path).write_bytes(content.encode() if isinstance(content, str) else content)
        return Intake.read(Path(name), taken)

    return read


def found(read):
    return {
        label: each.submission.shown() if each.submission else None
        for label, each in read.programs.items()
    }


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            [
                "Ann Lee_4411_assignsubmission_file_/a.py",
                "Ann Lee_4411_assignsubmission_onlinetext_/onlinetext.html",
                "Bo O'Neil Jr._4412_assignsubmission_file/b.py",
                "Cy_4413_assignsubmission_file_my_solver.py",
                "Cy_4413_assignsubmission_file_essay.pdf",
                "Default group_assignsubmission_file/d.py",
            ],
            {"Ann Lee": "a.py", "Bo O'Neil Jr.": "b.py", "Cy": "my_solver.py",
             "Default group": "d.py"},
        ),
        (
            [
                "leeann_5120_88213_solver-1.py",
                "leeann_5120_88214_notes_1_2_3.pdf",
                "oneilbo_LATE_5121_88215_b.py",
                "fox_cy_5122_text.html",
                "LATE_anon_x7Yq2_88216_d.py",
            ],
            {"leeann": "solver.py", "oneilbo": "b.py", "fox_cy": None, "anon_x7Yq2": "d.py"},
        ),
        (
            ["hw-2-submissions/hw-2-ann-lee/a.py", "hw-2-submissions/hw-2-ann-bo/src/b.py"],
            {"ann-lee": "a.py", "ann-bo": "src/b.py"},
        ),
        (
            ["hw-ann/.git/HEAD", "hw-ann/a.py", "hw-bo-main/README.md", "hw-bo-main/b.py"],
            {"ann": "a.py", "bo": "b.py"},
        ),
        (
            ["student-1/README.md", "student-1/a.py", "student-2/README.md"],
            {"student-1": "a.py", "student-2": None},
        ),
        (
            ["Class 9b/ann.py", "Class 9b/bo.py.txt", "__MACOSX/Class 9b/._ann.py", ".DS_Store"],
            {"ann": "ann.py", "bo": "bo.py.txt"},
        ),
        (["ann/solver.py", "ann/notes.txt"], {"ann": "solver.py"}),
        (["hand-in/ann.py"], {"ann": "ann.py"}),
        (["ann.py", "ann.pdf", "J. R. Bo.PY"], {"ann": "ann.py", "J. R. Bo": "J. R. Bo.PY"}),
        (
            ["ann/env/pyvenv.cfg", "ann/env/lib/solver.py", "ann/.old/solver.py", "ann/x/y/a.py",
             "venv/pyvenv.cfg", "bo/pyvenv.cfg", "bo/s/b.py", "bo/Lib/site-packages/solver.py"],
            {"ann": "x/y/a.py", "bo": "s/b.py"},
        ),
    ],
    ids=["moodle", "canvas", "classroom", "repositories", "numbered", "wrapped", "one",
         "wrapped-one", "plain", "environments"],
)  # fmt: skip
def test_students_are_named_without_the_platforms_additions(read, names, students):
    assert found(read(dict.fromkeys(names, FIRST))) == students


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["kim_5121_88215_solver_2026_10_05.py", "kim_5121_88216_b.txt", "al_5120_88213_a.py"],
            {"kim": "5121", "al": "5120"},
        ),
        (
            ["team_1_5120_88213_a.py", "team_2_LATE_5121_88214_b.py", "kim_5122_88215_3_c.py"],
            {"team_1": "5120", "team_2": "5121", "kim": "5122"},
        ),
        (["team_1_512_88213_a.py", "team_2_513_88214_b.py"], {"team_1": "512", "team_2": "513"}),
        (
            ["team_101_5121_88215_a.py", "team_102_5122_88216_a.py"],
            {"team_101": "5121", "team_102": "5122"},
        ),
        (
            ["kim_5121_88215_a.py", "kim_5121_88215_a (1).py", "al_5120_88213_a.py"],
            {"kim": "5121", "al": "5120"},
        ),
        (["kim_5121_88215_solver-1.py", "kim_5121_88216_helper.py"], {"kim": "5121"}),
        (
            ["cs_1010_2024001_ann.py", "cs_1010_2024002_bo.py"],
            {"cs_1010_2024001_ann": None, "cs_1010_2024002_bo": None},
        ),
        (["al_2026_10_05.py", "bo_2026_11_06.py"], {"al_2026_10_05": None, "bo_2026_11_06": None}),
        (["ann_1_2_a.py", "bo_1_2_a.py"], {"ann_1_2_a": None, "bo_1_2_a": None}),
        (["ann_1_2_a.py", "bo.py", "cy.py"], {"ann_1_2_a": None, "bo": None, "cy": None}),
    ],
)  # fmt: skip
def test_whether_a_download_is_from_canvas_is_decided_from_all_of_it(read, names, students):
    assert read(dict.fromkeys(names, FIRST)).platform_ids == students


def test_a_data_file_keeps_the_number_in_its_name(read):
    names = [
        "ann_7_99_solver-2.py",
        "ann_7_100_book-6.txt",
        "ann_7_101_a-1.txt",
        "ann_7_102_a-2.txt",
    ]
    files = read(dict.fromkeys(names, FIRST)).programs["ann"].files
    assert sorted(map(str, files)) == ["a-1.txt", "a-2.txt", "book-6.txt", "book.txt", "solver.py"]


@pytest.mark.parametrize("logins", [["ann"], ["ann", "bo-b", "cy"]])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_download_of_classroom_50(read, logins, wrapped):
    title = "cs-hw_submissions_2026_10_05_T_10_00_00"
    names = [*(f"cs-hw-{each}/solver.py" for each in logins), "scores.csv"]
    files = {f"{title}/{each}" if wrapped else each: FIRST for each in names}
    got = read(files, "hand-in" if wrapped else title)
    assert found(got) == dict.fromkeys(logins, "solver.py")


def test_zips_open_at_any_place(read):
    inner = {"bo.zip": zipped({"work/code.zip": zipped({"b.py": FIRST})}), "ann.py": FIRST}
    assert found(read(inner)) == {"ann": "ann.py", "bo": "bo/work/code/b.py"}
    assert found(read({"download.zip": zipped(inner)}, "other")).keys() == {"ann", "bo"}


@pytest.mark.parametrize(
    "names",
    [
        ["ann_1_11_a.py", "bo_2_12_b.py"],
        ["ann_1_assignsubmission_file/a.py", "bo_2_assignsubmission_file/b.py"],
        ["hw-submissions/hw-ann/a.py", "hw-submissions/hw-bo/b.py"],
    ],
)
def test_late_work_may_lie_beside_the_download(read, names):
    download = zipped(dict.fromkeys(names, FIRST))
    got = read({"download.zip": download, "cy.py": FIRST})
    assert found(got) == {"ann": "a.py", "bo": "b.py", "cy": "cy.py"}
    with pytest.raises(HarnessError, match="second download"):
        read({"download.zip": download, "download (1).zip": download}, "twice")


def test_a_class_that_passes_for_one_student_is_pointed_out(read):
    got = read({"cy.py": FIRST} | {f"class/{name}.py": FIRST for name in "abcd"})
    assert '"class" has 4 files with a solver' in got.warnings[0]


def test_canvas_newer_attempt_plays(read):
    got = read({"ann_7_99_mine.py": FIRST, "ann_LATE_7_100_mine-1.py": f"{FIRST}# newer"})
    assert (
        got.programs["ann"]
        .submission.contents[got.programs["ann"].submission.path]
        .endswith(b"# newer")
    )


def test_a_zipped_virtual_environment_counts_for_nothing(monkeypatch):
    monkeypatch.setattr(programs, "MAX_STUDENT_BYTES", 100_000)
    work = {"a.py": FIRST, "env/pyvenv.cfg": "", "env/lib/big.so": "0" * 200_000}
    assert found(read_zip(zipped({"ann.zip": zipped(work), "bo.py": FIRST})))["ann"] == "ann/a.py"


def test_namesakes_each_get_a_row(read):
    names = ["Ann_1_assignsubmission_file/a.py", "Ann_2_assignsubmission_file/a.py", "Ann.py"]
    got = read(dict.fromkeys([*names, "bo.py", "bo/a.py", "Random.py"], FIRST), taken=["random"])
    assert found(got).keys() == {"Ann", "Ann (1)", "Ann (2)", "bo", "bo.py", "Random (2)"}
    assert any('"Ann (2)"' in each for each in got.warnings)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["李明", "Иван Петров", "محمد", "José"]),
        ("cp850", ["Jürgen Müller", "Zoë Lefèvre", "Søren"]),
        ("cp850", ["José", "Ann"]),
        ("cp866", ["Иван Петров", "Ольга Смирнова"]),
        ("cp932", ["山田太郎", "佐藤さくら"]),
        ("gbk", ["李明", "王小红", "张伟"]),
        ("cp949", ["김민준", "이서연"]),
    ],
)
def test_names_in_a_zip_that_does_not_say_how_they_are_written(encoding, names):
    raw = [name.encode(encoding) for name in names]
    stand_ins = [bytes([65 + at]) * len(each) + b".py" for at, each in enumerate(raw)]
    data = zipped({each.decode(): FIRST for each in stand_ins})
    for stand_in, name in zip(stand_ins, raw, strict=True):
        data = data.replace(stand_in, name + b".py")
    assert found(read_zip(data)).keys() == set(names)


def test_an_accent_from_macos_is_the_same_name(read):
    assert found(read({"Zoe\u0308.py": FIRST, "b.py": FIRST})).keys() == {"Zo\xeb", "b"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("top", ["", "# -*- coding: utf-8 -*-\n", "# coding: cp1252\n"])
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(encoding, top):
    text = f'{top}{FIRST}NAME = "Zoë’s café"\n'.replace("\n", "\r\n")  # noqa: RUF001
    names = {}
    exec(programs.text_of(text.encode(encoding)).encode(), names)
    assert names["NAME"] == "Zoë’s café"  # noqa: RUF001


@pytest.mark.parametrize(
    ("files", "plays"),
    [
        ({"a.py": FIRST, "deep/Solver.py": FIRST}, "deep/Solver.py"),
        ({"b.py": FIRST, "c.py": FIRST, "a/a.py": FIRST}, "b.py"),
        ({"test_it.py": f"import mine\n{FIRST}", "src/mine.py": FIRST}, "src/mine.py"),
        (
            {"base.py": "class B(Solver): ...", "mine.py": "from base import B\nclass C(B): ..."},
            "mine.py",
        ),
        ({"solver.py": "print(1)", "mine.py": FIRST}, "mine.py"),
    ],
)
def test_one_of_several_files_plays(files, plays):
    data = zipped({"bo.py": FIRST} | {f"ann/{name}": text for name, text in files.items()})
    assert found(read_zip(data))["ann"] == plays


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("ann/photo.jpg", "", "no Python program was handed in, only photo.jpg"),
        ("ann.py", "\n", "ann.py is empty"),
        ("ann.py", "def solve(): ...", 'no solver in ann.py. Write a function "def guess'),
        ("ann.py", "{\\rtf1 def", "word processor"),
        ("ann.rar", "x", "Hand in a .zip"),
        ("ann.ipynb", '{"cells": [', "not a whole notebook"),
        ("ann.zip", "PK", "ann.zip is damaged"),
        ("ann.zip", zipped({"../bo.py": FIRST}), "leads out of ann.zip"),
        ("ann.zip", zipped({"a.py": FIRST}, zipfile.ZIP_BZIP2), "unusual"),
        (
            "ann.zip",
            zipped({"b.zip": zipped({"c.zip": zipped({"a.py": FIRST})})}),
            "more than 3 deep",
        ),
        ("ann.py", FIRST + "#" * programs.MAX_CODE_BYTES, "limit of 1 MB"),
    ],
    ids=range(11),
)
def test_one_bad_submission_costs_only_its_student(name, content, reason):
    got = read_zip(zipped({name: content, "bo.py": FIRST}))
    assert found(got) == {"ann": None, "bo": "bo.py"}
    assert reason in got.programs["ann"].problem


def claiming(size):
    data = bytearray(zipped({"big.py": FIRST}))
    at = data.index(b"PK\x01\x02") + 24
    data[at : at + 4] = size.to_bytes(4, "little")
    return bytes(data)


def test_a_students_zip_bomb_is_not_inflated():
    got = read_zip(zipped({"ann.zip": claiming(4_000_000_000), "bo.py": FIRST}))
    assert "limit of 500 MB" in got.programs["ann"].problem
    assert got.programs["bo"].submission


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"../ann.py": FIRST}), "leads out"),
        (zipped({"/ann.py": FIRST}), "leads out"),
        (zipped({"a\\..\\..\\ann.py": FIRST}), "leads out"),
        (zipped({"C:\\ann.py": FIRST}), "leads out"),
        (zipped({"a/" * 40 + "ann.py": FIRST}), "more than 32 deep"),
        (zipped({f"{at}.py": "" for at in range(101)}), "limit of 100 files"),
        (claiming(archive.MAX_CLASS_BYTES + 1), "limit of 1,000 MB"),
        (zipped({"ann.py": FIRST})[:-30], "damaged"),
        (zipped({".DS_Store": ""}), "holds no submission"),
    ],
    ids=range(9),
)
def test_a_bad_download_is_refused_and_nothing_is_unpacked(data, message, monkeypatch, tmp_path):
    monkeypatch.setattr(intake, "MAX_CLASS_FILES", 100)
    with pytest.raises(HarnessError, match=f"hand-in.zip: .*{message}"):
        read_zip(data)
    assert [each.name for each in tmp_path.rglob("*")] == ["hand-in.zip"]


def test_a_link_to_a_classmates_file_is_not_followed(write):
    write("hand-in/ann/solver.py", FIRST)
    write("hand-in/bo/notes.txt", "")
    Path("hand-in/bo/solver.py").symlink_to("../ann/solver.py")
    assert found(Intake.read(Path("hand-in"), ())) == {"ann": "solver.py", "bo": None}


def test_the_runs_copy_reads_as_the_same_class():
    names = ["A_1_assignsubmission_file/a.py", "A_2_assignsubmission_file/a.py", "_b 100%.py"]
    files = dict.fromkeys(names, FIRST) | {"c.pdf": "", "d.zip": zipped({"x/solver.py": FIRST})}
    first = read_zip(zipped(files))
    again = read_zip(first.copy(), "copy.zip")
    facts = [
        {label: (each.submission, each.problem) for label, each in one.programs.items()}
        for one in (first, again)
    ]
    assert len(facts[0]) == 5
    assert facts[0] == facts[1]
