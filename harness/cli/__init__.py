"""The `harness` command: parse arguments, call the library, print."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import harness
from harness.cli.terminal import BAD_INPUT, INTERRUPTED, PANELS, show_notices, tell
from harness.game.errors import HarnessError


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer would show `<bool>` after a flag, as if it took a value."""
    for each in parameters:
        if getattr(each, "is_flag", False):
            each.metavar = ""
    return parameters


def _version(wanted: bool) -> None:
    if wanted:
        print(f"codebreaker-harness {harness.__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Tournaments for Mastermind, Bulls and Cows and their kin. Try: harness run quickstart"""


def _command_modules() -> Iterator[tuple[str, str]]:
    """Each module in a folder `commands/`, here or in a feature, is the command of its name."""
    root = Path(harness.__file__).parent
    for folder in [root / "cli" / "commands", *root.glob("features/*/commands")]:
        package = ".".join(folder.relative_to(root.parent).parts)
        for each in iter_modules([str(folder)]):
            if not each.ispkg and not each.name.startswith("_"):
                yield each.name, f"{package}.{each.name}"


def build_app(wanted: str | None = None) -> typer.Typer:
    """If `wanted` names a command, the others are not imported."""
    app = typer.Typer(
        cls=_Group,
        callback=_about,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    found = dict(sorted(_command_modules()))
    names = [wanted] if wanted and wanted in found else [*found]
    modules = {name: import_module(found[name]) for name in names}
    for name in sorted(modules, key=lambda key: (PANELS.index(modules[key].PANEL), key != "run")):
        app.command(name, cls=_Command, rich_help_panel=modules[name].PANEL)(modules[name].command)
    return app


def main() -> None:
    # Libraries make many objects that live to the end, and searching them for garbage is slow.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.setswitchinterval(0.0005)  # workers must not wait for a thread that is importing
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in workers: idle ones spin on a core
    if sys.argv[1:2] in (["run"], ["resume"], ["check"]):
        from harness.tournament.workers.processes import shared_processes

        shared_processes()  # the workers' launcher does its imports beside those of this process
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a label must not crash a terminal that lacks a glyph
            stream.reconfigure(errors="backslashreplace")
    try:
        with show_notices():
            build_app(*sys.argv[1:2])(prog_name="harness")
    except HarnessError as error:
        tell(str(error), "red")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        tell(f"{error.filename or 'harness'}: {error.strerror or error}", "red")
        sys.exit(BAD_INPUT)
