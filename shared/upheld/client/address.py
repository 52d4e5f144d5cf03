"""Finds the service and a key for it."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Literal

import httpx2
from pydantic import SecretStr

from upheld.errors import InputError
from upheld.settings import Settings
from upheld.stack.folder import State, default_folder

KeyName = Literal["api_key", "operator_key"]


class ClientSettings(Settings):
    url: str | None = None
    """The API. By default, the one that `upheld up` runs in the data folder."""
    api_key: SecretStr | None = None
    operator_key: SecretStr | None = None
    data_dir: Path | None = None

    @property
    def folder(self) -> Path:
        return self.data_dir or default_folder()


@dataclass(frozen=True, slots=True)
class Address:
    url: httpx2.URL
    key: str = field(repr=False)

    @property
    def shown(self) -> str:
        """The URL for a message, without any password."""
        return str(self.url.copy_with(userinfo=b"")).rstrip("/")

    @property
    def is_local(self) -> bool:
        try:
            return ip_address(self.url.host).is_loopback
        except ValueError:
            return self.url.host == "localhost"


def find(url: str | None = None, key: str | None = None, key_name: KeyName = "api_key") -> Address:
    """What is given, else the settings, else the local stack, whose own keys go to no other address."""
    if not (url and key):
        url, key = _from_settings(url, key, key_name)
    if not (key := (key or "").strip()):
        raise InputError(f"Set UPHELD_{key_name.upper()} to a key of the service at UPHELD_URL.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("The key has a character that a request cannot carry.")
    return Address(_parse(url.strip()), key)


def _from_settings(url: str | None, key: str | None, key_name: KeyName) -> tuple[str, str | None]:
    """Fill in whichever was not given."""
    settings = ClientSettings.load()
    secret: SecretStr | None = getattr(settings, key_name)
    if secret and not key:
        key = secret.get_secret_value()
    url = url or settings.url
    if url is not None:
        return url, key
    state = State.read(settings.folder)
    if state is None or state.url is None:
        raise InputError(
            f"No stack has run in {settings.folder}. Run `upheld up`, or set UPHELD_URL or UPHELD_DATA_DIR."
        )
    return state.url, key or getattr(state, key_name)


def _parse(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.rstrip("/").removesuffix("/v1"))
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise InputError("The service's address (UPHELD_URL) starts with http:// or https://, and names a host.")
