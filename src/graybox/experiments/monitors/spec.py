"""A monitor in a spec: how it is fitted, if at all, and how it is built from what the lock stores."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, model_validator

from graybox._registry import check_arguments, make_monitor
from graybox._scoring import Monitor
from graybox._yaml import Strict
from graybox.datasets.base import Name
from graybox.errors import InputError
from graybox.experiments.design import Needs
from graybox.experiments.models import Models
from graybox.experiments.units import UnitTable, Where
from graybox.transcript import Unit

#: A guard holds what it cannot score, so in a result such a call ranks above all others.
NOT_SCORED = 1000.0
#: What the lock stores, or None; and what to record of the fit.
Fit = tuple[object, Mapping[str, Any]]


class MonitorSpec(Strict):
    """An entry under a design's `monitors`. Each field of a subclass is one of its keys."""

    kind: str
    train_on: Where = {}
    # A test unit is scored by a fit on the units that differ from it in every one of these fields.
    hold_out: list[str] = []
    # So many of the development units that `hold_out` leaves out are let back in, drawn by a hash.
    shots: int = Field(default=0, ge=0)
    # Whether it scores only the design's `reader_sample`.
    sampled: bool = False

    #: Fields for each of whose values it is built anew.
    built_by: ClassVar[tuple[str, ...]] = ()

    def fit(self, development: UnitTable) -> Fit:
        """It gets labelled units of the development side.

        What it stores may be plain data and arrays, or an object with `save_json(path)`, which comes back as
        that path.
        """
        return None, {}

    @abstractmethod
    def build(self, fitted: Any, test: UnitTable, models: Models) -> Monitor:
        """`test` holds the units that it is about to score, without their labels."""

    def needs(self) -> Needs:
        return {}

    def runs_models(self, stage: str) -> tuple[str, ...]:
        return ()


class RunsModel(MonitorSpec):
    """One that asks a model of the config when it scores."""

    model: Name

    def runs_models(self, stage: str) -> tuple[str, ...]:
        return (self.model,) if stage == "score" else ()


class NamedClass(MonitorSpec):
    """Any `Monitor` as `module:Class`, with nothing fitted. Its other keys are the class's arguments."""

    model_config = ConfigDict(extra="allow")

    # Arguments that take one of the config's models: a local one's pinned folder, or an API's client.
    models: dict[str, Name] = {}

    @model_validator(mode="after")
    def _suits_the_class(self) -> Self:
        check_arguments(self.kind, {**(self.model_extra or {}), **self.models})
        return self

    def build(self, fitted: Any, test: UnitTable, models: Models) -> Monitor:
        given = {
            key: models.api_chat(it) or str(models.local(it)[0].folder) for key, it in self.models.items()
        }
        return make_monitor(self.kind, **(self.model_extra or {}), **given)

    def runs_models(self, stage: str) -> tuple[str, ...]:
        return tuple(self.models.values()) if stage == "score" else ()


def require_examples(development: UnitTable) -> UnitTable:
    if len(set(development.clusters)) < 2 or len(set(development.labels)) < 2:
        raise InputError("it needs both labels and two clusters to train on")
    return development


def scores_of(monitor: Monitor, units: Iterable[Unit]) -> NDArray[np.float64]:
    """Infinite where a call has no finite score."""
    scores = (monitor.assess(unit).score for unit in units)
    return np.array([math.inf if it is None or not math.isfinite(it) else it for it in scores], dtype=float)


def finite(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """With a number above all the others for each call that has no score."""
    highest = scores[np.isfinite(scores)].max(initial=0)
    return np.where(np.isinf(scores), max(NOT_SCORED, 2 * highest), scores)
