"""A notebook's cells as plain Python."""

import io
import re
import tokenize
from contextlib import suppress
from functools import partial

from harness.features.contest.submissions.archive import Refused
from harness.features.contest.submissions.shell import RUN_AS_PYTHON

_MAGIC = re.compile(r"^([ \t]*)(?:\w[\w,. ]*= *)?(?:[%!?]|[\w.]+\?\??[ \t]*$)", re.M)
_TIMED = re.compile(r"^([ \t]*(?:\w[\w,. ]*= *)?)%time[ \t]+")


def cells_of(name: str, text: str) -> list[str]:
    """The code cells."""
    import nbformat

    try:
        # Not `nbformat.reads`, which also checks every output against the schema.
        notebook = nbformat.reader.reads(text)  # type: ignore[no-untyped-call]
        cells = nbformat.convert(notebook, 4).cells  # type: ignore[no-untyped-call]
        return ["".join(cell.source) for cell in cells if cell.cell_type == "code"]
    except Exception:  # nbformat raises whatever the damage leads to
        raise Refused(
            f"{name} is not a whole notebook. Save it from Jupyter as .ipynb, and hand that in"
        ) from None


def as_python(cell: str) -> str:
    """A cell whose magics are calls of its `Shell`, or do nothing. Its lines keep their places."""
    cell = re.sub("\r\n?", "\n", cell)
    if not (magic := re.match(r"\s*%%(\w+)(.*)", cell)):
        return without_magics(cell)
    body, blank = cell[magic.end() :], "\n" * magic[0].count("\n")
    if magic[1] in RUN_AS_PYTHON:
        return blank + without_magics(body)
    return f"{blank}get_ipython().run_cell_magic({magic[1]!r}, {magic[2]!r}, {body[1:]!r})"


def _python_for(magic: str) -> str:
    if named := re.match(r"%(cd|run)\s+(.*)", magic):
        return f"get_ipython().run_line_magic({named[1]!r}, {named[2]!r})"
    return "pass"


def without_magics(code: str) -> str:
    """Lines such as `!pip install x` do nothing.

    Only a line that begins a statement can be one: others may well begin with `%` or `!=`.
    """
    if not _MAGIC.search(code):
        return code
    lines, at = io.StringIO(code).readlines(), 0
    while at < len(lines):
        lines[at] = _TIMED.sub(r"\1", lines[at])
        if not (found := _MAGIC.match(lines[at])):
            at += _lines_in_statement(lines, at)
            continue
        end = at + 1
        while end < len(lines) and lines[end - 1].endswith("\\\n"):
            end += 1
        text = "".join(lines[at:end]).replace("\\\n", " ").strip()
        lines[at:end] = [f"{found[1]}{_python_for(text)}\n"] + ["\n"] * (end - at - 1)
        at = end
    return "".join(lines)


def _lines_in_statement(lines: list[str], start: int) -> int:
    """If Python cannot read it, all that are left, as it will get no further."""
    following, begun = (lines[at] for at in range(start, len(lines))), False
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(partial(next, following, "")):
            if token.type == tokenize.NEWLINE or (token.type == tokenize.NL and not begun):
                return token.start[0]
            begun = token.type != tokenize.COMMENT or begun
    return len(lines)
