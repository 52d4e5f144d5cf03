"""Puts the API together and serves it."""

import asyncio
import gc
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from upheld.discovery import import_all
from upheld.queue.runtime import Runtime
from upheld.server import logs, telemetry
from upheld.server.settings import ServerSettings
from upheld.service.wiring import WIRING
from upheld_api import errors
from upheld_api.gateway.upstream import new_client
from upheld_api.observing import Observer, Tracing
from upheld_api.waiting import Changes

_SHUTDOWN_SECONDS = 20


def create_app(runtime: Runtime) -> FastAPI:
    """The API, with the `router` of every module in `routes`."""
    changes, providers = Changes(runtime.settings.secret("redis_url")), new_client()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with changes.listening(), providers:
            yield
        await asyncio.to_thread(telemetry.flush)

    # FastAPI's documentation pages load scripts from another site, so only the OpenAPI document is served.
    app = FastAPI(
        title="Upheld",
        version=version("upheld"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.runtime, app.state.changes, app.state.providers = runtime, changes, providers
    app.add_middleware(Observer)
    app.add_middleware(Tracing)
    errors.install(app)
    for module in import_all("upheld_api.routes"):
        app.include_router(module.router)
    return app


class Server(uvicorn.Server):
    """Serves our app. When it is stopped, it finishes the requests and the streams in hand."""

    def __init__(self, app: FastAPI) -> None:
        self._changes: Changes = app.state.changes
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            # A proxy or a client that reuses a connection just as we close it sees an error, so outlast their 60 s.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            # Past this a message is refused unread, with the code 1009. The room lets us name the limit to a near miss.
            ws_max_size=2 * app.state.runtime.settings.max_request_bytes,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._changes.closing = True
        for server in self.servers:
            server.close()
        # Uvicorn closes WebSockets at once, which would cut off the answers that are being shown.
        until = time.monotonic() + _SHUTDOWN_SECONDS
        while self._changes.is_watched and not self.force_exit and time.monotonic() < until:
            await asyncio.sleep(0.1)
        await super().shutdown(sockets)


def serve(listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM."""
    runtime = Runtime(ServerSettings.load(), WIRING)
    runtime.check()
    logs.configure()
    server = Server(create_app(runtime))
    # What is loaded by now stays, and a collection that walked it would pause every request.
    gc.freeze()
    logs.log.info("api_started", address=listener.getsockname()[:2])
    server.run([listener])
