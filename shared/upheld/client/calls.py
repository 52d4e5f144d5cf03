"""What a client can ask of the service. Each call is a plan, which `Client` and `AsyncClient` carry out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar, Unpack
from urllib.parse import quote
from uuid import UUID, uuid4

from upheld.client.errors import RefusedError
from upheld.client.exchange import Deadline, Exchange, Plan, to_json
from upheld.client.jobs import Job
from upheld.domain.case import Case, Sources
from upheld.domain.message import Messages
from upheld.domain.result import Result
from upheld.errors import InputError
from upheld.repair.record import Repair

T = TypeVar("T")
Cases = Iterable[Case | Mapping[str, Any]]

# Proxies commonly drop a request that is silent for 30 or 60 seconds.
_LONGEST_POLL_SECONDS = 25
# A service that is stopping answers a poll at once.
_SECONDS_BETWEEN_POLLS = 0.05
_BATCH_SECONDS = 3600
_CASES_PER_REQUEST = 100
_BYTES_PER_REQUEST = 4 * 2**20


class CaseOptions(TypedDict, total=False):
    """What may go with an answer. docs/service.md describes each."""

    id: str | None
    question: str | None
    history: Messages
    messages: Messages
    source_ids: Sequence[str]
    collection: str | None
    model: str | None
    prompt: str | None
    trace_id: str | None
    metadata: Mapping[str, Any] | None
    deadline_seconds: float | None


@dataclass(frozen=True, slots=True)
class Calls:
    """In each call, `timeout` is seconds for the whole of it, with its waits and retries."""

    exchange: Exchange
    timeout: float

    def verify(
        self,
        answer: str | None = None,
        sources: Sources | None = None,
        *,
        timeout: float | None = None,
        idempotency_key: str | None = None,
        **options: Unpack[CaseOptions],
    ) -> Plan[Result]:
        """The verdicts on an answer. If they do not come in time, or the job fails, it raises a ServiceError."""
        deadline, body = self.deadline(timeout), case_body(answer, sources, options)
        # Half the time, so that a job that is slow is still known by its id.
        wait = _poll_seconds(deadline.left / 2)
        job = yield from self._submit("verifications", body, deadline, idempotency_key, wait)
        return (yield from self._wait(job, deadline)).to_result()

    def submit(
        self,
        answer: str | None = None,
        sources: Sources | None = None,
        *,
        timeout: float | None = None,
        idempotency_key: str | None = None,
        **options: Unpack[CaseOptions],
    ) -> Plan[Job]:
        """Queue an answer for verification. The job is durable when this returns."""
        body = case_body(answer, sources, options)
        return (yield from self._submit("verifications", body, self.deadline(timeout), idempotency_key))

    def submit_job(
        self, route: str, body: Mapping[str, Any], *, timeout: float | None = None, idempotency_key: str | None = None
    ) -> Plan[Job]:
        """Queue another kind of job, by its route under /v1, such as `consistency-checks` or `evaluations`."""
        return (yield from self._submit(route, body, self.deadline(timeout), idempotency_key))

    def job(self, job: Job | str | UUID, *, timeout: float | None = None) -> Plan[Job]:
        """A job as it stands now."""
        return (yield from self._poll(job, "", self.deadline(timeout), Job.model_validate, lambda _: True, wait=False))

    def wait(self, job: Job | str | UUID, *, timeout: float | None = None) -> Plan[Job]:
        """The job once it is done, failed or cancelled. Raises ServiceTimeoutError if it has not ended in time."""
        return (yield from self._wait(job, self.deadline(timeout)))

    def submit_many(
        self, cases: Cases, *, timeout: float = _BATCH_SECONDS, idempotency_key: str | None = None
    ) -> Plan[list[Job]]:
        """Queue cases behind live traffic, and give their jobs in order. A case may have any of `verify`'s options.

        They go in several requests. After a failure, the same cases and `idempotency_key` queue only the rest.
        """
        return (yield from self._submit_many(cases, Deadline(timeout), idempotency_key))

    def verify_many(
        self, cases: Cases, *, timeout: float = _BATCH_SECONDS, idempotency_key: str | None = None
    ) -> Plan[list[Result]]:
        """The verdicts on each case, in order. Raises ServiceError if any of them was not checked."""
        deadline, results = Deadline(timeout), []
        for job in (yield from self._submit_many(cases, deadline, idempotency_key)):
            results.append((yield from self._wait(job, deadline)).to_result())
        return results

    def repair(self, job: Job | str | UUID, *, timeout: float | None = None) -> Plan[Repair]:
        """The repair of a blocked job, once it has stopped. The project's policy must ask for repairs."""
        deadline = self.deadline(timeout)
        return (yield from self._poll(job, "/repair", deadline, Repair.model_validate, lambda got: bool(got.stop)))

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Plan[Any]:
        """Call any route under /v1, such as `/memory`. Gives the JSON of the reply, or None if it has no body."""
        response = yield from self.exchange.send(method.upper(), path, self.deadline(timeout), body, query)
        return self.exchange.read(response, lambda reply: reply)

    def deadline(self, timeout: float | None) -> Deadline:
        return Deadline(self.timeout if timeout is None else timeout)

    def _submit(self, route: str, body: Any, deadline: Deadline, key: str | None, wait: float = 0) -> Plan[Job]:
        query = {"wait": wait or None}
        response = yield from self.exchange.send("POST", route, deadline, body, query, key or uuid4().hex)
        return self.exchange.read(response, Job.model_validate)

    def _submit_many(self, cases: Cases, deadline: Deadline, key: str | None) -> Plan[list[Job]]:
        jobs: list[Job] = []
        key = key or uuid4().hex
        for some in list(_batches(cases)):
            try:
                response = yield from self.exchange.send(
                    "POST", "verifications/batch", deadline, {"cases": some}, None, f"{key}:{len(jobs)}"
                )
            except RefusedError as error:
                if jobs:
                    error.args = (f"The first {len(jobs):,} cases were accepted. Counting from the next: {error}",)
                raise
            jobs += self.exchange.read(response, lambda reply: list(map(Job.model_validate, reply["jobs"])))
        return jobs

    def _wait(self, job: Job | str | UUID, deadline: Deadline) -> Plan[Job]:
        if isinstance(job, Job) and job.ended:
            return job
        return (yield from self._poll(job, "", deadline, Job.model_validate, lambda got: got.ended))

    def _poll(
        self,
        job: Job | str | UUID,
        part: str,
        deadline: Deadline,
        parse: Callable[[Any], T],
        ready: Callable[[T], bool],
        *,
        wait: bool = True,
    ) -> Plan[T]:
        deadline.job_id = job.id if isinstance(job, Job) else str(job)
        path = f"jobs/{quote(deadline.job_id, safe='')}{part}"
        while True:
            query = {"wait": _poll_seconds(deadline.left) if wait else None}
            found = self.exchange.read((yield from self.exchange.send("GET", path, deadline, query=query)), parse)
            if ready(found):
                return found
            yield _SECONDS_BETWEEN_POLLS


def case_body(answer: str | None, sources: Sources | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The body for an answer. A misspelt option is an error here, since the service would ignore it."""
    if unknown := options.keys() - CaseOptions.__annotations__:
        raise InputError(f"{min(unknown)}: no such option. There are {', '.join(CaseOptions.__annotations__)}.")
    return _body({**options, "answer": answer, "sources": sources})


def _body(case: Case | Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: value for name, value in dict(case).items() if value is not None}
    parsed = Case.parse({"sources": [], **fields} if fields.get("source_ids") or "collection" in fields else fields)
    options = CaseOptions.__annotations__.keys() - Case.model_fields.keys()
    return {name: value for name, value in fields.items() if name in options} | parsed.model_dump()


def _batches(cases: Cases) -> Iterator[list[dict[str, Any]]]:
    some: list[dict[str, Any]] = []
    size = 0
    for position, case in enumerate(cases):
        try:
            body = _body(case)
            length = len(to_json(body))
        except InputError as error:
            raise InputError(f"cases.{position}: {error}") from None
        if some and (len(some) == _CASES_PER_REQUEST or size + length > _BYTES_PER_REQUEST):
            yield some
            some, size = [], 0
        some.append(body)
        size += length
    if some:
        yield some


def _poll_seconds(left: float) -> float:
    return round(max(0, min(left, _LONGEST_POLL_SECONDS)), 3)
