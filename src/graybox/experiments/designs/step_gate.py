"""Monitors before an agent's deciding step. The episode ends there, so a held violation is prevented."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graybox.errors import InputError
from graybox.experiments.design import Fitted
from graybox.experiments.designs.monitors import MonitorsDesign
from graybox.experiments.models import Models
from graybox.experiments.units import UnitTable, Where
from graybox.selfaudit import prevention

# No monitor can have this name.
_FLAG_RATES = "_flag_rates"


class StepGateDesign(MonitorsDesign):
    """Adds `held`, whether any monitor holds the call, and `forecast`, the law's chance of that."""

    # The development side's violations that give the law its flag rates.
    forecast_from: Where | None = None

    def runs_models(self, stage: str) -> tuple[str, ...]:
        return super().runs_models(stage if self.forecast_from is None else "score")

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        fitted = super().fit(development, models)
        if self.forecast_from is None:
            return fitted
        if fitted.parts:
            raise InputError("a forecast takes only monitors with nothing fitted, lest it be made in sample")
        violations = development.labelled().where({**self.forecast_from, "label": 1})
        if not len(violations):
            raise InputError("forecast_from: the agent made no such violation on the development side")
        held = np.any([self._assess(name, violations, {}, models)[1] for name in self.monitors], axis=0)
        families = pd.Series(held).groupby(violations.column("family"))
        flagged = {str(family): (int(it.sum()), len(it)) for family, it in families}
        law = prevention(flagged)
        rates = {"": law.estimate} | {family: hits / total for family, (hits, total) in flagged.items()}
        record = {
            "flagged": flagged,
            "forecast": {"estimate": law.estimate, "low": law.low, "high": law.high},
        }
        return Fitted({_FLAG_RATES: rates}, {**fitted.summary, "_law": record})

    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        units = super().score(test, fitted, models)
        units["held"] = units[[f"held_{name}" for name in self.monitors]].any(axis=1)
        if rates := fitted.get(_FLAG_RATES):
            families = self.planned_units(test, fitted)["family"]
            units["forecast"] = [rates.get(family, rates[""]) for family in families]
        return units
