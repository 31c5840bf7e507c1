"""A pass for each sequence, for models whose layers cannot share a prefix cache."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from graybox.llm.hooks import forward_with_states
from graybox.llm.loading import input_device
from graybox.llm.prefix_tree import Branch, Tips


class PlainPasses:
    """`PrefixTree`'s methods, on branches that are their tokens.

    Past its first new token, a sequence that is being written keeps a cache of its own.
    """

    def __init__(self, model: Any, layers: Sequence[int]) -> None:
        self._model, self._layers = model, layers
        self._config = model.config.get_text_config()
        self._takes_a_cache = "cache" in inspect.signature(model.forward).parameters
        # Longrope places all tokens anew once a sequence outgrows this, and a cache holds the old places.
        rope = getattr(self._config, "rope_parameters", None) or {}
        self._short_length = rope.get("original_max_position_embeddings")
        self._caches: dict[bytes, Any] = {}

    def grow(self, branch: Branch, tokens: Sequence[int]) -> Branch:
        return np.concatenate([branch, np.array(tokens, dtype=np.int64)])

    def prune(self, _keep: Iterable[Branch]) -> None:
        self._caches = {}

    def compute(self, branches: Sequence[Branch]) -> Tips:
        # A sequence's first pass keeps nothing, since most questions end there.
        earlier, self._caches = self._caches, {}
        distinct = {branch.tobytes(): branch for branch in branches}
        tips = {key: self._pass(branch, earlier) for key, branch in distinct.items()}
        states, logits = zip(*(tips[branch.tobytes()] for branch in branches), strict=True)
        return Tips(torch.cat(states).cpu(), torch.stack(logits))

    def _pass(self, branch: Branch, earlier: dict[bytes, Any]) -> tuple[torch.Tensor, torch.Tensor]:
        is_continued = branch[:-1].tobytes() in earlier
        # A cache is changed in place, so only one continuation may have it.
        cache = earlier.get(branch[:-1].tobytes()) if len(branch) - 1 != self._short_length else None
        if is_continued:
            earlier[branch[:-1].tobytes()] = None
        new = branch if cache is None else branch[-1:]
        if cache is None and is_continued and self._takes_a_cache:
            cache = DynamicCache(config=self._config)
        self._caches[branch.tobytes()] = cache
        states, logits = forward_with_states(
            self._model,
            self._layers,
            torch.tensor([len(new) - 1]),
            logits=True,
            input_ids=torch.from_numpy(new)[None].to(input_device(self._model)),
            **({} if cache is None else {"cache": cache, "use_cache": True}),
        )
        assert logits is not None
        return states, logits[-1]
