"""What each of a solver's moves cost it, against the best play that a search finds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from time import monotonic

import pandas as pd

from harness.analysis.rankings.contests import Contest, Entry
from harness.analysis.stats.intervals import Estimate
from harness.analysis.stats.luck.odds import known_odds
from harness.features.mistakes.moves import Move, NoAnalysis, Path, paths_of
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.spelling import did_you_mean
from harness.game.wording import listed
from harness.search.optimal.appraisal import Appraisal, Appraiser, why_not_appraised

SECONDS = 20.0
COLUMNS = ["row", "history", "candidates", "guess", "better", "games", "cost", "proven"]
_FOR_READING = 0.6
"""The share of the time after which no further games are taken in. The rest goes on proofs."""
_MOST_PATHS = 50_000
FEWEST_FOR_INTERVAL = 10

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Mistake:
    move: Move
    appraisal: Appraisal
    games: int
    cost: float
    """In guesses a game, over all games that were analysed."""

    @property
    def row(self) -> int:
        return len(self.move.history) + 1


@dataclass(frozen=True)
class Losses:
    """One matchup's mistakes, the costliest first."""

    entry: Entry
    mistakes: list[Mistake]
    games: int
    """Those that were analysed: all that count, or as many of the first as the time allowed."""
    proven: bool
    """So is the cost of every move, and of those that cost nothing too."""
    odds_known: bool
    """If not, all secrets that fit were taken to be equally likely."""
    seconds: float
    interval: tuple[float, float] | None
    """The 95% interval of `total`, if the games are a fair sample and not too few."""

    @property
    def total(self) -> float:
        return sum(each.cost for each in self.mistakes)

    @property
    def exact(self) -> bool:
        """These are all the games that the solver can play, so `total` owes nothing to chance."""
        return self.entry.sample.exact and self.games == self.entry.sample.games

    @property
    def by_row(self) -> dict[int, float]:
        costs = dict.fromkeys(range(1, max((e.row for e in self.mistakes), default=0) + 1), 0.0)
        for each in self.mistakes:
            costs[each.row] += each.cost
        return costs

    @property
    def on_impossible(self) -> float:
        """What went on guesses that could not have been the secret."""
        return sum(e.cost for e in self.mistakes if e.move.guess and not e.appraisal.could_win)

    @property
    def on_faults(self) -> float:
        return sum(each.cost for each in self.mistakes if each.move.guess is None)

    def frame(self) -> pd.DataFrame:
        rows = [
            (
                *(each.row, each.move.history, each.appraisal.candidates, each.move.guess),
                *(each.appraisal.best, each.games, each.cost, each.appraisal.proven),
            )
            for each in self.mistakes
        ]
        kinds = dict.fromkeys(("row", "candidates", "games"), "int64")
        table = pd.DataFrame(rows, columns=COLUMNS)
        return table.astype(kinds | {"cost": "float64", "proven": "bool"})


def choose(
    contests: Sequence[Contest], solver: str | None, variant: str | None, codemaker: str | None
) -> list[Entry]:
    """The entries with these labels. None stands for any."""
    entries = [entry for contest in contests for entry in contest.entries]
    for kind, wanted in (("solver", solver), ("variant", variant), ("codemaker", codemaker)):
        labels = list(dict.fromkeys(getattr(each.matchup, kind) for each in entries))
        if wanted is not None and wanted not in labels:
            hint = f"{did_you_mean(str(wanted), labels)} Choose from: {', '.join(labels)}."
            raise HarnessError(printable(f'there is no {kind} "{wanted}" to analyse.{hint}'))
        entries = [each for each in entries if wanted in (None, getattr(each.matchup, kind))]
    return entries


def only(entries: Sequence[Entry]) -> Entry:
    for kind in ("variant", "codemaker"):
        labels = dict.fromkeys(getattr(each.matchup, kind) for each in entries)
        if len(labels) > 1:
            choices = listed((f'{kind}="{each}"' for each in labels), "or")
            raise HarnessError(
                printable(f"{entries[0].label} has several matchups. Add {choices}.")
            )
    return entries[0]


def analyse(
    entries: Sequence[Entry], seconds: float, progress: Progress | None = None
) -> Iterator[Losses | NoAnalysis]:
    """Each entry's losses, or why it has none. They share the time, compiling aside."""
    with ExitStack() as stack:
        appraiser, contest = None, None
        for at, entry in enumerate(entries):
            matchup = entry.matchup
            variant = entry.store.manifest.rules[matchup.variant]
            try:
                if reason := why_not_appraised(variant):
                    raise NoAnalysis(reason)
                if not entry.sample.games:
                    raise NoAnalysis("none of its games has a result")
                odds = known_odds(entry.store, matchup)
                if appraiser is None or contest != matchup.labels[:2]:
                    stack.close()
                    weights = odds.weights if odds else None
                    appraiser = stack.enter_context(Appraiser(variant, weights))
                    contest = matchup.labels[:2]
                    appraiser.start()
                started, allowed = monotonic(), max(0.0, seconds) / (len(entries) - at)
                losses = _losses(entry, appraiser, odds is not None, allowed, progress)
                seconds -= monotonic() - started
            except NoAnalysis as refusal:
                yield NoAnalysis(printable(f"{matchup.title} cannot be analysed: {refusal}."))
            else:
                yield losses


def _losses(
    entry: Entry, appraiser: Appraiser, odds_known: bool, seconds: float, progress: Progress | None
) -> Losses:
    started, paths, seen, count = monotonic(), list[Path](), set[Move](), 0
    # A deterministic solver has one tree, and its costs add up only over the whole of it.
    deadline = started + seconds * (1 if entry.matchup.deterministic else _FOR_READING)
    for path, weight in paths_of(entry.store, entry.matchup):
        if not path.games:
            if paths and (monotonic() > deadline or len(paths) == _MOST_PATHS):
                break
            if progress:
                progress(f"{entry.label}: games", count, entry.sample.games)
            paths.append(path)
            for move in path.moves:
                if move not in seen:
                    seen.add(move)
                    _first_look(appraiser, move)
        path.games, path.weight, count = path.games + 1, path.weight + weight, count + 1
        path.squared_weights += weight**2

    def report(done: int, total: int) -> None:
        if progress:
            progress(f"{entry.label}: proofs", done, total)

    appraiser.refine(started + seconds - monotonic(), report)
    games, weights = Counter[Move](), dict[Move, float]()
    for path in paths:
        for move in path.moves:
            games[move] += path.games
            weights[move] = weights.get(move, 0.0) + path.weight
    appraisals, mass = {m: appraiser.appraise(*m) for m in games}, sum(e.weight for e in paths)
    mistakes = [
        Mistake(move, found, games[move], found.cost * weights[move] / mass)
        for move, found in appraisals.items()
        if found.cost
    ]
    mistakes.sort(key=lambda each: (-round(each.cost, 12), each.row, str(each.move)))
    proven = all(each.proven for each in appraisals.values())
    costs = [sum(appraisals[move].cost for move in path.moves) for path in paths]
    interval = _interval(entry, paths, costs) if _is_fair_sample(entry, count) else None
    return Losses(entry, mistakes, count, proven, odds_known, seconds, interval)


def _is_fair_sample(entry: Entry, games: int) -> bool:
    """Whether chance alone chose its first games."""
    matchup = entry.matchup
    if entry.sample.exact or entry.status in ("flagged", "abandoned") or matchup.in_order:
        return False
    return not matchup.exhaustive or games >= entry.sample.secrets == matchup.secrets


def _interval(entry: Entry, paths: list[Path], costs: list[float]) -> tuple[float, float] | None:
    """Of the mean cost of a game. `costs` has that of each path."""
    mass, games = sum(each.weight for each in paths), sum(each.games for each in paths)
    # Further passes over a sampled secret are not counted as new evidence.
    repeats = 1 if entry.matchup.exhaustive else max(1, games / entry.sample.secrets)
    draws = mass**2 / sum(each.squared_weights for each in paths) / repeats
    if round(draws) < FEWEST_FOR_INTERVAL:
        return None
    pairs = list(zip(paths, costs, strict=True))
    mean = sum(path.weight * cost for path, cost in pairs) / mass
    spread = sum(path.squared_weights * (cost - mean) ** 2 for path, cost in pairs) / mass**2
    variance = spread * repeats * draws / (draws - 1)
    low, high = Estimate(mean, variance, draws - 1, entry.sample.looks).interval()
    # A small sample tends to miss the rare, costly mistakes. By the rule of three, up to 3 in so
    # many games may have one that was not seen, and each is taken to cost a guess.
    return max(0.0, low), high + 3 / draws


def _first_look(appraiser: Appraiser, move: Move) -> None:
    if not appraiser.position(move.history).candidates:
        raise NoAnalysis("in one of its games, no secret fits the feedback")
    appraiser.appraise(*move)
