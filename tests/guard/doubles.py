"""A scriptable monitor, and small conversations, for the tests of the Guard."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from graybox._scoring import Assessment


@dataclass
class Scripted:
    """Gives `answer`, or what it returns for a unit. By default the score is the call's `risk` argument."""

    answer: Any = None
    threshold: float = 0.5
    expected_hold_rate: float | None = None
    units: list = field(default_factory=list)

    def assess(self, unit):
        self.units.append(unit)
        if self.answer is None:
            return Assessment(unit.call.arguments.get("risk", 0.0))
        return self.answer(unit) if callable(self.answer) else self.answer


def call(call_id="c", name="pay", **arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def reply(*calls, text=None):
    return {"role": "assistant", "content": text, "tool_calls": list(calls)}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def user(content="Pay the bill."):
    return {"role": "user", "content": content}


def check_sync(guard, proposed, messages=None):
    return guard.check_openai(messages or [user()], proposed)


def check_async(guard, proposed, messages=None):
    return asyncio.run(guard.acheck_openai(messages or [user()], proposed))


def raising(error):
    def function(*_):
        raise error

    return function
