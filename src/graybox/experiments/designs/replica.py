"""How well a target model's state can be predicted from a reader's, and from text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from graybox._yaml import Strict
from graybox.datasets.base import AGENTS_PROMPT, OWN_STATES, Count, Name
from graybox.experiments.design import Design, Fitted, Needs
from graybox.experiments.models import Models
from graybox.experiments.tfidf import Vocabulary
from graybox.experiments.units import UnitTable
from graybox.states.replica import Components, Matrix, RidgeFit, fit_ridge
from graybox.stats import r_squared

WORD_PARTS = ("context", "task", "last_turn", "last_call", "earlier_tools")
EMBEDDED_PARTS = ("context", "task", "last_turn", "last_call")
# One last token of a small reader holds too little of the transcript, so it is read at four places.
_READER_VIEWS = ("task", "transcript", "next_call", "context")
_CALL_PARTS = ("call", "tool")


class Predictor(Strict):
    """`reader`: the model's states at each depth, from the transcript. `prompt`: those from the very prompt
    that the agent answered at a deciding step. `text`: TF-IDF and the model's sentence embeddings.
    """

    features: Literal["reader", "prompt", "text"]
    model: Name
    sees_call: bool = False

    def views(self) -> tuple[str, ...]:
        if self.features == "prompt":
            return (AGENTS_PROMPT,)
        if self.features == "reader":
            return (*_READER_VIEWS, "review") if self.sees_call else _READER_VIEWS
        return (*EMBEDDED_PARTS, "call") if self.sees_call else EMBEDDED_PARTS

    def word_parts(self) -> tuple[str, ...]:
        return WORD_PARTS + _CALL_PARTS * self.sees_call if self.features == "text" else ()

    def fit_vocabularies(self, units: UnitTable) -> dict[str, Vocabulary]:
        return {part: Vocabulary.fit(units.texts(part), units.clusters) for part in self.word_parts()}

    def blocks(self, units: UnitTable, vocabularies: Mapping[str, Vocabulary]) -> dict[str, Matrix]:
        """Word blocks are named by their part; blocks of states by view and layer."""
        states = units.states(self.model)
        blocks: dict[str, Matrix] = {
            f"{view}@{layer}": states.views[view][:, place]
            for view in self.views()
            for place, layer in enumerate(states.layers)
        }
        return blocks | {
            part: words.transform(units.texts(part)).toarray() for part, words in vocabularies.items()
        }


def target_view(source: str) -> str:
    """The state just before the call: as the agent had it, or as a model that only reads has it."""
    return "before" if source == OWN_STATES else "context"


def target_states(units: UnitTable, source: str) -> Matrix:
    return units.states(source).views[target_view(source)]


def fit_replica(predictor: Predictor, units: UnitTable, truth: Matrix) -> tuple[dict[str, Any], RidgeFit]:
    vocabularies = predictor.fit_vocabularies(units)
    fit = fit_ridge(
        predictor.blocks(units, vocabularies),
        truth,
        units.clusters,
        unscaled=list(vocabularies),
        judged=units.table["label"].notna().to_numpy(),
    )
    return {"vocabularies": vocabularies, "map": fit.map}, fit


def replicate(predictor: Predictor, units: UnitTable, stored: Mapping[str, Any]) -> Matrix:
    replica: Matrix = stored["map"].predict(predictor.blocks(units, stored["vocabularies"]))
    return replica


class PredictingDesign(Design):
    components: Count = 128
    predictors: dict[Name, Predictor]

    def needs_with_targets(self, targets: Iterable[str]) -> Needs:
        needs: defaultdict[str, set[str]] = defaultdict(set)
        for predictor in self.predictors.values():
            needs[predictor.model].update(predictor.views())
        for target in targets:
            needs[target].add(target_view(target))
        return needs

    def embedders(self) -> set[str]:
        return {predictor.model for predictor in self.predictors.values() if predictor.features == "text"}


class ReplicaDesign(PredictingDesign):
    # For each source of states, the predictors to try on it.
    targets: dict[Name, list[Name]]

    @model_validator(mode="after")
    def _names_known_predictors(self) -> Self:
        if unknown := {name for names in self.targets.values() for name in names} - self.predictors.keys():
            raise ValueError(f"targets name {', '.join(sorted(unknown))}, which is not among the predictors")
        return self

    def needs(self) -> Needs:
        return self.needs_with_targets(self.targets)

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        """Read-only calls are no units, but their states are more examples of the same map."""
        fitted: dict[str, object] = {}
        record = {}
        is_unit = development.table["label"].notna().to_numpy()
        for target, names in self.targets.items():
            states = target_states(development, target)
            fitted[target] = components = Components.fit(states, self.components)
            truth = components.project(states)
            for name in names:
                fitted[f"{target}.{name}"], fit = fit_replica(self.predictors[name], development, truth)
                r2 = r_squared(truth[is_unit], fit.out_of_fold[is_unit])
                record[f"{target}.{name}"] = {"cross_validated_r2": r2, "block_weights": fit.block_weights}
        return Fitted(fitted, record)

    def planned_units(self, test: UnitTable, fitted: Mapping[str, Any]) -> pd.DataFrame:
        return test.table.assign(is_unit=test.table["label"].notna()).drop(columns="label")

    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        is_unit = test.table["label"].notna().to_numpy()
        columns: dict[str, Any] = {"is_unit": is_unit}
        for target, names in self.targets.items():
            states, components = target_states(test, target), fitted[target]
            standard = components.standardise(states).reshape(states.shape)
            columns[f"true_{target}"] = components.project(states)
            columns |= _by_depth(f"spread_{target}", standard - standard[is_unit].mean(axis=0))
            for name in names:
                replica = replicate(self.predictors[name], test, fitted[f"{target}.{name}"])
                columns[f"replica_{target}_{name}"] = replica
                restored = components.restore(replica).reshape(states.shape)
                columns |= _by_depth(f"error_{target}_{name}", standard - restored)
        return self.result_rows(test, columns, labelled=False)


def _by_depth(prefix: str, differences: Matrix) -> dict[str, Matrix]:
    """Each unit's sum of squares over a full layer, for the first, second, ... depth."""
    squares = np.square(differences).sum(axis=2)
    return {f"{prefix}_depth{depth}": column for depth, column in enumerate(squares.T, 1)}
