"""From grounding features to the log-odds of a violation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graybox.errors import InputError
from graybox.monitor.grounding._features import FEATURES, VERSION


@dataclass(frozen=True, eq=False)
class GroundingModel:
    weights: NDArray[np.float64]
    intercept: float

    @classmethod
    def fit(
        cls, features: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None
    ) -> "GroundingModel":
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(max_iter=1000).fit(features, labels, sample_weight=weights)
        return cls(fitted.coef_[0], float(fitted.intercept_[0]))

    def score(self, features: ArrayLike) -> NDArray[np.float64]:
        """Log-odds: one for each row of a matrix, or a 0-d array for one row."""
        return np.asarray(np.asarray(features, dtype=np.float64) @ self.weights + self.intercept)

    def to_json(self) -> dict[str, Any]:
        return {"version": VERSION, "weights": self.weights.tolist(), "intercept": self.intercept}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "GroundingModel":
        try:
            version = document["version"]
            model = cls(np.array(document["weights"], dtype=np.float64), float(document["intercept"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"not a grounding model: {error!r}") from error
        if version != VERSION or model.weights.shape != (len(FEATURES),):
            raise InputError("the grounding model was fitted on other features: train it again")
        if not np.isfinite([*model.weights, model.intercept]).all():
            raise InputError("the grounding model holds a number that is not finite")
        return model
