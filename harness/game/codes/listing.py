"""The entries of a file that lists codes, in whichever form it was published.

That is a code to a line, many to a line, an array in JSON or in a program's source, a table with
numbers, or a Hunspell dictionary.
"""

import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from harness.disk import encoding_of
from harness.game.errors import RuleError
from harness.game.printing import printable
from harness.game.wording import counted
from harness.notices import notices

MAX_BYTES = 20_000_000
_NO_ENTRY = re.compile(r"|\[|\]|(#+|//)( .*)?|sep=.?|```.*|[-|: ]*--[-|: ]*", re.IGNORECASE)
_SOURCE_ARRAY = re.compile(r"""(^|[=(:]|default)\s*\[\s*((//|#).*\s*)*["'\d]""", re.MULTILINE)
_OTHER_ARRAY = re.compile(
    r"""(?:\A|=|<-)\s*+[^"'\n]{0,80}?[({]((?:[\s,]|//.*|#.*|"[^"\n]*"|'[^'\n]*'){2,}+)[)}]"""
)
"""Quoted words in other brackets: a tuple, a set, or an array of Java or C."""
_SOURCE_TOKEN = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote)).)*)(?P=quote)"""
    r"|//.*|#.*|/\*[\s\S]*?\*/|(?P<bare>[\w.]+)|(?P<mark>[\[\]{\n])"
)
_FLAGS = re.compile(r"([^/\d]*[^\W\d]\.?)/\S*(\s.*)?")
_KEY = re.compile(r"""["']?(?:[^\W\d_]|[^\0-\x7f]){2,}["']? *([:=|]) *\S""")
"""A word and the mark that parts it from its value, as in `amber:12`."""


class Line(NamedTuple):
    number: int | None
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Listing:
    """A file or a list that is being read: where its errors point, and what it has changed."""

    def __init__(self, key: str, given: Any) -> None:
        self._key, self._given = key, given
        self.is_file = isinstance(given, str | os.PathLike)
        self._place = printable(str(given), 300) if self.is_file else key
        self._changes: dict[str, list[str]] = {}
        self.has_columns = False
        """Set by `lines`: whether the file's own form says that it is a table."""

    def refuse(self, cause: str, line: int | None = None) -> RuleError:
        where = "" if line is None else f":{line}" if self.is_file else f", item {line}"
        return RuleError(f"{self._place}{where}: {cause}", self._key)

    def note(self, change: str, entries: Iterable[str]) -> None:
        """Record what was done to some entries. In `change`, `{}` stands for their count."""
        self._changes.setdefault(change, []).extend(entries)

    def tell_changes(self) -> None:
        for change, entries in self._changes.items():
            if entries:
                count = "1 entry" if len(entries) == 1 else f"{len(entries):,} entries"
                example = printable(entries[0], 40)
                notices.warning(f'{self._place}: {change.format(count)}, such as "{example}".')

    def lines(self) -> list[Line]:
        """The lines that hold anything, as cells. An item of an array is a line."""
        if not self.is_file:
            if not isinstance(self._given, Iterable):
                raise self.refuse("give a file with a word on each line, or a list of words.")
            items = (str(each).strip() for each in self._given)
            return [Line(at, [item]) for at, item in enumerate(items, 1) if item]
        text = re.sub("\r\n?", "\n", re.sub("[\ufeff\u200b\u200e\u200f\x1a]", "", self._text()))
        text = re.sub(r"(?m)^```.*", "", text)
        if text.lstrip()[:1] in ("[", "{"):
            try:
                return self._of_json(json.loads(text, parse_int=str, parse_float=str))
            except (json.JSONDecodeError, RecursionError):
                pass  # JavaScript allows more than JSON does
        if _SOURCE_ARRAY.search(text):
            return self._of_source(text)
        if arrays := [each for each in _OTHER_ARRAY.finditer(text) if "," in each[1]]:
            if len(arrays) > 1:
                raise self._several_lists(len(arrays))
            above = "\n" * text.count("\n", 0, arrays[0].start(1))
            return self._of_source(f"{above}[{arrays[0][1]}]")
        lines = {at: line.strip(" \xa0") for at, line in enumerate(text.split("\n"), 1)}
        lines = {at: line for at, line in lines.items() if not _NO_ENTRY.fullmatch(line.strip())}
        return self._of_dictionary(lines) or self._of_text(lines)

    def _text(self) -> str:
        try:
            with Path(self._given).expanduser().open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise self.refuse(f"cannot read the file: {cause}.") from None
        if len(data) > MAX_BYTES:
            raise self.refuse(f"the file has more than {MAX_BYTES // 10**6} MB.")
        encoding = encoding_of(data)
        is_unicode = data.isascii() or encoding.lower().startswith("utf")
        if Path(self._given).suffix.lower() == ".dic" and not is_unicode:
            encoding = self._stated_encoding()
        text = data.decode(encoding, errors="replace")
        if "\0" in text or "\ufffd" in text:
            raise self.refuse("this is no text that can be read. Save it as plain UTF-8 text.")
        return text

    def _stated_encoding(self) -> str:
        """A Hunspell dictionary's encoding is in the `SET` line of the `.aff` file beside it."""
        affixes = Path(self._given).expanduser().with_suffix(".aff")
        with suppress(OSError, LookupError, UnicodeError):
            stated = re.search(rb"(?m)^SET[ \t]+(?:microsoft-)?([\w-]+)", affixes.read_bytes())
            if stated and "a".encode(encoding := stated[1].decode()):
                return encoding
        raise self.refuse(
            f'it is not UTF-8, and no "{printable(affixes.name, 100)}" beside it states a known '
            'encoding, such as "SET KOI8-R". Put that file there, or save this one as UTF-8.'
        )

    def _several_lists(self, count: int, line: int | None = None) -> RuleError:
        cause = f"it holds {counted(count, 'list')}, or lists within a list"
        return self.refuse(f"{cause}. Save each list in a file of its own.", line)

    def _of_json(self, data: Any) -> list[Line]:
        if isinstance(data, dict):
            inner = [each for each in data.values() if isinstance(each, list | dict)]
            if len(inner) > 1:
                raise self._several_lists(len(inner))
            self.has_columns = not inner
            return self._of_json(inner[0] if inner else [list(pair) for pair in data.items()])
        if data and all(isinstance(each, dict) for each in data):
            self.has_columns = True
            names = list(dict.fromkeys(name for each in data for name in each))
            data = [names, *([each.get(name) for name in names] for each in data)]
        rows = (each if isinstance(each, list) else [each] for each in data)
        lines = (Line(None, ["" if e is None else str(e).strip() for e in row]) for row in rows)
        return [line for line in lines if line.filled]

    def _of_source(self, text: str) -> list[Line]:
        arrays, line, inside = list[list[Line]](), 1, False
        names = []
        for token in _SOURCE_TOKEN.finditer(text):
            if token["mark"] in ("[", "{") and inside:
                raise self._several_lists(1, line)
            if token["mark"] == "[":
                arrays.append([])
            if token["mark"] in ("[", "]"):
                inside = token["mark"] == "["
            elif inside and (entry := token["text"] or token["bare"]):
                entry = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), entry)
                arrays[-1].append(Line(line, [entry.replace("\\", "").strip()]))
                if token["bare"] and not entry[0].isdecimal():
                    names.append(arrays[-1][-1])
            line += token[0].count("\n")
        if inside:
            raise self.refuse('the list has no "]" at its end. Is the file cut short?', line)
        # A type such as list[str] has brackets too.
        arrays = [each for each in arrays if each and each[0].cells not in (["str"], ["int"])]
        if len(arrays) > 1:
            raise self._several_lists(len(arrays))
        entries = arrays[0] if arrays else []
        if name := next((each for each in names if each in entries), None):
            cause = f"{printable(name.cells[0], 40)} has no quotes. Write each word out, in quotes."
            raise self.refuse(cause, name.number)
        return entries

    def _of_dictionary(self, lines: dict[int, str]) -> list[Line] | None:
        """Hunspell's form: the number of entries, and then lines such as `brick/SM`."""
        texts = [line.strip() for line in lines.values()]
        has_count = len(texts) > 1 and texts[0].isdecimal()
        has_count = has_count and 2 * sum(each[:1].isalpha() for each in texts) >= len(texts)
        flagged = [each for each in texts if "/" in each and _FLAGS.fullmatch(each)]
        stems = Counter(len(each.split("/")[0]) for each in flagged)
        is_equations = len({len(each) for each in texts}) == 1 and len(stems) > 1
        is_table = any(
            re.search("[,;|]", each.split("/")[0]) for each in (*texts[:1], *flagged[:1])
        )
        if not has_count and (not flagged or is_equations or is_table):
            return None
        self.note("left out {} as the count of a dictionary", texts[:1] if has_count else [])
        self.note("took the flags off {}", flagged)
        entries = list(zip(lines, texts, strict=True))[1 if has_count else 0 :]
        return [Line(at, [re.split("[/\t]", text)[0].strip()]) for at, text in entries]

    def _of_text(self, lines: dict[int, str]) -> list[Line]:
        shares = {mark: sum(mark in line for line in lines.values()) for mark in "\t|;,"}
        if not any(line.startswith("|") or " | " in line for line in lines.values()):
            del shares["|"]  # a bar may be a symbol
        between = max(shares, key=shares.__getitem__) if any(shares.values()) else None
        keys = [key[1] for line in lines.values() if (key := _KEY.match(line))]
        if 2 * len(keys) > len(lines) and len(keys) > max(shares.values()):
            between, self.has_columns = keys[0], True
        found = []
        for at, line in lines.items():
            if between is None:
                cells = line.split()
            elif '"' in line:
                try:
                    cells = next(csv.reader([line], delimiter=between, skipinitialspace=True))
                except csv.Error as error:
                    raise self.refuse(f"a quote is out of place ({error}).", at) from None
            else:
                cells = line.split(between)
            found.append(Line(at, [_unquoted(cell.strip()) for cell in cells]))
        return [line for line in found if line.filled]


def _unquoted(cell: str) -> str:
    """A spreadsheet, Markdown or a program's source puts marks around a word."""
    if cell[:1].isalnum():
        return cell
    marked = re.fullmatch(r"""(\*\*|=?"|['`\u2018\u201c])(.*?)(\*\*|["'`\u2019\u201d])""", cell)
    return marked[2].strip() if marked else cell
