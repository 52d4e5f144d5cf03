"""OTLP's binary encoding."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from upheld.errors import InputError
from upheld.traces.span import Attributes, Span

if TYPE_CHECKING:
    from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue


def spans_from_protobuf(data: bytes) -> list[Span]:
    """The spans of an `ExportTraceServiceRequest`. Raises an InputError if the bytes are not one."""
    # Here, so that reading any other file does not wait for protobuf to load.
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        request = ExportTraceServiceRequest.FromString(data)
    except DecodeError:
        raise InputError("This is not an OTLP export of traces in protobuf.") from None
    return [
        Span(
            trace_id=span.trace_id.hex(),
            span_id=span.span_id.hex(),
            attributes=_pairs(span.attributes),
            events={event.name: _pairs(event.attributes) for event in span.events},
            dropped_attributes=span.dropped_attributes_count,
        )
        for resource in request.resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


def _pairs(pairs: "Iterable[KeyValue]") -> Attributes:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: "AnyValue") -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return _pairs(value.kvlist_value.values)
        case "string_value" | "bool_value" | "int_value" | "double_value":
            return getattr(value, kind)
    return None
