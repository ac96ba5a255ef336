"""Reading an alphabet as people write it: `ABCDEF`, `A-F`, `0-9A-F` or a list."""

import re
from collections.abc import Iterable

from harness.game.errors import RuleError, printable

MAX_SYMBOLS = 64
DASHES = "-‐‑‒–—−"
_RANGE = re.compile(f"(.)[{DASHES}](.)")


def read_symbols(written: str | Iterable[object]) -> str:
    """The alphabet as one string of distinct characters, in the order written."""
    if isinstance(written, Iterable) and not isinstance(written, str):
        words = [str(each).strip() for each in written]
    else:
        tight = re.sub(f" ?([{DASHES}]) ?", r"\1", str(written))
        words = tight.replace(",", " ").split()
    for word in words:
        if len(words) > 1 and len(_RANGE.sub("", word)) > 1:
            raise _refuse(
                f'a symbol is one character, and "{printable(word, 30)}" is not. '
                "For colours, use a letter each, such as RGBYOP."
            )
    if sum(map(len, words)) > 3 * MAX_SYMBOLS:
        raise _refuse(f"there may be at most {MAX_SYMBOLS} symbols.")
    if len(words) == 1 and (numbers := re.fullmatch(f"[0-9][{DASHES}]([0-9]{{2}})", words[0])):
        raise _refuse(f'a symbol is one character, and "{numbers[1]}" is not. Try 0-9 or A-L.')
    symbols = "".join(_RANGE.sub(_expand, word) for word in words)
    _check(symbols)
    return symbols


def _expand(match: re.Match[str]) -> str:
    first, last = map(ord, match.groups())
    if not 0 < last - first < MAX_SYMBOLS:
        raise _refuse(
            f'"{printable(match[0])}" is not a rising range of at most {MAX_SYMBOLS} symbols, '
            "such as A-F."
        )
    return "".join(map(chr, range(first, last + 1)))


def _check(symbols: str) -> None:
    if len(symbols) < 2:
        example = f"1-{symbols}" if symbols and symbols in "23456789" else "A-F"
        raise _refuse(f"write the symbols themselves, at least two, not their number: {example}.")
    if len(symbols) > MAX_SYMBOLS:
        raise _refuse(f"there may be at most {MAX_SYMBOLS} symbols, not {len(symbols)}.")
    seen: dict[str, str] = {}
    for symbol in symbols:
        if symbol in DASHES + "," or symbol.isspace() or not symbol.isprintable():
            raise _refuse(
                f'"{printable(symbol)}" cannot be a symbol. Use visible characters other than '
                "commas and dashes, which separate the symbols of a typed code."
            )
        twin = seen.get(symbol.casefold())
        if twin == symbol:
            raise _refuse(f'"{symbol}" is listed twice. List each symbol once.')
        if twin:
            raise _refuse(f'"{twin}" and "{symbol}" differ only by case. Keep one of them.')
        seen[symbol.casefold()] = symbol


def _refuse(cause: str) -> RuleError:
    return RuleError(f"symbols: {cause}", "symbols")
