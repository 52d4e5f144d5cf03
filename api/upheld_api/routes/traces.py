"""Takes traces by OTLP over HTTP, as a collector does."""

import zlib

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.server import strict_json
from upheld.server.settings import ServerSettings
from upheld.service.keys.service import Caller
from upheld.service.traces import service as traces
from upheld.traces import spans_from_json, spans_from_protobuf
from upheld_api.routing import Service, Submitter, api_router, body_limit

router = api_router("traces")

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_ENCODINGS = {"content": {_JSON: {"schema": {"type": "object"}}, _PROTOBUF: {}}}
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@router.post("/traces", openapi_extra={"requestBody": _ENCODINGS, "responses": {"200": _ENCODINGS}})
@body_limit("max_gateway_bytes")
async def export_traces(caller: Submitter, runtime: Service, request: Request) -> Response:
    """Queue a bulk job for each sampled call of a model. A span that is sent again makes no second job."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    compression = request.headers.get("content-encoding", "identity").lower()
    if media_type not in (_PROTOBUF, _JSON) or compression not in ("identity", "gzip", "deflate"):
        raise HTTPException(415, f"Send {_PROTOBUF} or {_JSON}, as it is or compressed with gzip or deflate.")
    body = await request.body()
    if compression != "identity":
        body = await run_in_threadpool(_decompressed, runtime.settings, body)
    return await run_in_threadpool(_export, runtime, caller, body, media_type)


def _export(runtime: Runtime, caller: Caller, body: bytes, media_type: str) -> Response:
    if media_type == _PROTOBUF:
        spans = spans_from_protobuf(body)
    else:
        spans = spans_from_json(strict_json.read(runtime.settings, body, "body", allow_nul=True))
    reply = ExportTraceServiceResponse()
    if problems := traces.submit(runtime, caller, spans):
        reply.partial_success.rejected_spans, reply.partial_success.error_message = len(problems), problems[0]
    return Response(
        reply.SerializeToString() if media_type == _PROTOBUF else MessageToJson(reply), 200, None, media_type
    )


def _decompressed(settings: ServerSettings, body: bytes) -> bytes:
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        data = stream.decompress(body, settings.max_gateway_bytes + 1)
    except zlib.error:
        raise InputError("body: it is not compressed as its Content-Encoding says.") from None
    settings.check_limit("max_gateway_bytes", len(data), "The body unpacks to at least {} bytes")
    if not stream.eof or stream.unused_data:
        raise InputError("body: the compressed data is cut short, or something follows it.")
    return data
