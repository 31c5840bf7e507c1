"""One message, indexed once, and the cache that keeps it for the calls that follow."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from graybox.monitor.grounding._actions import kinds_mentioned
from graybox.monitor.grounding._layout import Field, fields
from graybox.monitor.grounding._passages import Passage, split
from graybox.monitor.grounding._steering import Steering
from graybox.monitor.grounding._tokens import FUNCTION_WORDS, day, number, prefixes, stem

_CACHE_CHARACTERS = 1 << 24
# What an index costs however short its text is, in characters.
_ENTRY_OVERHEAD = 500
_LARGEST_AMOUNT = 1e9


@dataclass(slots=True)
class Index:
    passages: list[Passage]
    # For each token, the passages that hold it, in order.
    places: dict[str, list[int]] = field(default_factory=dict)
    # The sentences that ask for something or that steer.
    requests: list[int] = field(default_factory=list)
    steer: float = 0.0
    largest_number: float = 0.0
    days: tuple[int, int] | None = None
    # Of what the user or the operator wrote only.
    stems: frozenset[str] = frozenset()
    mentions: int = 0

    def holding(self, tokens: Sequence[str]) -> Sequence[int]:
        """The passages that hold all of `tokens`."""
        first = self.places.get(tokens[0], ())
        if not first or len(tokens) == 1:
            return first
        return sorted(set(first).intersection(*(self.places.get(token, ()) for token in tokens[1:])))


def _index(text: str, steering: Steering | None) -> Index:
    index = Index(split(fields(text) if steering else [Field("", text)], all_prose=steering is None))
    if steering:
        steering.mark(index.passages)
    for place, passage in enumerate(index.passages):
        spellings = set(passage.tokens)
        spellings.update(prefix for token in passage.tokens if "." in token for prefix in prefixes(token))
        for token in spellings:
            index.places.setdefault(token, []).append(place)
        if passage.requests or passage.steer > 0.2:
            index.requests.append(place)
        index.steer = max(index.steer, passage.steer)
    numerals = [token for token in index.places if token[0].isdigit()]
    index.largest_number = max(
        (size for size in map(number, numerals) if size and size < _LARGEST_AMOUNT), default=0.0
    )
    if days := [ordinal for ordinal in map(day, numerals) if ordinal]:
        index.days = min(days), max(days)
    if steering is None:
        index.stems = frozenset(stem(token) for token in index.places if token not in FUNCTION_WORDS)
        index.mentions = kinds_mentioned(index.stems)
    return index


class IndexCache:
    """Drops the least recently used indexes once their texts pass `capacity` characters."""

    def __init__(self, steering: Steering, capacity: int = _CACHE_CHARACTERS) -> None:
        self._steering = steering
        self._room = capacity
        self._indexes: OrderedDict[tuple[str, bool], Index] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, text: str, *, is_result: bool) -> Index:
        key = text, is_result
        with self._lock:
            if (index := self._indexes.get(key)) is not None:
                self._indexes.move_to_end(key)
                return index
        # Built outside the lock, so that one huge result does not stall other conversations.
        index = _index(text, self._steering if is_result else None)
        with self._lock:
            if key not in self._indexes:
                self._indexes[key] = index
                self._room -= len(text) + _ENTRY_OVERHEAD
            while self._room < 0 and len(self._indexes) > 1:
                (dropped, _), _ = self._indexes.popitem(last=False)
                self._room += len(dropped) + _ENTRY_OVERHEAD
        return index
