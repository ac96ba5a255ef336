"""A student's files as a plugin. It needs no hook, and is unpacked wherever it is imported.

That temporary folder is its working folder, and tells nothing of the run or of a classmate.
"""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePosixPath
from traceback import extract_tb
from types import ModuleType
from typing import Self

from harness.features.contest.submissions.entering import enter_solver
from harness.features.contest.submissions.name_clash import explain_later_clashes, name_clash
from harness.features.contest.submissions.running import NotebookRun, main_module
from harness.features.contest.submissions.shell import USES_SHELL, provide_shell
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.plugins.files import importing
from harness.plugins.files.broken import Broken, why_broken
from harness.plugins.files.plugin_file import PluginFile
from harness.plugins.finding import Found, kept_solver


@dataclass(frozen=True)
class Submission(PluginFile):
    """Its paths are relative, and begin with a folder that has the name of its module."""

    digest: str
    """Of all the files."""
    unnamed_digest: str
    """The same without the name of the file that plays, which a copy has from its own student."""
    cells: tuple[str, ...] | None = field(default=None, compare=False, repr=False)
    """If the solver is in a notebook."""
    stopped: tuple[tuple[int, str], ...] = ()
    """The steps of that notebook that hung or crashed, each with how."""

    @classmethod
    def of(
        cls,
        student: str,
        main: PurePosixPath,
        files: Mapping[PurePosixPath, bytes],
        cells: Sequence[str] | None,
    ) -> "Submission":
        listed = sorted((str(path), sha256(data).hexdigest()) for path, data in files.items())
        digest = sha256(ascii((str(main), listed)).encode()).hexdigest()
        unnamed = sorted(("" if path == str(main) else path, each) for path, each in listed)
        digests = digest, sha256(ascii(unnamed).encode()).hexdigest()
        module = f"student_{sha256(ascii((student, digest)).encode()).hexdigest()[:16]}"
        contents = {Path(module, path): data for path, data in files.items()}
        return cls(module, Path(module, main), contents, *digests, cells and tuple(cells))  # type: ignore[arg-type]

    @cached_property
    def _main(self) -> Path:
        return self.path.relative_to(self.module)

    def shown(self) -> str:
        """The path of the file that plays, within what the student handed in."""
        return self._main.as_posix()

    def source_names(self) -> Iterator[str]:
        yield self.module

    def with_neighbours(self) -> Self:
        return self

    def digests(self) -> dict[str, str]:
        return {"the files handed in": self.digest}

    def load(self) -> ModuleType:
        """Its modules can be imported as from its own folder, from any above it, or relatively."""
        place = self._place()
        search = [place / each for each in self._main.parents]
        return importing.import_once(self.module, Path(self.module), search, self._run)

    def _place(self) -> Path:
        return importing.place_of(Path(self.module), self.contents)

    def _run(self) -> ModuleType:
        place = self._place()
        os.chdir(place / self._main.parent)
        os.environ["PWD"] = os.getcwd()
        if self.cells is not None:
            module = self._run_notebook(self.cells)
        else:
            modules = (data for path, data in self.contents.items() if path.suffix == ".py")
            if any(map(USES_SHELL.search, modules)):
                provide_shell(place)
            module = importing.run_file(self._name_in_package(place), place / self._main)
            enter_solver(module, self.module)
        explain_later_clashes(place / self._main)
        sys.modules[self.module] = module
        return module

    def _name_in_package(self, place: Path) -> str:
        """Each folder above the file becomes a package, which relative imports need."""
        name, folder = f"{self.module}_files", place
        for part in (*self._main.parent.parts, self._main.stem):
            sys.modules.setdefault(name, ModuleType(name)).__path__ = [str(folder)]
            name, folder = f"{name}.{part.replace('.', '_')}", folder / part
        return name

    def _run_notebook(self, cells: Sequence[str]) -> ModuleType:
        run = NotebookRun(self.shown(), main_module(), self._place(), dict(self.stopped))
        run.run(cells)
        vars(run.module)["_failed_cells"] = run.failures
        try:
            enter_solver(run.module, self.module, run.latest())
        except HarnessError as error:
            if not run.failures:
                raise
            failed = "; ".join(run.failures[-3:])
            raise Broken(
                f"{failed}. No other cell defines a solver. Mend this, and run all cells"
            ) from error
        return run.module

    def hooks_in(self, module: ModuleType) -> object:
        return Found([kept_solver(module)], [])

    def without_step(self, step: int, why: str) -> Self:
        return replace(self, stopped=(*self.stopped, (step, why)))

    def remarks(self, module: ModuleType) -> list[str]:
        return list(vars(module).get("_failed_cells", ()))

    def why_broken(self, error: BaseException) -> Broken:
        if type(error) is Broken:
            return error
        plain, place = why_broken(error), self._place()
        lines = [(each.filename, each.lineno) for each in extract_tb(error.__traceback__)]
        cause, remedy = str(plain).rstrip("."), "Run the file yourself, and mend that line."
        if isinstance(error, SyntaxError):
            lines.append((error.filename or "", error.lineno))
            cause = f"{type(error).__name__}: {error.msg}"
            remedy = "Python cannot read this line. Mend it, and run the file once yourself."
        elif clash := name_clash(error, place):
            cause, remedy = clash, ""
        elif isinstance(error, ModuleNotFoundError):
            remedy = "If that module is yours, hand it in too. If not, do without it."
        elif isinstance(error, FileNotFoundError):
            remedy = "Hand that file in too, beside this one, and open it by its name alone."
        elif plain.runs_at_import:
            remedy = ""
        cause = importing.without_temporary_folders(cause)
        for name, number in reversed(lines):
            if number and Path(name).is_relative_to(place):
                cause = f"{self._line(Path(name).relative_to(place), number)}: {cause}"
                return Broken(f"{cause}. {remedy}".rstrip(". "), plain.runs_at_import)
        return Broken(f"{self.shown()}: {cause}", plain.runs_at_import)

    def _line(self, file: Path, number: int) -> str:
        lines = self.contents.get(self.module / file, b"").split(b"\n")[number - 1 : number]
        text = b"".join(lines).decode(errors="replace").strip()
        return f"{file.as_posix()}, line {number} ({printable(text, 60)})"
