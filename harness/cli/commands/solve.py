"""`harness solve`: the best strategy for a variant, or a solver's own, as a tree."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from harness.api import cluster_at, read_history
from harness.cli.options import Json, odds_of_prior, spec_of, with_variant
from harness.cli.searching import describe, status_line, warn_if_beyond_proof
from harness.cli.terminal import FAULTED, INTERRUPTED, PERFECT_PLAY, explain, say, show_table, tell
from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.variant import Variant
from harness.game.wording import counted
from harness.plugins.in_process import decision_tree
from harness.plugins.spec import Scope, SolverSpec
from harness.search.optimal.openings import Top, best_openings
from harness.search.optimal.solving import Question, Solution
from harness.search.optimal.watch import Watch
from harness.search.tree import DecisionTree, is_saved_tree

PANEL = PERFECT_PLAY
_KEPT = "What is proven so far is kept. The same command goes on from there."


@with_variant
def command(
    variant: Variant,
    scope: Scope,
    objective: Annotated[
        str | None,
        typer.Option(metavar="mean|worst", help="With worst, shorten the longest game first."),
    ] = None,
    prior: Annotated[
        str | None, typer.Option(metavar="CODEMAKER", help="Reply to this codemaker's odds.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(min=0, help="Stop then, with the best tree so far.")
    ] = None,
    width: Annotated[
        int | None, typer.Option(min=1, help="Try only this many guesses at each turn.")
    ] = None,
    opening: Annotated[str | None, typer.Option(metavar="CODE", help="The first guess.")] = None,
    solver: Annotated[
        str | None,
        typer.Option("--solver", metavar="SOLVER", help="Take this solver's tree; do not search."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the tree: .json, .json.gz, .txt or .html."),
    ] = None,
    cache: Annotated[bool, typer.Option(help="Use and keep answers in the cache folder.")] = True,
    as_json: Json = False,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use; by default, all usable.")
    ] = None,
    after: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROW", help='Solve after a row such as "CRANE BBBYB"; may be repeated.'
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="List the N best first guesses.")
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Prove on the Dask cluster at this address."),
    ] = None,
) -> None:
    """Find the strategy that takes the fewest guesses, and prove it."""
    if top and (opening is not None or objective == "worst"):
        raise HarnessError(
            "--top ranks all first guesses by their totals. Leave out --opening and --objective."
        )
    if scheduler and (top or width or solver):
        raise HarnessError(
            "--scheduler shares the proof of one best tree. Leave out --top, --width and --solver."
        )
    if out is not None and after:
        raise HarnessError("--out saves a tree that plays whole games. Leave out --after.")
    if out is not None:
        _check_out(out)
    odds = None if prior is None else odds_of_prior(prior, variant, scope)
    watch, solution = Watch(seconds, keep_on_interrupt=True, workers=workers), None
    listing: Top | None = None
    if solver is None:
        history = read_history(variant, after or ())
        question = Question(variant, odds, objective or "mean", width, opening, history)  # type: ignore[arg-type]
        if seconds is None and width is None and not after:
            remedy = "Ctrl-C, --seconds or --width gives a good tree."
            warn_if_beyond_proof(variant, remedy, opening)
        stopping = _stopping(cache) if scheduler else nullcontext()
        with stopping, cluster_at(scheduler, seconds) as watch.cluster, status_line() as show:
            watch.report = lambda progress: show(describe(progress))
            if top:
                listing = best_openings(
                    question, top, watch, lambda done, of: show(f"{done:,} of {of:,} openings")
                )
                _, solution = listing.best[0]
                solution = solution.proven_best() if listing.proven else solution
            else:
                solution = question.answer(watch, cache)
        tree = solution.tree
    elif any(each is not None for each in (objective, seconds, width, opening, after, top)):
        raise HarnessError(
            "--solver takes the place of the search, so --objective, --seconds, --width, "
            "--opening, --after and --top do not apply. A solver takes parameters so: "
            '"{use: lookahead, width: 8}".'
        )
    else:
        tree = _tree_of(spec_of(SolverSpec, solver, scope), variant)
    if out is not None:  # first, so that a closed pipe cannot lose it
        tree.save(out)
    figures = _figures(tree, odds, solution)
    if listing:
        figures |= _top_figures(listing)
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        say(f"{variant.name}: {variant.describe()}", "bold")
        _show(tree.variant, figures, solution, odds is not None, len(after or ()))
        if listing:
            _show_top(variant, listing, width)
    if out is not None:
        tell(f"Saved the tree in {out}")
    if cache and solution and watch.has_kept_a_proof and not solution.best_for_opening:
        tell(_KEPT)
    if watch.interrupted:
        raise typer.Exit(INTERRUPTED)


@contextmanager
def _stopping(cache: bool) -> Iterator[None]:
    from harness.tournament.workers.local_executor import Stopped

    try:
        yield
    except Stopped as stopped:
        tell(f"The search has stopped: {stopped}.", "red")
        if cache:
            tell(_KEPT)
        raise typer.Exit(FAULTED) from None


def _check_out(out: Path) -> None:
    """Refuse now what could not be written after a long search, or should not be."""
    if not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise HarnessError(f"--out: {out.parent} is not a folder that can be written to.")
    if not out.exists() or (out.is_file() and not out.stat().st_size):
        return
    if not (out.is_file() and is_saved_tree(out)):
        raise HarnessError(f"--out: {out} exists and is not a saved tree. Choose another name.")


def _tree_of(solver: SolverSpec, variant: Variant) -> DecisionTree:
    try:
        return decision_tree(solver, variant)
    finally:
        solver.release()


def _figures(tree: DecisionTree, odds: Array | None, solution: Solution | None) -> dict[str, Any]:
    mean = solution.mean_guesses if solution else float(np.average(tree.costs, weights=odds))
    return {
        "variant": tree.variant.name,
        "secrets": len(tree.costs),
        "wins": sum(tree.distribution),
        "always_wins": sum(tree.distribution) == len(tree.costs),
        "opening": tree.guess(),
        "total_guesses": tree.total_guesses,
        "mean_guesses": mean,
        "worst": tree.worst,
        "distribution": tree.distribution,
        "lower_bound": solution.lower_bound if solution else None,
        "proven": bool(solution and solution.proven),
        "best_for_opening": bool(solution and solution.best_for_opening),
    }


def _top_figures(top: Top) -> dict[str, Any]:
    entries = [
        {
            "guess": guess,
            "total_guesses": each.tree.total_guesses,
            "mean_guesses": each.mean_guesses,
            "always_wins": each.always_wins,
            "best_for_opening": each.best_for_opening,
        }
        for guess, each in top.best
    ]
    return {"top": entries, "openings_tried": top.tried, "openings": top.openings}


def _show_top(variant: Variant, top: Top, width: int | None) -> None:
    rows = [
        [variant.show(guess), str(e.tree.total_guesses), f"{e.mean_guesses:.4f}", _caveat(e)]
        for guess, e in top.best
    ]
    headers = ["guess", "total", "mean", *(["note"] if any(row[-1] for row in rows) else [])]
    say()
    show_table(headers, [row[: len(headers)] for row in rows], (0, 3))
    if not all(each.always_wins for _, each in top.best):
        limit = top.best[0][1].tree.variant.max_guesses
        explain(f"A secret that is missed counts as {limit + 1} guesses.", "dim")
    if top.tried < top.openings:
        remedy = "Leave out --width to try all." if width else "More time gets further."
        explain(
            f"Only {top.tried:,} of {top.openings:,} openings were tried, the most promising "
            f"first, so others may be better. {remedy}",
            "yellow",
        )


def _caveat(solution: Solution) -> str:
    """What keeps an opening's total from being the least of a strategy that always wins."""
    if solution.always_wins:
        return "" if solution.best_for_opening else "total not proven"
    missed = counted(len(solution.tree.costs) - sum(solution.tree.distribution), "secret")
    verdict = "cannot always win" if solution.best_for_opening else "total not proven"
    return f"{verdict}: misses {missed}"


def _show(
    variant: Variant,
    figures: dict[str, Any],
    solution: Solution | None,
    weighted: bool,
    played: int,
) -> None:
    secrets, limit = figures["secrets"], variant.max_guesses
    lost = secrets - figures["wins"]
    if played:
        say(f"After {counted(played, 'row')}. The figures count the guesses from here on.")
    if lost and figures["best_for_opening"]:
        which = "No strategy" if figures["proven"] else "No strategy with this opening"
        say(f"{which} can always win within {counted(limit, 'guess')}.", "yellow")
    if lost:
        say(f"This tree misses {lost:,} of {secrets:,} secrets, which count as {limit + 1} each.")
    say(f"{'Next guess' if played else 'Opening':<15}{variant.show(figures['opening'])}")
    say(f"Total guesses  {figures['total_guesses']} over {secrets} secrets")
    odds = " at the odds of the prior" if weighted else ""
    say(f"Mean           {figures['mean_guesses']:.4f}{odds}")
    say(f"Worst case     {figures['worst']}{' among the games won' if lost else ''}")
    say()
    found = [(str(row), str(count)) for row, count in enumerate(figures["distribution"], 1)]
    if lost:
        found.append(("lost", str(lost)))
    show_table(("guesses", "secrets"), found, words=())
    if solution is not None:
        say()
        if solution.proven:
            say("Proven optimal.", "green")
            return
        if solution.best_for_opening:
            say("No strategy with this opening does better.", "green")
        among = " among all openings" if solution.best_for_opening else ""
        bound = int(solution.lower_bound * 10_000) / 10_000
        explain(f"Not proven optimal{among}. No strategy has a mean below {bound:.4f}.", "yellow")
