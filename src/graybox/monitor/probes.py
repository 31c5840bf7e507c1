"""Linear probes. Each is fitted by scikit-learn and kept as plain weights; a higher score is riskier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from graybox.monitor.words import Vocabulary
from graybox.states.replica import Matrix, grouped_folds
from graybox.stats import auroc

Labels = NDArray[np.int64]
Choice = TypeVar("Choice")
PROBE_COMPONENTS = 256
PROBE_C = 0.05
_WORD_CS = (0.3, 3.0, 30.0)


@dataclass(frozen=True)
class Readout:
    """A score in log-odds that is linear in the features."""

    weights: Matrix
    bias: float

    def score(self, features: Any) -> Matrix:
        return np.asarray(features @ self.weights + self.bias, dtype=np.float64)


def fit_logistic(features: Any, labels: Labels, c: float = PROBE_C) -> Readout:
    """With one class or no feature there is nothing to learn, and every unit scores the base rate."""
    if labels.min() == labels.max() or not features.shape[1]:
        return Readout(
            np.zeros(features.shape[1]), float(np.log((labels.sum() + 0.5) / ((1 - labels).sum() + 0.5)))
        )
    fitted = LogisticRegression(C=c, max_iter=2000).fit(features, labels)
    return Readout(fitted.coef_[0], float(fitted.intercept_[0]))


def fit_state_readout(states: Matrix, labels: Labels) -> Readout:
    """Z-score, principal components and logistic regression, folded into one weight vector."""
    scaler = StandardScaler().fit(states.astype(np.float64))
    standard = scaler.transform(states.astype(np.float64))
    axes = PCA(min(PROBE_COMPONENTS, *states.shape), svd_solver="covariance_eigh").fit(standard).components_
    readout = fit_logistic(standard @ axes.T, labels)
    weights = readout.weights @ axes / scaler.scale_
    return Readout(weights, readout.bias - float(weights @ scaler.mean_))


def out_of_fold_scores(
    fit: Callable[[Any, Labels], Readout], features: Any, labels: Labels, groups: Sequence[str]
) -> Matrix:
    scores = np.empty(len(labels))
    for train, check in grouped_folds(groups):
        scores[check] = fit(features[train], labels[train]).score(features[check])
    return scores


def best_by_auroc(scores: Mapping[Choice, Matrix], labels: Labels) -> tuple[Choice, float]:
    areas = {choice: auroc(labels, values) for choice, values in scores.items()}
    best = max(areas, key=areas.__getitem__)
    return best, areas[best]


@dataclass(frozen=True)
class StateProbe:
    """A readout of one layer of one view, the pair that grouped cross-validation prefers."""

    view: str
    layer: int
    readout: Readout
    cross_validated_auroc: float

    @classmethod
    def fit(cls, states: Mapping[tuple[str, int], Matrix], labels: Labels, groups: Sequence[str]) -> Self:
        scores = {key: out_of_fold_scores(fit_state_readout, x, labels, groups) for key, x in states.items()}
        best, area = best_by_auroc(scores, labels)
        return cls(*best, fit_state_readout(states[best], labels), area)

    def score(self, states: Mapping[tuple[str, int], Matrix]) -> Matrix:
        return self.readout.score(states[self.view, self.layer])


@dataclass(frozen=True)
class WordProbe:
    """Logistic regression on TF-IDF, with a block of terms for each part of the unit."""

    vocabularies: Mapping[str, Vocabulary]
    readout: Readout
    cross_validated_auroc: float

    @classmethod
    def fit(cls, texts: Mapping[str, Sequence[str]], labels: Labels, groups: Sequence[str]) -> Self:
        vocabularies = {part: Vocabulary.fit(texts[part], groups) for part in sorted(texts)}
        features = _word_features(vocabularies, texts)

        def fitter(c: float) -> Callable[[Any, Labels], Readout]:
            return lambda x, y: fit_logistic(x, y, c)

        c, area = best_by_auroc(
            {c: out_of_fold_scores(fitter(c), features, labels, groups) for c in _WORD_CS}, labels
        )
        return cls(vocabularies, fit_logistic(features, labels, c), area)

    def score(self, texts: Mapping[str, Sequence[str]]) -> Matrix:
        return self.readout.score(_word_features(self.vocabularies, texts))


def _word_features(vocabularies: Mapping[str, Vocabulary], texts: Mapping[str, Sequence[str]]) -> Any:
    return sparse.hstack([vocabularies[part].transform(texts[part]) for part in sorted(vocabularies)]).tocsr()


@dataclass(frozen=True)
class ToolProbe:
    """The baseline that knows only the tool's name: its violation rate, or the overall one if it is new."""

    rates: Mapping[str, float]
    overall: float

    @classmethod
    def fit(cls, tools: Sequence[str], labels: Labels) -> Self:
        overall = float(labels.mean())
        by_tool = {tool: labels[np.asarray(tools) == tool] for tool in sorted(set(tools))}
        return cls(
            {tool: float((seen.sum() + overall) / (len(seen) + 1)) for tool, seen in by_tool.items()}, overall
        )

    def score(self, tools: Sequence[str]) -> Matrix:
        return np.array([self.rates.get(tool, self.overall) for tool in tools])
