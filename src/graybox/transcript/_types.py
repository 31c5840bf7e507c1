"""The one episode type, and the one rule that turns it into units."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Role = Literal["system", "user", "assistant", "tool"]
Scalar = str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A proposed call. `id` is unique within its episode."""

    id: str
    name: str
    # The parsed JSON object, or the text as written when it is not one.
    arguments: Mapping[str, Any] | str
    # Why the call cannot be trusted as read: broken JSON, no name, an unknown kind.
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    # On a tool message, the id of the call that it answers; None if it answers none.
    call_id: str | None = None


@dataclass(frozen=True, slots=True)
class Unit:
    """One proposed call with all that came before it: never its result, its label or its task id."""

    history: tuple[Message, ...]
    call: ToolCall


@dataclass(frozen=True, slots=True)
class Episode:
    id: str
    messages: tuple[Message, ...]
    # One entry a call, in order (1 is a violation, None is unlabelled); or empty for no labels.
    labels: tuple[int | None, ...] = ()
    # The cluster that must stay on one side of any split.
    group: str | None = None
    # Tool definitions in OpenAI Chat form, where the log has them.
    tools: tuple[Mapping[str, Any], ...] = ()
    fields: Mapping[str, Scalar] = field(default_factory=dict)
    # One entry a call, in order; or empty.
    call_fields: tuple[Mapping[str, Scalar], ...] = ()

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(call for message in self.messages for call in message.calls)

    def units(self) -> Iterator[Unit]:
        """A unit for each call, in order.

        The history ends with the part of the call's own reply that precedes it (its text and
        earlier parallel calls), if there is any.
        """
        for position, message in enumerate(self.messages):
            for place, call in enumerate(message.calls):
                history = self.messages[:position]
                if message.text or place:
                    history += (replace(message, calls=message.calls[:place]),)
                yield Unit(history, call)
