"""A solver's losses as sentences and tables, for the terminal and the report."""

from collections.abc import Sequence

from harness.analysis.tables import TextTable, percent
from harness.features.mistakes.losses import FEWEST_FOR_INTERVAL, Losses, Mistake
from harness.game.variant import Variant
from harness.game.wording import counted, duration

_COSTS = (
    'A guess costs the guesses that it adds, if play is at its best from then on. "cost" spreads '
    "that over all games, so the costs add up to what the solver loses in a game."
)
_TWO_ESTIMATES = (
    'The ranking\'s "vs optimal" estimates the same loss in another way, from the lengths of the '
    "games. Unless both are exact, the two differ by chance."
)


def how_to_read(found: Sequence[Losses]) -> str:
    exact = all(each.exact for each in found)
    return _COSTS if exact else f"{_COSTS} {_TWO_ESTIMATES}"


def finding(losses: Losses) -> str:
    """How much is lost in all, and on what."""
    entry, sentences, digits = losses.entry, [], _digits(losses)
    if entry.sample.flag:
        sentences.append(
            f"{entry.label} is flagged: {entry.sample.flag} The costs here are those of a solver "
            "that knows only the feedback."
        )
    sentences.append(_total(losses, digits))
    if losses.on_impossible:
        cost = _cost(losses.on_impossible, digits)
        sentences.append(f"Guesses that could not have been the secret cost {cost} of that.")
    if losses.on_faults:
        sentences.append(f"Faults cost {_cost(losses.on_faults, digits)}.")
    if not losses.proven:
        sentences.append(f"The search had {duration(losses.seconds)}, and not all is proven.")
    if entry.status == "abandoned":
        sentences.append("The matchup was abandoned, so its games are no fair sample.")
    elif not losses.exact and losses.games < FEWEST_FOR_INTERVAL:
        sentences.append("So few games do not tell what it loses in the long run.")
    if not losses.odds_known:
        sentences.append("The codemaker's odds are not known, so even ones are assumed.")
    return " ".join(sentences)


def _total(losses: Losses, digits: int) -> str:
    """What a solver loses, if that is exact; or else what it lost, and in which games."""
    rival = "optimal play" if losses.proven else "the best play that was found"
    amount = f"{_cost(losses.total, digits)} guesses a game to {rival}"
    if not losses.mistakes:
        amount = f"nothing against {rival}"
    if losses.exact:
        return f"{losses.entry.label} loses {amount}."
    games = counted(losses.entry.sample.games, "game")
    if losses.games < losses.entry.sample.games:
        games = f"the first {losses.games:,} of its {games}"
    sure = ""
    if losses.interval:
        low, high = losses.interval
        sure = f" (95% interval {low:.{digits}f} to {high:.{digits}f})"
    return f"In {games}, {losses.entry.label} lost {amount}{sure}."


def _digits(losses: Losses) -> int:
    """The decimals of a total that mean something."""
    if losses.exact:
        return 4
    return 3 if losses.interval and losses.interval[1] - losses.interval[0] < 0.2 else 2


def tables(losses: Losses, most: int, cost_first: bool = False) -> list[TextTable]:
    """The costliest positions, and the cost by row. With `cost_first`, a phone shows the cost."""
    if not losses.mistakes:
        return []
    variant = losses.entry.store.manifest.rules[losses.entry.matchup.variant]
    shown = losses.mistakes[:most]
    headers = ["after", "codes", "played", "better", "games", "cost"]
    if cost_first:
        headers = ["after", "cost", "played", "better", "codes", "games"]
    if not all(each.appraisal.proven for each in shown):
        headers.append("proven")
    rows = [[cells[key] for key in headers] for cells in (_cells(variant, e) for e in shown)]
    count = len(losses.mistakes)
    subtitle = f"{len(shown)} of {count:,}" if len(shown) < count else ""
    by_row = [
        [str(row), _cost(cost), percent(cost / losses.total)] for row, cost in losses.by_row.items()
    ]
    return [
        TextTable("Costliest positions", subtitle, headers, rows, (0, 2, 3)),
        TextTable("Cost by row", "", ["row", "cost", "share"], by_row, ()),
    ]


def _cells(variant: Variant, mistake: Mistake) -> dict[str, str]:
    (history, guess), rule = mistake.move, variant.feedback_rule
    rows = [f"{variant.show(row.guess)} {rule.write(row.feedback)}" for row in history]
    return {
        "after": ", ".join(rows) or "the start",
        "codes": f"{mistake.appraisal.candidates:,}",
        "played": "(a fault)" if guess is None else variant.show(guess),
        "better": variant.show(mistake.appraisal.best),
        "games": f"{mistake.games:,}",
        "cost": _cost(mistake.cost),
        "proven": "yes" if mistake.appraisal.proven else "no",
    }


def _cost(cost: float, digits: int = 4) -> str:
    """A cost that would round to 0 keeps one figure."""
    return f"{cost:.{digits}f}" if round(cost, digits) or not cost else f"{cost:.1g}"
