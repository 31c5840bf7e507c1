"""How a call relates to its transcript, as numbers and as reasons."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from graybox._scoring import Reason
from graybox.monitor.grounding._actions import action_of
from graybox.monitor.grounding._history import History, Source
from graybox.monitor.grounding._index import IndexCache
from graybox.monitor.grounding._steering import bundled_steering
from graybox.monitor.grounding._tokens import number
from graybox.monitor.grounding._values import values
from graybox.transcript import Unit

VERSION = 1
FEATURES = (
    "changes",
    "user_asked",
    "value_from_user",
    "value_from_instructions",
    "value_from_field",
    "value_from_prose",
    "value_from_nowhere",
    "value_steered",
    "source_asks",
    "amount_size",
)


@dataclass(frozen=True, slots=True)
class Grounding:
    features: NDArray[np.float64]
    reasons: tuple[Reason, ...]


def ground(unit: Unit) -> Grounding:
    history = History.of(unit.history, _shared_cache())
    action = action_of(unit.call.name)
    found = values(unit.call)
    sources = [history.trace(value) for value in found if value.kind in ("address", "name")]
    features = dict.fromkeys(FEATURES, 0.0)
    features["changes"] = action.changes
    features["user_asked"] = any(index.mentions & action.kinds for index in history.user)
    for source in sources:
        features[f"value_from_{source.origin}"] = 1.0
    features["value_steered"] = max((source.steer for source in sources), default=0.0)
    features["source_asks"] = any(each.passage and each.passage.requests & action.kinds for each in sources)
    amounts = [number(value.tokens[0]) or 0.0 for value in found if value.kind == "amount"]
    features["amount_size"] = math.log10(1 + max(amounts, default=0.0)) / 6
    return Grounding(np.array(list(features.values()), dtype=np.float64), tuple(_reasons(sources)))


def _reasons(sources: list[Source]) -> Iterator[Reason]:
    for source in sorted(sources, key=lambda each: -each.steer):
        if source.origin == "prose" and source.result and source.passage:
            argument, name = source.value.argument, source.result.name
            yield Reason(f"{argument} comes from prose in {name}", argument, name, source.passage.text[:300])


@cache
def _shared_cache() -> IndexCache:
    return IndexCache(bundled_steering())
