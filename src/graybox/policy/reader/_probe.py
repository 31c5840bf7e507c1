"""The two trained parts that ship: which conditions govern a tool, and a readout of the judge's state."""

from dataclasses import dataclass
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
    scope_weights: Vectors
    # One row for "the facts show that it is true", and one for "false".
    state_weights: Vectors

    def scope(self, features: Vectors) -> Vectors:
        return _logistic(self.scope_weights, features)

    def true_and_false(self, state: Vectors) -> tuple[float, float]:
        chances = _logistic(self.state_weights, state)
        true, false = chances / max(1, chances.sum())
        return float(true), float(false)

    def save(self, path: Path) -> None:
        weights = {"scope": self.scope_weights, "state": self.state_weights}
        arrays = {name: np.ascontiguousarray(it, np.float32) for name, it in weights.items()}
        write_bytes(path, save(arrays, {"judge": self.judge}))


@cache
def shipped_probe() -> Probe:
    with safe_open(PROBE_FILE, "numpy") as file:
        return Probe(file.metadata()["judge"], file.get_tensor("scope"), file.get_tensor("state"))


def _logistic(weights: Vectors, inputs: Vectors) -> Vectors:
    chances: Vectors = (1 + np.tanh((inputs @ weights[..., :-1].T + weights[..., -1]) / 2)) / 2
    return chances
