"""The report's section on where solvers lose."""

from harness.analysis.addition import Addition, PageSection
from harness.analysis.figures import Figures
from harness.analysis.rankings.contests import Entry
from harness.analysis.stats.luck.odds import known_odds

_POSITIONS = 8
_SECONDS, _MOST_MATCHUPS, _MOST_CODES = 12.0, 12, 15_000
_QUICK_SECONDS, _QUICK_MATCHUPS, _QUICK_CODES = 0.6, 6, 1_500
"""At the end of a run, only a small one is analysed, and only if the search is compiled."""


class MistakeResults(Addition):
    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self._values: dict[str, object] = {}

    def prepare_page(self, quick: bool) -> None:
        entries = self._entries(_MOST_CODES)
        if not entries:
            return
        from harness.features.mistakes.losses import Losses, analyse
        from harness.features.mistakes.telling import finding, how_to_read, tables

        chosen = self._quickly_done(entries) if quick else entries[:_MOST_MATCHUPS]
        seconds = _QUICK_SECONDS if quick else _SECONDS
        found = [each for each in analyse(chosen, seconds) if isinstance(each, Losses)]
        # Half a second's worth of a few games would pass for more than it is.
        found = [each for each in found if not quick or each.games == each.entry.sample.games]
        self._values = {
            "solvers": [
                (e.entry.matchup, finding(e), tables(e, _POSITIONS, cost_first=True)) for e in found
            ],
            "left_out": len(entries) - len(found),
            "quick": quick,
            "how_to_read": how_to_read(found),
        }

    def page_section(self, most_dots: int) -> PageSection | None:
        if not self._values:
            return None
        return PageSection("Mistakes", "features/mistakes/templates/section.html", self._values)

    def _entries(self, most_codes: int) -> list[Entry]:
        return [
            entry
            for contest in self._figures.contests
            if len(contest.variant.guesses) <= most_codes
            for entry in contest.scored
            if entry.sample.adjusted and known_odds(entry.store, entry.matchup)
        ]

    def _quickly_done(self, entries: list[Entry]) -> list[Entry]:
        from harness.search.optimal.appraisal import is_compiled

        if len(entries) > _QUICK_MATCHUPS:
            return []
        rules = self._figures.store.manifest.rules
        small = self._entries(_QUICK_CODES)
        return [each for each in small if is_compiled(rules[each.matchup.variant])]
