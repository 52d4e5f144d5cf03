"""OTLP's JSON encoding, as exporters send it and as the Collector writes it to a file, one request a line."""

from collections.abc import Mapping
from typing import Any

from upheld.errors import InputError
from upheld.traces.span import Attributes, Span


def is_otlp(document: object) -> bool:
    """Whether this parsed JSON is an export of traces."""
    return isinstance(document, Mapping) and "resourceSpans" in document


def spans_from_json(document: object) -> list[Span]:
    """The spans of a parsed `ExportTraceServiceRequest`. Raises an InputError if it has another shape."""
    try:
        return [
            _span(span)
            for resource in _objects(document, "resourceSpans")
            for scope in _objects(resource, "scopeSpans")
            for span in _objects(scope, "spans")
        ]
    except RecursionError:
        raise InputError("An attribute of a span is nested too deeply.") from None


def _span(span: Mapping[str, Any]) -> Span:
    return Span(
        trace_id=str(span.get("traceId", "")).lower(),
        span_id=str(span.get("spanId", "")).lower(),
        attributes=_pairs(span, "attributes"),
        events={str(event.get("name")): _pairs(event, "attributes") for event in _objects(span, "events")},
        dropped_attributes=_integer(span.get("droppedAttributesCount") or 0),
    )


def _pairs(parent: object, name: str) -> Attributes:
    return {str(pair.get("key")): _value(pair.get("value")) for pair in _objects(parent, name)}


def _value(value: object) -> Any:
    match value:
        case {"stringValue": plain} | {"boolValue": plain} | {"doubleValue": plain}:
            return plain
        case {"intValue": number}:
            return _integer(number)
        case {"arrayValue": array}:
            return [_value(item) for item in _objects(array, "values")]
        case {"kvlistValue": pairs}:
            return _pairs(pairs, "values")
    return None


def _integer(value: Any) -> int:
    """OTLP lets an integer be written as a number or as a text."""
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError("This is not OTLP: a span has something else where an integer belongs.") from None


def _objects(parent: object, name: str) -> list[Mapping[str, Any]]:
    items = (parent.get(name) or []) if isinstance(parent, Mapping) else None
    if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
        raise InputError(f"This is not OTLP: expected an object whose {name} is a list of objects.")
    return items
