"""manifest.json: what a run set out to play, and whether it has."""

import json
import platform
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import datetime
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from annotated_types import Ge

from harness.game.board import Array
from harness.game.errors import HarnessError
from harness.game.printing import describe
from harness.game.variant import Variant
from harness.store.migrations import upgraded

FORMAT = 3
MANIFEST, LOCK = "manifest.json", ".lock"
Numbers = TypeVar("Numbers", int, Array)
_STORED_AS = {"exhaustive": "census"}


@dataclass(frozen=True)
class MatchupRecord:
    """One matchup of the plan. It numbers its games from `first`, pass by pass."""

    variant: str
    codemaker: str
    solver: str
    first: int
    secrets: Annotated[int, Ge(1)]
    passes: Annotated[int, Ge(1)] = 1
    exhaustive: bool = False
    """Its secrets are all that the codemaker can choose, not a sample."""
    deterministic: bool = False
    """The solver claims to be."""
    even_odds: bool = False
    """The codemaker is known to give every secret the same chance."""
    best_case: list[float] | None = None
    """The largest share of games that any solver could win with guess 1, 2, ..., if known."""
    odds: str = ""
    """If the codemaker's odds are known and uneven, their key in `Manifest.odds`."""
    own_secrets: bool = False
    """The codemaker picks each secret itself, and need not follow its weights."""
    in_order: bool = False
    """Its first secrets are no random sample of them all, so `until` plays to the end."""
    may_fault: bool = False
    """The solver runs a plugin's code or a program, or asks a service."""
    streams: str | None = None
    """What the solver's random streams follow, if not its label."""

    def stored(self) -> dict[str, Any]:
        """As manifests and exports hold it."""
        return {_STORED_AS.get(key, key): value for key, value in asdict(self).items()}

    @staticmethod
    def fields_in(stored: dict[str, Any]) -> dict[str, Any]:
        """The keys of `stored`, by the names of the fields."""
        names = {key: name for name, key in _STORED_AS.items()}
        return {names.get(key, key): value for key, value in stored.items()}

    @property
    def games(self) -> int:
        return self.secrets * self.passes

    @property
    def stop(self) -> int:
        return self.first + self.games

    def game_id(self, number: Numbers, pass_number: int = 0) -> Numbers:
        return self.first + pass_number * self.secrets + number

    def locate(self, game_id: Numbers) -> tuple[Numbers, Numbers]:
        """The pass of a game and the number of its secret; or of an array of games."""
        return (game_id - self.first) // self.secrets, (game_id - self.first) % self.secrets

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.variant, self.codemaker, self.solver

    @property
    def title(self) -> str:
        return f"{self.solver} against {self.codemaker} on {self.variant}"


def _versions() -> dict[str, str]:
    packages = ("codebreaker-harness", "numpy", "numba", "pandas", "pyarrow")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@dataclass(frozen=True)
class Manifest:
    name: str
    variants: dict[str, dict[str, Any]]
    """The rules of each variant, by label."""
    matchups: list[MatchupRecord]
    status: Literal["partial", "complete"] = "partial"
    config: dict[str, Any] = field(default_factory=dict)
    """The resolved config, which can be run as it stands. Empty for games that people played."""
    sources: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each plugin's source, by path or by module name."""
    untrusted: list[str] = field(default_factory=list)
    """The plugin files that came by `from:`."""
    descriptions: dict[str, dict[str, str]] = field(default_factory=dict)
    """By "solver" or "codemaker", then by label: a line that says what it is."""
    sweeps: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    """By "solver", "codemaker" or "variant", then by label: its `family` and swept `values`."""
    disqualified: dict[str, str] = field(default_factory=dict)
    """The reason for each file or entrant that could not play."""
    code: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    """By "solver" or "codemaker", then by label: the files and libraries that it depends on."""
    stopped: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By a matchup's first game id: after how many games `until` stopped it, and why."""
    odds: dict[str, str] = field(default_factory=dict)
    """Codemakers' uneven odds by their keys, as `store/odds.py` packs them."""
    observed: bool = True
    """`code` holds what the entrants' processes read. Earlier releases did not watch them."""
    stops_by_adjusted: bool = True
    """`until` looks at adjusted means. A run that an earlier release began keeps to plain ones."""
    unlogged_games: bool = False
    """Games that are not kept were played first, so what was spent on set-up is theirs too."""
    sections: dict[str, Any] = field(default_factory=dict)
    """What features keep here. In the file, each is a key beside these."""
    created: str = field(default_factory=_now)
    versions: dict[str, str] = field(default_factory=_versions)
    imported: dict[str, Any] = field(default_factory=dict)
    """If the games come from a log: its `file`, and whether their run was played with `until`."""

    @property
    def until(self) -> bool:
        """Whether solvers could stop early, for which intervals must allow."""
        return bool(self.config.get("until") or self.imported.get("until"))

    @cached_property
    def rules(self) -> dict[str, Variant]:
        """Each variant, by label."""
        return {label: Variant.stored(rules, name=label) for label, rules in self.variants.items()}

    @property
    def games(self) -> int:
        return sum(matchup.games for matchup in self.matchups)

    def with_section(self, name: str, data: Any) -> "Manifest":
        return replace(self, sections=self.sections | {name: data})

    def to_bytes(self) -> bytes:
        data = {each.name: getattr(self, each.name) for each in fields(self)}
        data["matchups"], sections = [each.stored() for each in self.matchups], data.pop("sections")
        return json.dumps({"format": FORMAT, **data, **sections}, indent=1).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not folder.is_dir():
        raise HarnessError(f"{folder}: there is no such run folder.")
    if not path.is_file():
        runs = sorted(folder.glob(f"*/{MANIFEST}"), key=lambda each: each.stat().st_mtime)
        hint = f" Did you mean {runs[-1].parent}?" if runs else ""
        if (folder / LOCK).exists():
            hint = " A run was killed here before its first game. Start it again, with this --out."
        raise HarnessError(f"{folder}: this is not a run folder, as it has no {MANIFEST}.{hint}")
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return _checked(upgraded(stored))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HarnessError(
            f"{path}: the manifest is damaged ({describe(error)}). Restore it from a copy."
        ) from None
    raise HarnessError(
        f"{path}: this run has format {stored['format']}, newer than the format {FORMAT} that "
        "this version reads. Upgrade codebreaker-harness."
    )


def _checked(stored: dict[str, Any]) -> Manifest:
    from pydantic import ValidationError

    own = {"format", *(each.name for each in fields(Manifest))}
    sections = {key: value for key, value in stored.items() if key not in own}
    matchups = [MatchupRecord.fields_in(each) for each in stored["matchups"]]
    try:
        data = stored | {"matchups": matchups, "sections": sections}
        manifest: Manifest = _validator().validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    for matchup in manifest.matchups:
        if matchup.variant not in manifest.rules:
            raise ValueError(f"{matchup.title} has no rules")
    return manifest


@cache
def _validator() -> Any:
    """Workers get a `MatchupRecord`, and never import pydantic."""
    from pydantic import TypeAdapter

    return TypeAdapter(Manifest)
