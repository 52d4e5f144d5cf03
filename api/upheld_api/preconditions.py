"""Reads the headers with which a write says what it was based on."""

from typing import Annotated, Literal

from fastapi import Depends, Header

from upheld.server.preconditions import Precondition

_IfMatch = Annotated[str | None, Header(description="The `revision` that you read, or else the `version`.")]
_IfNoneMatch = Annotated[Literal["*"] | None, Header(description="Refuse to replace anything.")]


async def _read(if_match: _IfMatch = None, if_none_match: _IfNoneMatch = None) -> Precondition:
    revisions = None if if_match is None else frozenset(tag.strip(' "') for tag in if_match.split(","))
    return Precondition(revisions=revisions, must_be_new=if_none_match is not None)


Expected = Annotated[Precondition, Depends(_read)]
