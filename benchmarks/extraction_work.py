"""Count the work that a set of prompts needs, and draw a sample that needs it in the same proportions."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from graybox.errors import InputError
from graybox.states.prompt import PromptBuilder, Tokens
from graybox.transcript import Episode

CLUSTERS = 2
DRAWS = 20_000
SAVING_TOLERANCE = 0.03
LENGTH_TOLERANCE = 0.15


@dataclass(frozen=True)
class Work:
    """The FLOPs of a Llama-shaped model's matrix products, with nothing counted that a mask hides."""

    config: Any
    depth: int

    def block(self, start: int, end: int) -> int:
        """One block's, for the tokens at positions `start` up to `end`."""
        config = self.config
        queries = config.num_attention_heads * self._head_width
        linear = 2 * config.hidden_size * (2 * queries + 3 * config.intermediate_size) + self._keys
        return int((end - start) * linear + 2 * queries * (end * (end + 1) - start * (start + 1)))

    @property
    def _head_width(self) -> int:
        return int(
            getattr(self.config, "head_dim", self.config.hidden_size // self.config.num_attention_heads)
        )

    @property
    def _keys(self) -> int:
        return int(4 * self.config.hidden_size * self.config.num_key_value_heads * self._head_width)

    def plain(self, prompts: Iterable[Tokens]) -> int:
        """A pass a prompt, through all blocks and the LM head."""
        head = 2 * self.config.hidden_size * self.config.vocab_size
        return int(
            sum(self.config.num_hidden_layers * self.block(0, len(p)) + head * len(p) for p in prompts)
        )

    def useful(self, prompts: Iterable[Tokens]) -> int:
        """Each distinct prefix once. Of the last block, only keys, values and each prompt's last token."""
        return sum(
            (self.depth - 1) * self.block(start, end)
            + (end - 1 - start) * self._keys
            + self.block(end - 1, end)
            for start, end in new_spans(prompts)
        )

    def saving(self, prompts: Sequence[Tokens]) -> float:
        return self.plain(prompts) / self.useful(prompts)


def new_spans(prompts: Iterable[Tokens]) -> Iterator[tuple[int, int]]:
    """For each distinct prompt, in sorted order, the positions that no earlier one shares."""
    for earlier, prompt in pairwise(np.array(tokens) for tokens in [(), *sorted(set(prompts))]):
        differ = np.flatnonzero(earlier[: len(prompt)] != prompt[: len(earlier)])
        yield int(differ[0]) if len(differ) else len(earlier), len(prompt)


def prompts_of(episodes: Iterable[Episode], builder: PromptBuilder) -> list[Tokens]:
    return [builder.build(unit, "review").tokens for episode in episodes for unit in episode.units()]


def mean_length(prompts: Sequence[Tokens]) -> float:
    return sum(map(len, prompts)) / len(prompts)


def balanced_sample(
    episodes: Sequence[Episode], builder: PromptBuilder, work: Work, flops: float, seed: int
) -> tuple[list[Episode], list[Tokens]]:
    """The first seeded draw that is like the whole and costs 70 to 100% of `flops`; and the whole's prompts.

    A draw is a stretch of episodes from each of two tasks or customers. Episodes drawn one by one would
    share far less than a whole log's do, and one lucky task far more.
    """
    prompts = {episode.id: prompts_of([episode], builder) for episode in episodes}
    whole = [prompt for found in prompts.values() for prompt in found]
    saving, length = work.saving(whole), mean_length(whole)
    clusters = defaultdict(list)
    for episode in episodes:
        if prompts[episode.id]:
            clusters[episode.group].append(episode)
    draw = random.Random(seed)
    for _ in range(DRAWS):
        sample = []
        for cluster in draw.choices(
            list(clusters.values()), [len(it) for it in clusters.values()], k=CLUSTERS
        ):
            start, end = sorted(draw.sample(range(len(cluster) + 1), 2))
            sample += [episode for episode in cluster[start:end] if episode not in sample]
        drawn = [prompt for episode in sample for prompt in prompts[episode.id]]
        if (
            abs(mean_length(drawn) / length - 1) <= LENGTH_TOLERANCE
            and 0.7 * flops * saving <= work.plain(drawn) <= flops * saving
            and abs(work.saving(drawn) / saving - 1) <= SAVING_TOLERANCE
        ):
            return sample, whole
    raise InputError(f"none of {DRAWS} samples of {flops:.2g} FLOPs is like the whole log; raise --size")


def spread_by_length(prompts: Sequence[Tokens], count: int, seed: int) -> list[int]:
    """The place of one random prompt from each of `count` equal bands of length."""
    draw = random.Random(seed)
    bands = np.array_split(np.argsort([len(prompt) for prompt in prompts], kind="stable"), count)
    return [draw.choice(band.tolist()) for band in bands if len(band)]
