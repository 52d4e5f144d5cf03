"""What the API accepts and shows for stored sources."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from upheld.domain.case import Text
from upheld.errors import PATH_SEGMENT
from upheld.server.views import Form, Name, View

# An id is one segment of a URL's path, so it has no slash and is not "." or "..".
SourceId = Annotated[str, Field(max_length=200, pattern=PATH_SEGMENT)]


class SourceText(Form):
    text: Text
    title: Annotated[str, Field(min_length=1, max_length=500)] | None = None
    """What the whole text is about."""


class SourceForm(SourceText):
    id: SourceId


class VersionView(View):
    version: int
    title: str | None = None
    content_hash: str
    """SHA-256 of the text as UTF-8."""
    characters: int
    created_at: datetime


class SourceSummary(VersionView):
    id: str


class UploadedSource(SourceSummary):
    note: str | None = None
    """Which of its pages are pictures, and were not read."""


class DocumentText(View):
    name: Name
    text: Text
    """Markdown. In a PDF's, a form feed ends each page."""
    note: str | None = None
    """Which of its pages are pictures, and were not read."""


class SourceView(SourceSummary):
    text: str
