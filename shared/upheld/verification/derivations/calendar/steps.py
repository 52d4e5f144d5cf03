"""Runs the calendar's derivations on one claim."""

from collections.abc import Iterable

from upheld.verification.derivations.calendar.conversions import conversions, other_conversions
from upheld.verification.derivations.calendar.days import dates_of_relative_days, relative_days, weekdays
from upheld.verification.derivations.calendar.sheet import Sheet
from upheld.verification.derivations.calendar.shifts import other_shifts, shifts
from upheld.verification.derivations.calendar.spans import spans
from upheld.verification.derivations.calendar.windows import windows
from upheld.verification.findings import Finding, Scene

_STEPS = (
    # Dates and times first, since the later steps may count from them.
    *(conversions, dates_of_relative_days, shifts),
    *(other_shifts, other_conversions),
    *(spans, relative_days, weekdays, windows),
)
_MOST_HINTS = 3
"""Findings that only inform the model. Each takes room in its premise."""


def by_the_calendar(scene: Scene) -> Iterable[Finding]:
    sheet = Sheet(scene)
    if not sheet.timeline.dated and not sheet.claimed("date"):
        return []
    findings = list(dict.fromkeys(finding for step in _STEPS for finding in step(sheet)))
    hints = [finding for finding in findings if finding.holds is None]
    return [finding for finding in findings if finding.holds is not None] + hints[:_MOST_HINTS]
