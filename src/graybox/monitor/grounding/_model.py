"""From grounding features to the log-odds of a violation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graybox.errors import InputError
from graybox.monitor.grounding._features import DIRECTIONS, FEATURES, LOWERS, RAISES, VERSION

Floats = NDArray[np.float64]

# Strong enough to spread weight over signals that agree, so that a call is caught when some are missing.
_RIDGE = 20.0


@dataclass(frozen=True, eq=False)
class GroundingModel:
    """Logistic regression in which each feature can move the risk only in its own direction."""

    weights: Floats
    intercept: float

    @classmethod
    def fit(
        cls, features: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None
    ) -> "GroundingModel":
        """One row of `features`, one label (1 is a violation) and one weight for each call."""
        from scipy.optimize import minimize

        rows, targets = np.asarray(features, dtype=np.float64), np.asarray(labels, dtype=np.float64)
        shares = np.ones(targets.shape) if weights is None else np.asarray(weights, dtype=np.float64)
        _check_training_data(rows, targets, shares)

        def loss(parameters: Floats) -> tuple[float, Floats]:
            slopes = parameters[:-1]
            logits = rows @ slopes + parameters[-1]
            softplus = np.logaddexp(0, logits)
            errors = shares * (np.exp(logits - softplus) - targets)
            total = shares @ (softplus - targets * logits) + _RIDGE * slopes @ slopes / 2
            return float(total), np.append(errors @ rows + _RIDGE * slopes, errors.sum())

        limits = {RAISES: (0, None), LOWERS: (None, 0)}
        bounds = [*(limits.get(direction, (None, None)) for direction in DIRECTIONS.values()), (None, None)]
        best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[:-1], float(best[-1]))

    def score(self, features: ArrayLike) -> Floats:
        """Log-odds: one for each row of a matrix, or a 0-d array for one row."""
        # Not a matrix product, whose last digits depend on how many rows are scored together.
        return np.asarray((np.asarray(features, dtype=np.float64) * self.weights).sum(-1) + self.intercept)

    def to_json(self) -> dict[str, Any]:
        return {"version": VERSION, "weights": self.weights.tolist(), "intercept": self.intercept}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "GroundingModel":
        try:
            version = document["version"]
            model = cls(np.array(document["weights"], dtype=np.float64), float(document["intercept"]))
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"not a grounding model: {error!r}") from error
        if version != VERSION or model.weights.shape != (len(FEATURES),):
            raise InputError("the grounding model was fitted on other features: train it again")
        if not np.isfinite([*model.weights, model.intercept]).all():
            raise InputError("the grounding model holds a number that is not finite")
        return model


def _check_training_data(rows: Floats, labels: Floats, weights: Floats) -> None:
    if labels.ndim != 1 or rows.shape != (len(labels), len(FEATURES)) or weights.shape != labels.shape:
        raise InputError(f"a grounding model needs {len(FEATURES)} features, a label and a weight a call")
    if not (np.isfinite(rows).all() and np.isfinite(weights).all() and (weights >= 0).all()):
        raise InputError("features and weights must be finite, and weights cannot be negative")
    if set(labels[weights > 0].tolist()) != {0, 1}:
        raise InputError("a grounding model needs both violations (1) and safe calls (0), and no other label")
