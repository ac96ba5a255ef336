"""Finding the config and the plan of a stored run again."""

from dataclasses import replace

from harness.config.extension import Extensions
from harness.config.reader import read_config
from harness.config.resolved import Config
from harness.config.written import Written
from harness.game.errors import HarnessError
from harness.game.printing import printable
from harness.game.wording import quoted
from harness.plugins.files.fingerprints import VARIABLE
from harness.plugins.spec import given_in_python
from harness.store.manifest import Manifest, MatchupRecord
from harness.store.reader import Store
from harness.store.repair import is_sound
from harness.store.reusable import Piece
from harness.store.spending import read_spending
from harness.tournament.confirming import unconfirmed
from harness.tournament.dependencies import Changed, still_true, written_in
from harness.tournament.inspection import Odds
from harness.tournament.loading import InWorkers
from harness.tournament.plan import Plan, make_plan
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.tasks import RunAll


def plan_again(store: Store, run_all: RunAll, extensions: Extensions) -> Plan:
    """The plan of a stored run. Raises `HarnessError` if going on would mix two versions."""
    manifest = store.manifest
    _check_record(store, variables=False)
    plan = make_plan(config_of(store, run_all, extensions), run_all)
    _check_record(store, variables=True)  # importing a plugin may have set some, from a .env file
    if _shape(plan.manifest()) != _shape(manifest):
        raise refusal(store, "its plugins no longer give the same plan")
    pairs = zip(plan.matchups, manifest.matchups, strict=True)
    matchups = [(replace(one, record=record), odds) for (one, odds), record in pairs]
    _confirm(store, matchups, run_all)
    return replace(plan, matchups=matchups)


def _check_record(store: Store, variables: bool) -> None:
    manifest, written = store.manifest, written_in(store.manifest)
    records = [each for side in manifest.code.values() for each in side.values()]
    try:
        for record in records or [manifest.sources]:
            names = (each for each in record if each.startswith(VARIABLE) == variables)
            still_true({name: record[name] for name in names}, {}, written)
    except Changed as changed:
        how = "is gone" if changed.gone else "has changed since the run began"
        raise refusal(store, f"{changed.name} {how}") from None


def _confirm(store: Store, matchups: list[tuple[Matchup, Odds | None]], run_all: RunAll) -> None:
    """Entrants with games left must play their stored ones as they did, unless these cost money."""
    left = [each.record for each, _ in matchups if _has_games_left(store, each.record)]
    solvers, codemakers = {e.solver for e in left}, {e.codemaker for e in left}
    paid, stored = {each[:3] for each in read_spending(store.root)}, []
    for matchup, odds in matchups:
        record = matchup.record
        goes_on = (matchup.solver.foreign and record.solver in solvers) or (
            matchup.codemaker.foreign and record.codemaker in codemakers
        )
        if goes_on and not matchup.slow and record.labels not in paid:
            parts = filter(is_sound, store.parts(record) + store.ahead(record))
            stored.append((matchup, odds, [Piece(*each.games[:2], each) for each in parts]))
    for (kind, label), why in unconfirmed(stored, store.manifest, run_all).items():
        raise refusal(store, f'the {kind} "{printable(label)}" {why}')


def _has_games_left(store: Store, record: MatchupRecord) -> bool:
    return not all(map(is_sound, store.parts(record))) or store.status(record) == "partial"


def refusal(store: Store, cause: str, command: str = "run") -> HarnessError:
    return HarnessError(
        f"{store.folder}: cannot resume: {cause}, and old and new games would not match. Undo "
        "the change, or keep the games that still hold and play the others:\n"
        f"  harness {command} CONFIG --reuse {quoted(store.folder)}"
    )


def config_of(
    store: Store, run_all: RunAll | None, extensions: Extensions, solver: str | None = None
) -> Config:
    """The config of a stored run, with what one `solver` needs loaded, or all that play."""
    data = store.manifest.config
    if not data:
        raise HarnessError(
            f"{store.folder}: people played these games, so no program can replay them."
        )
    folder, manifest = store.folder.resolve(), store.manifest
    written = Written(
        data,
        str(store.folder / "manifest.json"),
        folder,
        manifest.name,
        extensions=extensions,
        stored_in=folder,
        needed=[solver] if solver else {each.solver for each in manifest.matchups},
    )
    workers = InWorkers(run_all) if run_all else None
    config = read_config(written, workers, untrusted=manifest.untrusted)
    if config.problems and given_in_python(data):
        raise HarnessError(
            f"{store.folder}: an entrant of this run was a class in a Python session, and cannot "
            'be found again. Strategies in files named under "plugins" can be.'
        )
    config.raise_problems()
    return config


def _shape(manifest: Manifest) -> list[object]:
    """What resuming must find again. The passes stay as they were planned."""
    plan = [(e.labels, e.secrets, e.exhaustive, e.deterministic) for e in manifest.matchups]
    return [*plan, manifest.rules]
