"""How an answer shows that a name is not meant as a documented one."""

import re

from upheld.verification.english.words import NEGATION

PLACEHOLDER = re.compile(
    r"^(?:(?i:your|my|some|example|sample|foo|bar)(?:[_A-Z.-]|$)|my(?:app|project|db|site|repo|file))"
    r"|(?i:[_-]here$|xxx|path/to)"
)
MAY_HAVE_NEW_NAMES = re.compile(
    r"\b(?:e\.g|for example|such as|like|named?|call it|rename|replace|where|I|my|tool)\b", re.I
)
"""Such a sentence may suggest a name to the reader, or speak of the assistant's own tools, which are in no evidence."""
_DOES_NOT_EXIST = re.compile(
    r"(?:\(\))? (?:\w+ )?(?:is|does|are)(?:n't| not) (?:exist|an?|valid|supported|documented)\b"
)
_REACH = 6
"""Words between a negation and the name that it denies."""


def denies(statement: str, name: str) -> bool:
    """As in "There is no --force flag", which is right to have a name that the evidence lacks."""
    before, _, after = statement.partition(name)
    clause = " ".join(before.rpartition(", ")[2].split()[-_REACH:])
    return bool(NEGATION.search(clause) or _DOES_NOT_EXIST.match(after))
