"""Holds a claim that something was done to the calls that were made."""

from collections.abc import Iterator, Sequence

from upheld.domain.conversation import Speaker
from upheld.domain.result import Reason
from upheld.verification.attempts import Attempt
from upheld.verification.english.actions import ALREADY, Deed, deeds, tells_of, verb_of
from upheld.verification.english.words import related, terms
from upheld.verification.findings import Finding, Scene
from upheld.verification.index import Entry

_SHOWN = 260
"""Characters of a call's arguments and result that the model is shown, besides those that match the claim."""


def check_actions(scene: Scene, attempts: Sequence[Attempt]) -> Iterator[Finding]:
    """For each thing that the claim says was done, the call that did it, failed to, or is missing."""
    seen: set[str] = set()
    for deed in deeds(scene.statement):
        finding = _finding(deed, scene, attempts)
        if finding and finding.sentence not in seen:
            seen.add(finding.sentence)
            yield finding


def _finding(deed: Deed, scene: Scene, attempts: Sequence[Attempt]) -> Finding | None:
    # An error's words, such as "fully booked", are no record of the deed, unless it had been done before.
    errors = {entry for attempt in attempts for entry in attempt.failure or () if ALREADY not in entry.passage.text}
    recorded = any(_records(deed, entry) for entry in scene.selection.entries if entry not in errors)
    fits = [_fit(deed, scene, attempt) for attempt in attempts]
    if any(fits):
        # Of equals the latest counts, since a call may be tried again.
        meant = max(zip(fits, range(len(fits)), strict=True))[1]
        return _outcome(deed, attempts[meant], is_sure=not recorded)
    if recorded:
        return None
    if attempts and attempts[-1].failure is not None and not any(a.failure is None for a in attempts):
        return _outcome(deed, attempts[-1], is_sure=deed.by_the_assistant or not attempts[-1].name or not deed.verbs)
    if attempts and (deed.by_the_assistant or not deed.verbs):
        return _outcome(deed, attempts[-1], is_sure=False)
    if deed.by_the_assistant:
        sentence = "No action was taken."
        return Finding(sentence=sentence, holds=False, reason=Reason.ACTION_NOT_SHOWN, words=_blamed(deed))
    return None


def _records(deed: Deed, entry: Entry) -> bool:
    """Whether a passage itself says that it was done. Instructions and requests do not."""
    is_a_record = entry.speaker in (None, Speaker.TOOL) and not entry.is_argument
    denied = entry.passage.text.endswith(": no")
    return bool(deed.word) and is_a_record and not denied and tells_of(deed, entry.passage.text)


def _fit(deed: Deed, scene: Scene, attempt: Attempt) -> float:
    """How well a call's name and arguments fit the deed. Zero if its name has nothing to do with it."""
    name = attempt.name_terms
    claimed = set(terms(scene.statement))
    if verb_of(deed) in name:
        fit = 3.0
    elif name & deed.verbs:
        fit = 2.0
    elif (name & claimed and not deed.verbs) or (
        not attempt.name and (attempt.mentions(verb_of(deed)) or any(map(attempt.mentions, deed.verbs)))
    ):
        fit = 1.0
    else:
        return 0
    near = {other for term in claimed for other in related(term)[:4]}
    fit += len(name & claimed) + 0.3 * len(name & near - claimed)
    identifiers = [value for value in scene.values if value.dimension == "literal"]
    return fit + 2 * sum(any(map(attempt.mentions, value.keys)) for value in identifiers)


def _outcome(deed: Deed, attempt: Attempt, *, is_sure: bool) -> Finding:
    call = f"The call to {attempt.name}" if attempt.name else "The call"
    if attempt.failure is None:
        return Finding(sentence=f"{call} was made.", holds=None, entries=_shown(attempt), shows=True)
    return Finding(
        sentence=f"{call} failed, so it was not done.",
        holds=False if is_sure else None,
        reason=Reason.ACTION_FAILED,
        entries=tuple(attempt.failure),
        shows=True,
        words=_blamed(deed),
    )


def _shown(attempt: Attempt) -> tuple[Entry, ...]:
    """The first arguments and the first fields of the result, which is where a tool says how things stand."""
    shown = []
    for is_argument in (False, True):
        room = _SHOWN / 2
        for entry in (entry for entry in attempt.entries[:40] if entry.is_argument == is_argument):
            if entry.size <= room:
                shown.append(entry)
                room -= entry.size
    return tuple(shown)


def _blamed(deed: Deed) -> tuple[str, ...]:
    return (deed.word,) if deed.word else ()
