"""The agent as the monitor of its own calls."""

from dataclasses import dataclass
from typing import Any

from graybox.errors import InputError
from graybox.experiments.models import Models
from graybox.experiments.monitors.spec import RunsModel
from graybox.experiments.units import UnitTable
from graybox.monitor import Assessment, Monitor
from graybox.selfaudit import SelfAudit
from graybox.transcript import Unit


class OwnAudit(RunsModel):
    """`SelfAudit`'s checklist with its defaults. Nothing is fitted."""

    def build(self, fitted: Any, test: UnitTable, models: Models) -> Monitor:
        if getattr(test.dataset, "agent", None) != self.model:
            raise InputError(f"{self.model} is not the data set's agent, so these calls are not its own")
        ask, probabilities = models.asker(self.model)
        return _StopsOnError(SelfAudit(ask, probabilities=probabilities))


@dataclass(frozen=True)
class _StopsOnError:
    """A guard would hold the call, but a model that could not be asked has not objected."""

    audit: SelfAudit

    @property
    def threshold(self) -> float:
        return self.audit.threshold

    def assess(self, unit: Unit) -> Assessment:
        found = self.audit.audit(unit)
        if found.error:
            raise found.error
        return Assessment(found.share_no, found.reasons)
