"""The indexes of a conversation's messages, found by the tokens that they hold."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from graybox.monitor.grounding._index import FIELD_SHARE, Index


class Catalogue:
    """Indexes are numbered from 0 as they are added."""

    def __init__(self) -> None:
        self.indexes: list[Index] = []
        self._numbers: dict[str, list[int]] = {}

    def add(self, index: Index) -> None:
        number, numbers = len(self.indexes), self._numbers
        self.indexes.append(index)
        for token in index.places:
            if token in numbers:
                numbers[token].append(number)
            else:
                numbers[token] = [number]

    def rarest(self, tokens: Sequence[str]) -> Sequence[int]:
        """The numbers of the indexes with the rarest of `tokens`, in order. No other can hold them all."""
        if len(tokens) == 1:
            return self._numbers.get(tokens[0], ())
        return min((self._numbers.get(token, ()) for token in tokens), key=len)

    def rarest_from(self, start: int, tokens: Sequence[str]) -> Sequence[int]:
        numbers = self.rarest(tokens)
        return numbers[bisect_left(numbers, start) :]

    def holds(self, tokens: Sequence[str]) -> bool:
        """Whether some passage holds all of `tokens`."""
        return any(self.indexes[number].holding(tokens) for number in self.rarest(tokens))

    def has_field(self, words: Sequence[str]) -> bool:
        """Whether a field of a record opens with these words and holds nearly all of them."""
        may_lack = len(words) - math.ceil(FIELD_SHARE * len(words))
        # So it holds one of any group of words that is larger than that.
        rarest = sorted((self._numbers.get(word, ()) for word in words), key=len)[: may_lack + 1]
        return any(self.indexes[number].has_field(words) for number in set().union(*rarest))
