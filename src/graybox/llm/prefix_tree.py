"""A tree of token sequences over one key-value cache, so that a shared prefix is computed once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from graybox.llm.taps import plain_states, tapped_forward
from graybox.llm.tree_attention import KeyValuePool, PackedPass, Run, UnsupportedAttention

# A branch is the cache slots of its tokens, from the root.
Branch = NDArray[np.int64]
ROOT: Branch = np.empty(0, dtype=np.int64)
PASS_TOKENS = 1024
_RUN_TOKENS = 256


@dataclass(frozen=True)
class Tips:
    """What the model computed at the last token of each branch."""

    states: torch.Tensor  # (branch, layer, width)
    logits: torch.Tensor | None  # (branch, vocabulary)


class PrefixTree:
    """Grow branches, compute all their new tokens in packed passes, then prune what is done with.

    Without `logits`, a pass stops at the deepest of `layers` and never reaches the LM head.
    """

    def __init__(self, model: Any, layers: Sequence[int], *, logits: bool = False) -> None:
        self._model, self._layers, self._logits = model, layers, logits
        self._pool = KeyValuePool()
        self._slot_of: dict[tuple[int, int], int] = {}
        self._edge_of: dict[int, tuple[int, int]] = {}
        self._free: list[int] = []
        self._runs: list[Run] = []
        self._waiting: set[int] = set()
        self.tokens_computed = 0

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
        for start in range(len(grown) - new, len(grown), _RUN_TOKENS):
            path = grown[: start + _RUN_TOKENS]
            self._runs.append(Run(path, len(path) - start))
        return grown

    def compute(self, branches: Sequence[Branch]) -> Tips:
        """Run all waiting tokens, and read the tips of `branches`, all grown since the last call."""
        tips = [int(branch[-1]) for branch in branches]
        device = self._model.device
        row_of: dict[int, int] = {}
        states, logits = [], []
        for runs in self._passes():
            packed = PackedPass(self._pool, runs, device)
            rows = np.flatnonzero(np.isin(packed.slots, tips))
            row_of.update({int(slot): row for row, slot in enumerate(packed.slots[rows], len(row_of))})
            with packed.active_in(self._model):
                pass_states, pass_logits = tapped_forward(
                    self._model,
                    self._layers,
                    torch.from_numpy(rows).to(device),
                    logits=self._logits,
                    input_ids=torch.tensor(
                        [[self._edge_of[slot][1] for slot in packed.slots]], device=device
                    ),
                    position_ids=torch.from_numpy(packed.positions)[None].to(device),
                )
            states.append(pass_states)
            if pass_logits is not None:
                logits.append(pass_logits)
        self.tokens_computed += len(self._waiting)
        self._runs, self._waiting = [], set()
        order = [row_of[tip] for tip in tips]
        return Tips(torch.cat(states)[order], torch.cat(logits)[order] if logits else None)

    def prune(self, keep: Iterable[Branch]) -> None:
        """Free every slot that is on none of the branches in `keep`."""
        kept = set(np.concatenate([ROOT, *keep]).tolist())
        for slot in self._edge_of.keys() - kept:
            del self._slot_of[self._edge_of.pop(slot)]
            self._free.append(slot)

    def _passes(self) -> Iterator[list[Run]]:
        runs: list[Run] = []
        tokens = 0
        for run in self._runs:
            if runs and tokens + run.length > PASS_TOKENS:
                yield runs
                runs, tokens = [], 0
            runs.append(run)
            tokens += run.length
        yield runs


def supports_prefix_tree(model: Any) -> bool:
    """Whether packed branches give this model's own states. Recurrent layers and ALiBi, for two, do not."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ()) - {"full_attention", "sliding_attention"}
    # These scale positions by the length of the whole sequence, which a short trial cannot show.
    rescaled = any(kind in str(getattr(config, "rope_parameters", "")) for kind in ("dynamic", "longrope"))
    if kinds or rescaled or not model.is_backend_compatible():
        return False
    layers = [config.num_hidden_layers]
    trial = [[11, 12, 13, 14, 15, 16], [11, 12, 17, 18]]
    tree = PrefixTree(model, layers)
    try:
        packed = tree.compute([tree.grow(ROOT, tokens) for tokens in trial]).states[1]
    except UnsupportedAttention:
        return False
    plain = plain_states(model, layers, trial[1])
    tolerance = 1e-3 if model.get_input_embeddings().weight.dtype == torch.float32 else 0.1
    return bool((packed - plain).norm() <= tolerance * plain.norm())
