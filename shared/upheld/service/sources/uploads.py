"""Reads uploaded files into text."""

from collections.abc import Iterable, Iterator
from typing import IO

from upheld.documents import DocumentReader
from upheld.documents.extracted import MOST_BYTES
from upheld.documents.folders import scanned_note
from upheld.errors import as_input_error
from upheld.server.settings import ServerSettings
from upheld.service.sources.views import DocumentText


def read_files(settings: ServerSettings, files: Iterable[tuple[str, IO[bytes]]]) -> Iterator[DocumentText]:
    """Raises an InputError that names the first file that cannot be read, or that has too much text."""
    size = 0
    with DocumentReader() as reader:
        for name, file in files:
            text, scanned = reader.read(name[-200:], file.read(MOST_BYTES + 1))
            settings.check_limit("max_collection_characters", size := size + len(text), "The files have {} characters")
            with as_input_error(name[-200:]):
                document = DocumentText(name=name, text=text, note=scanned_note(name, scanned) if scanned else None)
            yield document
