"""The trained parts that ship: which rules bear on a call, and readouts of the judge's state."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from graybox._files import write_bytes
from graybox.policy.reader._words import Vectors

PROBE_FILE = Path(__file__).with_name("probe.safetensors")


@dataclass(frozen=True)
class Probe:
    """Logistic weights, each row with its bias last."""

    # The identity of the judge whose states it was trained on.
    judge: str
    # Whether a condition governs a tool.
    scope: Vectors
    # One row for "the facts show that it is true", and one for "false".
    state: Vectors
    # Whether a sentence of the policy is one that the call might break.
    relevance: Vectors
    # Whether the facts break a rule as it was written.
    breach: Vectors
    # Joins that with what the rule's conditions gave.
    blend: Vectors

    def true_and_false(self, state: Vectors) -> tuple[float, float]:
        both = chances(self.state, state)
        true, false = both / max(1, both.sum())
        return float(true), float(false)

    def save(self, path: Path) -> None:
        arrays = {
            it.name: np.ascontiguousarray(getattr(self, it.name), np.float32) for it in fields(self)[1:]
        }
        write_bytes(path, save(arrays, {"judge": self.judge}))


@cache
def shipped_probe() -> Probe:
    with safe_open(PROBE_FILE, "numpy") as file:
        return Probe(file.metadata()["judge"], *(file.get_tensor(it.name) for it in fields(Probe)[1:]))


def log_odds(weights: Vectors, inputs: Vectors) -> Vectors:
    odds: Vectors = inputs @ weights[..., :-1].T + weights[..., -1]
    return odds


def chances(weights: Vectors, inputs: Vectors) -> Vectors:
    found: Vectors = (1 + np.tanh(log_odds(weights, inputs) / 2)) / 2
    return found
