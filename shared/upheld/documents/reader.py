"""From a file's bytes to its text, whatever its format."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import PurePath
from typing import Self

from upheld.documents.extracted import MOST_BYTES, MOST_CHARACTERS, TOO_MUCH_TEXT, Extracted
from upheld.errors import InputError

CONVERTED = {".pdf": "PDF", ".docx": "Word", ".html": "HTML", ".htm": "HTML", ".xhtml": "HTML"}
PLAIN = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".csv", ".tsv", ".json", ".yaml", ".yml")
_NOT_READ = "this is not a PDF, a .docx file, HTML or text in UTF-8. Save it as one of those."
_TOO_HARD = "reading it took more memory or time than is allowed. It may be damaged; if not, split it."


class DocumentReader:
    """Reads any number of files, for one thread. Use it in a `with` block, since it may start a process."""

    def __init__(self) -> None:
        self._converter: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def read(self, name: str, content: bytes) -> Extracted:
        """The suffix of `name` gives the format. Text and Markdown stay as they are, so offsets fit the file.

        Raises an InputError that starts with the name, for a file that is scanned, locked, damaged or too large.
        """
        try:
            if len(content) > MOST_BYTES:
                raise InputError(f"it is larger than {MOST_BYTES:,} bytes. Split it.")
            kind = "PDF" if content.startswith(b"%PDF-") else CONVERTED.get(PurePath(name).suffix.lower())
            extracted = self._convert(kind, content) if kind else Extracted(_decoded(content))
            if len(extracted.text) > MOST_CHARACTERS:
                raise InputError(TOO_MUCH_TEXT)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        return extracted

    def _convert(self, kind: str, content: bytes) -> Extracted:
        command = [sys.executable, "-P", "-m", "upheld.documents.converter"]
        pipe = subprocess.PIPE
        self._converter = self._converter or subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        assert self._converter.stdin
        assert self._converter.stdout
        with suppress(BrokenPipeError):
            self._converter.stdin.write(f"{kind} {len(content)}\n".encode() + content)
            self._converter.stdin.flush()
        if not (line := self._converter.stdout.readline()).endswith(b"\n"):
            self._stop()
            raise InputError(_TOO_HARD)
        reply = json.loads(line)
        if "problem" in reply:
            raise InputError(reply["problem"])
        return Extracted(reply["text"], tuple(reply["scanned_pages"]))

    def _stop(self) -> None:
        converter, self._converter = self._converter, None
        if converter:
            with suppress(BrokenPipeError), converter:
                converter.kill()


def _decoded(content: bytes) -> str:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(_NOT_READ) from None
    if "\0" in text:
        raise InputError(_NOT_READ)
    return text
