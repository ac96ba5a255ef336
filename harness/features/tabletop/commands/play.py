import random
from contextlib import ExitStack, suppress
from enum import StrEnum
from typing import Annotated

import typer

from harness.cli.options import spec_of, with_variant
from harness.cli.terminal import FAULTED, TABLE, explain
from harness.features.tabletop.coach import Coach, strong_solver
from harness.features.tabletop.commands.interactive.boards import announce, explain_feedback
from harness.features.tabletop.commands.interactive.dialogue import Leaving
from harness.features.tabletop.commands.interactive.saving import NoSave, Out, keeping
from harness.features.tabletop.commands.interactive.session import Session, heading
from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.strategy import (
    odds_of,
    picks_own_secrets,
)
from harness.game.variant import Variant
from harness.plugins.in_process import T, engaged
from harness.plugins.spec import CodemakerSpec, Scope, SolverSpec, read_label

PANEL = TABLE


class Role(StrEnum):
    codebreaker = "codebreaker"
    codemaker = "codemaker"
    swap = "swap"


@with_variant
def command(
    variant: Variant,
    scope: Scope,
    role: Annotated[
        Role,
        typer.Option(
            metavar="ROLE",
            case_sensitive=False,
            help="You guess (codebreaker), keep the secret (codemaker) or do both in turn (swap).",
        ),
    ] = Role.codebreaker,
    host: Annotated[
        bool, typer.Option("--host", help="One person types a secret unseen; the others guess.")
    ] = False,
    players: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES", help="With --host: names between commas. They host in turn, and score."
        ),
    ] = None,
    rounds: Annotated[int, typer.Option(metavar="N", min=1, help="Rounds to play.")] = 1,
    codemaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who hides your secret; by default random.")
    ] = None,
    solver: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who guesses your secret; by default a strong solver."),
    ] = None,
    rival: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A solver that tries each secret after you; may be repeated."
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Fixes the secrets; by default they are new.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your name in the saved games.")
    ] = None,
    out: Out = None,
    no_save: NoSave = False,
) -> None:
    """Play against the computer, or have it referee a group."""
    guessing, hiding = role != Role.codemaker, role != Role.codebreaker
    for clash, message in (
        (players is not None and not host, "--players take turns to host. Add --host."),
        (host and hiding, f"--host cannot go with --role {role}: the others guess. Drop one."),
        (host and codemaker, "--codemaker cannot go with --host, who hides the secret. Drop one."),
        (
            codemaker and not guessing,
            "--codemaker needs you to guess. Drop it, or use --role swap.",
        ),
        (rival and not guessing, "--rival needs you to guess. Drop it, or use --role swap."),
        (solver and not hiding, "--solver guesses your secret. Add --role codemaker, or swap."),
    ):
        if clash:
            raise HarnessError(message)
    label = read_label(("group" if host else "person") if name is None else name)
    names = [] if players is None else _names(players)
    with ExitStack() as stack:

        def engage(kind: type[T], written: str) -> T:
            spec = spec_of(kind, written, scope)
            stack.callback(spec.release)
            return stack.enter_context(engaged(kind, spec, variant))

        maker = engage(CodemakerSpec, codemaker or "random")
        breaker = engage(SolverSpec, solver or strong_solver(variant))
        rivals = {each.label: each for each in (engage(SolverSpec, each) for each in rival or ())}
        if label in (*rivals, maker.label, breaker.label):
            raise HarnessError(f'--name: a strategy in this game is called "{label}". Use another.')
        if taken := next((each for each in names if each in (*rivals, label)), None):
            raise HarnessError(f'--players: "{taken}" is the group or a rival. Use another name.')
        odds = _known_odds(maker, variant) if guessing and not host else None
        known = {} if odds is None else {maker.label: odds}
        keep = stack.enter_context(keeping("play", variant, out, no_save, known, rounds))
        prior = None if odds is None or odds.min() == odds.max() else (variant.secrets, odds)
        coach = Coach(variant, scope, prior)
        drawn = random.SystemRandom().randrange(10**6) if seed is None else seed
        session = Session(variant, label, drawn, keep, coach, [*rivals.values()])
        announce(variant)
        explain_feedback(variant)
        with suppress(Leaving):
            if role == Role.swap:
                session.swap(maker, breaker, rounds)
            elif names:
                session.take_turns(names, rounds)
            for number in range(0 if role == Role.swap or names else rounds):
                if rounds > 1:
                    heading(f"Round {number + 1} of {rounds}")
                if host:
                    session.host(number)
                elif guessing:
                    session.break_code(maker, number)
                else:
                    session.make_code(breaker, number)
        if guessing and not host and seed is None:
            explain(f"To give a friend the same secrets, add --seed {drawn}", "dim")
    if session.faulted:
        raise typer.Exit(FAULTED)


def _names(players: str) -> list[str]:
    names = [read_label(each) for each in players.split(",") if each.strip()]
    if len({each.casefold() for each in names}) < max(2, len(names)):
        raise HarnessError("--players: give two or more different names, such as Ann,Bo.")
    return names


def _known_odds(maker: CodemakerSpec, variant: Variant) -> Array | None:
    """Of each secret, for hints, lessons and the saved games."""
    with suppress(Exception):  # a faulty codemaker voids its game, which says why
        codemaker = maker.create(variant)
        odds = odds_of(codemaker, variant) if variant.listable else None
        if odds is None or odds.min() == odds.max():
            return odds
        # One that picks secrets itself need not follow its weights, and they may give it away.
        if not picks_own_secrets(codemaker):
            return odds
    return None
