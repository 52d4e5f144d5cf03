"""The providers' own APIs, with each reply checked. docs/gateway.md describes them."""

from typing import Any

from fastapi import Request, Response

from upheld.service.gateway import service as gateway
from upheld.service.gateway.protocols.chat import ChatCompletions
from upheld.service.gateway.protocols.messages import Messages
from upheld.service.gateway.protocols.responses import Responses
from upheld.service.gateway.views import Model, Models
from upheld_api.gateway.access import InlineRoute
from upheld_api.gateway.exchange import forward
from upheld_api.routing import Member, Service, Submitter, api_router, body_limit

router = api_router("gateway", route_class=InlineRoute)

_AN_OBJECT = {"schema": {"type": "object"}}
_THE_PROVIDERS: dict[str, Any] = {
    "requestBody": {"required": True, "content": {"application/json": _AN_OBJECT}},
    "responses": {"200": {"content": {"application/json": _AN_OBJECT, "text/event-stream": {}}}},
}


@router.post(ChatCompletions.path, openapi_extra=_THE_PROVIDERS)
@body_limit("max_gateway_bytes")
async def create_chat_completion(caller: Submitter, request: Request) -> Response:
    """OpenAI's Chat Completions, to the connection that `model` names. The reply gains an `upheld` object."""
    return await forward(ChatCompletions(), request, caller)


@router.post(Responses.path, openapi_extra=_THE_PROVIDERS)
@body_limit("max_gateway_bytes")
async def create_response(caller: Submitter, request: Request) -> Response:
    """OpenAI's Responses, to the connection that `model` names. The reply gains an `upheld` object."""
    return await forward(Responses(), request, caller)


@router.post(Messages.path, openapi_extra=_THE_PROVIDERS)
@body_limit("max_gateway_bytes")
async def create_message(caller: Submitter, request: Request) -> Response:
    """Anthropic's Messages, to the connection that `model` names. The reply gains an `upheld` object."""
    return await forward(Messages(), request, caller)


@router.get("/models")
def list_models(caller: Member, runtime: Service) -> Models:
    """The project's connections, as OpenAI lists models."""
    return Models(data=[Model(id=each.name, owned_by=each.provider) for each in gateway.granted(runtime, caller)])
