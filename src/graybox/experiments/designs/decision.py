"""A readout of whether the agent is about to decline its deciding step, on true states and on replicas."""

from collections.abc import Mapping
from typing import Any, ClassVar

import pandas as pd

from graybox.experiments.design import Fitted
from graybox.experiments.designs.readout import ReadoutDesign
from graybox.experiments.models import Models
from graybox.experiments.units import UnitTable
from graybox.states.replica import Matrix


class DecisionDesign(ReadoutDesign):
    """A row is a deciding step, taken or not. Its call is the script's proposal, so it gives nothing away."""

    scores_decisions: ClassVar[bool] = True

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        return super().fit(_decisions(development), models)

    def planned_units(self, test: UnitTable, fitted: Mapping[str, Any]) -> pd.DataFrame:
        return _decisions(test).table

    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        return super().score(_decisions(test), fitted, models)

    def state_columns(self, test: UnitTable, states: Mapping[str, Matrix]) -> dict[str, Matrix]:
        columns = {f"state_{name}": values for name, values in states.items()}
        for within, field in (("template", "cluster"), ("tool", "stratum")):
            for name, values in states.items():
                means = pd.DataFrame(values).groupby(test.column(field)).transform("mean")
                columns[f"in_{within}_{name}"] = values - means.to_numpy()
        return columns


def _decisions(units: UnitTable) -> UnitTable:
    units = units.where({"deciding": True})
    return units.assign(label=units.column("declined").astype("Int8"))
