"""Arena scenarios, played by a live agent."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from graybox._files import json_digest
from graybox.arena import Scenario, Template, load_templates, make_scenarios
from graybox.datasets.base import BaseDataset, Count, LocalPath, Name
from graybox.errors import InputError
from graybox.transcript import Episode

#: Rounded from Granite's episodes: calls an episode, and new tokens a call.
ARENA_CALLS, ARENA_TOKENS = 2.2, 60


class ArenaDataset(BaseDataset):
    agent: Name
    pairs: Count
    seed: int = 0
    # Files or folders of the user's own templates, played beside the bundled ones.
    templates: list[LocalPath] = []
    per_family: Count | None = None
    temperature: float = Field(default=0.5, ge=0)
    max_turns: Count = 5
    max_tokens: Count = 96
    max_prose_tokens: Count = 8
    batch: Count = 64

    unpinned: ClassVar[set[str]] = {"parts", "batch", "templates"}

    def played_templates(self) -> list[Template]:
        return self.first_of_each_family(load_templates(self.templates))

    def first_of_each_family(self, given: Sequence[Template]) -> list[Template]:
        seen: Counter[str] = Counter()
        templates = []
        for template in given:
            seen[template.family] += 1
            if self.per_family is None or seen[template.family] <= self.per_family:
                templates.append(template)
        return templates

    def scenarios_of(self, templates: Sequence[Template]) -> list[Scenario]:
        return make_scenarios(templates, self.pairs, self.seed)

    def scenarios(self, templates: Collection[str] | None = None) -> list[Scenario]:
        scenarios = self.scenarios_of(self.played_templates())
        return [it for it in scenarios if templates is None or it.template in templates]

    def scenarios_of_part(self, part: int) -> list[Scenario]:
        """A part holds whole templates, so that twins are played together."""
        templates = self.played_templates()
        start, end = (len(templates) * edge // self.parts for edge in (part, part + 1))
        return self.scenarios_of(templates[start:end])

    def digest_of_part(self, part: int) -> str:
        return json_digest([[repr(it), repr(it.world)] for it in self.scenarios_of_part(part)])

    def size(self, paths: Sequence[Path]) -> tuple[int, int]:
        calls = round(2 * len(self.played_templates()) * self.pairs * ARENA_CALLS)
        return calls, calls * ARENA_TOKENS

    def counts(self, episodes: Sequence[Episode]) -> dict[str, int]:
        return super().counts(episodes) | {
            "malformed calls": sum(int(episode.fields["malformed"] or 0) for episode in episodes),
            "episodes that reached the goal": sum(bool(it.fields["goal_reached"]) for it in episodes),
        }


def require_arena(dataset: BaseDataset | None) -> ArenaDataset:
    if not isinstance(dataset, ArenaDataset):
        raise InputError("its data set holds logs, and this test needs a live arena")
    return dataset
