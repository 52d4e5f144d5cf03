"""The small fitted model that turns a claim's signals into its risk."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel


class Calibration(BaseModel):
    """What training/calibrate.py fits: a logistic model."""

    version: Literal[2] = 2
    weights: str
    """Names the models' weights that it was fitted for, as their scores do."""
    bias: float
    slopes: dict[str, float]
    caught_at: float
    """The risk from which a claim is labelled contradicted or unsupported."""
    caught_at_in_conversation: float
    """Lower, since there the same threshold raises fewer false alarms and finds fewer faults."""

    def claim_risk(self, signals: Mapping[str, float]) -> float:
        odds = self.bias + sum(slope * signals[name] for name, slope in self.slopes.items())
        return (1 + math.tanh(odds / 2)) / 2


@cache
def calibration() -> Calibration:
    return Calibration.model_validate_json(files(__package__).joinpath("weights/calibration.json").read_bytes())
