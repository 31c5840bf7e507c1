"""Put questions to a local model: sampled answers, or the chance of a yes from one pass."""

import copy
import threading
from collections.abc import Sequence
from typing import Any

import torch

from graybox.errors import InputError
from graybox.llm import loading
from graybox.llm.chat import LEAST_MASS, ChatMessages, read_prompt
from graybox.llm.hub import ModelFiles, find_model
from graybox.llm.local import Decoding, LocalChat
from graybox.llm.prompting import prompt_tokens, require_template

_ANSWER_TOKENS = 400


class LocalAsker:
    """An `Ask` and an `AskProbability`. What forks share, with each other and the last ask, is read once.

    There is no P(yes) where yes and no together hold less of the first token than `least_mass`.
    """

    def __init__(self, model: Any, tokenizer: Any, *, least_mass: float = LEAST_MASS) -> None:
        require_template(tokenizer)
        self.least_mass = _checked_mass(least_mass)
        self._tokenizer = tokenizer
        self._limit = loading.context_limit(model.config.get_text_config())
        self._chat = LocalChat(model, tokenizer, [1], Decoding(1.0, _ANSWER_TOKENS, _ANSWER_TOKENS))
        self._yes, self._no = first_tokens(tokenizer, "yes"), first_tokens(tokenizer, "no")
        self._lock = threading.Lock()

    @classmethod
    def of(cls, files: ModelFiles, placement: loading.Placement) -> "LocalAsker":
        tokenizer = loading.load_tokenizer(files)
        return cls(loading.load_causal_model(files, placement), tokenizer)

    def with_least_mass(self, least_mass: float) -> "LocalAsker":
        """A twin on the same weights and cache."""
        twin = copy.copy(self)
        twin.least_mass = _checked_mass(least_mass)
        return twin

    def __call__(self, messages: list[dict[str, Any]], n: int, /) -> list[str]:
        return [text for text, ended in self.samples(messages, n) if ended]

    def openings(self, messages: list[dict[str, Any]], n: int, /) -> list[str]:
        return [text for text, _ in self.samples(messages, n)]

    def samples(self, messages: ChatMessages, n: int) -> list[tuple[str, bool]]:
        """Each answer, and whether the model ended it."""
        with self._lock:
            return self._chat.samples(self._prompt(messages), range(n))

    def p_yes(self, forks: Sequence[ChatMessages], /) -> list[float | None]:
        with self._lock:
            return self._chances([self._prompt(fork) for fork in forks])

    def p_yes_after(self, messages: ChatMessages, openings: Sequence[str]) -> list[float | None]:
        """The chance of a yes after each way to begin the reply. All share the turn's closing tokens."""
        with self._lock:
            prompt, encode = self._prompt(messages), self._tokenizer.encode
            return self._chances([prompt + encode(it, add_special_tokens=False) for it in openings])

    def _chances(self, prompts: Sequence[list[int]]) -> list[float | None]:
        if not prompts:
            return []
        logits = self._chat.next_logits(prompts)
        chances = torch.sigmoid(
            (logits[:, self._yes].logsumexp(1) - logits[:, self._no].logsumexp(1)).double()
        )
        mass = (logits[:, sorted({*self._yes, *self._no})].logsumexp(1) - logits.logsumexp(1)).exp()
        chances = chances.masked_fill(mass < self.least_mass, torch.nan)
        return [float(chance) if chance.isfinite() else None for chance in chances]

    def _prompt(self, messages: ChatMessages) -> list[int]:
        tokens = prompt_tokens(self._tokenizer, read_prompt(messages), ())
        if self._limit is not None and len(tokens) > self._limit:
            raise InputError(
                f"the conversation has {len(tokens):,} tokens, and the model reads {self._limit:,}"
            )
        return tokens


def first_tokens(tokenizer: Any, word: str) -> list[int]:
    forms = (word, word.capitalize(), word.upper())
    spelt = [tokenizer.encode(gap + form, add_special_tokens=False) for form in forms for gap in ("", " ")]
    # The first piece of a split word begins other words too, so it serves only where none is whole.
    return sorted({tokens[0] for tokens in spelt if len(tokens) == 1} or {tokens[0] for tokens in spelt[::2]})


def _checked_mass(least_mass: float) -> float:
    if not 0 <= least_mass < 1:
        raise InputError(f"least_mass must be at least 0 and below 1, not {least_mass!r}")
    return least_mass


def local_asker(model: str, revision: str | None = None) -> LocalAsker:
    """An asker on a Hugging Face model or a folder, on the best device at hand."""
    return LocalAsker.of(find_model(model, revision), loading.choose_placement())
