"""What every design has in common."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graybox._files import json_digest
from graybox._yaml import Strict
from graybox.datasets.base import CALLS, Name
from graybox.errors import InputError
from graybox.experiments.models import Models
from graybox.experiments.units import UnitTable
from graybox.transcript import Episode

#: For each source of states, the views that are read.
Needs = Mapping[str, set[str]]


@dataclass(frozen=True)
class Fitted:
    """The lock stores each of `parts` in a file. `summary` records what cross-validation showed."""

    parts: Mapping[str, object] = field(default_factory=dict)
    summary: Mapping[str, Any] = field(default_factory=dict)


class Split(Strict):
    seed: int = 0
    # In place of a draw: the episodes in which this field is true are the test side.
    by: str | None = None
    # Episode fields whose values are spread evenly over the two sides.
    balance: list[str] = []

    def clusters(self, episodes: Sequence[Episode]) -> tuple[list[str], list[str]]:
        """Those of the development side, then those of the test side. It sees no label, and no call."""
        if self.by is not None:
            sides = [
                {str(e.group) for e in episodes if bool(e.fields.get(self.by)) == side} for side in (0, 1)
            ]
            if not all(sides) or sides[0] & sides[1]:
                raise InputError(f"the field {self.by} does not part the clusters into two sides")
            return sorted(sides[0]), sorted(sides[1])
        if missing := [name for name in self.balance if any(name not in e.fields for e in episodes)]:
            raise InputError(f"the split balances {', '.join(missing)}, which some episodes do not have")
        strata = {str(e.group): [str(e.fields[name]) for name in self.balance] for e in episodes}
        order = sorted(strata, key=lambda cluster: (strata[cluster], json_digest([self.seed, cluster])))
        return sorted(order[::2]), sorted(order[1::2])


class Design(Strict):
    """A spec's `design`. Each field of a subclass is one of its keys."""

    kind: str
    dataset: Name
    split: Split
    # Fields of the log that the per-unit file keeps, for numbers over subsets.
    keep: list[str] = []
    # Another data set, holding some of the same units, whose states are extracted in place of this one's.
    states_from: Name | None = None

    #: What its data set must hold.
    reads: ClassVar[str] = CALLS
    #: Whether its rows are an agent's deciding steps alone.
    scores_decisions: ClassVar[bool] = False
    #: Whether each model that it runs is freed before the next is loaded.
    loads_in_turn: ClassVar[bool] = False

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        return Fitted()

    @abstractmethod
    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        """The per-unit results. `fitted` holds the parts, as read back from their files."""

    def planned_units(self, test: UnitTable, fitted: Mapping[str, Any]) -> pd.DataFrame | None:
        """The rows that `score` will give, less all that it computes. None if only the spec can plan them."""
        labelled = test.labelled()
        return labelled.table if len(labelled) else test.table.drop(columns="label")

    def needs(self) -> Needs:
        """The states that the DAG extracts for it."""
        return {}

    def embedders(self) -> set[str]:
        """The sources of states that are sentence encoders, not causal models."""
        return set()

    def runs_models(self, stage: str) -> tuple[str, ...]:
        """The models that the `fit` or `score` job loads itself, and so needs a model's resources for."""
        return ()

    def local_models(self) -> tuple[str, ...]:
        """Those of them whose insides it reads, so that no API can stand in."""
        return ()

    def also_reads(self) -> tuple[str, ...]:
        """Further data sets, which are all on the test side."""
        return ()

    def other_test_clusters(self, test: UnitTable) -> list[str]:
        """The clusters that it scores in those."""
        return []

    @property
    def states_dataset(self) -> str:
        return self.states_from or self.dataset

    def datasets(self) -> list[str]:
        return list(dict.fromkeys([self.dataset, *self.also_reads(), self.states_dataset]))

    def result_rows(
        self, units: UnitTable, columns: Mapping[str, NDArray[Any]], *, labelled: bool = True
    ) -> pd.DataFrame:
        """The columns that every result has, those that the spec keeps, and these."""
        names = ["unit_id", "cluster", "stratum", *(["label"] if labelled else []), *self.keep]
        kept = {name: units.column(name) for name in names}
        # Three digits are ample for components, and the rest would only fill the release with noise.
        added = {
            name: list(values.astype(np.float16).astype(np.float32)) if values.ndim == 2 else values
            for name, values in columns.items()
        }
        return pd.DataFrame(kept | added)
