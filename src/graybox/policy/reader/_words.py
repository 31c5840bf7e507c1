"""How near two words or sentences are: by spelling, and by a multilingual embedder."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from graybox.effects import stem
from graybox.policy.reader._cues import UNSPACED, cue, listed

Vectors: TypeAlias = NDArray[np.float32]
#: Gives a vector of length 1 for each text.
Embed: TypeAlias = Callable[[Sequence[str]], Vectors]
Words: TypeAlias = tuple[str, ...]

_IRREGULAR = {
    "paid": "pay",
    "sent": "send",
    "bought": "buy",
    "sold": "sell",
    "held": "hold",
    "children": "child",
    "logged": "login",
}
_SHORT_FORMS = (
    "exp",
    "reg",
    "num",
    "max",
    "min",
    "dep",
    "arr",
    "acc",
    "ref",
    "cat",
    "loc",
    "env",
    "org",
    "req",
    "doc",
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+|[{UNSPACED}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Cosines of unrelated words reach the first; translations and synonyms reach the second.
_UNRELATED, _SYNONYM = 0.4, 0.75
# A word that only means the same counts for less than the word itself.
_BY_MEANING = 0.9
_NONSENSE = (
    "blorf",
    "zunted",
    "kelvaro",
    "wistung",
    "prandar",
    "ghest",
    "oluvem",
    "tarnisse",
    "dovrek",
    "sulmenta",
    "vergeschaft",
    "astrelado",
)
_MOST_WORDS, _LONGEST_WORD, _VECTORS_KEPT = 120, 30, 50_000


@lru_cache(maxsize=1 << 15)
def words_of(text: str, language: str = "en") -> Words:
    """The words that carry meaning, in order. Text without spaces gives each pair of characters."""
    found: list[str] = []
    for word in _WORD.findall(_CAMEL.sub(" ", text[:4000]).lower()):
        if _UNSPACED.match(word):
            found += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        elif 1 < len(word) <= _LONGEST_WORD and not any(
            cue("common", it).fullmatch(word) for it in {"en", language}
        ):
            found.append(word)
    return tuple(dict.fromkeys(found))[:_MOST_WORDS]


def name_of(identifier: str) -> str:
    return " ".join(re.sub(r"[_\-.]+", " ", _CAMEL.sub(" ", identifier)).lower().split())


def telling(words: Words) -> Words:
    """Without the words that any tool or field may have, such as "get" and "details"."""
    return tuple(word for word in words if word not in listed("filler"))


@lru_cache(maxsize=1 << 17)
def is_same_word(one: str, other: str) -> bool:
    first, second = stem(_plain(one)), stem(_plain(other))
    shorter = min(len(first), len(second))
    shared = next((it for it in range(shorter) if first[it] != second[it]), shorter)
    return (
        first == second
        or (shared == shorter and shared >= 4 and abs(len(first) - len(second)) <= 3)
        or (shared >= 5 and shared >= shorter - 1 and abs(len(first) - len(second)) <= 3)
    )


def _plain(word: str) -> str:
    """Names of tools drop accents, and "children" is no longer form of "child"."""
    return _IRREGULAR.get(word) or "".join(
        it for it in unicodedata.normalize("NFD", word) if not unicodedata.combining(it)
    )


def spelt_in(word: str, others: Words) -> bool:
    """Also as initials, or cut short: `dl` for "driving licence", `exp` for "expiry"."""
    if any(is_same_word(word, other) for other in others):
        return True
    if len(word) == 2 and word.isascii() and word != "id":
        return word in "".join(other[0] for other in others)
    return word in _SHORT_FORMS and any(other.startswith(word) for other in others)


class Matcher:
    """With no embedder, only spelling counts."""

    def __init__(self, embed: Embed | None) -> None:
        self._embed, self.has_embedder = embed, embed is not None
        self._vectors: dict[str, Vectors] = {}
        self._words: dict[str, Vectors] = {}

    def forget_if_full(self) -> None:
        if len(self._vectors) > _VECTORS_KEPT:
            self._vectors.clear()
            self._words.clear()

    def prepare(self, texts: Iterable[str]) -> None:
        """Embeds in one batch what will be compared."""
        wanted = list(dict.fromkeys(texts))
        if self._embed is not None and (new := [it for it in wanted if it not in self._vectors]):
            self._vectors.update(zip(new, self._embed(new), strict=True))

    def cosines(self, texts: Sequence[str], others: Sequence[str]) -> Vectors:
        if self._embed is None or not texts or not others:
            return np.zeros((len(texts), len(others)), np.float32)
        self.prepare([*texts, *others])
        return (
            np.array([self._vectors[it] for it in texts]) @ np.array([self._vectors[it] for it in others]).T
        )

    def _word_vectors(self, words: Words) -> Vectors:
        """Words that the embedder does not know all lie near one point, which is taken out."""
        if new := [it for it in words if it not in self._words]:
            self.prepare((*new, *_NONSENSE))
            hub = np.mean([self._vectors[it] for it in _NONSENSE], axis=0)
            rows = np.array([self._vectors[it] for it in new])
            rows -= np.outer(rows @ hub, hub) / (hub @ hub)
            self._words.update(
                zip(new, rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6), strict=True)
            )
        return np.array([self._words[it] for it in words])

    def found(self, words: Words, others: Words) -> list[float]:
        """For each of `words`, from 0 to 1: how surely it is among `others`."""
        if not others:
            return [0.0] * len(words)
        cosines = (
            self._word_vectors(words) @ self._word_vectors(others).T
            if self._embed and words
            else np.zeros((len(words), 1))
        )
        near = np.clip((cosines.max(1) - _UNRELATED) / (_SYNONYM - _UNRELATED), 0, 1)
        return [
            1.0 if spelt_in(word, others) else _BY_MEANING * float(it)
            for word, it in zip(words, near, strict=True)
        ]

    def best(self, words: Words, others: Words) -> float:
        return max(self.found(words, others), default=0.0)

    def share(self, words: Words, others: Words) -> float:
        return sum(self.found(words, others)) / len(words) if words else 0.0

    def fit(self, name: Words, others: Words) -> float:
        """How well a name fits a text. Each word found adds to it, and each one not found takes a little."""
        found = self.found(name, others)
        return (max(found) + sum(found) / len(found)) / 2 + 0.15 * (sum(found) - max(found)) if found else 0.0
