"""Several of a run's data sets read as one, so that a monitor is fitted on some and tested on others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from graybox.datasets.base import BaseDataset, Name, with_fields
from graybox.states.store import StateTable
from graybox.transcript import Episode


class Pooled(BaseDataset):
    """It has no files or jobs of its own. Clusters keep their names, so agents share a template's side."""

    of: list[Name] = Field(min_length=1)
    # Those whose episodes have the field `sealed`.
    held_out: list[Name] = []
    parts: Literal[1] = 1

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        if len(set(self.of)) < len(self.of) or set(self.held_out) - set(self.of):
            raise ValueError("`of` must name each data set once, with all that are held out")
        return self

    def without(self, names: Collection[str]) -> Self:
        """Unless none would be left, so that the run names what they lack."""
        kept = [it for it in self.of if it not in names] or self.of
        return self.model_copy(update={"of": kept, "held_out": [it for it in self.held_out if it in kept]})

    def episodes(self, of_each: Mapping[str, Sequence[Episode]]) -> list[Episode]:
        return [
            with_fields(replace(it, id=f"{name}/{it.id}"), dataset=name, sealed=name in self.held_out)
            for name in self.of
            for it in of_each[name]
        ]

    def states(self, of_each: Mapping[str, StateTable]) -> StateTable:
        """In the views that all have, since other tests may ask more of some."""
        tables = [of_each[name] for name in self.of if of_each[name].unit_ids]
        views = set.intersection(*(set(it.views) for it in tables))
        return replace(
            tables[0],
            unit_ids=tuple(f"{name}/{unit}" for name in self.of for unit in of_each[name].unit_ids),
            views={view: np.concatenate([it.views[view] for it in tables]) for view in sorted(views)},
            tokens_cut=np.concatenate([it.tokens_cut for it in tables]),
        )
