"""Holds a claim that something was done to the calls that were made."""

import re
from collections.abc import Sequence
from dataclasses import replace

from upheld.domain.conversation import Speaker
from upheld.domain.result import Reason
from upheld.verification.attempts import Attempt
from upheld.verification.english.actions import ALREADY, Deed, clause_of, deeds, denies, tells_of
from upheld.verification.english.words import related, terms
from upheld.verification.findings import Finding, Scene
from upheld.verification.index import Entry
from upheld.verification.values import Value, find_values

_SHOWN = 130
"""Characters of a call's arguments, and of its result, that the model is shown besides those that match the claim."""
_SAME_VERB, _SIMILAR_VERB, _NO_VERB = 3.0, 2.0, 1.0
"""The fit that a call starts with, by how its name matches the deed's verb."""
_IN_THE_NAME, _RELATED_TO_THE_NAME, _IN_THE_FIELDS = 1.0, 0.3, 0.1
"""What a call gains in fit for each word of the claim, by where it has the word."""
_FRESH = 1.0
"""What a call gains in fit by coming after the user last spoke."""
_IDENTIFIED = 2.5
"""What a call gains in fit by having an identifier of the claim. Another verb and other words gain less."""
_MOST_RELATED = 4
_LONGEST_ARGUMENTS = 2_000
_NOTHING_DONE = "No call did this."


def check_actions(scene: Scene, attempts: Sequence[Attempt]) -> list[Finding]:
    """For each thing that the claim says was done, the call that did it, failed to, or is missing."""
    claimed = deeds(scene.statement) if scene.language.is_english else ()
    found = [finding for deed in claimed if (finding := _finding(deed, scene, attempts))]
    # There are many ways to imply that it worked, such as "You're in!", so the model hears of any fresh failure.
    if not found and attempts and attempts[-1].is_fresh and attempts[-1].failure is not None:
        return [_failed(attempts[-1], None, is_sure=False)]
    return found if scene.language.is_english else _latest_change(attempts)


def _latest_change(attempts: Sequence[Attempt]) -> list[Finding]:
    """We know only English verbs. In another language, the model hears how the last call to do something went."""
    changes = [attempt for attempt in attempts if attempt.is_fresh and attempt.verbs]
    return [_worked(last) if last.failure is None else _failed(last, None, is_sure=False) for last in changes[-1:]]


def _finding(deed: Deed, scene: Scene, attempts: Sequence[Attempt]) -> Finding | None:
    is_recorded = _is_recorded(deed, scene, attempts)
    if not is_recorded and (denial := _denial(deed, attempts)):
        return denial
    fits = [_fit(deed, scene, attempt) for attempt in attempts]
    if not any(fits):
        return None if is_recorded else _without_a_call(deed, scene, attempts)

    # Of equals the latest counts, since a call may be tried again.
    _, place = max(zip(fits, range(len(fits)), strict=True))
    meant = attempts[place]
    if not is_recorded and (other := _other_object(deed, scene, meant, attempts)):
        return Finding(sentence=_NOTHING_DONE, holds=False, reason=Reason.ACTION_NOT_SHOWN, words=(other,))
    if worked := _first_that_worked(attempts[place:], fits[place:]):
        return _worked(worked)
    nothing_worked_since = all(attempt.failure is not None for attempt in attempts[place:])
    is_its_call = deed.verb in meant.verbs or nothing_worked_since
    return _failed(meant, deed, is_sure=is_its_call and not is_recorded and ALREADY not in scene.statement)


def _first_that_worked(attempts: Sequence[Attempt], fits: Sequence[float]) -> Attempt | None:
    """The first of these calls, which fits best, or else a later try that fits nearly as well."""
    alike = (attempt for attempt, fit in zip(attempts, fits, strict=True) if fit and fit > fits[0] - _IDENTIFIED)
    return next((attempt for attempt in alike if attempt.failure is None), None)


def _without_a_call(deed: Deed, scene: Scene, attempts: Sequence[Attempt]) -> Finding | None:
    """The finding on a deed that no call is named for, and that no passage records."""
    fresh = [attempt for attempt in attempts if attempt.is_fresh]
    worked = [attempt for attempt in fresh or attempts if attempt.failure is None]
    if fresh and not worked:
        return _failed(fresh[-1], deed, is_sure=deed.is_known and (deed.is_news or bool(fresh[-1].verbs)))
    if worked:
        # A tool may do what its name does not say, so the model reads what the last one did.
        if deed.by_the_assistant or (deed.is_news and worked[-1].verbs):
            sentence = f"No call is named for this. {_call(worked[-1])} was made."
            return replace(_worked(worked[-1]), sentence=sentence, reason=Reason.ACTION_NOT_SHOWN)
        return None
    if deed.is_known and (deed.by_the_assistant or (deed.is_news and _was_requested(deed, scene))):
        return Finding(sentence=_NOTHING_DONE, holds=False, reason=Reason.ACTION_NOT_SHOWN, words=_blamed(deed))
    is_doubtful = deed.is_news and scene.index.is_conversation
    return Finding(sentence=_NOTHING_DONE, holds=None, reason=Reason.ACTION_NOT_SHOWN) if is_doubtful else None


def _other_object(deed: Deed, scene: Scene, attempt: Attempt, attempts: Sequence[Attempt]) -> str:
    """The identifier that the deed is claimed for, if the call had another of that form and no call has this one."""
    clause = clause_of(deed, scene.statement)
    arguments = find_values(call.arguments[:_LONGEST_ARGUMENTS]) if (call := attempt.document.call) else []
    forms = {_form(value) for value in arguments if value.dimension == "literal"}
    claimed = [value for value in find_values(clause) if value.dimension == "literal" and _form(value) in forms]
    touched = {tried.document for tried in attempts}
    if not claimed or any(entry.source in touched for value in claimed for entry in scene.index.holders(value.keys[0])):
        return ""
    return clause[claimed[0].start : claimed[0].end]


def _form(identifier: Value) -> str:
    return re.sub(r"\d", "0", str(identifier.amount))


def _is_recorded(deed: Deed, scene: Scene, attempts: Sequence[Attempt]) -> bool:
    """Whether a passage itself says that it was done. Requests and arguments do not."""
    # Nor do an error's words, such as "fully booked", unless it had been done before.
    failed = {attempt.document for attempt in attempts if attempt.failure is not None}
    entries = [e for e in scene.selection.entries if e.source not in failed or ALREADY in e.passage.text.casefold()]
    told = (entry for entry in entries if not entry.is_argument and not _is_a_request(entry))
    return any(tells_of(deed, entry.passage.text, among_rules=entry.speaker is Speaker.SYSTEM) for entry in told)


def _is_a_request(entry: Entry) -> bool:
    """The user's own words, and not a document that they pasted."""
    return entry.speaker is Speaker.USER and len(entry.source.text) < 400


def _denial(deed: Deed, attempts: Sequence[Attempt]) -> Finding | None:
    """A call may work and still say that this was not done, as a saved draft does with "sent: false"."""
    fresh = [attempt for attempt in attempts if attempt.is_fresh]
    flags = [entry for attempt in fresh for entry in attempt.false_flags if denies(deed, entry.passage.key)]
    if not flags or not deed.is_news or any(deed.verb in attempt.verbs for attempt in fresh):
        return None
    sentence = f"The call did not do this: {flags[-1].passage.text}."
    return Finding(
        sentence=sentence, holds=False, reason=Reason.ACTION_FAILED, entries=(flags[-1],), words=(deed.word,)
    )


def _was_requested(deed: Deed, scene: Scene) -> bool:
    """ "It has been cancelled" reports an action, and not a record, if the user has just asked for that."""
    return scene.index.is_conversation and deed.verb in terms(scene.context.question)


def _fit(deed: Deed, scene: Scene, attempt: Attempt) -> float:
    """How well a call's name and arguments fit the deed. Zero if its name has nothing to do with it."""
    claimed = set(terms(scene.statement))
    fit = _fit_of_the_verb(deed, claimed, attempt)
    if not fit:
        return 0
    fit += _fit_of_the_words(claimed, attempt)
    # A claim may tell of two deeds, so a word in this one's own clause counts twice.
    fit += _IN_THE_NAME * len(set(terms(attempt.name)).intersection(terms(clause_of(deed, scene.statement))))
    fit += _FRESH if attempt.is_fresh else 0
    return fit + _IDENTIFIED * _shared_identifiers(scene, attempt)


def _fit_of_the_verb(deed: Deed, claimed: set[str], attempt: Attempt) -> float:
    name = set(terms(attempt.name))
    if deed.verb in attempt.verbs or (deed.verb in name and not deed.verbs):
        return _SAME_VERB
    if attempt.verbs & deed.verbs:
        return _SIMILAR_VERB
    is_unnamed_but_like_it = not attempt.name and any(map(attempt.mentions, deed.verbs))
    has_its_object = bool(attempt.verbs and name & claimed) and not deed.verbs
    return _NO_VERB if is_unnamed_but_like_it or has_its_object else 0


def _fit_of_the_words(claimed: set[str], attempt: Attempt) -> float:
    name = set(terms(attempt.name))
    near = {other for term in claimed for other in related(term)[:_MOST_RELATED]} - claimed
    return (
        _IN_THE_NAME * len(name & claimed)
        + _RELATED_TO_THE_NAME * len(name & near)
        + _IN_THE_FIELDS * sum(map(attempt.mentions, claimed))
    )


def _shared_identifiers(scene: Scene, attempt: Attempt) -> int:
    identifiers = [value for value in scene.values if value.dimension == "literal"]
    return sum(any(map(attempt.mentions, value.keys)) for value in identifiers)


def _worked(attempt: Attempt) -> Finding:
    """The first arguments and the first fields of the result, which is where a tool says how things stand."""
    shown = []
    for is_argument in (False, True):
        room = _SHOWN
        for entry in (entry for entry in attempt.entries[:40] if entry.is_argument == is_argument):
            if entry.size <= room:
                shown.append(entry)
                room -= entry.size
    return Finding(sentence=f"{_call(attempt)} was made.", holds=None, entries=tuple(shown))


def _failed(attempt: Attempt, deed: Deed | None, *, is_sure: bool) -> Finding:
    return Finding(
        sentence=f"{_call(attempt)} failed.",
        holds=False if is_sure else None,
        reason=Reason.ACTION_FAILED,
        entries=tuple(attempt.failure or ()),
        words=_blamed(deed) if deed else (),
    )


def _call(attempt: Attempt) -> str:
    return f"The call to {attempt.name}" if attempt.name else "The call"


def _blamed(deed: Deed) -> tuple[str, ...]:
    return (deed.word,) if deed.word else ()
