"""Spans in, from the OpenTelemetry SDK, and verdicts out, to a local collector."""

import gzip
import json

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.sdk.trace.export import SpanExportResult

from tests.service.stack import BLOCKED
from tests.traces.spans import GENAI, OPENINFERENCE, as_json, as_protobuf, record
from upheld.server import telemetry
from upheld.traces import spans_from_protobuf


def jobs(rig):
    return rig.project.ok("GET", "/v1/jobs", limit=500)["items"]


def test_each_models_span_is_one_bulk_job_however_often_it_is_sent(rig):
    spans = [record(GENAI), record(OPENINFERENCE), record({"http.route": "/chat"})]
    with rig.served() as server:
        for compression in (Compression.NoCompression, Compression.Gzip):
            headers = {"authorization": f"Bearer {rig.project.with_key('submit').key}"}
            exporter = OTLPSpanExporter(f"{server.url}/v1/traces", headers=headers, compression=compression, timeout=60)
            assert exporter.export(spans + spans) is SpanExportResult.SUCCESS
            exporter.shutdown()
    assert rig.project.ok("POST", "/v1/traces", as_json(*spans)) == {}
    rig.work()

    found = {(job["trace_id"], job["metadata"]["span_id"], job["model"], job["decision"]) for job in jobs(rig)}
    ids = [(f"{span.context.trace_id:032x}", f"{span.context.span_id:016x}") for span in spans[:2]]
    assert found == {(*pair, "tiny", "blocked") for pair in ids}
    assert rig.sql("SELECT bulk FROM jobs") == [(True,), (True,)]


def test_the_policys_rate_picks_the_same_spans_each_time(rig):
    document, counts = as_json(*(record(GENAI) for _ in range(60))), []
    for rate in (0, 0.5, 0.5, 1):
        rig.project.ok("PUT", "/v1/policy", {"traces": {"sample_rate": rate}})
        rig.project.ok("POST", "/v1/traces", document)
        counts.append(len(jobs(rig)))
    assert 0 == counts[0] < counts[1] == counts[2] < counts[3] == 60


def test_a_damaged_span_is_reported_and_the_others_are_taken(rig):
    document = as_json(record(GENAI), record(GENAI | {"gen_ai.output.messages": '[{"role": "assis'}))
    outcome = rig.project.ok("POST", "/v1/traces", document)["partialSuccess"]
    assert (outcome["rejectedSpans"], "gen_ai.output.messages" in outcome["errorMessage"]) == ("1", True)
    assert len(jobs(rig)) == 1


def test_what_is_not_otlp_or_unpacks_past_the_limit_is_refused(make_rig):
    api = make_rig(max_gateway_bytes=10_000).project
    binary = {"content-type": "application/x-protobuf"}
    zipped = binary | {"content-encoding": "gzip"}
    for headers, body, status in [
        (binary, b"\xff", 422),
        (zipped, b"plain", 422),
        (zipped, gzip.compress(as_protobuf(record(GENAI)))[:-9], 422),
        (zipped, gzip.compress(bytes(10**6)), 413),
        ({"content-type": "application/json"}, json.dumps({"resourceSpans": 1}), 422),
        ({"content-type": "text/plain"}, b"", 415),
    ]:
        assert api.request("POST", "/v1/traces", headers, content=body).status_code == status


@pytest.fixture
def collectors(make_receiver, monkeypatch):
    found = {"TRACES": make_receiver(), "LOGS": make_receiver()}
    for signal, receiver in found.items():
        monkeypatch.setenv(f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT", receiver.url)
    telemetry.exporter.cache_clear()
    yield found.values()
    telemetry.flush()
    telemetry.exporter.cache_clear()


def test_verdicts_are_exported_within_the_callers_trace_and_without_text(collectors, rig):
    trace_id, watched = "ab" * 16, record(GENAI)
    headers = {"traceparent": f"00-{trace_id}-{'cd' * 8}-01"}
    job = rig.project.post("/v1/verifications", BLOCKED, headers=headers).json()
    cancelled = rig.project.post("/v1/verifications", BLOCKED, headers=headers).json()
    rig.project.ok("POST", f"/v1/jobs/{cancelled['id']}/cancel")
    rig.project.ok("POST", "/v1/traces", as_json(watched))
    rig.project.ok("GET", "/v1/jobs", search="Repairs")
    rig.work()
    telemetry.flush()

    traces, logs = ([request.body for request in receiver.received] for receiver in collectors)
    assert not any(words in b"".join(traces + logs) for words in (b"Repairs", b"order", b"bookshop"))
    spans = [span for body in traces for span in spans_from_protobuf(body) if span.trace_id == trace_id]
    assert [span.attributes.get("http.route") for span in spans].count("/v1/verifications") == 2
    [verified] = [span for span in spans if span.attributes.get("upheld.job.id") == job["id"]]
    assert verified.events["gen_ai.evaluation.result"]["gen_ai.evaluation.score.label"] == "blocked"

    resources = [resource for body in logs for resource in ExportLogsServiceRequest.FromString(body).resource_logs]
    records = [each for resource in resources for scope in resource.scope_logs for each in scope.log_records]
    assert {each.event_name for each in records} == {"gen_ai.evaluation.result"}

    def labels(wanted):
        pairs = (pair for each in records if wanted(each) for pair in each.attributes)
        return [pair.value.string_value for pair in pairs if pair.key == "gen_ai.evaluation.score.label"]

    assert labels(lambda each: each.trace_id.hex() == trace_id) == ["unchecked", "contradicted", "blocked"]
    assert labels(lambda each: each.span_id.hex() == f"{watched.context.span_id:016x}") == ["contradicted", "blocked"]
