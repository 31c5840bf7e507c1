"""Logistic regression on a matrix that exists only as its products with vectors."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from graybox.monitor._fields import Floats

_MOST_STEPS = 200
_STEPS_REMEMBERED = 8
_SMALL_GAIN = 0.01


class Design(Protocol):
    def times(self, weights: Floats) -> Floats: ...

    def transposed_times(self, values: Floats) -> Floats: ...


def log_losses(labels: Floats, log_odds: Floats) -> Floats:
    return np.asarray(np.logaddexp(0, log_odds) - labels * log_odds)


def minimise_log_loss(
    design: Design, labels: Floats, train: NDArray[np.bool_], penalty: float
) -> tuple[Floats, float]:
    """Ridge-penalised weights and a bias, by L-BFGS.

    Scores are linear in a step's length, so each step costs two products however its length is found.
    SciPy's solver would spend more time on itself than on those.
    """
    # The bias stays at the base rate; common terms can do its work, and leaving it out speeds the descent.
    bias = float(np.log((labels[train].sum() + 0.5) / ((1 - labels[train]).sum() + 0.5)))
    scores = np.full(len(labels), bias)
    gradient = design.transposed_times(train * (expit(scores) - labels))
    weights = np.zeros_like(gradient)
    loss = log_losses(labels[train], scores[train]).sum()
    memory: list[tuple[Floats, Floats, float]] = []
    for _ in range(_MOST_STEPS):
        direction = _descent(gradient, memory)
        if direction @ gradient > -1e-12:
            break
        moved = design.times(direction)
        length = 2.0
        while True:
            length /= 2
            new_weights, new_scores = weights + length * direction, scores + length * moved
            new_loss = log_losses(labels[train], new_scores[train]).sum()
            new_loss += penalty / 2 * new_weights @ new_weights
            if new_loss <= loss + 1e-4 * length * (direction @ gradient):
                break
        new_gradient = design.transposed_times(train * (expit(new_scores) - labels)) + penalty * new_weights
        step, change, gain = new_weights - weights, new_gradient - gradient, loss - new_loss
        weights, scores, gradient, loss = new_weights, new_scores, new_gradient, new_loss
        # The penalty makes the loss strongly convex, which bounds what is left to gain.
        if gain <= 0 or gradient @ gradient / (2 * penalty) < _SMALL_GAIN * loss:
            break
        memory = [*memory[1 - _STEPS_REMEMBERED :], (step, change, float(step @ change))]
    return weights, bias


def _descent(gradient: Floats, memory: list[tuple[Floats, Floats, float]]) -> Floats:
    direction = -gradient
    shares = []
    for step, change, curvature in reversed(memory):
        shares.append(step @ direction / curvature)
        direction -= shares[-1] * change
    if memory:
        direction *= memory[-1][2] / (memory[-1][1] @ memory[-1][1])
    for (step, change, curvature), share in zip(memory, reversed(shares), strict=True):
        direction += (share - change @ direction / curvature) * step
    return direction
