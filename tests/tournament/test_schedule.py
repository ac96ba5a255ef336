"""The scheduler, with tasks run in this process and finished in an order that the test chooses."""

import random
from concurrent.futures import Future
from contextlib import nullcontext

import pandas as pd
import pytest

import harness
from harness.config.written import Written
from harness.tournament import dispatch, schedule
from harness.tournament.play.chunk import Chunk
from harness.tournament.play.guard import Failure, first_call_id
from harness.tournament.play.tasks import OpenMatchups
from harness.tournament.runner import Runner, open_runner
from harness.tournament.workers.local_executor import Stopped

CONFIG = {"games": 1000, "solvers": ["consistent", "first"], "limits": {"max_faults": 2}}


class Shuffled:
    """An executor of four slots, of which one at random finishes whenever the scheduler waits."""

    slots = 4

    def __init__(self, lose):
        self.lose, self.running, self.finished = lose, {}, []
        self.matchups, self.rng = OpenMatchups(), random.Random(0)

    def submit(self, task):
        self.running[future := Future()] = task
        assert len(self.running) <= self.slots
        return future

    def close(self, gently=True):
        assert not self.running

    def wait(self, futures, **options):
        future = self.rng.choice([*self.running])
        self.finished.append(task := self.running.pop(future))
        future.set_result(self.lose(task) or task.run(self.matchups))
        return real_wait([future])


real_wait = dispatch.wait


@pytest.fixture
def play():
    patch = pytest.MonkeyPatch()

    def play(lose=lambda task: None):
        executor = Shuffled(lose)
        patch.setattr(schedule, "MAX_CHUNK_ROWS", 800)
        patch.setattr(dispatch, "wait", executor.wait)
        patch.setattr(Runner, "executor", lambda self: nullcontext(executor))
        with open_runner(1) as runner:
            store = runner.start(runner.plan(Written.find(CONFIG)), None)
        patch.undo()
        return harness.Run(store), [each for each in executor.finished if isinstance(each, Chunk)]

    yield play
    patch.undo()


def hanging_in(*games):
    def lose(task):
        for call_id in (first_call_id(game, False) + 1 for game in games):
            inside = isinstance(task, Chunk) and task.start <= (call_id >> 28) - 1 < task.stop
            if inside and call_id not in task.failures:
                return Failure(call_id, "timeout", "it hangs")
        return None

    return lose


def test_chunks_that_finish_in_any_order_give_the_games_in_order(play):
    run, chunks = play()
    starts = [each.start for each in chunks]
    assert starts != sorted(starts)
    assert len(set(starts)) == len(starts) >= 20
    pd.testing.assert_frame_equal(run.turns, harness.run(CONFIG, report=False).turns)


def test_a_lost_chunk_is_played_again_with_only_that_call_failing(play):
    run, chunks = play(hanging_in(450))
    assert run.games.query("outcome != 'won'").game_id.tolist() == [450]
    assert sum(each.start <= 450 < each.stop for each in chunks) == 2


def test_a_matchup_is_abandoned_at_its_last_allowed_fault_in_game_order(play):
    run, _ = play(hanging_in(480, 310, 290))
    assert run.summary[["games", "status"]].to_numpy().tolist() == [
        [311, "abandoned"],
        [1000, "complete"],
    ]


@pytest.mark.parametrize("call_id", [0, first_call_id(3, False), first_call_id(10**6, False)])
def test_workers_that_die_in_no_call_that_can_be_spared_stop_the_run(play, call_id):
    with pytest.raises(Stopped, match=r"workers keep dying .* no reason"):
        play(lambda task: Failure(call_id, "crash", "no reason"))
