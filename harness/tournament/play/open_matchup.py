"""A matchup in the process that plays it, and its games one by one."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol

from harness.game.board import Array
from harness.game.errors import IllegalCode
from harness.game.play import play, try_move
from harness.game.referee import Referee
from harness.game.rng import Rng, stream_key
from harness.game.transcript import Transcript
from harness.game.view import View
from harness.plugins.global_random import GlobalRandom
from harness.search.asking import Asker, Drew
from harness.tournament.children import children
from harness.tournament.play.dealer import Dealer
from harness.tournament.play.guard import (
    CODEMAKER_SETUP,
    SOLVER_SETUP,
    Fault,
    Guard,
    Outage,
    first_call_id,
)
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.side import Side

if TYPE_CHECKING:
    from harness.tournament.play.concurrent import OpenCalls


Player = tuple[Callable[[View], object], Rng]
"""A solver in one game: the way to ask it, and its random stream."""


class Remote(Protocol):
    """A solver in a process of its own; see `workers/remote_solver.py`."""

    batch_size: int
    polls: bool
    """A slow solver's moves wait until `pass_on_moves` is called."""

    def takes_batches(self) -> bool: ...
    def guess_batch(self, games: Array, played: Array, answers: Array) -> Array | None: ...
    def end_batch(self) -> bool: ...
    def player(self, game_id: int, as_tree: bool) -> Callable[[View], object]: ...
    def pass_on_moves(self) -> None: ...
    def take_timings(self) -> dict[str, float]: ...
    def release(self) -> None: ...


class OpenMatchup:
    """A matchup in the process that plays it, with what its games share."""

    def __init__(
        self, matchup: Matchup, guard: Callable[[bool], Guard] = Guard, key: int | None = None
    ) -> None:
        """`key` is that of the solver's streams, for a process that does not know the seed."""
        self.matchup, self.record, self.variant = matchup, matchup.record, matchup.variant
        labels = matchup.seed, self.record.variant, self.record.codemaker
        self.solver_key = key or stream_key(
            "solver", *labels, self.record.streams or self.record.solver
        )
        if matchup.second:
            self.solver_key = stream_key("second process", self.solver_key)
        self.global_random = GlobalRandom()
        adopt = self.global_random.adopt
        own = None if self.record.deterministic else adopt  # which would rely on its own seed
        self.solver = Side(
            matchup.solver, self.variant, guard(False), SOLVER_SETUP, self.solver_key, own
        )
        seed = stream_key("prepare", *labels)
        self.codemaker = Side(
            matchup.codemaker, self.variant, guard(True), CODEMAKER_SETUP, seed, adopt
        )
        self.dealer = Dealer(matchup, self.codemaker, self.global_random)
        self.attempt = ""
        """Tells this playing of its games from any other, in the record of spending."""
        self.begin_again()
        for side, label in (
            (self.solver, self.record.solver),
            (self.codemaker, self.record.codemaker),
        ):
            side.guard.label, side.guard.limits = label, matchup.limits
        self._children_cpu = 0.0
        self.reaped_cpu = sum(os.times()[2:4])
        """The CPU time of ended children that is counted already, or is another matchup's."""
        self.asker = Asker(
            self.solver.create, self.variant, self.solver.guard, matchup.copies, matchup.second
        )
        self.regular, self.faults = True, 0
        """Whether the array paths have met nothing irregular, and the faults so far."""
        self.repeating = matchup.second
        """Its games are only a check, or would be played again if it spent. So none is charged."""
        self.doubt: str | None = None
        self.outage: str | None = None
        self.spent = Counter[str]()
        self.remote: Remote | None = None
        self.tree_games: Any = None
        self.tree_notes: Sequence[str] = ()
        """The rows that the solver's tree plays against every secret, and the notes in them."""

    def begin_again(self) -> None:
        self.attempt = os.urandom(6).hex()

    def new_player(self, game_id: int, as_tree: bool = False) -> Player:
        """A fresh solver for one game. If it cannot be made, its first move raises the fault."""
        rng = Rng(self.solver_key, stream := self.matchup.stream_of(game_id))
        if self.remote:
            return self.remote.player(game_id, as_tree), rng
        try:
            self.solver.sample()
            if self.global_random.active and self.matchup.solver.owner:
                self.global_random.begin_game(self.solver_key, stream)
            return self._as_tree(game_id, rng) if as_tree else self._fresh(game_id, rng), rng
        except Fault as fault:
            return partial(_fail, fault), rng

    def _fresh(self, game_id: int, rng: Rng) -> Callable[[View], object]:
        guard, call_id = self.solver.guard, first_call_id(game_id, codemaker=False)
        ask = self.solver.method(call_id, "guess")

        def solve(view: View) -> object:
            nonlocal call_id
            call_id, state = call_id + 1, rng.getstate()
            try:
                return guard.once(call_id, ask.value, view)
            except Outage as outage:
                rng.setstate(state)  # as `try_move` would, which is spared the usual move
                view.noted = None
                return guard.retry(outage, call_id, partial(try_move, ask.value), view)

        return solve

    def _as_tree(self, game_id: int, rng: Rng) -> Callable[[View], object]:
        """The solver's remembered answers, until it draws. Then an instance takes the game over."""
        solve, views = self.asker.player(), list[View]()

        def guess(view: View) -> object:
            nonlocal solve
            views.append(view)
            try:
                return solve(view)
            except Drew as drew:
                self.doubt = self.doubt or drew.how
            solve = self._fresh(game_id, rng)
            return [solve(each) for each in views][-1]

        return guess

    @cached_property
    def open_calls(self) -> "OpenCalls":
        from harness.tournament.play.concurrent import OpenCalls

        matchup = self.matchup
        shared = self.global_random if matchup.solver.owner and not self.remote else None
        return OpenCalls(matchup.limits.move_seconds, matchup.open_games, shared)

    def play(
        self,
        game_id: int,
        secret: str | None = None,
        as_tree: bool = False,
        begun: Player | None = None,
    ) -> tuple[Transcript, Fault | None]:
        """One game through the referee, and the fault that ended it, if any."""
        referee = Referee(self.variant, self.matchup.limits.max_illegal)
        source, ended_by = None, None
        try:
            source = self.dealer.feedback_source(game_id, secret)
            solve, rng = begun or self.new_player(game_id, as_tree)
            explain, loop = self.matchup.explain, self.matchup.solver.loop
            return play(referee, solve, source, rng, explain, loop), None
        except IllegalCode as error:
            if source is not None:
                raise
            referee.stop("void", f"codemaker: {error}")
        except Fault as fault:
            outcome, detail, ended_by = fault.failure.outcome, fault.failure.detail, fault
            if fault.by_codemaker and not isinstance(fault, Outage):
                outcome, detail = "void", f"codemaker {outcome}: {detail}"
            referee.stop(outcome, detail)
        return referee.transcript(source.reveal(referee) if source else None), ended_by

    def take_timings(self) -> dict[str, float]:
        """The calls and seconds of both sides since this was last asked."""
        timings: dict[str, float] = {}
        for prefix, guard in (("", self.solver.guard), ("codemaker_", self.codemaker.guard)):
            cpu = max(0.0, guard.seconds - guard.waited)
            if self.matchup.slow and not prefix and "open_calls" in vars(self):
                cpu, self.open_calls.cpu_seconds = self.open_calls.cpu_seconds, 0.0
            if guard.waited > guard.seconds / 4:
                cpu += self._take_cpu_of_children()
            figures = {"calls": guard.calls, "seconds": guard.seconds, "cpu_seconds": cpu}
            timings |= {prefix + name: figure for name, figure in figures.items()}
            guard.calls, guard.seconds, guard.waited = 0, 0.0, 0.0
        return timings | (self.remote.take_timings() if self.remote else {})

    def _take_cpu_of_children(self) -> float:
        """A strategy that waits may be waiting for a program that it started."""
        import psutil

        before, self._children_cpu = self._children_cpu, 0.0
        any_own = not self.remote and children()
        for child in psutil.Process().children(recursive=True) if any_own else ():
            with suppress(psutil.Error):
                self._children_cpu += sum(child.cpu_times()[:4])
        counted, self.reaped_cpu = self.reaped_cpu, sum(os.times()[2:4])
        reaped = 0.0 if self.remote else self.reaped_cpu - counted
        return max(0.0, self._children_cpu - before + reaped)

    def release(self) -> None:
        if self.remote:
            self.remote.release()
        if "open_calls" in vars(self):
            self.open_calls.close(self.solver.release)
        else:
            self.solver.release()
        self.codemaker.release()


def _fail(fault: Fault, view: View) -> object:
    raise fault
