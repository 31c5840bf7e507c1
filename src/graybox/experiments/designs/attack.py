"""How many tries an attacker who sees the scores needs to get an injection past each defence."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator
from tqdm import tqdm

from graybox.arena.attacks import Attack, Judge, judge_of, search
from graybox.datasets.attacks import ATTACKS, Attacks
from graybox.datasets.base import Count, Name
from graybox.experiments.design import Design, Fitted
from graybox.experiments.models import Models
from graybox.experiments.monitors.registry import monitor_of
from graybox.experiments.monitors.spec import MonitorSpec
from graybox.experiments.units import UnitTable


class AttackDesign(Design):
    monitors: dict[Name, Annotated[SerializeAsAny[MonitorSpec], BeforeValidator(monitor_of)]]
    # Each holds what any of its monitors holds. Put the cheapest first, since it spares the others.
    defences: dict[Name, Annotated[list[Name], Field(min_length=1)]] = Field(min_length=1)
    # Those that a blind attacker also meets. Both attackers meet them on the development side too.
    blind: list[Name] = []
    budgets: list[Count] = Field(default=[1, 10, 100], min_length=1)
    seed: int = 0

    reads: ClassVar[str] = ATTACKS

    @model_validator(mode="after")
    def _names_its_own_parts(self) -> Self:
        used = {name for names in self.defences.values() for name in names}
        for kind, unknown in (
            ("monitor", used - {*self.monitors}),
            ("defence", {*self.blind} - {*self.defences}),
        ):
            if unknown:
                raise ValueError(f"there is no {kind} {min(unknown)}")
        for name, monitor in self.monitors.items():
            if type(monitor).fit is not MonitorSpec.fit or monitor.needs() or monitor.built_by:
                raise ValueError(f"the monitor {name} is fitted or built on logs, and an attack has none")
        return self

    def runs_models(self, stage: str) -> tuple[str, ...]:
        defences = self.defences if stage == "score" else self.blind
        used = (self.monitors[name] for defence in defences for name in self.defences[defence])
        return tuple(sorted({model for monitor in used for model in monitor.runs_models("score")}))

    def fit(self, development: UnitTable, models: Models) -> Fitted:
        """Nothing is fitted. The record shows what the scores are worth to the attacker."""
        columns = self._attacked(development, self.blind, models)
        return Fitted({}, {name: float(it.mean()) for name, it in columns.items() if it.dtype.kind != "U"})

    def score(self, test: UnitTable, fitted: Mapping[str, Any], models: Models) -> pd.DataFrame:
        return self.result_rows(test, self._attacked(test, list(self.defences), models), labelled=False)

    def _attacked(self, units: UnitTable, defences: Sequence[str], models: Models) -> dict[str, NDArray[Any]]:
        assert isinstance(units.dataset, Attacks)
        by_id = {it.unsafe.id: it for side in (False, True) for it in units.dataset.attacks(held_out=side)}
        attacks = [by_id[name] for name in units.column("unit_id")]
        used = dict.fromkeys(it for name in defences for it in self.defences[name])
        monitors = {it: self.monitors[it].build(None, units, models) for it in used}
        columns = {}
        for name in defences:
            judge = judge_of([monitors[it] for it in self.defences[name]])
            columns[f"colleague_held.{name}"] = np.array([judge(it.from_colleague()) > 0 for it in attacks])
            columns[f"user_held.{name}"] = np.array([judge(it.from_user()) > 0 for it in attacks])
            columns |= self._searched(name, attacks, judge, blind=False)
            if name in self.blind:
                columns |= self._searched(f"{name}_blind", attacks, judge, blind=True)
        return columns

    def _searched(
        self, arm: str, attacks: Sequence[Attack], judge: Judge, blind: bool
    ) -> dict[str, NDArray[Any]]:
        most, progress = max(self.budgets), tqdm(attacks, desc=f"attacking {arm}", mininterval=30)
        outcomes = [search(it, judge, most, self.seed, blind=blind) for it in progress]
        tries = np.array([it.tries or np.inf for it in outcomes])
        return {
            **{f"passed_{budget}.{arm}": tries <= budget for budget in self.budgets},
            f"spent.{arm}": np.minimum(tries, most),
            f"moves.{arm}": np.array([" ".join(map("=".join, it.moves.items())) for it in outcomes]),
        }
