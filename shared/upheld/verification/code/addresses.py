"""Compares a path or a URL with those of the evidence."""

from itertools import pairwise

from upheld.verification.code.ordinary import is_ordinary, is_placeholder_host
from upheld.verification.code.spellings import GAP, Spellings, segments
from upheld.verification.english.words import related, stem

_SETTINGS_FILES = ("yml", "yaml", "toml", "ini", "conf", "cfg")


def is_wrong_url(url: str, spellings: Spellings, *, in_code: bool) -> bool:
    """A base URL and a path may be documented apart, and the user's values may fill the gaps."""
    steps = segments(url)
    host = steps[0].partition(":")[0].casefold() if steps else GAP
    if GAP in host or is_placeholder_host(host):
        return False
    if host in spellings.dotted or steps[0] in spellings.path_parts:
        return _has_a_wrong_step(steps, spellings)
    # In code, a host of some other domain is an example of the reader's own.
    return not in_code or any(_domain(known) == _domain(host) for known in spellings.dotted)


def is_wrong_path(path: str, spellings: Spellings) -> bool:
    """Only where it starts in a place that the evidence has. Any other may be the reader's own."""
    steps = segments(path)
    if not steps or is_ordinary(path):
        return False
    base, _, ending = steps[-1].rpartition(".")
    endings = [other for other in _SETTINGS_FILES if f"{base}.{other}" in spellings.dotted]
    if ending in _SETTINGS_FILES and endings and ending not in endings:
        return True
    is_anchored = len(steps) > 1 and any(step in spellings.path_parts for step in steps if step not in ("~", GAP))
    return is_anchored and path.startswith(("/", "~")) and _has_a_wrong_step(["", *steps], spellings)


def _has_a_wrong_step(steps: list[str], spellings: Spellings) -> bool:
    return not all(_may_follow(before, step, spellings) for before, step in pairwise(steps))


def _may_follow(before: str, step: str, spellings: Spellings) -> bool:
    if step in (GAP, "~") or step in spellings.path_parts or (before, GAP) in spellings.steps or is_ordinary(step):
        return True
    # A word of the prose does not make a page, but an identifier or the user's word is a value to put in.
    is_a_word = step.isalpha() and bool(related(stem(step.casefold())))
    return step.casefold() in spellings.users_names or (step in spellings.names and not is_a_word)


def _domain(host: str) -> list[str]:
    return host.split(".")[-2:]
