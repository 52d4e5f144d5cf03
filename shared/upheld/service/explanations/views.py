"""What the API accepts and shows for explanations."""

from upheld.domain.result import Decision, Result
from upheld.server.views import View


class Effect(View):
    decision: Decision
    """What this claim alone would do to the answer, under the policy that the job pinned."""
    why: str
    """Why it did not pass, in plain words. Empty if it did."""
    ruling: str
    """What a judge made of it. Empty if none was asked."""


class Explanation(View):
    result: Result
    effects: list[Effect]
    """One for each of the result's claims, in order."""
