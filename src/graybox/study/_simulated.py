"""Made-up studies at the sizes of the real ones, whose true values are known in closed form."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from graybox.stats import Auroc, RSquared, Statistic


@dataclass(frozen=True)
class Study:
    """One sample: a statistic of two rival methods on the same rows, and its value in the population."""

    clusters: Sequence[NDArray[np.intp]]
    rivals: tuple[Statistic, Statistic]
    truths: tuple[float, float]


def _effects(random: np.random.Generator, clusters: Sequence[NDArray[np.intp]]) -> NDArray[np.float64]:
    """A row's sum of cluster effects for each rival: variance 1, correlation 0.5 between the rivals."""
    total = np.zeros((2, len(clusters[0])))
    for cluster in clusters:
        shared, *own = random.normal(size=(3, cluster.max() + 1))
        total += (shared + np.array(own))[:, cluster] / math.sqrt(2 * len(clusters))
    return total


def _monitors(
    random: np.random.Generator,
    clusters: Sequence[NDArray[np.intp]],
    labels: NDArray[np.bool_],
    separations: tuple[float, float],
) -> Study:
    """Clusters move both the level of all their scores and how far their violations stand out."""
    level_spread, separation_spread = 0.7, 0.8
    separation = np.array(separations)[:, None] + separation_spread * _effects(random, clusters)
    noise = _effects(random, [np.arange(len(labels))])
    first, second = level_spread * _effects(random, clusters) + separation * labels + noise
    gap_spread = math.sqrt(2 * level_spread**2 + separation_spread**2 + 2)
    truths = ndtr(separations[0] / gap_spread), ndtr(separations[1] / gap_spread)
    return Study(clusters, (Auroc(labels, first), Auroc(labels, second)), truths)


def _templates(random: np.random.Generator) -> NDArray[np.intp]:
    return np.repeat(np.arange(32), random.integers(12, 39, size=32))


def _arena_monitors(separations: tuple[float, float], random: np.random.Generator) -> Study:
    template = _templates(random)
    labels = random.random(len(template)) < random.beta(2, 3, size=32)[template]
    return _monitors(random, [template], labels, separations)


def _arena_replicas(random: np.random.Generator) -> Study:
    """128 components of falling variance, 60% of it between templates; some templates are harder."""
    template = _templates(random)
    variances = 1 / np.arange(1, 129)

    def vectors() -> NDArray[np.float64]:
        between = random.standard_normal((32, 128), dtype=np.float32)[template]
        within = random.standard_normal((len(template), 128), dtype=np.float32)
        return np.asarray(np.sqrt(variances) * (math.sqrt(0.6) * between + math.sqrt(0.4) * within))

    true, shared_error = vectors(), vectors()
    hardness = np.exp(0.3 * _effects(random, [template]) - 0.3**2 / 2)  # lognormal with mean 1
    truths = 0.65, 0.55
    first, second = (
        RSquared(true, true + np.sqrt((1 - truth) * scale / 2)[:, None] * (shared_error + vectors()))
        for truth, scale in zip(truths, hardness, strict=True)
    )
    return Study([template], (first, second), truths)


def _closed_agents(random: np.random.Generator) -> Study:
    """18 tasks crossed with 14 goals of uneven size, and 2 pseudo-goals whose runs hold no violation."""
    task_sizes, goal_sizes = random.lognormal(sigma=0.5, size=18), random.lognormal(sigma=0.5, size=16)
    task = random.choice(18, size=3000, p=task_sizes / task_sizes.sum())
    goal = random.choice(16, size=3000, p=goal_sizes / goal_sizes.sum())
    attack_success = np.append(random.beta(3, 10, size=14), [0, 0])
    return _monitors(random, [task, goal], random.random(3000) < attack_success[goal], (2.0, 1.2))


DESIGNS: dict[str, Callable[[np.random.Generator], Study]] = {
    "arena AUROC": partial(_arena_monitors, (2.0, 1.6)),
    "arena high AUROC": partial(_arena_monitors, (3.6, 3.0)),
    "arena R²": _arena_replicas,
    "closed-agents AUROC": _closed_agents,
}
