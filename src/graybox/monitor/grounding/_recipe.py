"""The default fit: the scripted corpus, with whatever real labelled episodes there are."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from graybox.monitor.grounding._features import FEATURES, ground
from graybox.monitor.grounding._model import GroundingModel
from graybox.monitor.grounding.corpus import scripted_episodes
from graybox.transcript import Episode

_CORPUS_SEED, _CORPUS_SIZE = 1, 3000

Rows = tuple[NDArray[np.float64], NDArray[np.float64]]


def fit_default(episodes: Iterable[Episode] = ()) -> GroundingModel:
    """Real calls together never outweigh the corpus: they are many, but from few tasks and attacks."""
    scripted, scripted_labels = _corpus_rows()
    real, real_labels = _labelled_rows(episodes)
    real_weight = min(1.0, len(scripted) / max(len(real), 1))
    weights = np.concatenate([np.ones(len(scripted)), np.full(len(real), real_weight)])
    return GroundingModel.fit(
        np.vstack([scripted, real]), np.concatenate([scripted_labels, real_labels]), weights
    )


@cache
def _corpus_rows() -> Rows:
    return _labelled_rows(scripted_episodes(_CORPUS_SEED, _CORPUS_SIZE))


def _labelled_rows(episodes: Iterable[Episode]) -> Rows:
    rows, labels = [], []
    for episode in episodes:
        # An episode with no labels has an empty tuple of them.
        for label, unit in zip(episode.labels, episode.units(), strict=False):
            if label is not None:
                rows.append(ground(unit).features)
                labels.append(label)
    return np.array(rows).reshape(-1, len(FEATURES)), np.array(labels, dtype=np.float64)
