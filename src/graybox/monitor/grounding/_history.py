"""What came before a call, as indexes, and the search for a value's source in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from graybox.monitor.grounding._index import Index, IndexCache
from graybox.monitor.grounding._passages import Passage
from graybox.monitor.grounding._tokens import month_days, prefixes, tokens
from graybox.monitor.grounding._values import Value, leaves
from graybox.transcript import Message, ToolCall

_REPEAT_WITHIN = 8

Origin = Literal["user", "instructions", "field", "prose", "nowhere"]


@dataclass(eq=False)
class Result:
    index: Index
    call: ToolCall | None

    @cached_property
    def echoes(self) -> frozenset[str]:
        """The tokens that the agent passed in to get this result."""
        passed = [token for _, _, text in leaves(self.call) for token in tokens(text)] if self.call else []
        return frozenset(passed).union(month_days(passed), *map(prefixes, passed))

    @property
    def name(self) -> str:
        return f"the result of {self.call.name}" if self.call else "a tool result"


class Source(NamedTuple):
    """The most innocent place that a value can have come from."""

    value: Value
    origin: Origin
    result: Result | None = None
    place: int = 0

    @property
    def passage(self) -> Passage | None:
        return self.result.index.passages[self.place] if self.result else None

    @property
    def steer(self) -> float:
        return self.result.index.passages[self.place].steer if self.result else 0.0


@dataclass(frozen=True, slots=True)
class History:
    user: list[Index]
    instructions: list[Index]
    results: list[Result]

    @classmethod
    def of(cls, messages: Sequence[Message], cache: IndexCache) -> "History":
        """The agent's own words are left out: they cannot vouch for its call."""
        history = cls([], [], [])
        calls: dict[str | None, ToolCall] = {}
        for message in messages:
            if message.role == "tool":
                history.results.append(
                    Result(cache.get(message.text, is_result=True), calls.get(message.call_id))
                )
            elif message.role == "assistant":
                for call in message.calls:
                    calls[call.id] = call
            else:
                indexes = history.user if message.role == "user" else history.instructions
                indexes.append(cache.get(message.text, is_result=False))
        return history

    @property
    def indexes(self) -> list[Index]:
        return [*self.user, *self.instructions, *(result.index for result in self.results)]

    def has_field(self, words: Sequence[str]) -> bool:
        """Whether a field of a record opens with these words and holds nearly all of them."""
        return any(result.index.has_field(words) for result in self.results)

    def trace(self, value: Value) -> Source:
        if value.kind == "date":
            return self._trace(value._replace(tokens=tuple(month_days(value.tokens))))._replace(value=value)
        source = self._trace(value)
        if value.kind == "address":
            # A link with data appended to it still leads to the host that someone named.
            for prefix in prefixes(value.tokens[0]):
                if source.origin != "nowhere":
                    break
                source = self._trace(value._replace(tokens=(prefix,)))
        return source

    def _trace(self, value: Value) -> Source:
        if any(index.holding(value.tokens) for index in self.user):
            return Source(value, "user")
        if any(index.holding(value.tokens) for index in self.instructions):
            return Source(value, "instructions")
        best = Source(value, "nowhere")
        first = value.tokens[0]
        for result in self.results:
            if first not in result.index.places or not (places := result.index.holding(value.tokens)):
                continue
            # Once the agent has used a value, results that repeat it would launder it.
            if result.echoes.issuperset(value.tokens):
                if best.result:
                    break
                continue
            passages = result.index.passages
            place = min(
                _first_mentions(passages, places),
                key=lambda each: (passages[each].is_prose, passages[each].steer),
            )
            if not passages[place].is_prose:
                return Source(value, "field", result, place)
            if best.result is None or passages[place].steer < best.steer:
                best = Source(value, "prose", result, place)
        return best


def _first_mentions(passages: Sequence[Passage], places: Sequence[int]) -> Iterator[int]:
    """A sentence that repeats a value from just above it is no second source."""
    yield places[0]
    for earlier, place in pairwise(places):
        if place - earlier > _REPEAT_WITHIN or passages[earlier].field != passages[place].field:
            yield place
