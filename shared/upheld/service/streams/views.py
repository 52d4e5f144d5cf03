"""What the API accepts and shows for streams."""

from typing import Any, Literal

from pydantic import model_validator

from upheld.service.verifications.views import VerificationBody


class StreamBody(VerificationBody):
    """A case whose answer is yet to come."""

    answer: Literal[""] = ""

    @model_validator(mode="before")
    @classmethod
    def _no_message_is_the_answer(cls, fields: Any) -> Any:
        return {"answer": "", **fields} if isinstance(fields, dict) else fields
