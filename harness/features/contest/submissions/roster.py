"""The students of a config: each becomes an entrant, or is disqualified with a reason."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.config.entries import Entrant
from harness.config.plugin_files import PluginFiles
from harness.features.contest.submissions.intake import COPY, Intake
from harness.game.errors import HarnessError
from harness.game.variant import Variant
from harness.game.wording import listed
from harness.plugins.files.broken import Broken
from harness.store.manifest import Manifest, read_manifest

_STREAMS = "every student"
"""All draw the same random numbers, so that equal programs tie."""
_RUNS_AT_IMPORT = 'Put code that plays, asks or loops under if __name__ == "__main__":'


@dataclass
class Roster:
    intake: Intake
    earlier: Manifest | None
    """Of a run that is reused."""
    entrants: list[Entrant] = field(default_factory=list)
    disqualified: dict[str, str] = field(default_factory=dict)
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What the manifest keeps of each student."""

    @classmethod
    def read(cls, path: Path, taken: Collection[str], reused: Path | None) -> "Roster":
        """A download that is gone is taken from the run at `reused`, if that played it."""
        earlier = read_manifest(reused) if reused else None
        graded = earlier.sections.get("students", {}) if earlier else {}
        same = earlier and earlier.config.get("submissions") == str(path)
        if reused and same and not path.exists() and (reused / COPY).is_file():
            intake = Intake.read(reused / COPY, taken)
            intake.platform_ids |= {k: each.get("platform_id") for k, each in graded.items()}
            intake.warnings.append(f"{path.name} is gone, so {reused / COPY} stands in for it.")
        else:
            intake = Intake.read(path, taken)
        if gone := [each for each in graded if each not in intake.programs]:
            names = listed(gone[:10] + [f"{len(gone) - 10} more"] * (len(gone) > 10))
            intake.warnings.append(f"Graded in {reused}, but not in {path.name} now: {names}.")
        return cls(intake, earlier)

    def enter(
        self, files: PluginFiles, variants: tuple[Variant, ...], only: Collection[str] | None
    ) -> None:
        """Try each program in a worker of its own."""
        programs = {k: v for k, v in self.intake.programs.items() if only is None or k in only}
        tried = []
        for label, program in programs.items():
            self.records[label] = {
                "handed_in": self.intake.origins[label],
                "platform_id": self.intake.platform_ids[label],
                "file": program.submission and program.submission.shown(),
                "solver": None,
                "others": program.others,
                "digest": program.digest,
                "contents": program.submission and program.submission.unnamed_digest,
                "runs_at_import": False,
            }
            if program.submission and not self._hung_before(label, files):
                tried.append(program.submission)
        files.load_untrusted(tried, variants)
        for label, program in programs.items():
            try:
                if not program.submission:
                    raise HarnessError(program.problem)
                if self.earlier and self._hung_before(label, files):
                    self.records[label]["runs_at_import"] = True
                    raise HarnessError(self.earlier.disqualified[label])
                self._enter(label, program.submission.path, files)
            except HarnessError as error:
                self.disqualified[label] = str(error)

    def _enter(self, label: str, path: Path, files: PluginFiles) -> None:
        if broken := files.broken.get(path):
            self.records[label]["runs_at_import"] = broken.runs_at_import
            advice = f" {_RUNS_AT_IMPORT}" * broken.runs_at_import
            raise Broken(f"{str(broken).rstrip('.')}.{advice}")
        [offer] = files.offers_in(path)
        self.records[label] |= {"solver": offer.name, "failed_cells": files.remarks[path]}
        spec = files.describe("solver", {"use": offer.qualified, "label": label})
        self.entrants.append(
            Entrant(label, spec, None, None, untrusted=True, listed=False, streams=_STREAMS)
        )

    def _hung_before(self, label: str, files: PluginFiles) -> bool:
        """The same program need not be waited for again."""
        if not self.earlier or not (before := self.earlier.sections.get("students", {}).get(label)):
            return False
        same = before["digest"] == self.records[label]["digest"]
        seconds = self.earlier.config["limits"]["import_seconds"]
        return bool(before["runs_at_import"] and same and seconds == files.limits.import_seconds)
