"""LiteLLM's generic guardrail API. It sends the messages with one call, and the reply with a second."""

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from upheld.errors import InputError, as_input_error
from upheld.queue.runtime import Runtime
from upheld.server import strict_json
from upheld.service.gateway import service as gateway
from upheld.service.gateway.contexts import Context
from upheld.service.gateway.service import Asked
from upheld.service.gateway.views import GuardrailAction, GuardrailCall
from upheld.service.keys.service import Caller
from upheld.service.policies import service as policies
from upheld_api.gateway.access import InlineRoute
from upheld_api.gateway.check import Check
from upheld_api.routing import Service, Submitter, api_router, body_limit

# LiteLLM adds this path to its `api_base`.
router = api_router("gateway", route_class=InlineRoute, prefix="/beta")
_BODY = {"requestBody": {"content": {"application/json": {"schema": GuardrailCall.model_json_schema()}}}}
_LONGEST_LABEL = 200


@router.post("/litellm_basic_guardrail_api", openapi_extra=_BODY)
@body_limit("max_gateway_bytes")
async def guard_for_litellm(caller: Submitter, runtime: Service, request: Request) -> GuardrailAction:
    """Keep a request's messages, or check its reply against them. `litellm_call_id` joins the two."""
    call, asked = await run_in_threadpool(_read, runtime, caller, await request.body())
    check, texts = Check(request, asked), call.texts or []
    if call.input_type == "request":
        if call.structured_messages:
            await check.keep(_name(call), call.structured_messages)
        return GuardrailAction()
    if not any(map(str.strip, texts)):
        return GuardrailAction()
    await check.submit("\n".join(texts), [])
    # It never rewrites the text, since LiteLLM would ignore that in a stream and show the original.
    if await check.waits_and_withholds():
        return GuardrailAction(action="BLOCKED", blocked_reason=check.fallback, upheld=check.report("fallback"))
    return GuardrailAction(upheld=check.report("reply"))


def _read(runtime: Runtime, caller: Caller, data: bytes) -> tuple[GuardrailCall, Asked]:
    with as_input_error("body"):
        call = GuardrailCall.model_validate(strict_json.read(runtime.settings, data, "body", allow_nul=True))
    if not call.litellm_call_id:
        raise InputError("litellm_call_id: Field required, since it joins a reply to its request.")
    labels = {"model": call.model, "trace_id": call.litellm_trace_id}
    labels = {name: label and label[:_LONGEST_LABEL] for name, label in labels.items()}
    asked = Asked(
        caller=caller,
        policy=policies.pinned(runtime, caller.project_id, caller.policy_version),
        context=Context(messages=[], previous=_name(call) if call.input_type == "response" else None),
        options=gateway.read_options(runtime, (call.additional_provider_specific_params or {}).get("upheld"), labels),
    )
    return call, asked


def _name(call: GuardrailCall) -> str:
    return f"litellm {call.litellm_call_id}"
