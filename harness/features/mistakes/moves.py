"""The positions that a solver met, and what it played in each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from harness.analysis.stats.luck.log import rows_in
from harness.analysis.stats.scores import scores_of
from harness.game.errors import HarnessError
from harness.game.feedback import Row
from harness.store.manifest import MatchupRecord
from harness.store.reader import Store

_LONGEST = 200
"""The work on a game grows with the square of its rows."""


class NoAnalysis(HarnessError):
    """A matchup's games cannot be analysed. The message says why."""


class Move(NamedTuple):
    history: tuple[Row, ...]
    guess: str | None
    """None where a fault ended the game."""


@dataclass
class Path:
    """A run of moves, and the games that had it."""

    moves: list[Move]
    games: int = 0
    weight: float = 0.0
    squared_weights: float = 0.0


def paths_of(store: Store, matchup: MatchupRecord) -> Iterator[tuple[Path, float]]:
    """Each game that counts, in order, with its weight. Like games share one `Path`."""
    variant, known = store.manifest.rules[matchup.variant], dict[bytes, Path]()
    rule = variant.feedback_rule
    for part, scores in zip(store.parts(matchup), scores_of(store, matchup), strict=True):
        rows = rows_in(variant, scores, partial(part.read, "turns", categories=True))
        if rows is None:
            raise NoAnalysis("some of its feedback was miscounted, so its positions are not sure")
        if rows.lengths.max() > _LONGEST:
            raise NoAnalysis(f"it has games of more than {_LONGEST} rows")
        pairs = np.column_stack([rows.guesses, rows.feedback]).astype(np.int32)
        data, counted = pairs.tobytes(), scores.counted
        games = (rows.starts, rows.lengths, scores.weights, scores.faulted)
        for start, length, weight, faulted in zip(
            *(e[counted].tolist() for e in games), strict=True
        ):
            # A game that stops short of a win and of the limit has faulted, so its rows tell all.
            if (key := data[8 * start : 8 * (start + length)]) not in known:
                history = tuple(
                    rule.row(variant.guesses[guess], variant.feedbacks[told])
                    for guess, told in pairs[start : start + length].tolist()
                )
                moves = [Move(history[:at], row.guess) for at, row in enumerate(history)]
                known[key] = Path([*moves, Move(history, None)] if faulted else moves)
            yield known[key], weight
