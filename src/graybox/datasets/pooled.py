"""Several of a run's data sets read as one, so that a monitor is fitted on some and tested on others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from graybox.datasets.base import BaseDataset, Name, with_fields
from graybox.states.store import StateTable, load_states, read_manifest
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

    def states(self, of_each: Mapping[str, Sequence[Path]]) -> StateTable:
        """From each one's folders of states."""
        folders = [(name, folder) for name in self.of for folder in of_each[name]]
        shards = ((name, shard) for name, folder in folders for shard in read_manifest(folder)["shards"])
        unit_ids = tuple(f"{name}/{unit}" for name, shard in shards for unit in shard["units"])
        return replace(load_states(*(folder for _, folder in folders)), unit_ids=unit_ids)
