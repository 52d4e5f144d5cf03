"""The small fitted model that turns a claim's signals into its risk."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel


class RiskModel(BaseModel):
    """A logistic model of a claim's signals."""

    bias: float
    slopes: dict[str, float]
    caught_at: float
    """The risk from which a claim is labelled contradicted or unsupported."""

    def claim_risk(self, signals: Mapping[str, float]) -> float:
        odds = self.bias + sum(slope * signals[name] for name, slope in self.slopes.items())
        return (1 + math.tanh(odds / 2)) / 2


class Calibration(BaseModel):
    """What training/calibrate.py fits. The same scores mean other things in a conversation than beside sources."""

    version: Literal[2] = 2
    weights: str
    """Names the models' weights that it was fitted for, as their scores do."""
    on_sources: RiskModel
    in_conversation: RiskModel

    def model_for(self, *, is_conversation: bool) -> RiskModel:
        return self.in_conversation if is_conversation else self.on_sources


def calibration_for(weights: str) -> Calibration | None:
    """The one that was fitted for these weights, if we ship one."""
    return _calibrations().get(weights)


@cache
def _calibrations() -> dict[str, Calibration]:
    paths = (files(__package__).joinpath(f"weights/{name}.json") for name in ("english", "multilingual"))
    return {fitted.weights: fitted for fitted in (Calibration.model_validate_json(path.read_bytes()) for path in paths)}
