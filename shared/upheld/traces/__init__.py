"""Reads OpenTelemetry traces, and finds in each call of a language model the case to verify.

for span in spans_from_json(json.loads(line)):
    if call := model_call(span):
        verifier.verify_many([call.case])
"""

from upheld.traces.calls import ModelCall, model_call
from upheld.traces.otlp_json import is_otlp, spans_from_json
from upheld.traces.otlp_protobuf import spans_from_protobuf
from upheld.traces.span import Span

__all__ = ["ModelCall", "Span", "is_otlp", "model_call", "spans_from_json", "spans_from_protobuf"]
