"""Several heads over one board, as when a family or a class plays against one codemaker."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from annotated_types import Len

from harness import HarnessError, Solver, SolverSpec, Variant, View, hookimpl

CLASSICS: Any = ("minimax", "entropy", "most-parts")  # read as a config's entries are


class Team(Solver):
    """Have each member propose a guess, and let a rule decide among them."""

    name = "team"
    needs_candidates = False  # the members and the rule answer for themselves

    def __init__(
        self,
        members: Annotated[tuple[SolverSpec, ...], Len(1, 7)] = CLASSICS,
        rule: Literal["vote", "rotate", "best-split"] = "vote",
    ) -> None:
        self.members, self.rule = tuple(map(SolverSpec.of, members)), rule
        self.deterministic = all(member.build().deterministic for member in self.members)
        self.solvers: list[Solver] = []
        self.proposed: dict[int, list[str | None]] = {}  # by row, then by member

    def unsupported(self, variant: Variant) -> str | None:
        if self.rule == "best-split" and not variant.listable:
            return "best-split needs the list of candidates, too long here. Use vote or rotate"
        for member in self.members:
            if reason := member.unsupported(variant):
                return f'its member "{member.label}" cannot: {reason}'
        return None

    def prepare(self, variant: Variant) -> None:
        for member in self.members:
            member.create(variant)

    def guess(self, view: View) -> str:
        self.solvers = self.solvers or [member.create(view.variant) for member in self.members]
        replies = [self.ask(at, view) for at in range(len(self.members))]
        proposals = self.proposed[len(view.history)] = [legal(reply, view) for reply in replies]
        for member, reply, proposal in zip(self.members, replies, proposals, strict=True):
            lack = f"passes, as {reply}" if isinstance(reply, HarnessError) else "illegal"
            view.note(f"{member.label}: {proposal or lack}")
        if self.rule == "rotate":
            turn = len(view.history) % len(proposals)
            proposals = proposals[turn:] + proposals[:turn]
        codes = [proposal for proposal in proposals if proposal]
        if not codes:
            if isinstance(replies[0], HarnessError):
                raise replies[0]
            return replies[0]  # the referee logs why it is illegal
        if self.rule == "vote":
            return max(codes, key=codes.count)
        if self.rule == "best-split":
            return min(codes, key=lambda code: split_cost(code, view))
        return codes[0]

    def ask(self, at: int, view: View) -> str | HarnessError:
        """A member's reply. One that cannot go on once overruled, as a tree cannot, may pass."""
        own = View(view.variant, view.history, view.rng, view.guesses_left, view.rejected)
        try:
            return self.solvers[at].guess(own)
        except HarnessError as error:
            rows = enumerate(view.history)
            if all(n in self.proposed and self.proposed[n][at] == row.guess for n, row in rows):
                raise
            return error


def legal(reply: object, view: View) -> str | None:
    """The guess that a member's reply spells, if the referee would take it."""
    with suppress(HarnessError):
        code = view.variant.read_guess(reply)
        if not view.variant.hard_mode or all(row.fits(code) for row in view.history):
            return code
    return None


def split_cost(code: str, view: View) -> tuple[int, bool]:
    """Least for the guess that leaves fewest codes on average, and then for one that can win."""
    parts = view.candidates.split(code).values()
    return sum(len(part) ** 2 for part in parts), code not in view.candidates


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [Team]
