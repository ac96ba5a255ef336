"""`--reuse`: which games of an earlier run a new one would only play again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from harness.game.printing import printable
from harness.game.wording import counted, listed
from harness.plugins.credentials import masked
from harness.store.manifest import Manifest, MatchupRecord
from harness.store.reader import Store
from harness.store.reusable import Piece
from harness.store.spending import ABANDONED, Spent, read_spending
from harness.tournament.confirming import runs_programs, unconfirmed
from harness.tournament.dependencies import Changed, Record, Who, still_true, written_in
from harness.tournament.plan import Plan
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.tasks import RunAll

_LIMITS = ("move_seconds", "setup_seconds", "memory_mb", "max_illegal", "max_faults")
"""Those that can change a game."""
_MOST_NAMED = 6


class Reuse:
    """What the run of a plan can take from an earlier one. In doubt, a game is played."""

    def __init__(self, earlier: Store, plan: Plan, run_all: RunAll) -> None:
        self._earlier, self._old, self._new = earlier, earlier.manifest, plan.manifest()
        self._entries = _entries(self._old), _entries(self._new)
        self._paid = {each[:3] for each in read_spending(earlier.root)}
        self._written = written_in(self._old)
        known = {each.labels: each for each in self._old.matchups}
        self._pairs: dict[tuple[str, str, str], tuple[MatchupRecord, MatchupRecord]] = {}
        self._reasons: dict[int, str] = {}
        self._changes: dict[Who, str | None] = {}
        self._records: dict[Who, Record] = {}
        for matchup, _ in plan.matchups:
            new = matchup.record
            if reason := self._why_not(known.get(new.labels), new) or self._unobserved(matchup):
                self._reasons[new.first] = reason
            else:
                self._pairs[new.labels] = known[new.labels], new
        self._confirm(plan, run_all)

    def is_paid_for(self, matchup: Matchup) -> bool:
        """Such games are not played again to check them."""
        return matchup.slow or matchup.record.labels in self._paid

    def _unobserved(self, matchup: Matchup) -> str | None:
        foreign = matchup.solver.foreign or matchup.codemaker.foreign
        if foreign and not self._old.observed and not self.is_paid_for(matchup):
            return "the release that played them did not record what its plugins read"
        return None

    def _confirm(self, plan: Plan, run_all: RunAll) -> None:
        free = [(each, odds) for each, odds in plan.matchups if not self.is_paid_for(each)]
        stored = [(each, odds, [*self.pieces(each.record)]) for each, odds in free]
        changed = unconfirmed(stored, self._old, run_all)
        for matchup, _, pieces in stored:
            # Games from a timeout or a crash on are not played again as a check.
            struck = any(each.part.remarks.strikes for each in pieces)
            if struck and runs_programs(matchup, self._old):
                self._reasons[matchup.record.first] = "a program's games cannot all be checked"
                del self._pairs[matchup.record.labels]
        for record in (
            each.record for each, _ in plan.matchups if each.record.labels in self._pairs
        ):
            for who in changed.keys() & _sides(record):
                self._reasons[record.first] = f"the {who[0]} {changed[who]}"
                self._pairs.pop(record.labels, None)

    def records(self) -> dict[Who, Record]:
        """What the reused games depend on, for the new run to record."""
        return {who: self._records[who] for _, new in self._pairs.values() for who in _sides(new)}

    def _why_not(self, old: MatchupRecord | None, new: MatchupRecord) -> str | None:
        before, now = self._old.config, self._new.config
        if not before:
            return "that run's games were not played by its own programs"
        if not self._old.code:
            return "the release that played them did not record each entrant's code"
        if old is None:
            return "the matchup is new"
        for key in ("seed", "explain", "sealed"):
            if (before.get(key) or 0) != (now.get(key) or 0):
                return f'"{key}" differs'
        remarks = [part.remarks for part in self._earlier.parts(old) + self._earlier.ahead(old)]
        struck = any(each.strikes for each in remarks)
        for key in _LIMITS:
            was, limit = before["limits"][key], now["limits"][key]
            # More time changes no game of a matchup that never ran out of it.
            if was != limit and not (key.endswith("_seconds") and limit > was and not struck):
                return f"limits.{key} differs"
        if self._old.rules[new.variant] != self._new.rules[new.variant]:
            return "the variant's rules differ"
        if old.streams != new.streams:
            return "the solver's random streams differ"
        if old.exhaustive != new.exhaustive or (new.exhaustive and old.secrets != new.secrets):
            return "games: all takes other secrets than a number of games does"
        for who in _sides(new):
            if who not in self._changes:
                self._changes[who] = self._how_changed(*who)
            if reason := self._changes[who]:
                return f"the {who[0]}{reason}"
        if struck and old.secrets != new.secrets and max(old.passes, new.passes) > 1:
            return "its timeouts or crashes would fall in another order"
        return None

    def _how_changed(self, kind: str, label: str) -> str | None:
        if label not in self._new.code[kind] or label not in self._old.code[kind]:
            return " is given in Python, so its code cannot be compared"
        if self._entries[0].get((kind, label)) != self._entries[1].get((kind, label)):
            return "'s parameters differ"
        try:
            old, new = self._old.code[kind][label], self._new.code[kind][label]
            self._records[kind, label] = still_true(old, new, self._written)
        except Changed as what:
            return f"'s {what} differs"
        return None

    def pieces(self, matchup: MatchupRecord) -> Iterator[Piece]:
        """The stored games that have a place in a matchup of the new run."""
        if matchup.labels not in self._pairs:
            return
        old, new = self._pairs[matchup.labels]
        for part in self._earlier.parts(old) + self._earlier.ahead(old):
            start, stop = part.games.start, part.games.stop
            for number in range(old.locate(start)[0], min(old.locate(stop - 1)[0] + 1, new.passes)):
                shift = new.game_id(0, number) - old.game_id(0, number)
                first = max(start, old.game_id(0, number))
                last = min(stop, old.game_id(min(old.secrets, new.secrets), number))
                if first < last:
                    yield Piece(first + shift, last + shift, part, shift)

    def spending(self) -> Iterator[Spent]:
        """What was spent on the matchups that are reused, by the new run's game ids."""
        for spent in read_spending(self._earlier.root):
            old, new = self._pairs.get(spent[:3], (None, None))
            if old and new and spent.game_id in (None, ABANDONED):
                yield spent
            elif old and new and spent.game_id is not None:
                pass_number, number = old.locate(spent.game_id)
                if pass_number < new.passes and number < new.secrets:
                    yield spent._replace(game_id=new.game_id(number, pass_number))

    def account(self, reused: dict[int, int], played: dict[int, int]) -> list[str]:
        """How many games were reused, and why the others were not; given both by matchup."""
        games, solvers = Counter[str](), defaultdict[str, dict[str, None]](dict)
        for each in self._new.matchups:
            if count := played[each.first]:
                reason = self._reasons.get(each.first, "that run lacks them")
                games[reason] += count
                solvers[reason][printable(each.solver)] = None
        lines = [f"Reused {counted(sum(reused.values()), 'game')} of {self._earlier.folder}."]
        for reason, count in games.most_common():
            names, more = [*solvers[reason]][:_MOST_NAMED], len(solvers[reason]) - _MOST_NAMED
            whose = listed(names + [f"{more} more"] * (more > 0))
            lines.append(f"Played {counted(count, 'game')} of {whose}: {reason}.")
        return lines


def _sides(matchup: MatchupRecord) -> list[Who]:
    return [("solver", matchup.solver), ("codemaker", matchup.codemaker)]


def _entries(manifest: Manifest) -> dict[tuple[str, str], Any]:
    """Each entrant's strategy and parameters, by kind and label."""
    config, found = manifest.config, dict[tuple[str, str], Any]()
    for kind in ("solver", "codemaker"):
        found |= {(kind, each["name"]): each[kind] for each in config.get("players", [])}
        for each in config.get(f"{kind}s", []):
            found[kind, each["label"]] = {key: each[key] for key in each if key != "variants"}
    return {who: masked(entry) for who, entry in found.items()}  # release 0.2.0 stored some keys
