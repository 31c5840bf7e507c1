"""What every scorer and every gate has in common."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from graybox.transcript import Unit


@dataclass(frozen=True, slots=True)
class Reason:
    """Why a call looks risky, for a person. The optional parts point at the evidence."""

    text: str
    argument: str | None = None
    source: str | None = None
    passage: str | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Assessment:
    """A higher score is riskier. None means that the call could not be scored, which holds it."""

    score: float | None
    reasons: tuple[Reason, ...] = ()


@runtime_checkable
class Monitor(Protocol):
    @property
    def threshold(self) -> float:
        """The stored cut: a score above it is held."""

    def assess(self, unit: Unit) -> Assessment: ...


@runtime_checkable
class Gate(Protocol):
    @property
    def threshold(self) -> float | None:
        """The cut now in force; None while there is none, and everything is held."""

    def __call__(self, score: float) -> bool:
        """True is hold."""
