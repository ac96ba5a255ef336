"""Finding a variant's codes in what a language model wrote."""

import re
from collections.abc import Collection
from contextlib import suppress

from harness import HarnessError, Variant

_MARKUP = re.compile(
    r"\\(?:boxed|text\w*|math\w+)(?=\{)|\\[()\[\]]|</?(?:answer|b|code|strong)>|^ *```\w* *$"
    r"|</s>|<\|\w+\|>",  # the end of a turn, which some servers leave in
    re.MULTILINE,
)
_DECORATION = "*_`'\"“”‘’«»$[]{}<>"  # noqa: RUF001
_GAPS = " {1,3}", " ?, ?", " ?[-–] ?"
_AND = re.compile(",? and ", re.IGNORECASE)

# What may follow a guess on its line.
_ASIDE = re.compile(
    r"\([^()]*\)|,? (?:because|since|unlike|to (?:test|check|see|find|rule))\b[^.;]*", re.IGNORECASE
)
_REMARK_OPENS = re.compile(r" *[.,;:!] | +[-–] | *[—。]")
_SECOND_THOUGHT = re.compile(r"\W*(?:/|(?:or|and|but|wait|no wait)\b|no[.,!])", re.IGNORECASE)

_BEFORE_CHOICE = re.compile(
    r"\n|(?<!previous )(?:guess|answer|choice|move|pick|instead|correction)(?: ?[:\uff1a]| is\b:?)"
    r"|\bI (?:play|pick|choose|go with)\b",
    re.IGNORECASE,
)
_TALK_OF_GUESSES = ("guess", "first", "start", "begin")
"""Listed words that a model uses to announce its guess."""


class CodesInProse:
    """Finds a variant's codes in prose, written tight (`ABCD`) or spelt out (`A, B, C and D`)."""

    def __init__(self, variant: Variant, played: Collection[str]) -> None:
        self._variant, self._played = variant, set(played)
        symbol = f"[{re.escape(variant.symbols)}]"
        names = sorted(variant.names, key=len, reverse=True) if variant.named else []
        symbol_or_name = "(?:{})".format("|".join([*map(re.escape, names), symbol]))
        # Not \b, since Chinese and Japanese put no space around a code.
        start, end = rf"(?<![A-Za-z0-9])(?<!{symbol})", rf"(?![A-Za-z0-9]|{symbol})"
        one = f"{symbol_or_name}{end}"
        last = rf"(?:,? and {one})?"
        spelt = [rf"{start}{one}(?:{gap}{one})+{last}" for gap in _GAPS]
        tight = rf"{start}{symbol}{{{variant.length}}}{end}"
        if variant.length == 1:
            tight = f"{start}{one}"
        self._patterns = [re.compile(each, re.IGNORECASE) for each in (tight, *spelt)]

    def plain(self, text: str) -> str:
        """Without the marks of Markdown, LaTeX and lists, unless they are symbols."""
        marks = [each for each in _DECORATION if each not in "".join(self._variant.names)]
        if ">" in marks:
            text = text.replace("->", "→")  # or it would be left as a dash
        return _MARKUP.sub("", text).translate(dict.fromkeys(map(ord, marks)))

    def whole(self, line: str) -> str | None:
        """The legal guess that a line spells, if that is all that it holds."""
        with suppress(HarnessError):
            return self._variant.read_guess(_AND.sub(" ", line.strip().rstrip(".!")))
        return None

    def begins_with_played(self, line: str) -> bool:
        return (self.whole(line) or self._read(self._split(line)[0])) in self._played

    def given_in(self, line: str) -> str | None:
        """The code with which a line begins, if no more than a remark on it follows."""
        if code := self.whole(line):
            return code
        written, rest = self._split(line)
        return self._read(written) if written and self._is_remark(rest, written) else None

    def contradicts(self, line: str, guess: str) -> bool:
        """Whether what follows a label is another guess, or an attempt at one."""
        if code := self.given_in(line):
            return code != guess
        if self.new_in(line) - {guess}:
            return True
        written = self._split(line)[0]
        if written:
            return self._read(written) not in {guess, *self._played}
        return bool(re.match(r"[A-Z0-9]{2}|\S+$", line))

    def new_in(self, text: str) -> set[str]:
        """The legal guesses in a text that have not been played, and cannot be mere words."""
        written = (each[0] for each in self._written_in(text) if not self._is_word(each[0]))
        return {code for each in written if (code := self.whole(each))} - self._played

    def new_and_set_apart_in(self, text: str) -> set[str]:
        """The legal guesses, not yet played, that are given on a line or as a choice.

        A list's items are not, nor is a word that begins a sentence, as in "Notes:".
        """
        parts = map(str.strip, _BEFORE_CHOICE.split(text))
        given = (self.given_in(each) for each in parts if not self._is_item_or_prose(each))
        return {code for code in given if code and self.whole(code)} - self._played

    def only_one_in(self, answer: str) -> str | None:
        """The code that a reply names, if it names no other.

        "face" and "think" can be codes. Such a word casts doubt, and is chosen only if set apart.
        """
        text, clear, doubtful = self.plain(answer).strip(), set[str](), set[str]()
        matches = self._written_in(text)
        words = filter(self._is_word, {each[0] for each in matches})
        in_prose = {word for word in words if not self._is_set_apart(word, answer)}
        for match in matches:
            written, code = match[0], self._read(match[0])
            if self._variant.words and written in self._variant.feedbacks:
                continue
            if written in in_prose:
                is_listed = code in self._variant.guesses and written not in _TALK_OF_GUESSES
                if is_listed or not self._variant.words:
                    doubtful.add(code)
            elif self._is_part_of_more(match):
                doubtful.add(code)
            else:
                clear.add(code)
        if len(clear) != 1:
            return None
        code = clear.pop()
        if self.whole(text.rpartition("\n")[2]) == code:
            # Most sentences hold some word of a list, so those above the code do not count.
            return code if self._variant.words or doubtful <= {code} else None
        return code if doubtful <= {code} and code not in self._played else None

    def _is_item_or_prose(self, line: str) -> bool:
        written = self._split(line)[0]
        return line.startswith("- ") or (self._is_word(written) and written.istitle())

    def _split(self, line: str) -> tuple[str, str]:
        """The symbols with which a line begins, and the rest of it."""
        line = line.removeprefix("(")
        matches = (each.match(line) for each in self._patterns)
        written = max((each[0] for each in matches if each), key=len, default="")
        return written, line[len(written) :].removeprefix(")")

    def _is_remark(self, rest: str, written: str) -> bool:
        """Whether the rest of a line leaves the code before it standing as the guess."""
        if _SECOND_THOUGHT.match(rest):
            return False
        rest, code = _ASIDE.sub("", rest), self._read(written)
        if not any(each.isalnum() or each in self._variant.symbols for each in rest.rstrip(".! ")):
            return True
        if not (opening := _REMARK_OPENS.match(rest)):
            return False  # the code begins a sentence: "FEDC would contradict row 1"
        mark, remark = opening[0].strip(), rest[opening.end() :]
        if self._is_word(written) and mark not in ("-–—.!" if written.islower() else "-–—"):
            return False  # "Right, crane it is"
        if mark in written or (mark == "," and not self._is_tight(written)):
            return False  # the list goes on: "A, B, C, D, G"
        if len(remark.split()) == 1 and mark not in ".!。":
            return self.whole(remark) == code  # one word may be one more symbol: "ABCD, E"
        return self.new_in(remark) <= {code}

    def _written_in(self, text: str) -> list[re.Match[str]]:
        matches = (match for each in self._patterns for match in each.finditer(text))
        return [each for each in matches if len(self._read(each[0])) == self._variant.length]

    def _is_part_of_more(self, match: re.Match[str]) -> bool:
        """As in `ABCD-E`, `G A B C D` and `red, green, blue, yellow and pink`."""
        before, after = match.string[: match.start()][-3:], match.string[match.end() :]
        if self._is_tight(match[0]):
            return bool(re.match(r"[-.,]\w|,? \w\W*\Z", after, re.ASCII))
        return bool(re.search(r"(?:\b\w |\w[-,] ?)\Z", before) or re.match(r"[-, ]+\w", after))

    def _is_set_apart(self, word: str, answer: str) -> bool:
        """In quotes or emphasis, on a line of its own, or, if it is no listed word, at the end."""
        word = re.escape(word)
        places = [rf"[*_`'\"\[]{word}[.!]?[*_`'\"\]]", rf"(?m:^ *{word}[.!]? *$)"]
        if not self._variant.words:
            places.append(rf"\b{word}\W*\Z")
        return any(re.search(each, answer) for each in places)

    def _is_tight(self, written: str) -> bool:
        return bool(self._patterns[0].fullmatch(written))

    def _is_word(self, written: str) -> bool:
        return written.isalpha() and written != self._read(written)

    def _read(self, written: str) -> str:
        return self._variant.tidy(_AND.sub(" ", written))
