"""Right answers through whole runs, and games that depend on their coordinates alone."""

import csv
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.store.reader import Store
from harness.store.verify import problems_in

ROOT = Path(__file__).parents[2]


def games_of(run, solver):
    games = run.games[run.games.solver == solver]
    turns = run.turns.merge(games, on="game_id", how="right")
    return turns.drop(columns=["game_id", "solver"]).reset_index(drop=True)


def ways_of(run):
    """The ways in which the run's chunks were played."""
    keys = (key for part in Store(run.folder).parts() for key in part.remarks.timings)
    return {key.removeprefix("chunks_by_") for key in keys if key.startswith("chunks_by_")}


def test_published_gives_the_known_totals_and_the_summary_that_is_kept():
    run = harness.run("published", report=False)
    summary = run.summary.set_index(["variant", "solver"])
    with (ROOT / "tests/cases/totals.csv").open() as file:
        cases = list(csv.DictReader(file))
    assert len(cases) == len(summary) == 20
    for case in cases:
        row = summary.loc[case["variant"], case["solver"]]
        games = run.games.query("variant == @case['variant'] and solver == @case['solver']")
        assert [row.games, row.total_guesses, row.worst] == [
            int(case[key]) for key in ("secrets", "total_guesses", "worst")
        ]
        assert " ".join(map(str, games.guesses.value_counts().sort_index())) == case["solved_in"]
        assert row.is_exact
        assert row.mean_guesses_low == row.mean_guesses == row.mean_guesses_high
    for name in ("summary.csv", "summary.md"):
        assert (run.folder / name).read_bytes() == (ROOT / "results/published" / name).read_bytes()
    assert list(problems_in(Store(run.folder))) == []


def test_a_tree_shared_among_workers_gives_the_published_total():
    solver = {"use": "minimax", "opening": "11223"}
    config = {"games": "all", "variants": ["super-mastermind"], "solvers": [solver]}
    row = harness.run(config, workers=2, report=False).summary.iloc[0]
    assert (row.total_guesses, row.worst) == (183775, 7)


@pytest.mark.parametrize(
    ("variant", "mean"),
    [
        pytest.param("gentle", 3.6111, marks=pytest.mark.slow),
        ("letters", 4.1286),
        pytest.param("mastermind", 4.638, marks=pytest.mark.slow),
    ],
)
def test_consistent_play_has_its_known_mean(variant, mean):
    config = {"games": 200_000, "variants": variant, "solvers": "consistent"}
    summary = harness.run(config, report=False).summary
    assert summary.mean_guesses[0] == pytest.approx(mean, abs=0.008)


def test_blind_play_wins_as_often_as_chance_has_it():
    summary = harness.run({"games": 200_000, "solvers": "random"}, report=False).summary
    assert summary.win_rate[0] == pytest.approx(8 / 360, abs=0.0012)


def test_workers_and_other_entrants_change_no_game():
    class Slow(harness.Solver):  # slow enough to be cut into several chunks
        name = "slow"

        def guess(self, view):
            import time

            time.sleep(0.0003)
            return view.rng.choice(view.candidates)

    config = {
        "seed": 3,
        "games": 1200,
        "variants": ["letters", {"use": "gentle", "games": "all", "passes": 3}],
        "solvers": ["consistent", "minimax", {"use": "entropy", "ties": "random"}, Slow],
    }
    runs = [harness.run(config, workers=workers, report=False) for workers in (1, 2, 5)]
    for run in runs[1:]:
        pd.testing.assert_frame_equal(run.games, runs[0].games)
        pd.testing.assert_frame_equal(run.turns, runs[0].turns)
        assert (run.folder / "summary.csv").read_bytes() == (
            runs[0].folder / "summary.csv"
        ).read_bytes()
    other = harness.run({**config, "solvers": ["first", "consistent"]}, report=False)
    pd.testing.assert_frame_equal(games_of(other, "consistent"), games_of(runs[0], "consistent"))
    secrets = other.games[other.games.pass_number == 0].groupby(["variant", "number"]).secret
    assert (secrets.nunique() == 1).all()
    reseeded = harness.run({**config, "solvers": ["consistent"]}, seed=4, report=False)
    assert not games_of(reseeded, "consistent").equals(games_of(other, "consistent"))


ODD_VARIANTS = [
    "letters",
    {"use": "mastermind", "hard_mode": True},
    {"use": "digits", "length": 3, "leading_zero": False, "guess_repeats": True, "max_guesses": 4},
    {"symbols": "A-E", "length": 3, "guess_repeats": True, "hard_mode": True},
]


@pytest.mark.parametrize(
    "name", ["consistent", "random", "first", pytest.param("minimax", marks=pytest.mark.slow)]
)
def test_batches_and_trees_give_the_games_of_the_plain_referee(name):
    fast = harness.SolverSpec.of(name).cls

    class Plain(fast):
        deterministic = False

        def guess(self, view):
            return super().guess(view)

    config = {"games": 1000, "variants": ODD_VARIANTS}
    one, other = (
        harness.run(
            {**config, "solvers": [{"use": cls, "label": "x"}], "explain": cls is Plain},
            report=False,
        )
        for cls in (fast, Plain)
    )
    pd.testing.assert_frame_equal(one.games, other.games)
    pd.testing.assert_frame_equal(one.turns, other.turns.assign(note=one.turns.note))
    assert one.timings.calls[0] < other.timings.calls[0] / 5
    # `random` declines batches in hard mode.
    ways = {"consistent": {"batch"}, "random": {"batch", "referee"}}.get(name, {"tree"})
    assert ways_of(one) == ways
    assert ways_of(other) == {"referee"}


def test_the_tight_loop_and_the_referee_give_the_same_games_and_ask_once():
    class Uneven(harness.Solver):
        name = "uneven"

        def guess(self, view):
            luck = view.rng.random()
            if luck < 0.001:
                raise RuntimeError
            guess = view.rng.choice(view.candidates if luck > 0.3 else view.variant.guesses)
            return "?" if luck < 0.002 else " ".join(guess) if luck < 0.003 else guess

    variants = [{"use": "digits", "sweep": {"length": [2, 3], "max_guesses": [3, 4, 10]}}]
    config = {"variants": variants, "codemakers": ["human"], "solvers": [Uneven]}
    for games in (200, "all"):
        # With `explain`, every game goes through the referee.
        one, other = (
            harness.run({**config, "explain": explain}, games=games, report=False)
            for explain in (False, True)
        )
        pd.testing.assert_frame_equal(one.games, other.games)
        pd.testing.assert_frame_equal(one.turns, other.turns)
        assert (ways_of(one), ways_of(other)) == ({"tight_loop"}, {"referee"})
        assert one.timings.calls.sum() == len(one.turns) + one.summary.faults.sum()
        assert one.summary.faults.sum() * one.summary.illegal_guesses.sum() > 0


@pytest.mark.parametrize("games", [300, 1000])
def test_a_solver_with_state_plays_the_same_as_a_tree(games):
    class Counting(harness.Solver):
        name = "counting"

        def __init__(self, claim: bool, generator: bool):
            self.deterministic, self.turns = claim, []
            self.steps = (step for step in range(99)) if generator else None  # cannot be copied

        def guess(self, view):
            self.turns.append(next(self.steps) if self.steps else len(self.turns))
            view.note(f"turn {len(self.turns)}")
            return view.candidates[7 * sum(self.turns) % len(view.candidates)]

    entry = {"use": Counting, "sweep": {"claim": [False, True], "generator": [False, True]}}
    run = harness.run(
        {"games": games, "explain": True, "solvers": [entry]}, workers=1, report=False
    )
    first, *others = (games_of(run, label) for label in run.summary.solver)
    for other in others:
        pd.testing.assert_frame_equal(first, other)
    assert first.note.tolist() == [f"turn {row}" for row in first.row]
    assert run.timings.calls[2] < run.timings.calls[0] / 3
    assert run.warnings == []
    assert ("tree" in ways_of(run)) == (games == 1000)


def test_a_false_claim_to_be_deterministic_gives_no_exact_figure():
    class Bluff(harness.Solver):
        name = "bluff"
        deterministic = True

        def guess(self, view):
            return view.rng.choice(view.candidates)

    run = harness.run({"games": "all", "solvers": [Bluff]}, report=False)
    assert not run.summary.is_exact[0]
    assert "claims to be deterministic" in harness.load(run.folder).warnings[0]
    assert run.turns[run.turns.row == 1].guess.nunique() > 100


def test_an_exhaustive_run_is_weighted_and_passes_repeat_only_chance():
    secrets = ["ABCD", "ABCD", "ABCD", "FEDC"]
    config = {
        "games": "all",
        "passes": 50,
        "codemakers": [{"use": "fixed", "secrets": secrets}],
        "solvers": ["first", "consistent"],
    }
    run = harness.run(config, report=False)
    first, consistent = run.summary.itertuples()
    hard = harness.play_game("first", "FEDC").guesses
    assert (first.games, first.total_guesses, consistent.games) == (2, 1 + hard, 100)
    assert first.mean_guesses == pytest.approx(0.75 + hard / 4)
    assert consistent.mean_guesses_low < consistent.mean_guesses < consistent.mean_guesses_high


def test_the_summary_follows_from_the_games():
    class Sloppy(harness.Solver):
        name = "sloppy"

        def guess(self, view):
            if view.rng.random() < 0.02:
                raise RuntimeError("oops")
            return view.rng.choice([*view.candidates[:3], "??"])

    class Careless(harness.Codemaker):
        name = "careless"

        def secret(self, variant, rng):
            return rng.choice(["AAAA", *variant.secrets[::40]])

    variant = {"use": "letters", "max_guesses": 4, "miscount": {"rate": 0.2}}
    config = {"variants": [variant], "codemakers": [Careless], "solvers": [Sloppy]}
    run = harness.run(config, report=False)
    row, games = run.summary.iloc[0], run.games[run.games.outcome != "void"]
    won = games.outcome == "won"
    costs = games.guesses.where(won, 5 + games.replacements)
    assert set(run.games.outcome) == {"won", "lost", "error", "void"}
    assert (row.games, row.wins, row.total_guesses) == (1000, won.sum(), costs.sum())
    assert (row.win_rate, row.mean_guesses) == pytest.approx((won.mean(), costs.mean()))
    assert row.mean_guesses_high - row.mean_guesses == pytest.approx(1.96 * costs.sem(), rel=0.005)
    assert (row.mean_guesses_won, row.worst) == pytest.approx((costs[won].mean(), costs[won].max()))
    assert row.illegal_guesses == (run.turns.kind == "illegal").sum() > 0
    assert row.faults == run.games.outcome.isin(["error", "void"]).sum()
    assert list(problems_in(Store(run.folder))) == []


def test_the_leaderboard_uses_only_shared_matchups():
    solvers = ["first", "minimax", {"use": "entropy", "variants": ["letters"]}]
    run = harness.run(
        {"games": "all", "variants": ["letters", "gentle"], "solvers": solvers}, report=False
    )
    assert run.leaderboard.solver.tolist() == ["entropy", "minimax", "first"]
    assert run.leaderboard.score.tolist() == pytest.approx([1, 1490 / 1450, 1493 / 1450])


def test_players_swap_roles_and_a_void_game_loses_the_round():
    class Illegal(harness.Codemaker):
        def secret(self, variant, rng):
            return "AAAA"

    players = [
        {"name": "ada", "solver": "entropy", "codemaker": "random"},
        {"name": "bo", "solver": "consistent"},
        {"name": "cy", "solver": "minimax", "codemaker": Illegal},
    ]
    run = harness.run({"games": 100, "players": players}, report=False)
    table = pd.read_csv(run.folder / "standings.csv").set_index(["player", "opponent"])
    guesses = run.games.set_index(["solver", "codemaker", "number"]).guesses.sort_index()
    lead = guesses["bo", "ada"] - guesses["ada", "bo"]
    won, drawn = (lead > 0).sum(), (lead == 0).sum()
    table = table[["rounds", "won", "drawn", "lost", "points"]]
    assert table.loc["ada", "bo"].tolist() == [100, won, drawn, 100 - won - drawn, won + drawn / 2]
    assert table.loc["cy", "(all)"].tolist() == [200, 0, 0, 200, 0]
    assert table.points["ada", "(all)"] == 100 + won + drawn / 2
    assert len(run.summary) == 6


def test_a_board_too_big_to_list_leaves_candidates_empty():
    variants = [{"symbols": "A-L", "length": 8, "repeats": True, "max_guesses": 20}]
    run = harness.run(
        {"games": 2, "variants": variants, "solvers": ["sampler", "random"]}, report=False
    )
    assert run.summary.wins.tolist() == [2, 0]
    assert run.turns.candidates.isna().all()
    with pytest.raises(harness.HarnessError, match=r'"consistent" cannot play .*"sampler"'):
        harness.run({"variants": variants, "solvers": ["consistent"]})


def test_the_resolved_config_gives_the_same_run():
    solvers = [{"use": "team", "members": ["first", {"use": "minimax", "opening": "ABCE"}]}]
    run = harness.run({"seed": "random", "games": 30, "solvers": solvers}, report=False)
    pd.testing.assert_frame_equal(harness.run(run.config, report=False).turns, run.turns)
