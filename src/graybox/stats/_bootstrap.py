"""A seeded cluster bootstrap whose intervals allow for few and uneven clusters."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from graybox.errors import InputError
from graybox.stats._statistic import Floats, Indices, Statistic, codes

_TAIL = 0.025
_DRAWS_AT_ONCE = 128  # keeps the working arrays in the processor's cache


@dataclass(frozen=True)
class Estimate:
    """A number with its 95% interval. None marks what the data cannot give."""

    estimate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Resampled:
    """A statistic on the data and on each draw. Subtracting two from one `Bootstrap` pairs their draws."""

    value: float
    draws: Floats
    effective_clusters: float

    def __sub__(self, other: "Resampled") -> "Resampled":
        clusters = min(self.effective_clusters, other.effective_clusters)
        return Resampled(self.value - other.value, self.draws - other.draws, clusters)

    def estimate(self) -> Estimate:
        if math.isnan(self.value):
            return Estimate(None, None, None)
        draws = self.draws[~np.isnan(self.draws)]
        clusters = self.effective_clusters
        if clusters < 2 or not len(draws):
            return Estimate(self.value, None, None)
        tail = special.ndtr(math.sqrt(clusters / (clusters - 1)) * special.stdtrit(clusters - 1, _TAIL))
        low, high = np.quantile(draws, [tail, 1 - tail])
        return Estimate(self.value, float(low), float(high))


def _cluster_counts(clusters: int, draws: int, stream: str) -> NDArray[np.int32]:
    """How often each cluster is picked in each draw, with shape (clusters, draws).

    NumPy may change what its generators give for a seed. SHAKE-256 is a standard and cannot change.
    """
    counts = np.empty((clusters, draws), dtype=np.int32)
    for draw in range(draws):
        words = np.frombuffer(hashlib.shake_256(f"{stream}:{draw}".encode()).digest(8 * clusters), "<u8")
        counts[:, draw] = np.bincount((words % np.uint64(clusters)).astype(np.intp), minlength=clusters)
    return counts


def _effective_clusters(cluster_of_row: Indices) -> float:
    """Kish's count: how many clusters of one size would hold as much information."""
    sizes = np.bincount(cluster_of_row)
    return float(sizes.sum() ** 2 / np.square(sizes).sum()) if len(sizes) else 0.0


class Bootstrap:
    """Draws of whole clusters, shared by every statistic that is resampled with them.

    `clusters` holds one column of names, or several crossed ones. Each is resampled on its own, and a
    row's weight is the product of its clusters' counts.
    """

    def __init__(self, clusters: Sequence[ArrayLike], *, seed: int, draws: int = 2000) -> None:
        shapes = {np.shape(column) for column in clusters}
        if len(shapes) != 1 or len(shapes.pop()) != 1:
            raise InputError("clusters must be a list of one or more columns of one length")
        if draws < 1:
            raise InputError(f"a bootstrap needs at least one draw, not {draws}")
        self._factors = np.array([codes(column) for column in clusters])
        self._cells, cell_of_row = np.unique(self._factors, axis=1, return_inverse=True)
        self._cell_of_row: Indices = cell_of_row.reshape(-1)
        self._draws = draws
        self._counts = [
            _cluster_counts(int(factor.max(initial=0)) + 1, draws, f"{seed}:{place}")
            for place, factor in enumerate(self._factors)
        ]

    def _weights(self, start: int) -> Floats:
        picked = slice(start, start + _DRAWS_AT_ONCE)
        factors = [counts[cells, picked] for counts, cells in zip(self._counts, self._cells, strict=True)]
        weights: Floats = np.prod(factors, axis=0, dtype=np.float64)
        return weights

    def resample(self, statistic: Statistic, rows: ArrayLike | None = None) -> Resampled:
        """Resample a statistic of all rows, or of those that the mask `rows` picks."""
        picked = slice(None) if rows is None else np.asarray(rows, dtype=bool)
        cell_of_row = self._cell_of_row[picked]
        if len(cell_of_row) != statistic.rows:
            raise InputError(f"the statistic has {statistic.rows} rows but the clusters {len(cell_of_row)}")
        value = statistic.value()
        if math.isnan(value):
            return Resampled(value, np.full(self._draws, np.nan), 0.0)
        weighted = statistic.prepare(cell_of_row, self._cells.shape[1])
        draws = [weighted(self._weights(start)) for start in range(0, self._draws, _DRAWS_AT_ONCE)]
        clusters = min(
            _effective_clusters(factor[picked][sample])
            for factor in self._factors
            for sample in statistic.samples()
        )
        return Resampled(value, np.concatenate(draws), clusters)
