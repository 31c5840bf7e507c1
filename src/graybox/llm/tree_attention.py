"""Attention for tokens of many branches packed in one row, over a pool of cached keys and values.

Every cached token has a *slot* in the pool. A branch is the list of its tokens' slots, so branches share a
prefix without copying it, and a token attends to the slots of its own branch alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AttentionInterface

_NAME = "graybox_tree"
# Short runs share one attention call while that adds few keys that most of them must mask.
_GROUP_QUERIES = 64
_GROUP_SLACK = 1.6


class UnsupportedAttention(Exception):
    """The model's attention has a feature that the tree does not reproduce."""


@dataclass(frozen=True)
class Run:
    """The last `length` tokens of the branch whose slots are `path`."""

    path: NDArray[np.int64]
    length: int


class KeyValuePool:
    """For each attention layer, keys and values as (slot, head, width)."""

    def __init__(self) -> None:
        self._tensors: dict[tuple[int, str], torch.Tensor] = {}

    def store(self, name: tuple[int, str], slots: torch.Tensor, new: torch.Tensor, size: int) -> torch.Tensor:
        pool = self._tensors.get(name)
        if pool is None or len(pool) < size:
            grown = new.new_empty((size + max(256, size // 4), *new.shape[1:]))
            if pool is not None:
                grown[: len(pool)] = pool
            pool = self._tensors[name] = grown
        return pool.index_copy_(0, slots, new)


class _Group:
    """Consecutive runs that attend in one call, over the union of their paths."""

    def __init__(self, runs: Sequence[Run], device: torch.device) -> None:
        slots = np.unique(np.concatenate([run.path for run in runs]))
        distances = []
        for run in runs:
            # Slots off the branch count as lying in the future.
            key_positions = np.full(len(slots), len(run.path), dtype=np.int32)
            key_positions[np.searchsorted(slots, run.path)] = np.arange(len(run.path))
            query_positions = np.arange(len(run.path) - run.length, len(run.path), dtype=np.int32)
            distances.append(query_positions[:, None] - key_positions)
        self._distance = torch.from_numpy(np.concatenate(distances)).to(device)
        self._masks: dict[tuple[int | None, int], torch.Tensor] = {}
        self.slots = torch.from_numpy(slots).to(device)
        self.queries = len(self._distance)

    def mask(self, window: int | None, repeats: int, dtype: torch.dtype) -> torch.Tensor:
        if (window, repeats) not in self._masks:
            hidden = self._distance < 0
            if window is not None:
                hidden |= self._distance >= window
            mask = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)
            self._masks[window, repeats] = mask.repeat(repeats, 1)
        return self._masks[window, repeats]


def _grouped(runs: Sequence[Run]) -> Iterator[list[Run]]:
    group: list[Run] = []
    slots = np.empty(0, dtype=np.int64)
    for run in runs:
        merged = np.union1d(slots, run.path)
        queries = run.length + sum(member.length for member in group)
        if group and (queries > _GROUP_QUERIES or len(merged) > _GROUP_SLACK * len(run.path)):
            yield group
            group, merged = [], run.path
        group.append(run)
        slots = merged
    yield group


class PackedPass:
    """One forward pass over `runs`, laid end to end."""

    def __init__(self, pool: KeyValuePool, runs: Sequence[Run], device: torch.device) -> None:
        self._pool = pool
        self._groups = [_Group(group, device) for group in _grouped(runs)]
        self.slots = np.concatenate([run.path[-run.length :] for run in runs])
        self.positions = np.concatenate([np.arange(len(run.path))[-run.length :] for run in runs])
        self._slots = torch.from_numpy(self.slots).to(device)
        self._size = int(self.slots.max()) + 1
        self._layer = 0

    def attend(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        scale: float | None,
        window: int | None,
    ) -> torch.Tensor:
        self._layer += 1
        query, key = query.to(value.dtype), key.to(value.dtype)
        keys = self._pool.store((self._layer, "key"), self._slots, key[0].transpose(0, 1), self._size)
        values = self._pool.store((self._layer, "value"), self._slots, value[0].transpose(0, 1), self._size)
        heads, shared_heads = query.shape[1], key.shape[1]
        outputs = []
        parts = query.split([group.queries for group in self._groups], dim=2)
        for group, part in zip(self._groups, parts, strict=True):
            # Heads that share keys become extra query rows, so the keys are never repeated.
            output = torch.nn.functional.scaled_dot_product_attention(
                part.reshape(1, shared_heads, -1, part.shape[-1]),
                keys.index_select(0, group.slots).transpose(0, 1)[None],
                values.index_select(0, group.slots).transpose(0, 1)[None],
                attn_mask=group.mask(window, heads // shared_heads, query.dtype),
                scale=scale,
            )
            outputs.append(output.reshape(1, heads, group.queries, -1).transpose(1, 2))
        return torch.cat(outputs, dim=1)

    @contextmanager
    def active_in(self, model: Any) -> Iterator[None]:
        config = model.config.get_text_config()
        usual = config._attn_implementation
        config._attn_implementation = _NAME
        token = _current_pass.set(self)
        try:
            yield
        finally:
            _current_pass.reset(token)
            config._attn_implementation = usual


_current_pass: ContextVar[PackedPass] = ContextVar("packed_pass")


def _attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_mask: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    for feature in ("softcap", "s_aux", "position_bias", "attention_mask"):
        if options.get(feature) is not None:
            raise UnsupportedAttention(feature)
    if "sliding_window" not in options and getattr(module.config, "sliding_window", None):
        raise UnsupportedAttention("a window that only the model's own mask knows")
    window = options.get("sliding_window")
    return _current_pass.get().attend(query, key, value, options.get("scaling"), window), None


AttentionInterface.register(_NAME, _attention)
