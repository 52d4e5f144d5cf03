"""The process that converts files. A parser that a file drives out of memory or time takes only this one with it."""

import json
import logging
import resource
import signal
import sys
import warnings
from contextlib import suppress

from upheld.documents.extracted import Extracted
from upheld.errors import InputError

MOST_MEMORY = 1_500_000_000
MOST_SECONDS = 300
"""Of CPU time, so that a busy machine refuses no file that an idle one would read."""


def convert(kind: str, content: bytes) -> Extracted:
    """Each reader is imported here, so that a folder of PDFs does not wait for Word's."""
    if kind == "PDF":
        from upheld.documents.pdf import read_pdf

        return read_pdf(content)
    if kind == "Word":
        from upheld.documents.word import read_word

        return read_word(content)
    from upheld.documents.html import read_html

    return read_html(content)


def serve() -> None:
    """Read a line `KIND SIZE` and that many bytes, reply with a line of JSON, and go on until the input ends."""
    logging.disable()
    warnings.simplefilter("ignore")
    with suppress(ValueError):  # macOS does not have this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    while request := sys.stdin.buffer.readline():
        kind, size = request.decode().split()
        content = sys.stdin.buffer.read(int(size))
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)  # Its signal ends the process, even inside C code.
        try:
            reply = convert(kind, content)._asdict()
        except InputError as error:
            reply = {"problem": str(error)}
        except MemoryError:
            return
        except ImportError:
            raise
        except Exception:  # Each library has its own errors for a bad file, and lets others through.
            reply = {"problem": f"it is damaged, or is not a {kind} file."}
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
