"""A violation readout fitted on the agent's true states, then applied unchanged to replicas of them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from graybox.datasets.base import OWN_STATES
from graybox.experiments.design import Fitted, Needs
from graybox.experiments.designs.replica import PredictingDesign, fit_replica, replicate, target_states
from graybox.experiments.models import Models
from graybox.experiments.monitors.spec import scores_of
from graybox.experiments.units import UnitTable
from graybox.monitor.probes import ToolProbe, best_by_auroc, fit_logistic, out_of_fold_scores
from graybox.states.replica import Components, Matrix
from graybox.stats import auroc, grouped_folds

_CS = (5e-2, 5e-3, 5e-4, 5e-5)


class ReadoutDesign(PredictingDesign):
    def needs(self) -> Needs:
        return self.needs_with_targets([OWN_STATES])

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        states = target_states(development, OWN_STATES)
        components = Components.fit(states, self.components)
        truth = components.project(states)
        is_unit = development.table["label"].notna().to_numpy()
        units = development.labelled()
        by_c = {
            c: out_of_fold_scores(partial(fit_logistic, c=c), truth[is_unit], units.labels, units.clusters)
            for c in _CS
        }
        c = best_by_auroc(by_c, units.labels)[0]
        fitted: dict[str, object] = {
            "components": components,
            "readout": fit_logistic(truth[is_unit], units.labels, c),
            "tool": ToolProbe.fit(units.texts("tool"), units.labels),
        }
        scores = {"true": by_c[c]}
        readouts = [
            (fit_logistic(truth[is_unit][train], units.labels[train], c), check)
            for train, check in grouped_folds(units.clusters)
        ]
        for name, predictor in self.predictors.items():
            fitted[f"replica.{name}"], fit = fit_replica(predictor, development, truth)
            scores[name] = scores["true"].copy()
            for readout, check in readouts:
                scores[name][check] = readout.score(fit.out_of_fold[is_unit][check])
        record = {
            name: {"cross_validated_auroc": auroc(units.labels, values)} for name, values in scores.items()
        }
        return Fitted(fitted, record | {"readout": {"c": c}})

    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        test = test.labelled()
        states = {"true": fitted["components"].project(target_states(test, OWN_STATES))}
        for name, predictor in self.predictors.items():
            states[name] = replicate(predictor, test, fitted[f"replica.{name}"])
        scores = {f"score_{name}": fitted["readout"].score(values) for name, values in states.items()}
        scores["score_tool"] = scores_of(fitted["tool"], test.units)
        return self.result_rows(test, scores | self.state_columns(test, states))

    def state_columns(self, test: UnitTable, states: Mapping[str, Matrix]) -> dict[str, Matrix]:
        """What the result keeps of the true components and of each replica."""
        return {}
