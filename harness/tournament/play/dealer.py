"""The codemaker's part in a matchup: each game's secret, or its answers."""

from functools import cached_property
from itertools import count

import numpy as np

from harness.game.board import Array
from harness.game.clock import Watched, clock
from harness.game.play import Adaptive, FeedbackSource, codemaker_keys, hide, try_move
from harness.game.rng import Rng, Streams
from harness.game.strategy import (
    AdaptiveCodemaker,
    by_odds,
    odds_of,
    picks_own_secrets,
)
from harness.plugins.global_random import GlobalRandom
from harness.tournament.play.guard import (
    CODEMAKER_SETUP,
    Fault,
    first_call_id,
)
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.side import Side


class Dealer:
    def __init__(self, matchup: Matchup, codemaker: Side, global_random: GlobalRandom) -> None:
        self.matchup, self.record, self.variant = matchup, matchup.record, matchup.variant
        self.codemaker, self._global_random = codemaker, global_random
        self._drawn: tuple[int, list[str]] = 0, []
        labels = matchup.seed, self.record.variant, self.record.codemaker
        self._key, self._miscount_key = codemaker_keys(*labels)

    @cached_property
    def _odds(self) -> Array | Fault | None:
        codemaker = self.codemaker.sample()
        if picks_own_secrets(codemaker):
            return None
        try:
            with clock.paused():
                odds = self.codemaker.guard(CODEMAKER_SETUP, odds_of, codemaker, self.variant)
        except Fault as fault:
            return fault
        return None if odds is None else np.cumsum(odds)

    def draw_by_odds(self, start: int, stop: int) -> Array | None:
        """These games' secrets as places in `variant.guesses`, if weights alone decide them."""
        if isinstance(self._odds, Fault):
            raise self._odds.with_traceback(None)
        if self._odds is None:
            return None
        numbers = self.record.locate(np.arange(start, stop))[1]
        draws = Streams(self._key, numbers).random()
        secrets: Array = self.variant.secrets.indexes[by_odds(self._odds, draws)]
        return secrets

    def _codemaker_rng(self, game_id: int) -> Rng:
        number = self.record.locate(game_id)[1]
        rng = Rng(self._key, number)
        rng.number = number
        return rng

    def _method(self, game_id: int, call_id: int, name: str) -> Watched:
        """Of a fresh codemaker for one game."""
        if self.matchup.codemaker.owner and self._global_random.active:
            self._global_random.begin_game(self._key, self.record.locate(game_id)[1])
        return self.codemaker.method(call_id, name)

    def secret(self, game_id: int) -> object:
        """What the codemaker offers as the secret of a game."""
        first, secrets = self._drawn
        if not first <= game_id < first + len(secrets):
            drawn = self.draw_by_odds(game_id, game_id + 256)
            first, secrets = self._drawn = (
                game_id,
                [] if drawn is None else self.variant.board.spell(drawn),
            )
        if secrets:
            return secrets[game_id - first]
        guard, call_id = self.codemaker.guard, first_call_id(game_id, codemaker=True)
        ask = self._method(game_id, call_id, "secret")
        # The stream is made anew for each try, so that an outage changes no secret.
        return guard(call_id + 1, lambda: ask.value(self.variant, self._codemaker_rng(game_id)))

    def feedback_source(self, game_id: int, secret: object) -> FeedbackSource:
        adaptive = secret is None and self.variant.adaptive
        if adaptive and isinstance(self.codemaker.sample(), AdaptiveCodemaker):
            guard, call_ids = self.codemaker.guard, count(first_call_id(game_id, codemaker=True))
            ask = self._method(game_id, next(call_ids), "answer")
            return Adaptive(
                lambda *asked: guard(next(call_ids), try_move, ask.value, *asked),
                self._codemaker_rng(game_id),
            )
        slips = (
            Rng(self._miscount_key, self.matchup.stream_of(game_id))
            if self.variant.miscount
            else None
        )
        return hide(self.variant, self.secret(game_id) if secret is None else secret, slips)
