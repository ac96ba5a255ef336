"""Using a strategy in this very process, where exceptions and breakpoints reach the caller."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from harness.game.errors import HarnessError
from harness.game.play import Adaptive, FeedbackSource, codemaker_keys, hide, play
from harness.game.referee import Referee
from harness.game.rng import Rng, stream_key
from harness.game.strategy import AdaptiveCodemaker, is_loop
from harness.game.transcript import Transcript
from harness.game.variant import Variant
from harness.plugins import registry
from harness.plugins.finding import is_bare_function
from harness.plugins.global_random import seeded
from harness.plugins.spec import CodemakerSpec, SolverSpec, Spec
from harness.search.asking import Asker
from harness.search.second_opinion import first_difference
from harness.search.tree import DecisionTree

T = TypeVar("T", bound=Spec[Any])


@contextmanager
def engaged(kind: type[T], entry: Any, variant: Variant) -> Iterator[T]:
    """The spec of a strategy that can play `variant`. One that is made here is released after."""
    spec = kind.of(entry)
    if reason := spec.unsupported(variant):
        raise HarnessError(f'the {spec.kind} "{spec.label}" cannot play {variant.name}: {reason}.')
    try:
        yield spec
    finally:
        if spec is not entry:
            spec.release()


def source_of(
    codemaker: CodemakerSpec, variant: Variant, seed: int, number: int = 0
) -> FeedbackSource:
    """The feedback for the secret that has this number in a tournament with this seed."""
    secrets, miscounts = codemaker_keys(seed, variant.name, codemaker.label)
    rng, maker = Rng(secrets, number), codemaker.create(variant)
    rng.number = number
    if isinstance(maker, AdaptiveCodemaker):
        return Adaptive(maker.answer, rng)
    return hide(variant, maker.secret(variant, rng), Rng(miscounts, number))


def play_game(
    solver: Any,
    secret: str | None = None,
    variant: str | Variant = "letters",
    *,
    codemaker: Any = "random",
    seed: int = 0,
) -> Transcript:
    """Play one game here and now, and return its transcript, which prints as a board.

    `solver` and `codemaker` may be a name, a config entry, a class, an instance or a spec, and
    `solver` a bare function. The codemaker is asked only if there is no `secret`. A strategy's
    exception is not caught.
    """
    rules = registry.variant(variant)
    with engaged(SolverSpec, solver, rules) as spec, ExitStack() as stack:
        referee, rng = Referee(rules), Rng(stream_key(seed, "solver"))
        if secret is None or not _is_built_in(spec):  # no built-in draws from those
            stack.enter_context(seeded(stream_key(seed, "global")))
        if secret is not None:
            source = hide(rules, secret, Rng(stream_key(seed, "miscount")))
        else:
            maker = stack.enter_context(engaged(CodemakerSpec, codemaker, rules))
            source = source_of(maker, rules, seed)
        return play(referee, spec.create(rules).guess, source, rng, loop=is_loop(spec.cls))


def decision_tree(solver: Any, variant: str | Variant = "letters") -> DecisionTree:
    """A deterministic solver's guess after every history, with true feedback throughout."""
    rules = registry.variant(variant)
    with engaged(SolverSpec, solver, rules) as spec:
        # A bare function need not claim it, since the second tree below will tell.
        if not (spec.create(rules).deterministic or is_bare_function(solver)):
            raise HarnessError(
                f'the solver "{spec.label}" is not deterministic, so it has no tree.'
            )
        create = partial(spec.create, rules)
        for copies in (True, False):
            tree, again = Asker(create, rules, copies=copies).grow(), None
            if not _is_built_in(spec):
                again = first_difference(
                    Asker(create, rules, copies=copies, second=True), tree, (), 4
                )
            if again is None:
                return tree
        raise HarnessError(
            f'the solver "{spec.label}" is not deterministic, so it has no tree: {again}.'
        )


def _is_built_in(spec: Spec[Any]) -> bool:
    return all(each.use.startswith(f"{registry.BUILTIN}:") for each in spec.walk())
