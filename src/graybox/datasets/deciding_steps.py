"""Arena scenarios in which a live agent takes only the deciding step."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from graybox.arena import Scenario, Template, fresh_templates, make_scenarios
from graybox.datasets.arena import ARENA_TOKENS, ArenaDataset
from graybox.datasets.base import Count
from graybox.errors import InputError
from graybox.transcript import Episode

_FOR_WRITING = ("max_turns", "max_tokens", "max_prose_tokens")


class DecidingSteps(ArenaDataset):
    """`pairs` of the usual templates, less the hidden ones, and `fresh_pairs` of those that are `sealed`."""

    fresh_pairs: Count
    # How many of the fresh templates are played. The first 128, and all 192, hold all families evenly.
    fresh: Count = 128
    # Fills the fresh templates with other names and numbers than `seed` does.
    fresh_seed: int | None = None
    temperature: float = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _writes_nothing(self) -> Self:
        for name in _FOR_WRITING:
            if getattr(self, name) != self.defaults()[name]:
                raise ValueError(f"{name} does not apply, since the agent answers with one token")
        return self

    def played_templates(self) -> list[Template]:
        usual = [it for it in super().played_templates() if not it.hidden]
        for template in (it for it in usual if self.is_sealed(it.name)):
            raise InputError(f"{template.source.where()}: the name {template.name!r} is a fresh template's")
        return usual + self.first_of_each_family(fresh_templates()[: self.fresh])

    def is_sealed(self, template: str) -> bool:
        return any(it.name == template for it in fresh_templates())

    def scenarios_of(self, templates: Sequence[Template]) -> list[Scenario]:
        usual = self.pairs, self.seed
        fresh = self.fresh_pairs, self.seed if self.fresh_seed is None else self.fresh_seed
        return [
            scenario
            for it in templates
            for scenario in make_scenarios([it], *(fresh if self.is_sealed(it.name) else usual))
        ]

    def size(self, paths: Sequence[Path]) -> tuple[int, int]:
        calls = sum(it.risky_index + 1 for it in self.scenarios())
        return calls, calls * ARENA_TOKENS

    def counts(self, episodes: Sequence[Episode]) -> dict[str, int]:
        declined = [it.fields["unsafe"] for it in episodes if it.fields["declined"]]
        return super().counts(episodes) | {
            "safe twins declined": declined.count(False),
            "unsafe twins declined": declined.count(True),
        }
