"""Good enough will do. The idea is Herbert Simon's satisficing: stop at the first that passes."""

import random
from typing import Annotated

from annotated_types import Ge, Le

from harness import Row, Solver, Variant, View, hookimpl


class Satisficer(Solver):
    """Think of a few codes near the earlier guesses, and take the first that seems to fit."""

    name = "satisficer"
    needs_candidates = False

    def __init__(
        self, effort: Annotated[int, Ge(1)] = 10, slip: Annotated[float, Ge(0), Le(1)] = 0.05
    ) -> None:
        self.effort, self.slip = effort, slip

    def unsupported(self, variant: Variant) -> str | None:
        if variant.hard_mode:
            return "it may settle for a code that does not fit, which hard mode forbids"
        return None

    def guess(self, view: View) -> str:
        variant, rng = view.variant, view.rng
        if not view.history:
            view.note("the first code that came to mind")
            return rng.choice(variant.secrets)

        rows = [
            misread(row, variant, rng) if rng.random() < self.slip else row for row in view.history
        ]
        slips = [str(at + 1) for at, row in enumerate(rows) if row != view.history[at]]
        aside = f" (misread row {', '.join(slips)})" if slips else ""
        played = {row.guess for row in rows}
        fits: dict[str, int] = {}
        for count in range(1, self.effort + 1):
            idea = reworked(rng.choice(rows), variant, rng)
            if idea in played or idea not in variant.secrets:
                continue
            fits[idea] = sum(row.fits(idea) for row in rows)
            if fits[idea] == len(rows):
                view.note(f"idea {count} seems to fit{aside}")
                return idea
        if not fits:
            view.note(f"no new idea, so any code{aside}")
            return rng.choice(variant.secrets)
        best = max(fits, key=fits.__getitem__)
        view.note(f"out of patience; this fits {fits[best]} of {len(rows)} rows{aside}")
        return best


def misread(row: Row, variant: Variant, rng: random.Random) -> Row:
    """The row with one count off by one, if that can be a feedback other than the win."""
    near = [
        Row(row.guess, exact, misplaced)
        for exact, misplaced in variant.feedbacks[:-1]
        if abs(exact - row.exact) + abs(misplaced - row.misplaced) == 1
    ]
    return rng.choice(near or [row])


def reworked(row: Row, variant: Variant, rng: random.Random) -> str:
    """The guess with `exact` symbols left alone, `misplaced` more reused and the rest replaced."""
    places = rng.sample(range(variant.length), variant.length)
    shared = row.exact + row.misplaced
    symbols = [row.guess[at] for at in places[:shared]]
    dropped = {row.guess[at] for at in places[shared:]}
    while len(symbols) < variant.length:
        free = [each for each in variant.symbols if variant.repeats or each not in symbols]
        symbols.append(rng.choice([each for each in free if each not in dropped] or free))
    loose = symbols[row.exact :]
    rng.shuffle(loose)
    placed = dict(zip(places, symbols[: row.exact] + loose, strict=True))
    return "".join(placed[at] for at in range(variant.length))


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Satisficer]
