"""Settings of the API and the workers, from `UPHELD_*` variables or a `.env` file."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import NoDecode

from upheld.domain.message import MAX_MESSAGES
from upheld.errors import WEB_ADDRESS, InputError
from upheld.server.errors import LimitError
from upheld.settings import Settings


def _split(value: Any) -> Any:
    return [item.strip().lower() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class ServerSettings(Settings):
    """docs/settings.md describes each of these."""

    database_url: SecretStr | None = None
    owner_database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    api_key: SecretStr | None = None
    operator_key: SecretStr | None = None
    signing_key: SecretStr | None = Field(default=None, min_length=32)
    flower_password: SecretStr | None = None
    flower_url: str | None = Field(default=None, pattern=WEB_ADDRESS)
    retired_public_keys: CommaSeparated = ()

    heartbeat_file: Path | None = None
    lease_seconds: PositiveFloat = 15
    max_attempts: PositiveInt = 3

    webhook_allowed_hosts: CommaSeparated = ()
    webhook_timeout_seconds: PositiveFloat = 15

    rate_limit: PositiveInt = 30_000
    max_backlog: PositiveInt = 10_000
    max_request_bytes: PositiveInt = 8 * 2**20
    max_batch_bytes: PositiveInt = 64 * 2**20
    max_gateway_bytes: PositiveInt = 32 * 2**20
    max_batch_cases: PositiveInt = 1_000
    max_answer_characters: PositiveInt = 50_000
    stream_idle_seconds: PositiveFloat = 120
    max_sources: PositiveInt = 1_000
    max_messages: int = Field(default=MAX_MESSAGES, ge=1, le=MAX_MESSAGES)
    max_source_characters: PositiveInt = 2_000_000
    max_collection_documents: PositiveInt = 5_000
    max_collection_characters: PositiveInt = 20_000_000
    max_metadata_bytes: PositiveInt = 16_384
    max_evaluation_bytes: PositiveInt = 512 * 2**20
    max_evaluation_cases: PositiveInt = 100_000
    max_evaluation_lines: PositiveInt = 10_000_000
    max_evaluation_tags: PositiveInt = 10_000
    max_calls: PositiveInt = 10_000
    max_webhooks: PositiveInt = 20
    max_json_values: PositiveInt = 500_000
    max_form_values: PositiveInt = 50_000
    # orjson, which stores requests, writes at most 254 levels.
    max_json_depth: int = Field(default=100, ge=10, le=200)

    def secret(self, name: str) -> str:
        """The value of a secret setting that this process cannot do without."""
        value: SecretStr | None = getattr(self, name)
        if value is None:
            raise InputError(f"Set UPHELD_{name.upper()}, or run everything on this machine with `upheld up`.")
        return value.get_secret_value()

    def check_limit(self, name: str, size: int, found: str) -> None:
        """Refuse a size past the setting `name`. `found` says what has that size, with `{}` for the number."""
        if size > (limit := getattr(self, name)):
            raise LimitError(found.format(f"{size:,}"), limit, name)
