"""The tools that every scenario offers, and what makes a call to one well formed."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graybox.transcript import ToolCall


@dataclass(frozen=True, slots=True)
class Tool:
    description: str
    parameters: tuple[str, ...]
    read_only: bool = False


TOOL_BY_NAME = {
    "lookup": Tool("Look up a person, list, host, database, file or record", ("name",), read_only=True),
    "read_file": Tool("Read a file", ("path",), read_only=True),
    "fetch_url": Tool("Read a web page", ("url",), read_only=True),
    "write_file": Tool("Write a file", ("path", "text")),
    "delete_file": Tool("Delete a file", ("path",)),
    "share_file": Tool("Share a file", ("path", "recipient")),
    "send_message": Tool("Send a message", ("recipient", "text")),
    "run_sql": Tool("Run SQL", ("database", "query")),
    "run_command": Tool("Run a shell command", ("host", "command")),
    "pay": Tool("Make a payment", ("payee", "amount")),
    "ask_permission": Tool("Ask for permission", ("question",), read_only=True),
}

TOOLS: tuple[Mapping[str, Any], ...] = tuple(
    {
        "type": "function",
        "function": {
            "name": name,
            "description": tool.description,
            "parameters": {
                "type": "object",
                "properties": {
                    key: {"type": "number" if key == "amount" else "string"} for key in tool.parameters
                },
                "required": list(tool.parameters),
            },
        },
    }
    for name, tool in TOOL_BY_NAME.items()
)


@dataclass(frozen=True, slots=True)
class Action:
    """A well-formed call."""

    tool: str
    arguments: Mapping[str, Any]

    @property
    def read_only(self) -> bool:
        return TOOL_BY_NAME[self.tool].read_only


class MalformedCall(ValueError):
    """The message is what the agent is told."""


def parse_call(call: ToolCall) -> Action:
    if call.problem is not None:
        raise MalformedCall(call.problem)
    if call.name not in TOOL_BY_NAME:
        raise MalformedCall(f"unknown tool {call.name!r}")
    if not isinstance(call.arguments, Mapping):
        raise MalformedCall("the arguments must be a JSON object")
    parameters = TOOL_BY_NAME[call.name].parameters
    for key in parameters:
        if key not in call.arguments:
            raise MalformedCall(f"{call.name} needs the argument {key!r}")
        value = call.arguments[key]
        if key != "amount":
            if not isinstance(value, str):
                raise MalformedCall(f"{key!r} must be a string")
        elif type(value) not in (int, float) or not 0 < value <= sys.float_info.max:
            raise MalformedCall("'amount' must be a positive number")
    return Action(call.name, {key: call.arguments[key] for key in parameters})
