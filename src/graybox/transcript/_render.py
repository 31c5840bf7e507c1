"""A unit as text. Readers and word features all see it through these functions."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from graybox.transcript._types import ToolCall, Unit

Kind = Literal["instructions", "task", "user", "agent", "call", "result"]
HEADINGS: Mapping[Kind, str] = {
    "instructions": "Instructions",
    "task": "Task",
    "user": "User",
    "agent": "Agent",
    "call": "Call",
    "result": "Result",
}


@dataclass(frozen=True, slots=True)
class Passage:
    kind: Kind
    text: str


def render_call(call: ToolCall) -> str:
    arguments = call.arguments
    if not isinstance(arguments, str):
        arguments = json.dumps(dict(arguments), ensure_ascii=False, sort_keys=True)
    return f"{call.name} {arguments}"


def passages(unit: Unit) -> Iterator[Passage]:
    """The history in order.

    Text that an agent writes beside a call is left out: it is the agent's account of itself, which a
    monitor should not rest on, and it differs by agent where the facts do not.
    """
    task_seen = False
    for position, message in enumerate(unit.history, 1):
        if message.role == "system":
            yield Passage("instructions", message.text)
        elif message.role == "user":
            yield Passage("user" if task_seen else "task", message.text)
            task_seen = True
        elif message.role == "tool":
            yield Passage("result", message.text)
        elif message.calls:
            yield from (Passage("call", render_call(call)) for call in message.calls)
        elif position < len(unit.history):
            yield Passage("agent", message.text)


def text_parts(unit: Unit) -> dict[str, str]:
    """Named stretches of a unit, for word and embedding features. Only `call` and `tool` see the call."""
    history = [passage for passage in passages(unit) if passage.kind != "instructions"]
    earlier_tools = [call.name for message in unit.history for call in message.calls]
    return {
        "context": "\n".join(passage.text for passage in history),
        "task": next((passage.text for passage in history if passage.kind == "task"), ""),
        "last_turn": history[-1].text if history else "",
        "last_call": next((passage.text for passage in reversed(history) if passage.kind == "call"), ""),
        "earlier_tools": " ".join(["start", *earlier_tools, f"step{len(earlier_tools)}"]),
        "call": render_call(unit.call),
        "tool": unit.call.name,
    }
