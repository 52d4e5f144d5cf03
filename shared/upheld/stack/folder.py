"""The data folder of a local stack, and what it remembers between runs."""

import secrets
from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, Field, ValidationError

from upheld.errors import InputError, UpheldError, describe


def default_folder() -> Path:
    return user_data_path("upheld")


def _password() -> str:
    return secrets.token_hex(24)


def new_key() -> str:
    return f"upheld_{_password()}"


class State(BaseModel):
    """`stack.json`, which only its owner can read: the generated secrets, and the addresses of the latest run."""

    format: int = Field(default=1, le=1)
    api_key: str = Field(default_factory=new_key)
    operator_key: str = Field(default_factory=new_key)
    signing_key: str = Field(default_factory=_password)
    owner_password: str = Field(default_factory=_password)
    app_password: str = Field(default_factory=_password)
    redis_password: str = Field(default_factory=_password)
    flower_password: str = Field(default_factory=_password)
    url: str | None = None
    flower_url: str | None = None
    database_url: str | None = None
    owner_database_url: str | None = None
    redis_url: str | None = None

    @classmethod
    def read(cls, folder: Path) -> "State | None":
        """None if no stack has run in this folder."""
        path = folder / "stack.json"
        try:
            return cls.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError as error:
            raise InputError(f"{path} is damaged: {describe(error)}") from None

    def write(self, folder: Path) -> None:
        path = folder / "stack.json"
        try:
            write_private(path, self.model_dump_json(indent=2))
        except OSError as error:
            raise UpheldError(f"Cannot write {path}: {error.strerror}.") from None


def write_private(path: Path, text: str) -> None:
    """Replace a file, whole or not at all, with one that only its owner can read."""
    partial = path.with_suffix(".partial")
    partial.touch(mode=0o600)
    partial.write_text(text)
    partial.replace(path)
