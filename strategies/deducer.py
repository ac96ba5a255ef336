"""Pencil and paper. The idea comes from a worked game of Bulls and Cows against 2675:

0123 and 4567 cover the alphabet, and show that 8 and 9 are out. 9045, 9048 and 1290 test a few
symbols each, padded with absent ones. 6715 and 2675 put what is left in order.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice, permutations
from typing import NamedTuple, TypeAlias

from harness import Row, Solver, Variant, View, hookimpl

Fact: TypeAlias = tuple[str, str, int]
"""("in", "A", 2) says that the secret holds a second A; ("at", "A", 0) that it starts with A."""

PATIENCE = 2000  # steps spent on fitting symbols into places


class Tally(NamedTuple):
    """Just so many of these facts are true."""

    facts: frozenset[Fact]
    true: int


class Clash(Exception):
    """The notes contradict each other, so some feedback was wrong."""


class Notes:
    """What follows from a tally or two at a time: present, absent, here and not here."""

    def __init__(self, variant: Variant, rows: Sequence[Row]) -> None:
        self.variant, self.places = variant, range(variant.length)
        self.copies = range(1, variant.length + 1 if variant.repeats else 2)
        self.known: dict[Fact, bool] = {}
        everything = frozenset(("in", s, k) for k in self.copies for s in variant.symbols)
        rest, self.tallies = Tally(everything, variant.length), list[Tally]()
        for guess, exact, misplaced in rows:
            held = everything & {("in", s, guess[: at + 1].count(s)) for at, s in enumerate(guess)}
            placed = frozenset(("at", s, at) for at, s in enumerate(guess))
            self.tallies += [Tally(held, exact + misplaced), Tally(placed, exact)]
            if held <= rest.facts:  # a new block: the symbols outside all blocks hold the rest
                rest = Tally(rest.facts - held, rest.true - exact - misplaced)
        self.tallies += [rest, Tally(everything, variant.length)]
        self.tallies += [
            Tally(frozenset(("at", s, at) for s in variant.symbols), 1) for at in self.places
        ]
        if not variant.leading_zero and "0" in variant.symbols:
            self._write([("at", "0", 0)], False)
        written = -1
        while written < len(self.known):
            written = len(self.known)
            self._read_tallies()
            for symbol in variant.symbols:
                self._match_places(symbol)

    def least(self, symbol: str) -> int:
        """How many of this symbol the secret is known to hold."""
        return sum(self.known.get(("in", symbol, k), False) for k in self.copies)

    def most(self, symbol: str) -> int:
        """How many it may hold."""
        return sum(self.known.get(("in", symbol, k), True) for k in self.copies)

    def may_be(self, symbol: str, at: int) -> bool:
        return self.known.get(("at", symbol, at), True)

    def _write(self, facts: Iterable[Fact], true: bool) -> None:
        for fact in facts:
            if self.known.setdefault(fact, true) != true:
                raise Clash

    def _open(self, tally: Tally) -> Tally:
        """The part of a tally that is not yet settled."""
        true = tally.true - sum(self.known.get(fact, False) for fact in tally.facts)
        return Tally(tally.facts.difference(self.known), true)

    def _read_tallies(self) -> None:
        tallies = list(dict.fromkeys(map(self._open, self.tallies)))
        parts = [
            Tally(whole.facts - part.facts, whole.true - part.true)
            for whole, part in permutations(tallies, 2)
            if part.facts and part.facts < whole.facts
        ]
        self.groups = list(dict.fromkeys(tallies + parts))
        nothing = Tally(frozenset(), 0)
        for one, other in permutations([*tallies, nothing], 2):
            self._compare(one, other)
        for part in parts:
            self._compare(part, nothing)
            self._compare(nothing, part)

    def _compare(self, one: Tally, other: Tally) -> None:
        """If one tally leads by all that it alone has, all that is true and the other's false."""
        own = one.facts - other.facts
        if one.true - other.true > len(own):
            raise Clash
        if one.true - other.true == len(own):
            self._write(own, True)
            self._write(other.facts - one.facts, False)

    def _match_places(self, symbol: str) -> None:
        """A symbol has as many places as it has copies."""
        spots = [("at", symbol, at) for at in self.places]
        sure = [spot for spot in spots if self.known.get(spot)]
        possible = [spot for spot in spots if self.known.get(spot, True)]
        if len(sure) > len(self.copies):
            raise Clash
        for k in self.copies:
            held = self.known.get(("in", symbol, k))
            if held or k <= len(sure):
                self._write((("in", symbol, fewer) for fewer in range(1, k + 1)), True)
            if held is False or k > len(possible):
                self._write((("in", symbol, more) for more in self.copies[k - 1 :]), False)
        if len(sure) == self.most(symbol):
            self._write(set(spots) - set(sure), False)
        if len(possible) == self.least(symbol):
            self._write(possible, True)

    def __str__(self) -> str:
        symbols = self.variant.symbols
        found = [
            next((s for s in symbols if self.known.get(("at", s, at))), "-") for at in self.places
        ]
        lists = {
            "in": "".join(s * self.least(s) for s in symbols),
            "out": "".join(s for s in symbols if not self.most(s)),
            "placed": "".join(found) if set(found) != {"-"} else "",
        }
        return ", ".join(f"{title} {listed}" for title, listed in lists.items() if listed)


class Deducer(Solver):
    """Cover the alphabet in blocks, test a symbol or two at a time, and keep pencil notes."""

    name = "deducer"
    deterministic = True
    needs_candidates = False

    def unsupported(self, variant: Variant) -> str | None:
        if variant.hard_mode:
            return "its probes hold symbols known to be absent, which hard mode forbids"
        return None

    def guess(self, view: View) -> str:
        variant, rows = view.variant, view.history
        notes, trusted = trusted_notes(variant, rows)
        played = {row.guess for row in rows}
        guess, reason = next(
            (code, reason)
            for code, reason in chain(
                ideas(notes, rows), ((code, "stuck, so any new code") for code in variant.secrets)
            )
            if code not in played and code in variant.guesses
        )
        doubt = f"row {trusted + 1} clashes with my notes; " if trusted < len(rows) else ""
        view.note(doubt + reason + (f" ({notes})" if str(notes) else ""))
        return guess


def trusted_notes(variant: Variant, rows: Sequence[Row]) -> tuple[Notes, int]:
    """The notes from as many of the first rows as agree, and how many those are."""
    for trusted in range(len(rows), 0, -1):
        try:
            return Notes(variant, rows[:trusted]), trusted
        except Clash:
            continue
    return Notes(variant, ()), 0


def ideas(notes: Notes, rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Guesses with their reasons, the most wanted first."""
    variant = notes.variant
    present = [s for s in variant.symbols for _ in range(notes.least(s))]
    doubtful = [s for s in variant.symbols if notes.least(s) < notes.most(s)]
    untried = [s for s in doubtful if not any(s in row.guess for row in rows)]
    if len(untried) >= variant.length:
        symbols, reason = untried[: variant.length], "a block of new symbols"
    elif len(present) == variant.length:
        symbols, reason = present, "the symbols are known; trying an order"
    else:
        symbols, reason = probe(notes, rows, present, doubtful)
    for strict in (True, False):
        yield from ((code, reason) for code in arrangements(symbols, notes, strict))


def probe(
    notes: Notes, rows: Sequence[Row], present: list[str], doubtful: list[str]
) -> tuple[list[str], str]:
    """The symbols of a guess that tests one or two of the doubtful ones, and its reason."""
    variant = notes.variant
    absent = [s for s in variant.symbols if not notes.most(s)]
    # Start with the smallest group of symbols of which some, but not all, are in.
    groups = [
        [s for s in doubtful if ("in", s, notes.least(s) + 1) in group.facts]
        for group in sorted(notes.groups, key=lambda group: len(group.facts))
    ]
    order = list(dict.fromkeys(chain(*groups, doubtful)))
    halves = [tuple(group[: min(2, len(group) // 2)]) for group in groups if len(group) > 1]
    asked = [Counter(row.guess) for row in rows]
    for tested in chain(halves, combinations(order, 1), combinations(order, 2)):
        symbols = [s for s in tested for _ in range(notes.least(s) + 1)]
        if len(symbols) > variant.length:
            continue
        # Absent symbols say nothing. Present ones add a known count, and try out their places.
        known = [s for s in present if s not in tested]
        spent = [s for s in variant.symbols if s not in doubtful]
        padding = absent + known + (spent * variant.length if variant.guess_repeats else [])
        symbols = (symbols + padding)[: variant.length]
        others = [s for s in reversed(order) if s not in symbols]
        extra = (others + list(tested) * variant.length)[: variant.length - len(symbols)]
        if Counter(symbols + extra) not in asked:
            names = [f"another {s}" if notes.least(s) else s for s in tested]
            also = f", with {' '.join(extra)} for want of padding" if extra else ""
            return symbols + extra, f"testing {' and '.join(names)}{also}"
    return (present + order * variant.length)[: variant.length], "trying the symbols left"


def arrangements(symbols: list[str], notes: Notes, strict: bool) -> Iterator[str]:
    """Orders of the symbols. If `strict`, none is put where the notes say "not here"."""
    variant = notes.variant
    spare = {s for s in symbols if not strict or symbols.count(s) > notes.most(s)}

    def extend(start: str, left: list[str]) -> Iterator[str]:
        yield start
        for symbol in dict.fromkeys(left):
            barred = not start and symbol == "0" and not variant.leading_zero
            if not barred and (symbol in spare or notes.may_be(symbol, len(start))):
                at = left.index(symbol)
                yield from extend(start + symbol, left[:at] + left[at + 1 :])

    return (code for code in islice(extend("", symbols), PATIENCE) if len(code) == len(symbols))


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Deducer]
