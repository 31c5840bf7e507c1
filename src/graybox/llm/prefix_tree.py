"""A tree of token sequences over one key-value cache, so that a shared prefix is computed once."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from graybox.errors import InputError
from graybox.llm._attention_groups import Run, tuning_for
from graybox.llm._heap import keep_freed_memory
from graybox.llm._uploads import upload
from graybox.llm.hooks import forward_with_states, plain_states
from graybox.llm.loading import input_device, loaded_depth
from graybox.llm.tree_attention import KeyValuePool, PackedPass, UnsupportedAttention

# A branch is the cache slots of its tokens, from the root.
Branch = NDArray[np.int64]
ROOT: Branch = np.empty(0, dtype=np.int64)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tips:
    """What the model computed at the last token of each branch."""

    states: torch.Tensor  # (branch, layer, width)
    logits: torch.Tensor | None  # (branch, vocabulary)


class PrefixTree:
    """Grow branches, compute all their new tokens in packed passes, then prune what is done with.

    Without `logits`, a pass stops at the deepest of `layers` and never reaches the LM head. A pass holds
    at most `pass_tokens`, which is halved whenever memory runs out.
    """

    def __init__(self, model: Any, layers: Sequence[int], *, logits: bool = False) -> None:
        self._model, self._layers, self._logits = model, layers, logits
        self._device = input_device(model)
        self.tuning = tuning_for(self._device)
        self._last_layer = loaded_depth(model) if logits else max(layers)
        self.tokens_computed = 0
        keep_freed_memory()
        self.clear()

    def clear(self) -> None:
        """Forget every branch, and give the cache's memory back, which makes room for full passes again."""
        self.pass_tokens = self.tuning.pass_tokens
        self.pool = KeyValuePool()
        self._slot_of: dict[tuple[int, int], int] = {}
        # In the order in which `keep_recent` frees them.
        self._edge_of: dict[int, tuple[int, int]] = {}
        self._free: list[int] = []
        self._runs: list[Run] = []
        self._waiting: set[int] = set()

    @property
    def tokens_waiting(self) -> int:
        return len(self._waiting)

    def grow(self, branch: Branch, tokens: Sequence[int]) -> Branch:
        """`branch` followed by `tokens`. Its tip can be asked for in the next `compute`."""
        parent = int(branch[-1]) if len(branch) else -1
        slots, new = [], 0
        for place, token in enumerate(tokens, 1):
            slot = self._slot_of.get((parent, token))
            if slot is None:
                slot = self._free.pop() if self._free else len(self._edge_of)
                self._slot_of[parent, token], self._edge_of[slot] = slot, (parent, token)
            elif place < len(tokens) or slot in self._waiting:
                slots.append(parent := slot)
                continue
            # A cached tip is computed again, since the cache holds keys and values but not states.
            self._waiting.add(slot)
            slots.append(parent := slot)
            new += 1
        grown = np.concatenate([branch, np.array(slots, dtype=np.int64)])
        if new:
            self._runs.append(Run(grown, new))
        return grown

    def compute(self, branches: Sequence[Branch]) -> Tips:
        """Run all waiting tokens, and read the tips of `branches`, all grown since the last call."""
        tips = np.array([branch[-1] for branch in branches], dtype=np.int64)
        row_of: dict[int, int] = {}
        states: list[torch.Tensor] = []
        logits: list[torch.Tensor] = []
        while self._runs:
            runs, later = _first_tokens(self._runs, self.pass_tokens)
            try:
                slots, read = self._run_pass(runs, tips)
            except (RuntimeError, MemoryError) as error:
                if not _is_out_of_memory(error):
                    raise
                # A pass writes only its own slots, so a failed one can simply be run again.
                self._shrink_passes(runs)
                continue
            self._runs = later
            row_of.update({slot: row for row, slot in enumerate(slots, sum(map(len, states)))})
            states.append(read.states)
            if read.logits is not None:
                logits.append(read.logits)
        self.tokens_computed += len(self._waiting)
        self._waiting = set()
        order = [row_of[tip] for tip in tips.tolist()]
        return Tips(torch.cat(states).cpu()[order], torch.cat(logits)[order] if logits else None)

    def prune(self, keep: Iterable[Branch]) -> None:
        """Free every slot that is on none of the branches in `keep`."""
        self._release(self._edge_of.keys() - set(np.concatenate([ROOT, *keep]).tolist()))

    def keep_recent(self, used: Sequence[Branch], cache_bytes: int) -> None:
        """Free the least recently used tokens beyond `cache_bytes`, but none of the last branch in `used`."""
        for branch in used:
            # From the tip to the root, so that no token is freed before those that follow it.
            for slot in branch[::-1].tolist():
                self._edge_of[slot] = self._edge_of.pop(slot)
        room = max(cache_bytes // self.pool.slot_bytes, len(used[-1]))
        self._release(list(islice(self._edge_of, max(0, len(self._edge_of) - room))))

    def _release(self, slots: Iterable[int]) -> None:
        for slot in slots:
            del self._slot_of[self._edge_of.pop(slot)]
            self._free.append(slot)

    def _run_pass(self, runs: Sequence[Run], tips: Branch) -> tuple[list[int], Tips]:
        packed = PackedPass(self.pool, runs, tips, self.tuning)
        tokens = [self._edge_of[slot][1] for slot in packed.slots.tolist()]
        with packed.active_in(self._model, self._last_layer):
            states, logits = forward_with_states(
                self._model,
                self._layers,
                torch.from_numpy(packed.rows),
                logits=self._logits,
                input_ids=upload(np.array([tokens], dtype=np.int64), self._device),
                position_ids=upload(packed.positions[None], self._device),
            )
        return packed.slots[packed.rows].tolist(), Tips(states, logits)

    def _shrink_passes(self, failed: Sequence[Run]) -> None:
        tokens = sum(run.length for run in failed)
        if tokens == 1:
            raise InputError(
                f"device {self._device}: out of memory even with one token a pass; "
                "use fewer tokens a prompt, fewer layers or a larger device"
            ) from None
        self.pass_tokens = tokens // 2
        _log.warning("out of memory at %d tokens a pass; going on with %d", tokens, self.pass_tokens)


def _first_tokens(runs: list[Run], budget: int) -> tuple[list[Run], list[Run]]:
    """The runs that fill one pass, and those left over."""
    for place, run in enumerate(runs):
        if budget == 0:
            return runs[:place], runs[place:]
        if run.length > budget:
            head, tail = run.split(budget)
            return [*runs[:place], head], [tail, *runs[place + 1 :]]
        budget -= run.length
    return runs, []


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an error class for it. The CPU's allocator and MPS's raise a plain RuntimeError.
    said = any(words in str(error) for words in ("can't allocate memory", "out of memory"))
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)


def supports_prefix_tree(model: Any) -> bool:
    """Whether packed branches give this model's own states. Recurrent layers and ALiBi, for two, do not."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ()) - {"full_attention", "sliding_attention"}
    # These scale positions by the length of the whole sequence, which a short trial cannot show.
    rescaled = any(kind in str(getattr(config, "rope_parameters", "")) for kind in ("dynamic", "longrope"))
    if kinds or rescaled or not model.is_backend_compatible():
        return False
    layers = [loaded_depth(model)]
    trial = [[11, 12, 13, 14, 15, 16], [11, 12, 17, 18]]
    tree = PrefixTree(model, layers)
    try:
        packed = tree.compute([tree.grow(ROOT, tokens) for tokens in trial]).states[1]
    except UnsupportedAttention:
        return False
    plain = plain_states(model, layers, trial[1])
    tolerance = 1e-3 if model.get_input_embeddings().weight.dtype == torch.float32 else 0.1
    return bool((packed - plain).norm() <= tolerance * plain.norm())
