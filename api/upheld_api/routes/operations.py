"""What load balancers and Prometheus ask. None of it needs a key, or tells anything of a project."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from upheld.queue import workers
from upheld.queue.pools import Queue
from upheld.server.views import View
from upheld.service.monitoring import service as monitoring
from upheld_api.routing import Service

router = APIRouter(tags=["operations"])


class Health(View):
    ok: bool


class Readiness(Health):
    workers: dict[Queue, int]


@router.get("/health")
async def health() -> Health:
    """The API is alive."""
    return Health(ok=True)


@router.get("/ready", responses={503: {"description": "Not ready."}})
def ready(runtime: Service, response: Response) -> Readiness:
    """Postgres answers, and a worker has a warm model."""
    with runtime.transaction() as db:
        alive = workers.alive(db)
    ok = bool(alive[Queue.CPU] or alive[Queue.GPU])
    response.status_code = 200 if ok else 503
    return Readiness(ok=ok, workers={queue: alive[queue] for queue in Queue})


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus_metrics(runtime: Service) -> Response:
    """The metrics of the API and of every worker."""
    return Response(monitoring.scrape(runtime), media_type=CONTENT_TYPE_PLAIN_0_0_4)
