"""From one student's files to the program that plays for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from harness.disk import decode
from harness.features.contest.submissions.archive import (
    MB,
    Allowance,
    File,
    Folder,
    Refused,
    is_hidden,
    unzipped,
)
from harness.features.contest.submissions.entering import HOOK
from harness.features.contest.submissions.notebook import as_python, cells_of, without_magics
from harness.features.contest.submissions.students import (
    MAX_ZIP_DEPTH,
    PROGRAM,
    HandedIn,
    is_zip,
    stem_of,
)
from harness.features.contest.submissions.submission import Submission
from harness.game.wording import listed
from harness.plugins.finding import NO_SOLVER

MAX_STUDENT_BYTES, MAX_STUDENT_FILES = 500 * MB, 50_000
MAX_READ_BYTES, MAX_CODE_BYTES, MAX_PROGRAMS = 20 * MB, 1 * MB, 200
MAX_CELL_LINES = 5_000

_SOLVER = re.compile(
    rf"^[ \t]*((async )?def +(guess|{HOOK})\b|class +\w+ *\([\w., ]*Solver)|^guess *= *lambda"
    r"|^def +play *\( *game\b",
    re.M,
)
_MAYBE_SOLVER = re.compile(r"^guess *=| as guess\b|^def +play *\( *\w|^class +\w+ *\(", re.M)
_TEST = re.compile(r"tests?(_.*)?|.*_tests?|conftest", re.I)
_CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?)coding(?=[:=])")
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass
class Program:
    """What became of one student's files: a submission, or else a problem."""

    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    """As they were handed in."""
    submission: Submission | None = None
    problem: str = ""
    others: list[str] = field(default_factory=list)
    """Further files with a solver, which do not play."""

    @property
    def digest(self) -> str:
        return self.submission.digest if self.submission else ""


def program_of(label: str, student: HandedIn, whole: Allowance, read: Allowance) -> Program:
    """Raises `Refused` only if the class is past a limit: the `whole` of it, or what is `read`."""
    program = Program()
    try:
        _read(program, label, student, whole, read)
    except Refused as refusal:
        whole.check()
        read.check()
        program.problem = f"the submission cannot be used: {refusal}."
    return program


def _files_in(
    folder: Folder, allowance: Allowance, problems: list[Refused], depth: int = 1
) -> Iterator[tuple[PurePosixPath, File]]:
    """A zip counts as a folder. One that cannot be read matters only if no solver is beside it."""
    for parts, file in folder.files():
        path = PurePosixPath(*parts)
        if is_hidden(*parts) or not is_zip(path.name, file):
            yield path, file
            continue
        try:
            if depth == MAX_ZIP_DEPTH:
                raise Refused(f"its zips are nested more than {MAX_ZIP_DEPTH} deep. Use one zip")
            inner = unzipped(path.name, file, allowance)
        except Refused as refusal:
            allowance.check()
            problems.append(refusal)
            continue
        for name, each in _files_in(inner, allowance, problems, depth + 1):
            yield path.with_name(stem_of(path.name)) / name, each


def _read(
    program: Program, label: str, student: HandedIn, whole: Allowance, read: Allowance
) -> None:
    problems, own = list[Refused](), Allowance(MAX_STUDENT_BYTES, MAX_STUDENT_FILES, whole)
    files = dict(_files_in(student.folder, own, problems))
    # What is hidden, such as .ipynb_checkpoints, is unpacked but offers no solver.
    visible = [each for each in files if not is_hidden(*each.parts)]
    programs = [each for each in visible if PROGRAM.search(each.name)]
    Allowance(MAX_READ_BYTES, MAX_PROGRAMS).take(
        sum(files[e].size for e in programs), len(programs)
    )
    program.files = {path: files[path].read() for path in programs}
    texts, notebooks = _code_in(program.files, problems)
    solvers = [PurePosixPath(student.main)] if student.main else _solver_files(texts)
    if not solvers or solvers[0] not in texts:
        if problems:
            raise problems[0]
        program.problem = _why_none(visible, texts)
        return
    sizes = [each.size for each in files.values()]
    Allowance(MAX_STUDENT_BYTES, MAX_STUDENT_FILES, read).take(sum(sizes), len(sizes))
    program.files |= {path: files[path].read() for path in files if path not in program.files}
    # Python must find `helper.py.txt` as `helper`, and read it however it was saved.
    modules = sorted(texts.keys() - notebooks, key=lambda each: (each.suffix == ".py", each))
    unpacked = program.files | {
        path: texts[each].encode(errors="replace")
        for each in modules
        for path in (each, each.with_name(f"{_module_name(each)}.py"))
    }
    program.submission = Submission.of(label, solvers[0], unpacked, notebooks.get(solvers[0]))
    program.others = [str(each) for each in solvers[1:]]


def _code_in(
    programs: dict[PurePosixPath, bytes], problems: list[Refused]
) -> tuple[dict[PurePosixPath, str], dict[PurePosixPath, list[str]]]:
    """The Python of each program, and of each notebook its cells."""
    texts, notebooks, code = {}, {}, Allowance(MAX_CODE_BYTES, 0)
    for path, data in programs.items():
        text = text_of(data)
        if ".ipynb" not in path.name.lower():
            code.take(len(text))
            texts[path] = without_magics(text)
            continue
        try:
            cells = cells_of(path.name, text)
        except Refused as refusal:
            problems.append(refusal)
            continue
        code.take(sum(map(len, cells)))
        if sum(cell.count("\n") + 1 for cell in cells) > MAX_CELL_LINES:
            raise Refused(f"{path.name} has over {MAX_CELL_LINES:,} lines of code. Use a .py file")
        notebooks[path] = [as_python(each) for each in cells]
        texts[path] = "\n".join([*notebooks[path], *cells])  # a cell may write the solver's file
    return texts, notebooks


def text_of(data: bytes) -> str:
    """A file's text, however an editor saved it, in a form that Python reads as UTF-8."""
    text = re.sub("\r\n?", "\n", decode(data)).lstrip("\ufeff").rstrip("\x1a\0")
    return _CODING.sub(r"\1charset", text)


def _module_name(path: PurePosixPath) -> str:
    return PROGRAM.sub("", path.name)


def _solver_files(texts: dict[PurePosixPath, str]) -> list[PurePosixPath]:
    """The files that define a solver, with the one that plays first."""
    found = [path for path, text in texts.items() if _SOLVER.search(text)]
    # Importing one of these will tell.
    found = found or [path for path, text in texts.items() if _MAYBE_SOLVER.search(text)]
    classes = {name for path in found for name in re.findall(r"^class +(\w+)", texts[path], re.M)}
    found += [
        path
        for path, text in texts.items()
        if path not in found
        and classes & {*re.findall(r"^class +\w+ *\((?:\w+\.)*(\w+)", text, re.M)}
    ]
    tests = {
        path for path in found if any(map(_TEST.fullmatch, (*path.parts[:-1], _module_name(path))))
    }
    imported = {
        (path, word)
        for path in set(found) - tests
        for line in re.findall(r"^[ \t]*(?:from|import) .*", texts[path], re.M)
        for word in re.findall(r"\w+", line)
    }

    def order(path: PurePosixPath) -> tuple[object, ...]:
        name = _module_name(path)
        serves = any(word == name and user != path for user, word in imported)
        return (
            name.lower() != "solver",
            path in tests,
            serves,
            len(path.parts),
            path.suffix != ".py",
            path,
        )

    return sorted(found, key=order)


def _why_none(files: list[PurePosixPath], texts: dict[PurePosixPath, str]) -> str:
    def some(paths: list[PurePosixPath]) -> str:
        return listed([each.name for each in paths[:3]] + ["more"] * (len(paths) > 3))

    if rich := [path for path, text in texts.items() if text.startswith(("{\\rtf", "PK\x03\x04"))]:
        return f"{some(rich)} was saved by a word processor. Save it as plain text."
    if texts and not any(map(str.strip, texts.values())):
        return f"{some([*texts])} is empty. Save your program, and hand it in again."
    if texts:
        return f"there is no solver in {some([*texts])}. {NO_SOLVER}"
    if packed := [path for path in files if path.name.lower().endswith(_OTHER_ARCHIVES)]:
        return f"{some(packed)} cannot be opened. Hand in a .zip, or the .py file itself."
    found = f", only {some(files)}" if files else ""
    return f"no Python program was handed in{found}. Hand in a .py file or a notebook (.ipynb)."
