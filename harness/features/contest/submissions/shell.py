"""What a notebook gets in place of IPython: the few magics on which later cells may depend."""

import ast
import builtins
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.disk import decode

RUN_AS_PYTHON = ("time", "capture", "prun")
USES_SHELL = re.compile(rb"^[ \t]*get_ipython\(\)\.(run_\w+_magic|system|magic)\(", re.M)
"""A file that was exported from a notebook. Others may rely on there being no `get_ipython`."""


def provide_shell(folder: Path) -> None:
    vars(builtins)["get_ipython"] = lambda: Shell(folder, sys._getframe(1).f_globals)


def stand_ins(statement: ast.stmt) -> dict[str, object]:
    """The names that an import of IPython gives, whether or not it is installed here.

    They stay out of `sys.modules`, where matplotlib and others would take them for the real ones.
    """
    if isinstance(statement, ast.ImportFrom):
        modules = [statement.module or ""]
    elif isinstance(statement, ast.Import):
        modules = [each.name for each in statement.names]
    else:
        return {}
    if any(each.partition(".")[0] != "IPython" for each in modules):
        return {}
    names = [each.asname or each.name.partition(".")[0] for each in statement.names]
    return {
        name: vars(builtins).get(name, _Idle())
        for name in (("clear_output", "HTML", "Image", "Markdown") if names == ["*"] else names)
    }


class _Idle:
    """Any call of it, or of an attribute, does nothing."""

    def __call__(self, *arguments: object, **options: object) -> "_Idle":
        return self

    def __getattr__(self, name: str) -> "_Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


@dataclass(repr=False)
class Shell:
    """No path leads out of the student's `folder`. Other magics and commands do nothing."""

    folder: Path
    user_ns: dict[str, Any]

    def run_line_magic(self, name: str, line: str) -> None:
        path = self._inside(line.strip().removeprefix("-q ").removeprefix("-i "))
        if name == "cd" and path and path.is_dir():
            os.chdir(path)
            os.environ["PWD"] = str(path)
            sys.path.append(str(path))  # a notebook imports from its working folder
        elif name == "run" and path and path.suffix == ".py":
            exec(compile(decode(path.read_bytes()), path, "exec", dont_inherit=True), self.user_ns)
        elif name == "time":
            exec(line, self.user_ns)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in RUN_AS_PYTHON:
            exec(cell, self.user_ns)
        elif name in ("writefile", "file"):
            words = [each for each in line.split() if each not in ("-a", "--append")]
            written, mode = " ".join(words), "w" if words == line.split() else "a"
            # Such a path as /content/tools.py was the working folder where the student wrote it.
            if path := self._inside(written) or self._inside(Path(written).name):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open(mode, encoding="utf-8") as file:
                    file.write(f"{cell}\n")

    def _do_nothing(self, *arguments: object, **options: object) -> None:
        pass

    system = getoutput = magic = _do_nothing

    def _inside(self, written: str) -> Path | None:
        path = Path(os.path.realpath(written.strip("'\" ")))
        return path if path.is_relative_to(self.folder.resolve()) else None
