"""Attention for tokens of many branches packed in one row, over a pool of cached keys and values.

Every cached token has a *slot* in the pool. A branch is the list of its tokens' slots, so branches share a
prefix without copying it, and a token attends to the slots of its own branch alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from transformers import AttentionInterface

from graybox.llm._attention_groups import Bundle, Group, Run, Slots, Tuning, bundled
from graybox.llm._uploads import Index
from graybox.llm.loading import blocks_of

_NAME = "graybox_tree"
_SPARE_SLOTS = 1024
# The kernel behind scaled_dot_product_attention on a CPU. Called directly, it also gives each row's
# log-sum-exp, by which attention over two sets of keys can be joined.
_cpu_attention = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu


class UnsupportedAttention(Exception):
    """The model's attention has a feature that the tree does not reproduce."""


class KeyValuePool:
    """For each attention layer, keys and values as (slot, head, width), on that layer's device."""

    def __init__(self) -> None:
        self._tensors: dict[tuple[int, str], torch.Tensor] = {}

    @property
    def slot_bytes(self) -> int:
        return sum(pool[0].nbytes for pool in self._tensors.values())

    @property
    def nbytes(self) -> int:
        return sum(pool.nbytes for pool in self._tensors.values())

    def store(self, name: tuple[int, str], slots: Index, new: torch.Tensor, size: int) -> torch.Tensor:
        pool = self._tensors.get(name)
        if pool is None or len(pool) < size:
            grown = new.new_empty((size + _SPARE_SLOTS, *new.shape[1:]))
            if pool is not None:
                grown[: len(pool)] = pool
            pool = self._tensors[name] = grown
        return pool.index_copy_(0, slots.beside(pool), new)


class PackedPass:
    """One forward pass over `runs`, laid end to end, to be read at the `rows` that hold `tips`."""

    def __init__(self, pool: KeyValuePool, runs: Sequence[Run], tips: Slots, tuning: Tuning) -> None:
        self._pool = pool
        self.slots = np.concatenate([run.path[-run.length :] for run in runs])
        self.positions = np.concatenate([np.arange(len(run.path))[-run.length :] for run in runs])
        read = np.isin(self.slots, tips)
        # Some blocks cannot run on no rows at all.
        read[0] |= not read.any()
        self.rows = np.flatnonzero(read)
        self._slot_index, self._row_index = Index(self.slots), Index(self.rows)
        paths = [run.path for run in runs for _ in range(run.length)]
        self._tip_runs = [Run(paths[row][: self.positions[row] + 1], 1) for row in self.rows]
        self._runs, self._tuning = runs, tuning
        self._plans: dict[tuple[bool, bool], list[Bundle]] = {}
        self._layer = 0
        self._in_last_block = False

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
        slots, size = self._slot_index, int(self.slots.max()) + 1
        keys = self._pool.store((self._layer, "key"), slots, key[0].transpose(0, 1), size)
        values = self._pool.store((self._layer, "value"), slots, value[0].transpose(0, 1), size)
        attention = Attention(keys, values, scale, window)
        tips_only = self._in_last_block and len(self.rows) < len(slots)
        stems = query.is_cpu and not self._tuning.flash and window is None and key.shape == value.shape
        if (tips_only, stems) not in self._plans:
            runs = self._tip_runs if tips_only else self._runs
            self._plans[tips_only, stems] = bundled(runs, self._tuning, stems=stems)
        plan = self._plans[tips_only, stems]
        if not tips_only:
            return attention(plan, query)
        rows = self._row_index.beside(query)
        output = query.new_zeros((1, len(slots), query.shape[1], value.shape[-1]))
        output[:, rows] = attention(plan, query[:, :, rows])
        return output

    @contextmanager
    def active_in(self, model: Any, last_layer: int) -> Iterator[None]:
        def enter_last_block(*_: Any) -> None:
            self._in_last_block = True

        config = model.config.get_text_config()
        usual = config._attn_implementation
        config._attn_implementation = _NAME
        token = _current_pass.set(self)
        hook = blocks_of(model)[last_layer - 1].register_forward_pre_hook(enter_last_block)
        try:
            yield
        finally:
            hook.remove()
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


class Attention:
    """One layer's. The kernel needs keys side by side, so each call lines up those that the last lacked."""

    def __init__(self, keys: torch.Tensor, values: torch.Tensor, scale: float | None, window: int | None):
        self._pools, self._scale, self._window = (keys, values), scale, window
        self._key_heads = keys.shape[1]

    def __call__(self, bundles: Sequence[Bundle], query: torch.Tensor) -> torch.Tensor:
        """From queries (1, head, token, width) to outputs (1, token, head, width)."""
        longest = max(len(bundle.stem) + len(group.slots) for bundle in bundles for group in bundle.groups)
        self._lines = [pool.new_empty((longest, *pool.shape[1:])) for pool in self._pools]
        parts = query.split([bundle.queries for bundle in bundles], dim=2)
        return torch.cat(
            [self._bundle(*pair).transpose(1, 2) for pair in zip(bundles, parts, strict=True)], 1
        )

    def _bundle(self, bundle: Bundle, query: torch.Tensor) -> torch.Tensor:
        stem = len(bundle.stem)
        parts = query.split([group.queries for group in bundle.groups], dim=2)
        found = [self._group(group, part, stem) for group, part in zip(bundle.groups, parts, strict=True)]
        output = torch.cat([output for output, _ in found], dim=2)
        if not stem:
            return output
        self._line_up(bundle.stem, 0)
        over_stem, total = _cpu_attention(self._stacked(query), *self._span(0, stem), scale=self._scale)
        rest = torch.cat([total for _, total in found if total is not None], dim=2)
        share = torch.sigmoid(total.reshape(rest.shape) - rest)
        return output.lerp_(over_stem.reshape(output.shape), share.to(output.dtype))

    def _group(
        self, group: Group, query: torch.Tensor, stem: int
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        self._line_up(group.unshared, stem + group.shared)
        shape = (*query.shape[:3], -1)
        if (order := group.causal_order(self._window)) is not None:
            return self._causal(query, len(group.slots), order).reshape(shape), None
        first, mask = group.mask(self._window, query.shape[1] // self._key_heads, query)
        inputs = self._stacked(query), *self._span(stem + first, stem + len(group.slots))
        if stem:
            output, total = _cpu_attention(*inputs, attn_mask=mask, scale=self._scale)
            return output.reshape(shape), total.reshape(shape)
        output = torch.nn.functional.scaled_dot_product_attention(*inputs, attn_mask=mask, scale=self._scale)
        return output.reshape(shape), None

    def _causal(self, query: torch.Tensor, length: int, order: torch.Tensor) -> torch.Tensor:
        """Heads that share keys form a batch item, since `enable_gqa` has no fused kernel in float32."""
        query = query[0].unflatten(0, (self._key_heads, -1))
        keys, values = (it.transpose(0, 1).expand(-1, query.shape[1], -1, -1) for it in self._span(0, length))
        return torch.nn.functional.scaled_dot_product_attention(
            query, keys, values, attn_mask=order, scale=self._scale
        )

    def _stacked(self, query: torch.Tensor) -> torch.Tensor:
        """Heads that share keys become extra query rows, so the keys are never repeated."""
        return query.reshape(1, self._key_heads, -1, query.shape[-1])

    def _line_up(self, slots: Index, start: int) -> None:
        for pool, line in zip(self._pools, self._lines, strict=True):
            torch.index_select(pool, 0, slots.beside(pool), out=line[start : start + len(slots)])

    def _span(self, start: int, end: int) -> tuple[torch.Tensor, torch.Tensor]:
        keys, values = (line[start:end].transpose(0, 1)[None] for line in self._lines)
        return keys, values
