"""Which code a language model chose. A reply that leaves any doubt chose none."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from harness import Variant

from ._codes_in_prose import CodesInProse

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
_BEFORE_OWN = re.compile(
    r"\bmy (?:(?:next|first|second|third|fourth|fifth|sixth|opening|best) )?\Z", re.IGNORECASE
)
"""Anywhere in a sentence, this offers a guess if a code follows."""
_BEFORE_COMMENT = re.compile(r"\b(?:for|in|of|behind|[Ww]hy) (?:(?:this|that|the|my) )?\Z")
"""As in "Reason for this guess:", which gives none."""
_REACH = 300
"""Characters read on each side of a label, as a model in a loop can write one endless line."""
_JSON_OPENS = re.compile(r'(?:`json *)?(?=\{\s*")')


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
    codes = CodesInProse(variant, played)
    answer = _with_json_as_labels(answer)
    text = codes.plain(answer).strip()
    labels = _labels_in(text, codes)
    labelled = any(each.is_offer for each in labels)
    if not finished:  # its last word on the guess may have been still to come
        label = _LABEL.match(text)
        return Choice(codes.whole(text[label.end() :] if label else text), labelled)

    last_line = max((at for at, each in enumerate(labels) if each.is_guess_line), default=0)
    guess = _guess_among(labels[last_line:], answer, text, codes)
    return Choice(guess or None, labelled)


def _guess_among(labels: list[_Label], answer: str, text: str, codes: CodesInProse) -> str | None:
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


def _labels_in(text: str, codes: CodesInProse) -> list[_Label]:
    labels = []
    for label in _LABEL.finditer(text):
        before = text[max(label.start() - _REACH, 0) : label.start()].rpartition("\n")[2]
        if _BEFORE_COMMENT.search(before):
            continue
        is_numbered = any(map(str.isdigit, label[0]))
        is_guess_line = not is_numbered and bool(_BEFORE_GUESS_LINE.fullmatch(before))
        is_plan = re.search(r"\bif\b[^.!?]*\Z", before, re.IGNORECASE)
        after = text[label.end() :].lstrip()
        line = after[:_REACH].partition("\n")[0]
        end = len(text) - len(after) + len(line)
        is_own = _BEFORE_OWN.search(before) and codes.given_in(line.strip())
        is_offer = is_guess_line or bool(
            (is_own or _BEFORE_OFFER.search(before)) and not is_numbered and not is_plan
        )
        labels.append(_Label(is_guess_line, is_offer, line.strip(), end))
    return labels


def _recalls_a_row(label: _Label, text: str, codes: CodesInProse) -> bool:
    """Whether it gives a code that has been played, other than as the reply's last word."""
    is_last_word = label.end == len(text) and codes.whole(label.text)
    return codes.begins_with_played(label.text) and not is_last_word


def _other_choices(label: _Label, rest: str, codes: CodesInProse) -> set[str]:
    """The codes that the rest of a reply may have chosen in place of the label's.

    A label with a bare code is doubted only for one that is set apart: "Final answer: BCDE".
    """
    if codes.whole(label.text):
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
