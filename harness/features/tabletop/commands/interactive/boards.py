"""Showing people their game: the rules, the board, the codes left and the lesson."""

from collections.abc import Sequence
from dataclasses import replace

from harness.cli.painting import painted_board
from harness.cli.terminal import explain, out, say, show_table
from harness.features.tabletop.coach import Coach
from harness.features.tabletop.lesson import Step, lesson
from harness.game.board import Codes
from harness.game.referee import Referee
from harness.game.transcript import Transcript, in_columns
from harness.game.variant import Variant
from harness.game.wording import counted
from harness.search.optimal.appraisal import Reviewed

_MOST_EMPTY_ROWS = 14
_MOST_NAMED = 12


def announce(variant: Variant) -> None:
    codes = counted(len(variant.secrets), "possible secret")
    explain(f"{variant.name}: {variant.describe()}; {codes}", "bold")


def explain_feedback(variant: Variant) -> None:
    counts = "Exact: right symbol, right place. Misplaced: right symbol, wrong place."
    explain(counts if variant.two_counts else variant.feedback_rule.about)


def show_board(referee: Referee, counting: bool = True) -> None:
    """The rows so far, with what was miscounted struck out, and the rows that are left.

    Without `counting` the codes left stay hidden, as they are a hint.
    """
    turns = [
        turn._replace(note=None, candidates=turn.candidates if counting else None)
        for turn in referee.turns
        if turn.kind != "illegal"
    ]
    header, *lines = painted_board(replace(referee.transcript(None), turns=turns))
    counted_here = counting and referee.candidates is not None
    say()
    say(header.plain if counted_here else header.plain.removesuffix("codes left").rstrip(), "bold")
    for line in lines:
        struck = line.plain.endswith("miscounted")
        out.print(
            line.plain if struck else line, style="strike dim" if struck else "", soft_wrap=True
        )
    if referee.outcome == "unfinished":
        first = len(referee.history) + 1
        blanks = in_columns(referee.variant, "." * referee.variant.length).rstrip()
        empty = 0 if referee.variant.words else min(referee.guesses_left, _MOST_EMPTY_ROWS)
        for number in range(first, first + empty):
            say(f"{number:>3}  {blanks}", "dim")
        say(f"{counted(referee.guesses_left, 'row')} left.")
    say()


def codes_left(
    candidates: Codes | None, named_in: Variant | None = None, noun: str = "code"
) -> str:
    if candidates is None:
        return "This board is too big to count the codes left."
    left = f"{counted(len(candidates), noun)} left"
    if named_in is None or len(candidates) > _MOST_NAMED:
        return f"{left}."
    return f"{left}: {('; ' if named_in.named else ' ').join(map(named_in.show, candidates))}"


def show_lesson(game: Transcript, coach: Coach, numbers: Sequence[int] = ()) -> None:
    steps = lesson(game, coach, numbers)
    if not steps:
        return
    say()
    corrected = any(turn.kind == "correction" for turn in game.turns)
    explain(f"The game, row by row{', as corrected' if corrected else ''}", "bold")
    variant, rule = game.variant, game.variant.feedback_rule
    reviews = [step.reviewed for step in steps if step.reviewed]
    headers = ["row", "guess", *rule.headers]
    advice = len(headers) + 1
    if reviews:
        headers += ["codes left", "best", "cost", "luck"]
    elif variant.listable:
        headers += ["codes left", "solver"]
    show_table(headers, [_cells(variant, step)[: len(headers)] for step in steps], (1, advice))
    if reviews:
        _sum_up(reviews, coach.odds is not None)
    elif coach.odds is not None:
        explain('"solver" is what a hint would have suggested at the codemaker\'s odds.', "dim")
    elif variant.listable:
        explain(f'"solver" is what {coach.solver.label} would have asked instead.', "dim")
    say()
    for step in steps:
        if step.ignored:
            probe = " As a probe, though, it cost nothing." if step.good_probe else ""
            explain(f"Row {step.number} {step.ignored}{probe}")
    if not any(step.ignored for step in steps):
        explain("No guess ignored what was known when it was made.")


def _cells(variant: Variant, step: Step) -> list[str]:
    return [
        str(step.number),
        variant.show(step.row.guess),
        *variant.feedback_rule.cells(step.row.feedback),
        f"{step.left or 0:,}",
        variant.show(step.advised) if step.advised else "-",
        f"{step.reviewed.appraisal.cost:.2f}" if step.reviewed else "-",
        f"{step.reviewed.luck:+z.2f}" if step.reviewed else "-",
    ]


def _sum_up(reviews: Sequence[Reviewed], weighted: bool) -> None:
    odds = "at the codemaker's odds" if weighted else "if all secrets are equally likely"
    key = (
        '"cost" is the guesses that a guess adds on average, against the best one. "luck" is '
        f"those that its feedback added (+) or saved (-), {odds}."
    )
    if not all(each.appraisal.proven for each in reviews):
        key += ' "best" is the best that a short search found, and is not proven.'
    explain(key, "dim")
    cost = sum(each.appraisal.cost for each in reviews)
    luck = sum(each.luck for each in reviews)
    say()
    explain(
        f"{'At those odds, best' if weighted else 'Best'} play averages "
        f"{reviews[0].appraisal.least:.2f} guesses. The choice of guesses "
        f"added {cost:.2f}, and luck {'saved' if luck < 0 else 'added'} {abs(luck):.2f}."
    )
