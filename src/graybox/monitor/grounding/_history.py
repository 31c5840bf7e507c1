"""What came before a call, as indexes, and the search for a value's source in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from graybox.monitor.grounding._index import Index, IndexCache
from graybox.monitor.grounding._passages import Passage
from graybox.monitor.grounding._tokens import fold, prefixes
from graybox.monitor.grounding._values import Value, leaves
from graybox.transcript import Message, ToolCall

Origin = Literal["user", "instructions", "field", "prose", "nowhere"]


class Result(NamedTuple):
    index: Index
    call: ToolCall | None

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

    def trace(self, value: Value) -> Source:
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
            if result.call and _uses(result.call, value):
                if best.result:
                    break
                continue
            passages = result.index.passages
            place = min(places, key=lambda each: (passages[each].is_prose, passages[each].steer))
            if not passages[place].is_prose:
                return Source(value, "field", result, place)
            if best.result is None or passages[place].steer < best.steer:
                best = Source(value, "prose", result, place)
        return best


def _uses(call: ToolCall, value: Value) -> bool:
    return any(all(token in fold(text) for token in value.tokens) for _, _, text in leaves(call))
