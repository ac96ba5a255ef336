"""Which code a language model chose. A reply that leaves any doubt chose none."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from harness import HarnessError, Variant

_REASONING = r"think|thinking|thought|reasoning"
_REASONING_OPENS = re.compile(
    rf"<(?:{_REASONING})>|\[THINK\]|◁think▷|<\|channel\|>analysis", re.IGNORECASE
)
_REASONING_CLOSES = re.compile(
    rf"</(?:{_REASONING})>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>", re.IGNORECASE
)

# Any "guess:", but not "previous guess:", nor a row as the model is told it: "Guess 1: ABCD has".
_LABEL = re.compile(
    r"(?<!previous )(?<!last )guess(?: #?\d+(?!\d|: \S+ has ))?[*_]* ?[:\uff1a]", re.IGNORECASE
)
# What stands before the label in a "Guess:" line, and in any other label that offers a guess.
_BEFORE_GUESS_LINE = re.compile(r"(?:\d+\.)?[^\w(]*")
_BEFORE_OFFER = re.compile(
    r"(?:^[^\w(]*(?:(?:so|my|next) ?)*|(?:[.,;:!?。]|\bis)[^\w(]*)(?:(?:so|my|final|new),? ?)*\Z",
    re.IGNORECASE,
)
_BEFORE_OTHER_CHOICE = re.compile(
    r"\n|(?<!previous guess)[:\uff1a]|(?:guess|answer) is\b", re.IGNORECASE
)
_REACH = 300
"""Characters read on each side of a label, as a model in a loop can write one endless line."""
_JSON_OPENS = re.compile(r'(?:`json *)?(?=\{\s*")')

_MARKUP = re.compile(
    r"\\(?:boxed|text\w*|math\w+)(?=\{)|\\[()\[\]]|</?(?:answer|b|code|strong)>|^ *```\w* *$",
    re.MULTILINE,
)
_DECORATION = "*_`'\"“”‘’«»$[]{}<>"  # noqa: RUF001
_GAPS = " {1,3}", " ?, ?", " ?[-–] ?"
_AND = re.compile(",? and ", re.IGNORECASE)

# What may follow a guess on its line.
_ASIDE = re.compile(r"\([^()]*\)|,? (?:because|since|unlike)\b[^.;]*", re.IGNORECASE)
_REMARK_OPENS = re.compile(r" *[.,;:!] | +[-–] | *[—。]")
_SECOND_THOUGHT = re.compile(r"\W*(?:/|(?:or|and|but|wait|no wait)\b|no[.,!])", re.IGNORECASE)


@dataclass(frozen=True)
class Choice:
    text: str | None
    """What the model gave as its guess, for the referee to judge. None if that is not clear."""
    labelled: bool


@dataclass(frozen=True)
class _Label:
    """A place where a reply says "guess:"."""

    is_guess_line: bool
    """It has the form that the prompt asks for."""
    is_offer: bool
    """As "Guess:" and "So my final guess:" are, and "A poor guess:" is not."""
    text: str
    """The rest of its line, or the next line if it stands alone."""
    end: int
    """Where `text` ends in the reply."""


def without_reasoning(reply: str) -> str:
    """Some chat templates open the reasoning themselves, and a cut reply may never close it."""
    answer = _REASONING_CLOSES.split(reply)[-1]
    return _REASONING_OPENS.split(answer)[0].strip()


def chosen_code(
    answer: str, variant: Variant, played: Collection[str] = (), finished: bool = True
) -> Choice:
    """The guess in a reply without its reasoning. `played` are the guesses of earlier rows."""
    codes = _Codes(variant, played)
    answer = _with_json_as_labels(answer)
    text = codes.plain(answer).strip()
    labels = _labels_in(text)
    labelled = any(each.is_offer for each in labels)
    if not finished:  # its last word on the guess may have been still to come
        label = _LABEL.match(text)
        return Choice(codes.whole(text[label.end() :] if label else text), labelled)

    last_line = max((at for at, each in enumerate(labels) if each.is_guess_line), default=0)
    guess = _guess_among(labels[last_line:], answer, text, codes)
    return Choice(guess or None, labelled)


def _guess_among(labels: list[_Label], answer: str, text: str, codes: "_Codes") -> str | None:
    """The first guess on offer, or else the reply's only code, if nothing later disagrees."""
    offers = [each for each in labels if each.is_offer and not _recalls_a_row(each, text, codes)]
    if offers:
        offer = offers[0]
        guess: str | None = codes.given_in(offer.text) or offer.text
        labels = labels[labels.index(offer) + 1 :]
        if _other_choices(offer, text[offer.end :], codes) - {guess}:
            return None
    else:
        guess = codes.only_one_in(answer)
    if guess and any(codes.contradicts(line, guess) for line in {each.text for each in labels}):
        return None
    return guess


def _labels_in(text: str) -> list[_Label]:
    labels = []
    for label in _LABEL.finditer(text):
        before = text[max(label.start() - _REACH, 0) : label.start()].rpartition("\n")[2]
        is_numbered = any(map(str.isdigit, label[0]))
        is_guess_line = not is_numbered and bool(_BEFORE_GUESS_LINE.fullmatch(before))
        is_plan = re.search(r"\bif\b[^.!?]*\Z", before, re.IGNORECASE)
        is_offer = is_guess_line or bool(
            _BEFORE_OFFER.search(before) and not is_numbered and not is_plan
        )
        after = text[label.end() :].lstrip()
        line = after[:_REACH].partition("\n")[0]
        end = len(text) - len(after) + len(line)
        labels.append(_Label(is_guess_line, is_offer, line.strip(), end))
    return labels


def _recalls_a_row(label: _Label, text: str, codes: "_Codes") -> bool:
    """Whether it gives a code that has been played, other than as the reply's last word."""
    is_last_word = label.end == len(text) and codes.whole(label.text)
    return codes.begins_with_played(label.text) and not is_last_word


def _other_choices(label: _Label, rest: str, codes: "_Codes") -> set[str]:
    """The codes that the rest of a reply may have chosen in place of the label's.

    A plain "Guess:" line is doubted only for one that is set apart, as in "Final answer: BCDE".
    """
    if label.is_guess_line and codes.whole(label.text):
        return codes.new_and_set_apart_in(rest)
    return codes.new_and_set_apart_in(rest) | codes.new_in(rest)


def _with_json_as_labels(answer: str) -> str:
    """Each JSON object that has a `guess` becomes "My guess: ...", without its other values."""
    rewritten, end = "", 0
    for opening in _JSON_OPENS.finditer(answer):
        if opening.start() < end:
            continue
        with suppress(ValueError, RecursionError):
            found, stop = json.JSONDecoder(strict=False).raw_decode(answer, opening.end())
            given = [_as_text(value) for key, value in found.items() if key.lower() == "guess"]
            if given:
                rewritten += f"{answer[end : opening.start()]}; My guess: {' or '.join(given)}"
            else:
                rewritten += answer[end:stop]
            end = stop
    return rewritten + answer[end:]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return "(nothing)" if value in (None, "") else " ".join(str(value).split())


class _Codes:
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
        """The legal guesses, not yet played, that are given on a line or after a colon."""
        given = (self.given_in(each.strip()) for each in _BEFORE_OTHER_CHOICE.split(text))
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
                if not self._variant.words or code in self._variant.guesses:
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
        if self._is_word(written) and mark not in "-–—":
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
