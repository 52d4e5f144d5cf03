"""What the API accepts and shows for collections."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from upheld.domain.case import Text
from upheld.errors import ASCII_NAME
from upheld.server.views import Form, Name, View

CollectionName = Annotated[str, Field(max_length=60, pattern=ASCII_NAME)]


class DocumentForm(Form):
    """A document's text, or the hash of a text that the collection already has under that name."""

    name: Name
    """Such as its path in the folder. Evidence names it by this."""
    text: Text | None = None
    content_hash: str | None = None
    """SHA-256 of the text as UTF-8, in hex."""

    @model_validator(mode="after")
    def _has_one_of_them(self) -> Self:
        if (self.text is None) == (self.content_hash is None):
            raise ValueError("give either text or content_hash")
        return self


class CollectionForm(Form):
    documents: list[DocumentForm] = Field(min_length=1)


class CollectionSummary(View):
    name: str
    version: int
    documents: int
    characters: int
    updated_at: datetime


class CollectionChange(CollectionSummary):
    stored: int
    """Documents that were new or had changed."""
    removed: int
    notes: list[str] = Field(default_factory=list)
    """Pages of uploaded files that are pictures, and were not read."""


class DocumentView(View):
    name: str
    source_id: str
    """The stored source that holds it, which can be read, edited and erased like any other."""
    version: int
    """Of that source."""
    content_hash: str
    characters: int
