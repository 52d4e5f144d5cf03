"""What the API accepts and shows for streams."""

from typing import Literal

from upheld.service.verifications.views import VerificationBody


class StreamBody(VerificationBody):
    """A case whose answer is yet to come."""

    answer: Literal[""] = ""
