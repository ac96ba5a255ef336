"""A student's module that has a library's name, and so cannot be imported."""

import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from harness.plugins.files.libraries import is_library


def name_clash(error: BaseException, folder: Path) -> str | None:
    """The cause and the remedy, if `error` comes of getting the library in place of that module."""
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        module = error.obj.__name__
    elif isinstance(error, ImportError) and error.name:
        module = error.name
    else:
        return None
    name = module.partition(".")[0]
    if not name.isidentifier() or not is_library(name):
        return None
    for own, pattern in ((f"{name}.py", f"{name}.py"), (f"folder {name}", f"{name}/*.py")):
        if any(folder.rglob(pattern)):
            return _advice(own, name)
    return None


def explain_later_clashes(main: Path) -> None:
    """With `import code`, nothing fails until `code.pick` is read, in a game."""
    for file in main.parent.glob("*.py"):
        library = sys.modules.get(file.stem)
        if file != main and library and is_library(file.stem):
            vars(library).setdefault("__getattr__", partial(_refuse, file))


def _refuse(file: Path, attribute: str) -> NoReturn:
    raise AttributeError(f"no {file.stem}.{attribute}: {_advice(file.name, file.stem)}")


def _advice(own: str, name: str) -> str:
    return f'your {own} has the name of the library "{name}". Rename it, and import the new name'
