"""Prints the API's OpenAPI document, from which the dashboard's types are generated. It connects to nothing."""

import json

from upheld.queue.runtime import Runtime
from upheld.server.settings import ServerSettings
from upheld.service.wiring import WIRING
from upheld_api.app import create_app

settings = ServerSettings(_env_file=None, database_url="postgresql://unused/unused", redis_url="redis://unused")
print(json.dumps(create_app(Runtime(settings, WIRING)).openapi()))
