"""A reply that comes all at once."""

import orjson
from fastapi import Response

from upheld.server.errors import UpstreamError
from upheld.service.gateway.protocols.adapter import Adapter
from upheld.service.gateway.reply import Reply, parse_object, show_only
from upheld.service.gateway.views import Shown
from upheld.store.columns import Json
from upheld_api.gateway.check import Check
from upheld_api.gateway.upstream import Upstream


async def whole_reply(adapter: Adapter, request: Json, upstream: Upstream, check: Check) -> Response:
    body, status = await upstream.read(), upstream.response.status_code
    data = parse_object(body)
    if not upstream.response.is_success or (data and data.get("error") and not data.get(adapter.reply_list)):
        return _providers_error(upstream, body)
    if data is None or not isinstance(data.get(adapter.reply_list), list):
        if check.policy.shadow:
            return Response(body, status, upstream.headers)
        raise UpstreamError("The provider's reply is not in the protocol of this route, so it cannot be checked.")

    reply = Reply(adapter)
    reply.take(data)
    if not reply.only_calls_tools:
        await check.submit(reply.answer, reply.tool_messages)
    if kept := adapter.kept_reply(request, data):
        await check.keep(*kept)
    if reply.only_calls_tools:
        return Response(body, status, upstream.headers)

    shown = await _replace_withheld_text(adapter, data, reply, check)
    adapter.attach(data, check.report(shown).model_dump(mode="json"))
    return Response(orjson.dumps(data), status, upstream.headers)


async def _replace_withheld_text(adapter: Adapter, data: Json, reply: Reply, check: Check) -> Shown:
    """If the check withholds the reply, put its repair or the fallback into `data`. Returns which text it now has."""
    if not (await check.waits_and_withholds() and reply.has_text):
        return "reply"
    repaired = await check.repaired()
    show_only(adapter, data, {adapter.slots(data)[0].part: repaired or check.fallback})
    if repaired:
        return "repair"
    adapter.mark_filtered(data)
    return "fallback"


def _providers_error(upstream: Upstream, body: bytes) -> Response:
    status = upstream.response.status_code
    if 300 <= status < 400:
        raise UpstreamError(f"The provider answered HTTP {status}. If it has moved, put its address in base_url.")
    if status == 401:  # Its own words would quote a part of the key.
        raise UpstreamError("The provider refused the connection's key.", status)
    return Response(upstream.without_key(body.decode(errors="replace")), status, upstream.headers)
