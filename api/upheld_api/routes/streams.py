"""Guarding an answer as it streams in. docs/streaming.md has the protocol."""

from uuid import UUID

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from fastapi.concurrency import run_in_threadpool

from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.server.errors import BusyError
from upheld.server.logs import log
from upheld.service.keys import service as keys
from upheld.service.keys.views import Scope
from upheld.service.policies import service as policies
from upheld.service.streams import service as feeding
from upheld.store.database import UNREACHABLE
from upheld_api import errors, messages
from upheld_api.messages import IdleError, send
from upheld_api.relay import Relay, echo
from upheld_api.routing import Service, bearer_secret

router = APIRouter(prefix="/v1")
_REFUSALS = (InputError, BusyError, *UNREACHABLE)


@router.websocket("/streams")
async def stream(socket: WebSocket, runtime: Service) -> None:
    # Accepted first, so that every refusal reaches the client in one way: as a message.
    await socket.accept()
    code = status.WS_1008_POLICY_VIOLATION
    try:
        await _guard(socket, runtime)
        code = status.WS_1000_NORMAL_CLOSURE
    except WebSocketDisconnect:
        return
    except IdleError as error:
        await send(socket, "error", error={"code": "timeout", "message": str(error)})
    except _REFUSALS as error:
        await send(socket, "error", error=errors.refusal(error).fields)
    except Exception:
        log.exception("stream_failed")
        code = status.WS_1011_INTERNAL_ERROR
        await send(socket, "error", error={"code": "internal_error", "message": "Something went wrong on our side."})
    await messages.close(socket, code)


async def _guard(socket: WebSocket, runtime: Runtime) -> None:
    caller, rate = await run_in_threadpool(keys.identify, runtime, bearer_secret(socket))
    caller.require(Scope.SUBMIT)
    policy = await run_in_threadpool(policies.pinned, runtime, caller.project_id, caller.policy_version)

    def start(message: bytes) -> UUID:
        keys.count_request(runtime, caller, rate)
        return feeding.start(runtime, caller, messages.read_start(runtime.settings, message))

    try:
        job_id = await run_in_threadpool(start, await messages.receive(socket))
    except _REFUSALS:
        # Shadow mode must cost no reader an answer, so the refusal waits until the answer is through.
        if policy.shadow:
            await send(socket, "started", job_id=None, enforced=False)
            await echo(socket)
        raise
    await Relay(socket, caller, job_id, policy).run()
