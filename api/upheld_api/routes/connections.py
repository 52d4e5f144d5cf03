"""The models that a project may call."""

from upheld.server.views import Page
from upheld.service.connections import service as connections
from upheld.service.connections.views import ConnectionView
from upheld_api.routing import Service, Viewer, api_router

router = api_router("connections")


@router.get("/connections")
def list_connections(caller: Viewer, runtime: Service) -> Page[ConnectionView]:
    """The connections that the operator granted this project, all on one page."""
    with runtime.transaction() as db:
        granted = connections.granted(runtime, db, caller.project_id)
    return Page(items=[ConnectionView.model_validate(connection) for connection in granted])
