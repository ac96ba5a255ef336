"""The gradebook: a row for every student, ranked among the students alone."""

from codecs import BOM_UTF8
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from math import nan
from statistics import fmean
from typing import Any, Literal

import pandas as pd

from harness.analysis.figures import Figures
from harness.analysis.rankings.contests import Entry
from harness.analysis.stats.scores import scores_of
from harness.analysis.tables import TextTable, figure, percent, telling_apart, to_csv
from harness.disk import write_whole
from harness.features.contest.ranks import ranks_of
from harness.game.transcript import Transcript
from harness.game.wording import counted, listed

FILE = "gradebook.csv"
COLUMNS = ["student", "status", "rank", "mean_guesses", "win_rate", "reason"]
COLUMNS += ["platform_id", "adjusted_guesses", "best_rank", "worst_rank"]
Status = Literal["ranked", "flagged", "disqualified", "unfinished"]

_FAULTS = {
    "error": ("raised an error", "The traceback shows the line."),
    "timeout": ("took too long", "Look for a loop that never ends, or do less in each guess."),
    "crash": ("crashed", "It must not end Python, or use more memory than is allowed."),
    "forfeit": ("kept giving illegal guesses", "Return one code as text, such as {example}."),
}


@dataclass(frozen=True)
class Grade:
    """How a student, or a yardstick, did."""

    label: str
    status: Status
    mean_guesses: float = nan
    win_rate: float = nan
    reason: str = ""
    adjusted_guesses: float = nan
    rank: int | None = None
    best_rank: int | None = None
    worst_rank: int | None = None

    @property
    def possible_ranks(self) -> str:
        best, worst = self.best_rank, self.worst_rank
        return figure(best) if best == worst else f"{best}-{worst}"


@dataclass(frozen=True)
class Faults:
    """The games of one solver that it ended by a fault of its own."""

    count: int
    first: Transcript
    traceback: str | None


class Gradebook:
    def __init__(self, figures: Figures) -> None:
        self.figures, self.manifest = figures, figures.store.manifest
        self.students: dict[str, Any] = self.manifest.sections.get("students", {})
        self.entries = defaultdict[str, list[Entry]](list)
        # Where a codemaker spoilt everyone's games, no one is judged by them.
        self._contests = [each for each in figures.contests if not _spoilt(each.entries)]
        for entry in (entry for each in self._contests for entry in each.entries):
            self.entries[entry.label].append(entry)
        self._digests: dict[str, object] = {}

    @cached_property
    def grades(self) -> list[Grade]:
        """The ranked students, best first, then the others."""
        grades = [self._grade(label) for label in self.students]
        ranked = {e.label: self.entries[e.label] for e in grades if e.status == "ranked"}
        played = {entry for entries in ranked.values() for entry in entries}
        contests = [each for each in self._contests if played.intersection(each.entries)]
        ranks = ranks_of(contests, ranked, {label: self._guesses(label) for label in ranked})
        for at, grade in enumerate(grades):
            if place := ranks.get(grade.label):
                grades[at] = replace(
                    grade, rank=place.rank, best_rank=place.best, worst_rank=place.worst
                )
        last = ("flagged", "unfinished", "disqualified")
        return sorted(grades, key=lambda e: e.rank or len(ranks) + 1 + last.index(e.status))

    def _guesses(self, label: str) -> object:
        """Equal for two solvers that made all the same guesses, or that are the same program."""
        program = self.students.get(label, {}).get("contents") or label
        if program not in self._digests:
            self._digests[program] = tuple(map(_guesses_digest, self.entries[label]))
        return self._digests[program]

    @cached_property
    def yardsticks(self) -> list[Grade]:
        """The other solvers that played all that the students did."""
        most = max(map(len, self.entries.values()), default=0)
        labels = (k for k, v in self.entries.items() if len(v) == most)
        grades = (self._grade(each) for each in labels if each not in self.students)
        return sorted((e for e in grades if e.status == "ranked"), key=lambda e: e.mean_guesses)

    def _grade(self, label: str) -> Grade:
        entries = self.entries.get(label, [])
        if label in self.manifest.disqualified:
            return Grade(label, "disqualified", reason=self.manifest.disqualified[label])
        faults, games = self.faults(label), sum(each.sample.games for each in entries)
        abandoned = any(each.row["status"] == "abandoned" for each in entries)
        if faults and (abandoned or (faults.count == games and all(e.ranked for e in entries))):
            return Grade(label, "disqualified", reason=_told(faults, games, abandoned))
        if not entries or not all(each.ranked or each.status == "flagged" for each in entries):
            return Grade(label, "unfinished", reason="its games have not all been played.")
        mean, rate = (fmean(e.row[key] for e in entries) for key in ("mean_guesses", "win_rate"))
        if flagged := next((each for each in entries if each.status == "flagged"), None):
            return Grade(label, "flagged", mean, rate, flagged.sample.flag or "")
        adjusted = fmean(each.row["adjusted_guesses"] for each in entries)
        reason = _told(faults, games, False) if faults else ""
        return Grade(label, "ranked", mean, rate, reason, adjusted)

    def faults(self, label: str) -> Faults | None:
        store, counts, firsts = self.figures.store, Counter[int](), list[int]()
        tracebacks = list[tuple[int, str]]()
        for entry in (each for each in self.entries.get(label, []) if each.row["faults"]):
            for scores in scores_of(store, entry.matchup):
                own = scores.faulted & scores.counted
                counts.update(scores.outcomes[own].tolist())
                firsts += scores.game_ids[own][:1].tolist()
            tracebacks += filter(None, (p.remarks.traceback for p in store.parts(entry.matchup)))
        if not firsts:
            return None
        # A codemaker's traceback, which makes a game void, is not the student's to see.
        games = ((store.game(game_id)[1], text) for game_id, text in tracebacks)
        own_games = (each for each in games if each[0].outcome != "void")
        return Faults(counts.total(), *next(own_games, (store.game(firsts[0])[1], None)))

    @cached_property
    def same_games(self) -> list[list[str]]:
        """The groups of solvers, a student among them, that made all the same guesses."""
        groups = defaultdict[object, list[str]](list)
        for grade in (*self.grades, *self.yardsticks):
            if grade.status in ("ranked", "flagged"):
                groups[self._guesses(grade.label)].append(grade.label)
        return [each for each in groups.values() if each[1:] and each[0] in self.students]

    def frame(self) -> pd.DataFrame:
        ids = {label: record.get("platform_id") for label, record in self.students.items()}
        rows = [vars(e) | {"student": e.label, "platform_id": ids[e.label]} for e in self.grades]
        kinds = dict.fromkeys(("rank", "best_rank", "worst_rank"), "Int64")
        kinds |= dict.fromkeys(("mean_guesses", "win_rate", "adjusted_guesses"), "float64")
        return pd.DataFrame(rows, columns=COLUMNS).astype(kinds | {"platform_id": "string"})

    def write(self) -> None:
        """Without a byte order mark, Excel would misread names."""
        write_whole(self.figures.store.folder / FILE, BOM_UTF8 + to_csv(self.frame()))

    def tables(self) -> list[TextTable]:
        """For the teacher: in the terminal, summary.md and the report. None without students."""
        if not self.grades:
            return []
        tables = [self._main_table()]
        if rows := [[e.label, e.status, e.reason] for e in self.grades if e.rank is None]:
            tables.append(
                TextTable("Without a rank", "", ["student", "status", "reason"], rows, (0, 1, 2))
            )
        if self.same_games:
            students = self.students
            rows = [
                [", ".join(each + " (yardstick)" * (each not in students) for each in group)]
                for group in self.same_games
            ]
            subtitle = (
                "each group made the same guesses in every game, or handed in the same files. That "
                "is a fact and no verdict: one simple idea, or an unchanged starter file, gives "
                "the same games too"
            )
            tables.append(TextTable("The same games", subtitle, ["who"], rows, (0,)))
        return tables

    def _main_table(self) -> TextTable:
        grades, counts = self.grades, Counter(each.status for each in self.grades)
        subtitle = listed(f"{count:,} {status}" for status, count in counts.items())
        form = telling_apart(each.mean_guesses for each in grades)
        columns = {
            "#": [figure(each.rank) for each in grades],
            "student": [each.label for each in grades],
            "status": [str(each.status) for each in grades],
            "mean": [figure(each.mean_guesses, form) for each in grades],
        }
        if any(abs(each.adjusted_guesses - each.mean_guesses) > 1e-9 for each in grades):
            subtitle += "; by the adjusted mean, which has the luck of the feedback taken out"
            form = telling_apart(each.adjusted_guesses for each in grades)
            columns["adjusted"] = [figure(each.adjusted_guesses, form) for each in grades]
        if any(each.best_rank != each.worst_rank for each in grades):
            subtitle += "; more games would narrow the possible ranks"
            columns["possible ranks"] = [each.possible_ranks for each in grades]
        columns["won"] = [percent(each.win_rate) for each in grades]
        if self.yardsticks:
            means = (f"{each.label} {each.mean_guesses:.3f}" for each in self.yardsticks[:10])
            subtitle += f"; the yardsticks average: {', '.join(means)}"
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return TextTable("Gradebook", subtitle, list(columns), rows, (1, 2))


def _spoilt(entries: list[Entry]) -> bool:
    return all(each.row["games"] and not each.sample.games for each in entries)


def _told(faults: Faults, games: int, abandoned: bool) -> str:
    game = faults.first
    did, remedy = _FAULTS[game.outcome]
    share = f"{faults.count:,} of {counted(games, 'game')} ended in a fault"
    if abandoned:
        share = "it was stopped after too many timeouts or crashes"
    elif faults.count == games:
        share = "it finished no game"
    detail = game.detail
    if game.outcome == "forfeit":
        detail = f"{game.turns[-1].guess}: {game.turns[-1].note}"
    remedy = remedy.format(example=f'"{game.variant.guesses[0]}"')
    return f"{share}. In one, it {did} ({str(detail).rstrip('.')}). {remedy}"


def _guesses_digest(entry: Entry) -> bytes:
    """Of the guesses in order, however the games were cut into parts."""
    digest, first = sha256(), entry.matchup.first
    for part in entry.store.parts(entry.matchup):
        table = part.read("turns", ["game_id", "guess"])
        ids, guesses = table["game_id"].to_numpy() - first, table["guess"].to_pylist()
        # A solver that says it is deterministic plays only the first pass.
        count = int(ids.searchsorted(entry.matchup.secrets))
        digest.update("".join(map("{} {}\n".format, ids[:count].tolist(), guesses)).encode())
    return digest.digest()
