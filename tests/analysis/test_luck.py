"""Where means are adjusted, and who is flagged."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.analysis.stats.luck import adjusting
from harness.analysis.stats.luck.chance import Bets
from harness.analysis.stats.luck.curves import curves_of
from harness.game.referee import Referee
from harness.search.luck.games import luck_of_games
from harness.search.luck.rows import Rows
from harness.store.columns import from_transcripts
from harness.store.parts import Remarks, encode

ADJUSTED = ["adjusted_guesses", "adjusted_guesses_low", "adjusted_guesses_high"]
PLAIN = ["mean_guesses", "mean_guesses_low", "mean_guesses_high"]


def width(table, key):
    return table[f"{key}_high"] - table[f"{key}_low"]


def test_an_exact_mean_is_its_own_adjusted_mean(exhaustive):
    exact = exhaustive.summary.query("is_exact")
    assert len(exact) == 6 and (exact[ADJUSTED].to_numpy() == exact[PLAIN].to_numpy()).all()


def test_over_every_secret_the_luck_of_a_solver_without_chance_cancels(play):
    class Last(harness.Solver):
        name = "last"

        def guess(self, view):
            return view.candidates[-1]

    table = play(games="all", codemakers=["random", "human"], solvers=[Last]).summary
    assert not table["is_exact"].any()
    assert list(table["adjusted_guesses"]) == pytest.approx(list(table["mean_guesses"]), abs=1e-12)


def test_ranks_and_gaps_go_by_the_adjusted_means(sampled):
    for _, ranking in sampled.ranking.groupby("codemaker"):
        assert ranking["adjusted_guesses"].is_monotonic_increasing
    pairs = sampled.compare()
    assert set(pairs["method"]) == {"adjusted"}
    gaps = pairs["adjusted_guesses"] - pairs["other_adjusted_guesses"]
    assert list(pairs["difference"]) == pytest.approx(list(gaps))
    means = sampled.summary.pivot_table("adjusted_guesses", "solver", "codemaker")
    scores = sampled.leaderboard.set_index("solver")["score"]
    assert scores.to_dict() == pytest.approx((means / means.min()).mean(axis=1).to_dict())
    costs = sampled.codemakers.set_index("codemaker")["adjusted_guesses"]
    assert costs.to_dict() == pytest.approx(means.mean().to_dict())


def test_the_mean_as_played_is_that_of_a_run_without_odds(sampled, unadjusted):
    plain = unadjusted(sampled)
    assert plain.summary[PLAIN].equals(sampled.summary[PLAIN])
    assert plain.summary[ADJUSTED].isna().all().all()
    one, other = (run.codemakers.set_index("codemaker")[PLAIN] for run in (plain, sampled))
    assert one.sort_index().equals(other.sort_index())


def test_there_is_no_adjusted_mean_where_the_odds_of_feedback_are_unknown(play, unruly, big):
    letters = {"use": "letters", "adaptive": True}
    fixed = {"use": "fixed", "secrets": list(harness.variant("letters").secrets)}
    run = play(games=30, variants=[letters], codemakers=[fixed, "evasive"], solvers=["consistent"])
    for each in (run, unruly, big):
        assert each.summary[ADJUSTED].isna().all().all()
    assert "adjusted" not in (run.folder / "summary.md").read_text()


def test_lost_and_faulted_games_and_illegal_guesses_are_adjusted_too(play):
    class Fragile(harness.Solver):
        name = "fragile"

        def guess(self, view):
            if view.rng.random() < 0.1:
                return "nonsense"
            if len(view.candidates) == 7:
                raise ValueError
            return view.candidates[0]

    variant = {"use": "letters", "max_guesses": 4}
    truth, row = (
        play(games=games, variants=[variant], solvers=[Fragile]).summary.iloc[0]
        for games in ("all", 300)
    )
    assert row["faults"] and row["illegal_guesses"] and row["wins"] < 300 - row["faults"]
    error = width(row, "adjusted_guesses") / 2 / 1.97
    assert row["adjusted_guesses"] == pytest.approx(truth["mean_guesses"], abs=3 * error)
    assert width(row, "adjusted_guesses") < width(row, "mean_guesses") / 2


class Peaks(harness.FeedbackRule):
    name = "peaks"

    def score(self, secret, guess):
        return "".join(
            "=" if a == b else "<" if a < b else ">" for a, b in zip(secret, guess, strict=True)
        )


@pytest.mark.parametrize(
    "rules",
    [
        {"symbols": "1-4", "length": 3, "repeats": True, "feedback": Peaks},
        {"symbols": "1-3", "length": 6, "repeats": True, "feedback": "marks", "keep_hints": True},
        {
            "symbols": "0-5",
            "length": 3,
            "leading_zero": False,
            "feedback": "shared",
            "max_guesses": 6,
        },
        {"symbols": "1-6", "length": 5, "repeats": True, "hard_mode": True},
    ],
)
def test_luck_is_taken_out_under_any_rule(rules, play):
    config = {"variants": [harness.Variant(**rules)], "solvers": ["first"]}
    truth, row = (play(games=games, **config).summary.iloc[0] for games in ("all", 400))
    error = width(row, "adjusted_guesses") / 2 / 1.97
    assert row["adjusted_guesses"] == pytest.approx(truth["mean_guesses"], abs=3 * error)
    assert width(row, "adjusted_guesses") < 0.8 * width(row, "mean_guesses")


@pytest.mark.parametrize(("games", "passes"), [(700, 1), (150, 4), ("all", 3)])
def test_figures_do_not_depend_on_how_games_fall_into_parts(games, passes, monkeypatch):
    monkeypatch.setattr(adjusting, "_FITTED", 100)
    config = {"games": games, "passes": passes, "codemakers": ["human"]}
    run = harness.run(config | {"solvers": ["consistent", "first"]}, "whole", 1, report=False)
    shutil.copytree("whole", "cut", ignore=shutil.ignore_patterns("*.parquet"))
    for part in (each.load() for each in run._store.parts()):
        for start in range(part.start, part.stop, 77):
            piece = part.cut(start, min(start + 77, part.stop))
            for table, data in piece.files.items():
                (run.folder.parent / "cut" / table / piece.name(table)).write_bytes(data)
    cut = harness.load("cut")
    assert cut.summary.equals(run.summary) and cut.compare().equals(run.compare())
    assert width(cut.summary, "adjusted_guesses")[0] < width(cut.summary, "mean_guesses")[0]


def test_an_export_carries_the_odds(sampled, command):
    command("export", sampled.folder, "--format", "csv", "--out", "log.csv")
    command("import", "log.csv", "--out", "again", "--no-report")
    assert harness.load("again").summary[ADJUSTED].equals(sampled.summary[ADJUSTED])


@pytest.mark.parametrize("flags", [[], ["--no-even-odds"], ["--even-odds"]])
def test_an_import_is_adjusted_only_if_its_secrets_are_said_to_be_even(flags, play, command):
    run = play(games=40, solvers=["consistent"])
    log = run.turns.merge(run.games[["game_id", "secret"]]).rename(columns={"game_id": "game"})
    log[["game", "secret", "guess", "exact", "misplaced"]].to_csv("log.csv", index=False)
    command("import", "log.csv", "--out", "run", "--no-report", *flags)
    row = harness.load("run").summary.iloc[0]
    if flags == ["--even-odds"]:
        assert width(row, "adjusted_guesses") < width(row, "mean_guesses") / 2
    else:
        assert row[ADJUSTED].isna().all()


def test_damaged_odds_are_an_error(sampled):
    path = Path(shutil.copytree(sampled.folder, "run"), "manifest.json")
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps(manifest | {"odds": dict.fromkeys(manifest["odds"], "AAAA")}))
    with pytest.raises(harness.HarnessError, match=r"the odds of .* are damaged"):
        harness.load("run").compare()


def peeking(variant, games, share, row, codemaker="random"):
    """The run of a solver that, in a share of its games, plays the secret in a given row."""
    config = {"games": games, "variants": [variant], "codemakers": [codemaker]}
    run = harness.run(config | {"solvers": ["consistent"]}, workers=1, report=False)
    store, rng, played = run._store, np.random.default_rng(1), []
    for game, turns in (each for part in store.parts() for each in part.records()):
        referee, guesses = Referee(store.manifest.rules[variant]), [each.guess for each in turns]
        if rng.random() < share and len(guesses) > row:
            guesses[row - 1 :] = [game["secret"]]
        for guess in guesses:
            referee.record(guess, referee.variant.score(game["secret"], guess))
        played.append(referee.transcript(game["secret"]))
    part = encode(0, games, from_transcripts(store.manifest.matchups[0], 0, played), Remarks())
    for table, data in part.files.items():
        for old in (run.folder / table).iterdir():
            old.unlink()
        (run.folder / table / part.name(table)).write_bytes(data)
    return harness.load(run.folder)


@pytest.mark.parametrize(
    ("variant", "games", "share", "row", "codemaker"),
    [
        ("letters", 2000, 0.1, 1, "random"),
        ("letters", 2000, 0.1, 2, "human"),
        ("mastermind", 2000, 0.1, 3, "random"),
        ("letters", 5, 1, 1, "random"),
    ],
)
def test_a_solver_that_peeks_is_flagged(variant, games, share, row, codemaker):
    run = peeking(variant, games, share, row, codemaker)
    assert run.leaderboard["status"].item() == "flagged" and run.ranking["rank"].isna().all()
    assert run.summary[ADJUSTED].isna().all().all()
    assert "too good to be possible" in run.warnings[0]


def test_a_lucky_secret_counts_once_however_often_it_is_played(play):
    secret = play(games=1, solvers=["first"]).games["secret"][0]
    solver = {"use": "minimax", "opening": secret, "ties": "random"}
    run = play(games=1, passes=50, solvers=[solver])
    assert run.summary["mean_guesses"].item() == 1 and not run.warnings


def test_every_bet_is_fair():
    """The promise of one false alarm in a million rests on no bet gaining on average."""
    variant = harness.variant("gentle")
    odds = np.arange(1, 25) ** 2 / (np.arange(1, 25) ** 2).sum()
    curves, grown = curves_of(variant, odds), []
    for secret in variant.secrets:
        history = harness.play_game("first", secret, variant).history
        guesses = [variant.guesses.index(row.guess) for row in history]
        told = [variant.feedbacks.index(row.feedback) for row in history]
        rows = Rows(*map(np.array, ([len(history)], guesses, told)))
        luck = luck_of_games(curves.scale, rows, curves.values, curves.spared, None)
        bets = Bets.on(luck, rows.lengths, np.ones(1), curves.scale.guesses_needed[-1])
        grown.append(np.exp(bets.grown))
    means = odds @ np.array(grown)
    assert means[:24] == pytest.approx(np.ones(24)) and means.max() < 1 + 1e-12
    assert np.max(grown) > 100


class Buggy(harness.RankingSolver):
    """As `entropy`, but it fails on 16 secrets of `mastermind`, and so averages 4.508."""

    name = "buggy"

    def cost(self, sizes):
        return (sizes * np.log2(np.maximum(sizes, 1))).sum(axis=1).round(9)

    def guess(self, view):
        if len(view.history) == 1 and len(view.candidates) == 16:
            raise ValueError("bug")
        return super().guess(view)


def test_a_fault_that_has_not_shown_yet_is_allowed_for(play):
    run = play(games=100, seed=2, variants="mastermind", solvers=[Buggy, "minimax"])
    buggy = run.summary.iloc[0]
    assert buggy["faults"] == 0 and buggy["adjusted_guesses"] < 4.45
    assert buggy["adjusted_guesses_high"] > 4.508
    assert run.compare()["verdict"].tolist() == ["too close to call"]


def test_games_that_happen_to_agree_show_no_interval(play):
    text = (play(games=3, seed=1, solvers="random").folder / "summary.md").read_text("utf-8")
    assert "9.000" in text and "9.000-9.000" not in text
