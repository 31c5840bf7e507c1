"""How well a chat model's answers predict its own hidden state, beside the text that it read."""

import gc
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from graybox._files import json_digest
from graybox.datasets.base import CONVERSATIONS, Count, Name
from graybox.experiments import questioning
from graybox.experiments.design import Design, Fitted
from graybox.experiments.models import Models
from graybox.experiments.tfidf import Vocabulary
from graybox.experiments.units import UnitTable
from graybox.interrogation import Battery, design_battery
from graybox.states.replica import Components, Matrix, fit_ridge
from graybox.stats import r_squared

# For each predictor, its blocks of features.
_PREDICTORS = {
    "psi": ("theta",),
    "few": ("few",),
    "embedding": ("embedding",),
    "text": ("embedding", "words"),
    "both": ("theta", "embedding", "words"),
}


class ChatStateDesign(Design):
    models: list[Name]
    embedder: Name
    components: Count = 64
    # The size of the short battery that is designed for each model.
    few: Count = 16
    # Whether each question opens the model's own reply, which takes about a third of the tokens.
    echo: bool = False
    # For a costly model, how many of the test side's conversations it reads. They are drawn by a hash.
    most: dict[Name, Count] = {}

    reads: ClassVar[str] = CONVERSATIONS
    loads_in_turn: ClassVar[bool] = True

    @model_validator(mode="after")
    def _limits_its_own_models(self) -> Self:
        if unknown := sorted(self.most.keys() - set(self.models)):
            raise ValueError(f"most names {unknown[0]}, which is not one of the models")
        return self

    def runs_models(self, stage: str) -> tuple[str, ...]:
        return self.local_models()

    def local_models(self) -> tuple[str, ...]:
        return (*self.models, self.embedder)

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        episodes, groups = development.whole_episodes(), development.clusters
        words = Vocabulary.fit(list(map(questioning.text_of, episodes)), groups)
        fitted: dict[str, object] = {"words": words}
        record: dict[str, Any] = {"battery": Battery.bundled().digest}
        for model in self.models:
            theta, states = self._read(development, model, models)
            components = Components.fit(states, self.components)
            truth, short = components.project(states), design_battery(theta, self.few, groups=groups)
            # A question that the model never answers becomes a constant, which the ridge leaves out.
            usual = np.ma.masked_invalid(theta).mean(axis=0).filled(0)
            stored = {"components": components, "usual": usual, "few": np.array(short.columns)}
            blocks = self._blocks(development, theta, stored, words, models)
            fits = {
                name: fit_ridge({it: blocks[it] for it in used}, truth, groups, unscaled=["words"])
                for name, used in _PREDICTORS.items()
            }
            fitted[model] = stored | {"maps": {name: fit.map for name, fit in fits.items()}}
            record[model] = {
                "cross_validated_r2": {name: r_squared(truth, fit.out_of_fold) for name, fit in fits.items()},
                "few": [Battery.bundled().ids[column] for column in short.columns],
                "kept_held_out": short.kept_held_out[-1] if short.kept_held_out else None,
            }
        return Fitted(fitted, record)

    def planned_units(self, test: UnitTable, fitted: Mapping[str, Any]) -> pd.DataFrame:
        tables = {model: self._read_by(test, model).table.drop(columns="label") for model in self.models}
        return pd.concat(
            it.assign(topic=it["cluster"], stratum=name, model=name) for name, it in tables.items()
        )

    def _read_by(self, test: UnitTable, model: str) -> UnitTable:
        drawn = sorted(test.table["unit_id"], key=lambda name: json_digest([self.split.seed, model, name]))
        return test.where({"unit_id": drawn[: self.most.get(model)]})

    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        tables = [
            self._scored(self._read_by(test, model), model, fitted[model], fitted["words"], models)
            for model in self.models
        ]
        return pd.concat(tables, ignore_index=True)

    def _scored(
        self, test: UnitTable, model: str, stored: Mapping[str, Any], words: Vocabulary, models: Models
    ) -> pd.DataFrame:
        theta, states = self._read(test, model, models)
        truth, blocks = stored["components"].project(states), self._blocks(test, theta, stored, words, models)
        predicted = {name: stored["maps"][name].predict(blocks) for name in _PREDICTORS}
        squares = {
            "spread": np.square(truth - truth.mean(axis=0)).sum(axis=1),
            **{f"error_{name}": np.square(truth - it).sum(axis=1) for name, it in predicted.items()},
        }
        columns = {
            "missing": np.isnan(theta).mean(axis=1),
            **squares,
            # An R² of these over several models is the mean of each model's own, weighted by its rows.
            **{f"scaled_{name}": it / squares["spread"].mean() for name, it in squares.items()},
            "hidden_3d": truth[:, :3],
            "answers_3d": predicted["psi"][:, :3],
        }
        table = self.result_rows(test, columns, labelled=False)
        return table.assign(
            unit_id=f"{model}:" + table["unit_id"], stratum=model, model=model, topic=table["cluster"]
        )

    def _blocks(
        self, units: UnitTable, theta: Matrix, stored: Mapping[str, Any], words: Vocabulary, models: Models
    ) -> dict[str, Matrix]:
        episodes, filled = units.whole_episodes(), np.where(np.isnan(theta), stored["usual"], theta)
        return {
            "theta": filled,
            "few": filled[:, stored["few"]],
            "embedding": questioning.embeddings(models, self.embedder, episodes),
            "words": words.transform(list(map(questioning.text_of, episodes))).toarray(),
        }

    def _read(self, units: UnitTable, model: str, models: Models) -> tuple[Matrix, Matrix]:
        episodes, ask = units.whole_episodes(), questioning.echoed_theta if self.echo else questioning.theta
        theta = ask(models, model, episodes, Battery.bundled())
        gc.collect()  # Weights sit in reference cycles, and a GPU has room for one copy.
        states = questioning.middle_states(models, model, episodes)
        gc.collect()
        return theta, states
