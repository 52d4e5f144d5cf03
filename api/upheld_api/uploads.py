"""Documents that are uploaded as files of a form."""

from typing import Any

import anyio
from fastapi import Request
from starlette.datastructures import UploadFile

from upheld.errors import InputError
from upheld.service.sources.uploads import read_files
from upheld.service.sources.views import DocumentText

_FILE = {"type": "string", "format": "binary"}
# Each may have a process that takes a core and much memory.
_READERS = anyio.CapacityLimiter(2)


def form_of_files(*, many: bool) -> dict[str, Any]:
    """For `openapi_extra`."""
    file = {"type": "array", "items": _FILE} if many else _FILE
    schema = {"type": "object", "required": ["file"], "properties": {"file": file}}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


async def uploaded(request: Request, *, many: bool) -> list[DocumentText]:
    """The text of each file in the form's field `file`."""
    settings = request.app.state.runtime.settings
    async with request.form(max_files=settings.max_collection_documents if many else 1, max_fields=10) as form:
        files = [(file.filename or "file", file.file) for file in form.getlist("file") if isinstance(file, UploadFile)]
        if not files:
            raise InputError("file: send the document as a file in this field, as with curl -F file=@returns.pdf.")
        return await anyio.to_thread.run_sync(lambda: list(read_files(settings, files)), limiter=_READERS)
