"""All that runs in the background: every kind of job, step, periodic task and hook. Nothing registers itself."""

from upheld.queue import endings
from upheld.queue.wiring import Periodic, Wiring
from upheld.service.consistency import steps as consistency
from upheld.service.evaluations import steps as evaluations
from upheld.service.failures import steps as failures
from upheld.service.gateway import contexts
from upheld.service.jobs import erasure
from upheld.service.ledger import service as ledger
from upheld.service.memory import service as memory
from upheld.service.overview import traffic
from upheld.service.repairs import steps as repairs
from upheld.service.sampling import steps as sampling
from upheld.service.sources import erasure as source_erasure
from upheld.service.sources import service as sources
from upheld.service.streams import service as streams
from upheld.service.streams import steps as stream_steps
from upheld.service.suites import quotes, schedules
from upheld.service.suites import steps as suites
from upheld.service.traces import exporting
from upheld.service.verifications import judging
from upheld.service.verifications import steps as verifications
from upheld.service.webhooks import events
from upheld.service.webhooks import steps as webhooks

WIRING = Wiring(
    kinds=[
        verifications.VERIFICATION,
        repairs.REPAIR,
        consistency.CONSISTENCY,
        consistency.QUESTION,
        suites.SUITE_RUN,
        evaluations.EVALUATION,
    ],
    steps=[
        verifications.VERIFY,
        verifications.JUDGE,
        stream_steps.CHECK,
        stream_steps.JUDGE,
        repairs.REWRITE,
        sampling.SAMPLE,
        consistency.BEGIN,
        consistency.EMBED,
        consistency.ASSESS,
        suites.BEGIN,
        suites.SPREAD,
        suites.MEASURE,
        suites.JUDGE,
        suites.REPORT,
        evaluations.PLAN,
        evaluations.SCORE,
        evaluations.ASK,
        evaluations.REPORT,
        failures.GROUP,
        webhooks.DELIVER,
    ],
    periodic=[
        Periodic(schedules.run_due_suites, every=5),
        Periodic(failures.queue_grouping, every=10),
        Periodic(erasure.enforce_retention, every=60),
        Periodic(source_erasure.finish_source_erasures, every=60),
        Periodic(sources.drop_released_versions, every=60),
        Periodic(ledger.sign_heads, every=300),
        Periodic(contexts.drop_old_contexts, every=600),
        Periodic(traffic.drop_old_totals, every=600),
    ],
    deadlines=[
        Periodic(endings.enforce_deadlines, every=1),
        Periodic(judging.enforce_judge_deadlines, every=1),
        Periodic(webhooks.queue_due_deliveries, every=1),
        Periodic(streams.close_abandoned_streams, every=streams.HEARTBEAT_SECONDS),
    ],
    on_end=[
        # First, since the others may read a job's answer.
        stream_steps.keep_answers,
        events.fire_for_endings,
        memory.remember_allowed,
        failures.note_failed,
        repairs.start_or_continue,
        traffic.count_ended,
        exporting.export_endings,
        # Last, since it locks the heads of ledgers until the transaction ends.
        ledger.record_endings,
    ],
    on_erase=[quotes.erase_quotes, quotes.erase_phrases, failures.pass_on_leads],
)
