"""From a config to its plan: every matchup, numbered, with pairings that cannot work refused."""

from dataclasses import dataclass, replace
from typing import Any

from harness.config.entries import Entrant, VariantEntry
from harness.config.limits import MAX_GAMES, MAX_LISTED, MAX_MATCHUPS
from harness.config.resolved import Config
from harness.game.printing import printable
from harness.game.rng import stream_key
from harness.plugins.spec import given_in_python
from harness.plugins.values import Problem
from harness.store.manifest import Manifest, MatchupRecord
from harness.tournament.inspection import Inspect, Odds, Traits, Weigh
from harness.tournament.play.guard import Failure
from harness.tournament.play.matchup import Matchup
from harness.tournament.play.tasks import RunAll
from harness.tournament.secret_order import ProbeOrder


@dataclass(frozen=True)
class Plan:
    config: Config
    matchups: list[tuple[Matchup, Odds | None]]

    def manifest(self) -> Manifest:
        config = self.config
        sides = {"codemaker": config.codemakers, "solver": config.solvers}
        lists: dict[str, Any] = {**sides, "variant": config.variants}
        return Manifest(
            name=config.settings.name,
            variants={each.label: each.variant.rules for each in config.variants},
            matchups=[matchup.record for matchup, _ in self.matchups],
            config=config.resolved(),
            sources=source_hashes(config),
            untrusted=[str(file) for file, untrusted in config.files.loaded.items() if untrusted],
            descriptions={
                kind: {each.label: each.spec.summary for each in side}
                for kind, side in sides.items()
            },
            sweeps={
                kind: {each.label: each.sweep for each in listed if each.sweep}
                for kind, listed in lists.items()
            },
            disqualified=config.disqualified,
            odds=dict(odds.packed for _, odds in self.matchups if odds and odds.packed),
            sections=config.sections,
            code={
                kind: {
                    each.label: each.spec.code
                    for each in side
                    if not given_in_python(each.spec.written)
                }
                for kind, side in sides.items()
            },
        )


def source_hashes(config: Config) -> dict[str, str]:
    """The hash of every plugin file, and of all else that an entrant's games depend on."""
    files = config.files.registry.files.values()
    hashes = {name: digest for file in files for name, digest in file.digests().items()}
    for entrant in (*config.codemakers, *config.solvers):
        hashes |= entrant.spec.code
    return dict(sorted(hashes.items()))


def make_plan(config: Config, run_all: RunAll) -> Plan:
    """Raises one error with all the config's problems, and those of its pairings, if any."""
    return _Planner(config, run_all).plan()


class _Planner:
    def __init__(self, config: Config, run_all: RunAll) -> None:
        self._config, self._run_all = config, run_all
        self._traits: dict[int, Traits] = {}
        self._in_order: set[tuple[str, str]] = set()

    def plan(self) -> Plan:
        config = self._config
        self._check_size()
        self._inspect()
        self._check_exhaustive()
        self._check_until()
        config.raise_problems()
        odds = self._weigh(self._pairings())
        if not (pairings := self._pairings()):  # weighing may have disqualified some
            reasons = "".join(f"\n  {name}: {why}" for name, why in config.disqualified.items())
            cause = (
                "every entrant of a side is disqualified:"
                if reasons
                else "no solver meets a codemaker on any variant."
            )
            self._refuse(None, f"there is nothing to play: {cause}{reasons}")
        config.raise_problems()
        if config.settings.until:
            self._probe_order(pairings)
        known = [odds.get((entry.label, codemaker.label)) for entry, codemaker, _ in pairings]
        drafts = [
            self._matchup(*pairing, each) for pairing, each in zip(pairings, known, strict=True)
        ]
        matchups, first = [], 0
        for matchup, each in zip(drafts, known, strict=True):
            matchups.append((replace(matchup, record=replace(matchup.record, first=first)), each))
            first += matchup.record.games
        if first > MAX_GAMES:
            self._refuse(
                None, f"a run may have at most {MAX_GAMES:,} games, and this has {first:,}."
            )
        config.raise_problems()
        return Plan(config, matchups)

    def _refuse(self, at: object, message: str) -> None:
        self._config.problems.append(Problem(at, message))

    def _exhaustive(self, entry: VariantEntry) -> bool:
        return (entry.games or self._config.settings.games) == "all"

    def _check_size(self) -> None:
        """Refuse what is too big before asking any plugin, or listing any board."""
        config, matchups, listed = self._config, 0, 0
        for entry in config.variants:
            codemakers = sum(each.plays(entry.label) for each in config.codemakers)
            matchups += codemakers * sum(each.plays(entry.label) for each in config.solvers)
            if self._exhaustive(entry) and entry.variant.listable:
                listed += codemakers * len(entry.variant.guesses)
        for count, most, what in (
            (matchups, MAX_MATCHUPS, "matchups"),
            (listed, MAX_LISTED, "codes to list for games: all, over its variants and codemakers"),
        ):
            if count > most:
                self._refuse(None, f"a run may have at most {most:,} {what}; this has {count:,}.")
                config.raise_problems()

    def _inspect(self) -> None:
        config, asked = self._config, []
        for entrant in (*config.codemakers, *config.solvers):
            if why := entrant.spec.unsendable:
                self._reject(entrant, f"cannot be sent to a worker process: {why}.")
                continue
            variants = tuple(each.variant for each in config.variants if entrant.plays(each.label))
            task = Inspect(entrant.spec.packed, variants, config.settings.limits, entrant.label)
            inspected_on, known = entrant.spec.inspected or (None, None)
            asked.append((entrant, task, known if inspected_on == variants else None))
        answers = iter(self._run_all([task for _, task, known in asked if known is None]))
        for entrant, task, known in asked:
            answer = known or next(answers)
            traits = self._traits[id(entrant)] = Traits() if isinstance(answer, Failure) else answer
            if traits.refusal:
                self._reject(entrant, f"cannot start: {traits.refusal.rstrip('.')}.")
            for variant, reason in zip(task.variants, traits.unsupported, strict=False):
                if reason:
                    remedy = (
                        ""
                        if entrant.untrusted
                        else ' "variants: [...]" on its entry keeps it to others.'
                    )
                    self._reject(
                        entrant, f"cannot play {printable(variant.name)}: {reason}.{remedy}"
                    )

    def _reject(self, entrant: Entrant, predicate: str) -> None:
        """Refuse the config; or, if the entrant is untrusted, go on without it."""
        config, sentence = (
            self._config,
            f'the {entrant.spec.kind} "{printable(entrant.label)}" {predicate}',
        )
        if not entrant.untrusted:
            self._refuse(entrant.at, sentence)
            return
        name, reason = (entrant.spec.use, sentence)
        if not entrant.listed:
            name, reason = entrant.label, f"it {predicate}"
        config.disqualified.setdefault(name, reason)
        config.codemakers = [each for each in config.codemakers if each is not entrant]
        config.solvers = [each for each in config.solvers if each is not entrant]

    def _check_exhaustive(self) -> None:
        config = self._config
        for entry in filter(self._exhaustive, config.variants):
            label = printable(entry.label)
            if config.duel:
                self._refuse(
                    entry.at, "players meet for a number of rounds, so games cannot be all."
                )
            elif not entry.variant.listable:
                self._refuse(
                    entry.at,
                    f"games: all cannot list the secrets of {label}, too big a board. "
                    "Give it a number of games.",
                )
            else:
                for codemaker in config.codemakers:
                    if (
                        codemaker.plays(entry.label)
                        and not self._traits.get(id(codemaker), Traits()).has_weights
                    ):
                        self._refuse_exhaustive(codemaker, entry, "it defines no weights()")

    def _check_until(self) -> None:
        config = self._config
        if config.settings.until is None:
            return
        at = config.settings.place("until")
        if config.duel:
            self._refuse(at, "until cannot stop players, whose rounds need both games. Remove it.")
        if any(map(self._exhaustive, config.variants)):
            self._refuse(
                at,
                "until stops a sample of secrets early, and games: all is no sample. "
                "Give the most games to play, such as games: 100000, or remove until.",
            )

    def _refuse_exhaustive(self, codemaker: Entrant, entry: VariantEntry, reason: str) -> None:
        if codemaker.untrusted:
            self._reject(codemaker, f"cannot play games: all, as {reason}.")
            return
        self._refuse(
            codemaker.at,
            f'games: all needs the odds of the codemaker "{printable(codemaker.label)}" on '
            f"{printable(entry.label)}, but {reason}. Give a number of games, or keep it to other "
            'variants with "variants: [...]".',
        )

    def _pairings(self) -> list[tuple[VariantEntry, Entrant, Entrant]]:
        config = self._config
        return [
            (entry, codemaker, solver)
            for entry in config.variants
            for codemaker in config.codemakers
            if codemaker.plays(entry.label)
            for solver in config.solvers
            if solver.plays(entry.label) and not (config.duel and solver.label == codemaker.label)
        ]

    def _weigh(
        self, pairings: list[tuple[VariantEntry, Entrant, Entrant]]
    ) -> dict[tuple[str, str], Odds]:
        config, found = self._config, {}
        wanted = {
            (entry.label, codemaker.label): (entry, codemaker)
            for entry, codemaker, _ in pairings
            # No traits means that asking failed, and asking for weights would fail as slowly.
            if self._exhaustive(entry)
            or (
                entry.variant.listable
                and self._traits[id(codemaker)].has_weights
                and self._traits[id(codemaker)].unsupported
            )
        }
        tasks = [
            Weigh(
                codemaker.spec.packed,
                entry.variant,
                stream_key("census", config.settings.seed, *labels)
                if self._exhaustive(entry)
                else None,
                config.settings.limits,
                codemaker.label,
            )
            for labels, (entry, codemaker) in wanted.items()
        ]
        for (labels, (entry, codemaker)), answer in zip(
            wanted.items(), self._run_all(tasks), strict=True
        ):
            if isinstance(answer, Odds):
                found[labels] = answer
            elif self._exhaustive(entry):
                reason = answer.detail if isinstance(answer, Failure) else answer
                self._refuse_exhaustive(codemaker, entry, f"asking for them failed ({reason})")
        return found

    def _probe_order(self, pairings: list[tuple[VariantEntry, Entrant, Entrant]]) -> None:
        settings = self._config.settings
        tasks = {
            (entry.label, codemaker.label): ProbeOrder(
                codemaker.spec.packed,
                entry.variant,
                int(entry.games or settings.games),
                settings.limits,
                codemaker.label,
            )
            for entry, codemaker, _ in pairings
            if self._traits[id(codemaker)].own_secrets
        }
        answers = zip(tasks, self._run_all(tasks.values()), strict=True)
        self._in_order = {labels for labels, is_random in answers if is_random is not True}

    def _matchup(
        self, entry: VariantEntry, codemaker: Entrant, solver: Entrant, odds: Odds | None
    ) -> Matchup:
        """Before its games are numbered.

        Only games of chance are repeated. A plugin keeps its passes until its claim is checked.
        """
        settings, traits = self._config.settings, self._traits[id(solver)]
        trusted = traits.deterministic and not solver.spec.packed.foreign
        passes = 1 if trusted and entry.variant.regular_rules else entry.passes or settings.passes
        exhaustive = odds.secrets if odds else None
        record = MatchupRecord(
            entry.label,
            codemaker.label,
            solver.label,
            first=0,
            secrets=int(entry.games or settings.games) if exhaustive is None else len(exhaustive),
            passes=passes,
            exhaustive=exhaustive is not None,
            deterministic=traits.deterministic,
            may_fault=solver.spec.packed.foreign or traits.slow,
            streams=solver.streams,
            even_odds=bool(odds and odds.even),
            best_case=odds.best_case if odds else None,
            odds=odds.packed.key if odds and odds.packed else "",
            own_secrets=exhaustive is None and self._traits[id(codemaker)].own_secrets,
            in_order=(entry.label, codemaker.label) in self._in_order,
        )
        return Matchup(
            record,
            entry.variant,
            codemaker.spec.packed,
            solver.spec.packed,
            settings.seed,
            settings.limits,
            settings.explain or traits.slow,  # its replies were paid for, and cost little to log
            settings.sealed,
            traits.slow,
        )
