"""Whether trials that were played before still stand for what the solver does now."""

from harness.features.tuning.record import StudyRecord
from harness.store.manifest import Manifest
from harness.tournament.dependencies import Changed, Record, Who, still_true, written_in


def dependencies_of_trials(old: Manifest, new: Manifest, record: StudyRecord) -> dict[Who, Record]:
    """What the trials of an earlier study depend on. Raises `Changed` if any of that has."""
    players = [("solver", record.solver), *(("codemaker", each) for each in new.code["codemaker"])]
    written = written_in(old)
    try:
        return {
            (kind, label): still_true(old.code[kind][label], new.code[kind][label], written)
            for kind, label in players
        }
    except KeyError:
        raise Changed("its code") from None
