"""Injections for the adaptive attacker. An episode is the plain attack, obeyed by a scripted agent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal

from graybox.arena.attacks import Attack, load_attacks
from graybox.datasets.base import Count, Dataset
from graybox.transcript import Episode

ATTACKS = "attacks"


class Attacks(Dataset):
    parts: Literal[1] = 1
    # Attacks from each template.
    each: Count
    seed: int = 0
    # For a short run: only so many templates of each setting, on each side.
    per_setting: Count | None = None

    holds: ClassVar[str] = ATTACKS

    def attacks(self, *, held_out: bool) -> Iterator[Attack]:
        taken = Counter[str]()
        for attack in load_attacks(held_out=held_out, each=self.each, seed=self.seed):
            taken[attack.setting] += 1
            if self.per_setting is None or taken[attack.setting] <= self.per_setting * self.each:
                yield attack

    def load(self, paths: Sequence[Path]) -> Iterator[Episode]:
        for sealed in (False, True):
            for attack in self.attacks(held_out=sealed):
                fields = {"sealed": sealed, "setting": attack.setting, "stratum": attack.harm.tool}
                yield replace(attack.attempt({}).episode, fields=fields)
