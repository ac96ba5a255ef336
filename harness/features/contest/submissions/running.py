"""Running a notebook's cells in order, as "Run all" would, but past any that fail."""

import ast
import importlib
import linecache
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import TYPE_CHECKING, Any

from harness.features.contest.submissions.name_clash import name_clash
from harness.features.contest.submissions.shell import provide_shell, stand_ins
from harness.game.printing import describe, printable
from harness.game.strategy import Solver
from harness.plugins.files.importing import begin_step
from harness.plugins.finding import FUNCTIONS, can_call, is_complete, one_function
from harness.plugins.guess_or_play import is_a_loop

if TYPE_CHECKING:
    import asyncio

_STEPS_IN_A_CELL = 100_000
MOST_STOPPED = 5
"""After so many cells have run out of time, no later one is run."""


@dataclass
class NotebookRun:
    """A step is one statement of a cell. `stopped` says why each hung or crashed when tried."""

    name: str
    module: ModuleType
    folder: Path
    """All of the student's files."""
    stopped: Mapping[int, str]
    failures: list[str] = field(default_factory=list)
    _defined: list[tuple[str, Any]] = field(default_factory=list)
    """Each solver class, and each value of `guess` or `play` after that name, in order."""
    _bound: dict[str, object] = field(default_factory=dict)
    """What `guess` and `play` stood for after the last step."""

    def run(self, cells: Sequence[str]) -> None:
        os.environ["MPLBACKEND"] = "Agg"
        for name in ("DISPLAY", "WAYLAND_DISPLAY"):
            os.environ.pop(name, None)
        vars(self.module)["display"] = lambda *things, **options: None
        provide_shell(self.folder)
        last = max(self.stopped) // _STEPS_IN_A_CELL if len(self.stopped) >= MOST_STOPPED else None
        for number, cell in enumerate(cells[:last], 1):
            importlib.invalidate_caches()  # the last cell may have written a module
            self._run_cell(number, cell)
        if last is not None and cells[last:]:
            self.failures.append(f"The code cells after {last} were not run, as too many hung")
        if "_event_loop" in vars(self):
            self._event_loop.close()

    def latest(self) -> tuple[str, Any] | None:
        """The last solver that was defined, after its name if it is a function."""
        last: dict[str, Any] = {}
        for name, value in reversed(self._defined):
            # Beside a solver, a `play` that is no loop is what tries it out.
            if name not in last and (name != "play" or not self._defined[1:] or is_a_loop(value)):
                last[name] = value
        functions = {name: last[name] for name in reversed(last) if name}
        chosen = one_function(functions)
        name = next((each for each in last if not each or (chosen and each == chosen[0])), None)
        if name is None:
            return None
        if name and not callable(vars(self.module).get(name)):
            setattr(self.module, name, last[name])  # it may call itself
        return name, last[name]

    @cached_property
    def _event_loop(self) -> "asyncio.AbstractEventLoop":
        import asyncio

        return asyncio.new_event_loop()

    def _run_cell(self, number: int, cell: str) -> None:
        place, lines = f"{self.name}, code cell {number}", cell.splitlines(keepends=True)
        linecache.cache[place] = len(cell), None, lines, place  # for tracebacks
        line, why = 1, None
        try:
            for at, statement in enumerate(ast.parse(cell, place).body):
                line, step = statement.lineno, number * _STEPS_IN_A_CELL + at
                if why := self.stopped.get(step):
                    break
                begin_step(step, fresh_time=not at)
                if names := stand_ins(statement):
                    vars(self.module).update(names)
                    continue
                code = compile(ast.Module([statement], []), place, "exec", self._flags(), True)
                if coroutine := eval(code, vars(self.module)):  # the statement has an `await`
                    self._event_loop.run_until_complete(coroutine)
                self._note_solvers()
        except BaseException as error:
            frames = [each for each in extract_tb(error.__traceback__) if each.filename == place]
            line = frames[-1].lineno or line if frames else line
            why = name_clash(error, self.folder) or describe(error)
            if isinstance(error, SyntaxError) and error.filename == place:
                line, why = error.lineno or line, f"{type(error).__name__}: {error.msg}"
            elif isinstance(error, EOFError):
                why = "it waits for input()"
            self._note_solvers()
        if why:
            text = printable("".join(lines[line - 1 : line]).strip(), 60)
            self.failures.append(f"{place}, line {line} ({text}): {why}")

    def _flags(self) -> int:
        """`from __future__ import annotations` holds for the cells that follow."""
        future = int(getattr(vars(self.module).get("annotations"), "compiler_flag", 0))
        return future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def _note_solvers(self) -> None:
        for name, value in list(vars(self.module).items()):
            if is_complete(value, Solver) and value.__module__ == self.module.__name__:
                if ("", value) not in self._defined:
                    self._defined.append(("", value))
            elif name in FUNCTIONS and value is not self._bound.get(name):
                self._bound[name] = value
                if can_call(value, 1):
                    self._defined.append((name, value))


def main_module() -> ModuleType:
    """An empty `__main__`, as a notebook has."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    return module
