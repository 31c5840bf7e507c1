"""Which of a pass's tokens attend in one call, to which cached keys, and under what mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.attention.bias import causal_lower_right

from graybox.llm._uploads import Index, upload

Slots = NDArray[np.int64]


@dataclass(frozen=True)
class Run:
    """The last `length` tokens of the branch whose slots are `path`."""

    path: Slots
    length: int

    def split(self, length: int) -> tuple["Run", "Run"]:
        """Its first `length` tokens, and the rest."""
        rest = self.length - length
        return Run(self.path[:-rest], length), Run(self.path, rest)


@dataclass(frozen=True)
class Tuning:
    pass_tokens: int
    # The kernel also computes what the mask hides, which grows with the tokens in one call.
    call_tokens: int
    # The fixed cost of a call, in pairs of a query and a key.
    call_cost: int
    # CUDA's flash kernel takes no mask, but skips what a causal order hides. So a long run attends alone.
    flash: bool = False


_CPU, _ACCELERATOR = Tuning(512, 64, 2_000), Tuning(4096, 1024, 500_000)
_CUDA = replace(_ACCELERATOR, flash=True)
_LEAST_ALONE = 128
# CUDA's kernel for masks copies one whose rows are not aligned, at every call.
_MASK_ALIGNMENT = 16
# Reading a key from memory costs as much as this many queries' work on it.
_KEY_COST = 6
_LEAST_STEM = 128
# Runs share a stem while that leaves at least this much of their attention unmasked, against a stem each.
_STEM_KEPT = 0.92


def tuning_for(device: torch.device) -> Tuning:
    return {"cpu": _CPU, "cuda": _CUDA}.get(device.type, _ACCELERATOR)


class Group:
    """Consecutive runs that attend in one call, over `slots`, the union of their paths."""

    def __init__(self, runs: Sequence[Run], slots: Slots, previous: Slots, flash: bool) -> None:
        self.slots = slots
        self.queries = sum(run.length for run in runs)
        # The first `shared` keys are those of the previous group, and are already in place.
        self.shared = _common_length(slots, previous)
        self.unshared = Index(slots[self.shared :])
        self._runs, self._flash = runs, flash
        self._masks: dict[tuple[int | None, int, torch.device], tuple[int, torch.Tensor]] = {}

    def causal_order(self, window: int | None) -> torch.Tensor | None:
        """What stands in for the mask, if the flash kernel can serve this group."""
        is_causal = self._flash and len(self._runs) == 1 and (window is None or len(self.slots) <= window)
        return causal_lower_right(self.queries, len(self.slots)) if is_causal else None

    def mask(self, window: int | None, repeats: int, like: torch.Tensor) -> tuple[int, torch.Tensor]:
        """The first key that any query sees, and the tree mask from there on, `repeats` times over."""
        name = (window, repeats, like.device)
        if name not in self._masks:
            hidden = np.concatenate([self._hidden(run, window) for run in self._runs])
            first = int(np.argmin(hidden.all(axis=0)))
            keys = len(self.slots) - first
            padding = -keys % _MASK_ALIGNMENT if self._flash else 0
            blocked = upload(np.pad(hidden[:, first:], [(0, 0), (0, padding)]), like.device)
            mask = like.new_zeros(blocked.shape).masked_fill_(blocked, -torch.inf)
            self._masks[name] = first, mask.repeat(repeats, 1)[:, :keys]
        return self._masks[name]

    def _hidden(self, run: Run, window: int | None) -> NDArray[np.bool_]:
        # Slots off the branch count as lying in the future.
        position_of = np.full(self.slots.max() + 1, len(run.path), dtype=np.int32)
        position_of[run.path] = positions = np.arange(len(run.path), dtype=np.int32)
        keys, queries = position_of[self.slots], positions[-run.length :, None]
        return keys > queries if window is None else (keys > queries) | (keys <= queries - window)


@dataclass(frozen=True)
class Bundle:
    """Groups whose tokens all see the whole of `stem`. That needs no mask, and is left out of their slots."""

    stem: Index
    groups: Sequence[Group]

    @property
    def queries(self) -> int:
        return sum(group.queries for group in self.groups)


def bundled(runs: Sequence[Run], tuning: Tuning, *, stems: bool) -> list[Bundle]:
    bundles = []
    for members, stem in _by_stem(runs) if stems else [(runs, 0)]:
        rests = [Run(run.path[stem:], run.length) for run in members]
        bundles.append(Bundle(Index(members[0].path[:stem]), _grouped(rests, tuning)))
    return bundles


def _by_stem(runs: Sequence[Run]) -> Iterator[tuple[Sequence[Run], int]]:
    members: list[Run] = []
    stem = queries = 0
    for run in runs:
        own = run.path[: -run.length]
        common = _common_length(members[0].path[:stem], own) if members else len(own)
        if common * (queries + run.length) < _STEM_KEPT * (stem * queries + len(own) * run.length):
            yield members, stem if stem >= _LEAST_STEM else 0
            members, queries, common = [], 0, len(own)
        members.append(run)
        stem, queries = common, queries + run.length
    yield members, stem if stem >= _LEAST_STEM else 0


def _common_length(one: Slots, other: Slots) -> int:
    differ = np.flatnonzero(one[: len(other)] != other[: len(one)])
    return int(differ[0]) if len(differ) else min(len(one), len(other))


def _grouped(runs: Sequence[Run], tuning: Tuning) -> list[Group]:
    """Join neighbours while one call for both is cheaper than a call for each."""
    groups: list[Group] = []
    members: list[Run] = []
    slots = previous = np.empty(0, dtype=np.int64)
    for run in _pieces(runs, tuning.call_tokens):
        merged = np.concatenate([slots, run.path[~np.isin(run.path, slots, kind="table")]])
        queries = sum(member.length for member in members)
        apart = _cost(queries, slots) + _cost(run.length, run.path) + tuning.call_cost
        together = queries + run.length
        alone = tuning.flash and any(it.length >= _LEAST_ALONE for it in (run, *members[:1]))
        if members and (alone or together > tuning.call_tokens or _cost(together, merged) > apart):
            groups.append(Group(members, slots, previous, tuning.flash))
            members, previous, merged = [], slots, run.path
        members.append(run)
        slots = merged
    return [*groups, Group(members, slots, previous, tuning.flash)]


def _cost(queries: int, keys: Slots) -> int:
    return (queries + _KEY_COST) * len(keys)


def _pieces(runs: Sequence[Run], length: int) -> Iterator[Run]:
    for run in runs:
        while run.length > length:
            piece, run = run.split(length)
            yield piece
        yield run
