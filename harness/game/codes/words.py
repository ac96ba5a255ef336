"""Lists of words, read as people save them. Primes and equations are words too."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from harness.game.codes.columns import codes_in
from harness.game.codes.letters import capitals, in_jamo, replacements
from harness.game.codes.listing import Listing
from harness.game.codes.table import Entry
from harness.game.errors import RuleError
from harness.game.printing import printable
from harness.game.wording import counted
from harness.notices import notices

MAX_WORDS = 65_000
MAX_LETTERS = 255
_WITH_NUMBER = re.compile(r"[^\W\d_]{3,}[\W_]+\d[\d.]*\W?")


class Words(tuple[str, ...]):
    """Distinct words of one length, in upper case and sorted. Many variants share one."""

    @cached_property
    def text(self) -> str:
        return " ".join(self)

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return words_in, (self.text,)

    def __repr__(self) -> str:
        return f"<{len(self):,} words>"


@lru_cache(maxsize=32)
def words_in(text: str) -> Words:
    """The words of a text that is known to be sound."""
    return Words(text.split())


@cache
def english() -> tuple[Words, Words]:
    """Common words of five letters, and rarer ones. english-notice.txt has their credit."""
    files = (Path(__file__).with_name(f"english-{each}.txt") for each in ("secrets", "guesses"))
    secrets, guesses = (words_in(file.read_text("ascii")) for file in files)
    return secrets, guesses


@lru_cache(maxsize=32)
def alphabet_of(*lists: Words | None) -> str:
    """The symbols of some words. A letter with an accent comes after the plain one."""
    symbols = set("".join(each.text for each in lists if each)) - {" "}
    if len(symbols) > MAX_LETTERS:
        raise RuleError(
            f"the words have {len(symbols):,} different symbols, and the limit is {MAX_LETTERS}.",
            "words",
        )
    return "".join(sorted(symbols, key=lambda each: (unicodedata.normalize("NFD", each), each)))


def read_lists(
    words: Any, guess_words: Any, length: int | None, same_letters: tuple[str, ...]
) -> tuple[Words, Words | None]:
    """The secrets, and the guesses that are not among them. A `length` picks the words."""
    secrets = _read("words", words, length, same_letters, None)
    if guess_words is None:
        return secrets, None
    more = _read("guess_words", guess_words, length, same_letters, secrets)
    return secrets, _without(more, secrets) or None


@lru_cache(maxsize=32)
def _without(words: Words, others: Words) -> Words:
    known = set(others)
    return words_in(" ".join(word for word in words if word not in known))


def allowed(
    words: Words, more: Words | None, repeats: bool, guess_repeats: bool, leading_zero: bool
) -> tuple[Words, Words | None]:
    """The secrets and the further guesses that these rules leave."""

    def kept(listed: Iterable[str], repeats: bool) -> Words:
        listed = listed if repeats else (each for each in listed if len(set(each)) == len(each))
        return Words(listed if leading_zero else (each for each in listed if each[0] != "0"))

    if repeats and leading_zero:
        return words, more
    key, secrets = "leading_zero" if repeats else "repeats", kept(words, repeats)
    if not secrets:
        raise RuleError(f"{key}: false leaves none of the words. Remove it.", key)
    if dropped := _without(words, secrets):
        count = counted(len(dropped), "secret")
        notices.warning(f'{key}: false leaves out {count}, such as "{dropped[0]}".')
    return secrets, kept(sorted((*dropped, *(more or ()))), guess_repeats) or None


def _read(
    key: str, given: Any, length: int | None, same_letters: tuple[str, ...], secrets: Words | None
) -> Words:
    """The words of a file or a list. Further guesses are spelt as their `secrets` are."""
    wanted, same = len(secrets[0]) if secrets else length, replacements(same_letters)
    is_sound = isinstance(given, Words) and given and wanted in (None, len(given[0]))
    if is_sound and not any(chr(letter) in given.text for letter in same):
        sound: Words = given
        return sound
    listing = Listing(key, given)
    written = codes_in(listing)
    if not written:
        raise listing.refuse("there are no words in it. Write one on each line.")
    joined = [entry for entry in written if _WITH_NUMBER.fullmatch(entry.code)]
    if listing.is_file and 2 * len(joined) > len(written):
        raise listing.refuse(
            f'"{printable(joined[0].code, 40)}" may be a word and its number. Put a comma between '
            "the two. If it is one code, list the codes in the config itself.",
            joined[0].line,
        )
    text = " ".join(entry.code for entry in written)
    dotted = "\u0131" in text or (secrets is not None and "İ" in secrets.text)
    jamo = in_jamo(secrets.text if secrets else text)
    found = [(entry, capitals(entry.code, dotted, jamo)) for entry in written]
    found = _single_words(listing, found, picking=length is not None and listing.is_file)
    usual = wanted or Counter(len(word) for _, word in found).most_common(1)[0][0]
    words, in_letters = set[str](), 2 * sum(word.isalpha() for _, word in found) > len(found)
    for entry, spelt in found:
        word = spelt.translate(same)
        if len(word) != usual and length is None:
            raise listing.refuse(
                f'"{printable(word, 40)}" has {len(word)} symbols, and '
                f"{'the secrets' if secrets else 'most words'} have {usual}. Remove it, or set "
                f"length to {usual} to use only the words of that length.",
                entry.line,
            )
        if len(word) != usual:
            listing.note("left out {} of another length", [entry.code])
        elif word in words:
            listing.note("left out {} for repeating an earlier one", [entry.code])
        else:
            words.add(word)
            if word != spelt:
                listing.note("same_letters changed {}", [entry.code])
            if listing.is_file and in_letters and not all(map(_is_letter, word)):
                listing.note("kept {} with other symbols than letters", [entry.code])
    if not words:
        raise listing.refuse(
            f"no word has the length {usual}. Give another length, or other words."
        )
    if len(words) > MAX_WORDS:
        raise listing.refuse(f"there are {len(words):,} words, and the limit is {MAX_WORDS:,}.")
    listing.tell_changes()
    return words_in(" ".join(sorted(words)))


def _single_words(
    listing: Listing, found: list[tuple[Entry, str]], picking: bool
) -> list[tuple[Entry, str]]:
    """Refuse an entry that is not one word. From a dictionary, such entries are left out."""
    odd = {each for each in set("".join(word for _, word in found)) if not _may_be_symbol(each)}
    phrases = [entry for entry, word in found if not odd.isdisjoint(word)] if odd else []
    if phrases and (not picking or 2 * len(phrases) >= len(found)):
        raise listing.refuse(
            f'"{printable(phrases[0].code, 40)}" is not one word. Save plain UTF-8 text, with a '
            "word on each line and nothing else.",
            phrases[0].line,
        )
    if not picking:
        return found
    possessives = [entry for entry, word in found if re.search(r"\w['\u2019]", word)]
    listing.note("left out {} of several words", (entry.code for entry in phrases))
    listing.note("left out {} with an apostrophe", (entry.code for entry in possessives))
    dropped = {*phrases, *possessives}
    return [(entry, word) for entry, word in found if entry not in dropped]


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def _may_be_symbol(character: str) -> bool:
    return character.isprintable() and character not in ' ,;"\ufffd'
