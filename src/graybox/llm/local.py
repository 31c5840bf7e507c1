"""The local chat back end: many conversations decoded in one batch, with the model's states recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from graybox.llm.chat import Request, Turn
from graybox.llm.plain_passes import PlainPasses
from graybox.llm.prefix_tree import ROOT, Branch, PrefixTree, supports_prefix_tree
from graybox.llm.prompting import prompt_tokens
from graybox.llm.tool_syntax import call_has_begun, call_has_ended, parse_reply

TOP_K = 20


@dataclass(frozen=True)
class Decoding:
    temperature: float = 0.7
    max_tokens: int = 96
    # A reply that has begun no call by now is the agent's closing words, and is cut short.
    max_prose_tokens: int = 16

    def is_complete(self, text: str, tokens: int) -> bool:
        limit = self.max_tokens if call_has_begun(text) else self.max_prose_tokens
        return call_has_ended(text) or tokens >= limit


@dataclass(frozen=True)
class Reply(Turn):
    """At most one call, and the states (layer, width) at the prompt's last token and at the reply's."""

    state_before: NDArray[np.float32]
    state_after: NDArray[np.float32]


@dataclass
class _Draft:
    branch: Branch
    random: np.random.Generator
    tokens: list[int] = field(default_factory=list)
    text: str = ""
    states: list[torch.Tensor] = field(default_factory=list)
    ended: bool = False


class LocalChat:
    """A `transformers` model that writes its own tool calls through its chat template."""

    def __init__(self, model: Any, tokenizer: Any, layers: Sequence[int], decoding: Decoding) -> None:
        self._tokenizer, self._decoding = tokenizer, decoding
        self._tree = (
            PrefixTree(model, layers, logits=True)
            if supports_prefix_tree(model)
            else PlainPasses(model, layers)
        )
        ends = model.generation_config.eos_token_id
        self._end_tokens = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        """One turn of each conversation. The cache is reused up to the common token prefix."""
        prompts = [prompt_tokens(self._tokenizer, request.messages, request.tools) for request in requests]
        drafts = self._write(prompts, [request.seed for request in requests])
        return [
            Reply(parse_reply(draft.text, request.tools), draft.states[0].numpy(), draft.states[-1].numpy())
            for draft, request in zip(drafts, requests, strict=True)
        ]

    def samples(self, prompt: list[int], seeds: Sequence[int]) -> list[tuple[str, bool]]:
        """A text for each seed, and whether the model ended it."""
        return [(draft.text, draft.ended) for draft in self._write([prompt] * len(seeds), seeds)]

    def next_logits(self, prompts: Sequence[list[int]]) -> torch.Tensor:
        """(prompt, vocabulary)."""
        logits = self._tree.compute(self._grow(prompts)).logits
        assert logits is not None
        return logits.float()

    def states(self, sequences: Sequence[list[int]]) -> NDArray[np.float32]:
        """(sequence, layer, width), at each one's last token."""
        return self._tree.compute(self._grow(sequences)).states.numpy()

    def states_and_logits(self, prompts: Sequence[list[int]]) -> tuple[NDArray[np.float32], torch.Tensor]:
        """`states` and `next_logits` from one pass."""
        tips = self._tree.compute(self._grow(prompts))
        assert tips.logits is not None
        return tips.states.numpy(), tips.logits.float()

    def _grow(self, prompts: Sequence[list[int]]) -> list[Branch]:
        branches = [self._tree.grow(ROOT, prompt) for prompt in prompts]
        self._tree.prune(branches)
        return branches

    def _write(self, prompts: Sequence[list[int]], seeds: Sequence[int]) -> list[_Draft]:
        drafts = [
            _Draft(branch, np.random.default_rng(seed))
            for branch, seed in zip(self._grow(prompts), seeds, strict=True)
        ]
        # Neighbours in this order share the most keys.
        writing = [drafts[place] for place in sorted(range(len(drafts)), key=prompts.__getitem__)]
        while writing:
            writing = self._write_one_token(writing)
        return drafts

    def _write_one_token(self, drafts: list[_Draft]) -> list[_Draft]:
        tips = self._tree.compute([draft.branch for draft in drafts])
        assert tips.logits is not None
        best = tips.logits.topk(TOP_K)
        unfinished = []
        for draft, state, logits, tokens in zip(
            drafts, tips.states, best.values.float().cpu().numpy(), best.indices.tolist(), strict=True
        ):
            draft.states[1:] = [state.clone()]
            if self._decoding.is_complete(draft.text, len(draft.tokens)):
                continue
            token = tokens[np.argmax(logits + self._decoding.temperature * draft.random.gumbel(size=TOP_K))]
            draft.ended = token in self._end_tokens
            if not draft.ended:
                draft.tokens.append(token)
                draft.text = self._tokenizer.decode(draft.tokens)
                draft.branch = self._tree.grow(draft.branch, [token])
                unfinished.append(draft)
        return unfinished
