"""Made-up conversations for the tests of rules."""

import json

from graybox.transcript import Message, ToolCall, Unit


def says(text):
    return [Message("user", text)]


def agent(text):
    return [Message("assistant", text)]


def ran(tool, answer, **arguments):
    return [(tool, arguments, answer if isinstance(answer, str) else json.dumps(answer))]


def unit(tool, arguments, steps=(), instructions=""):
    history = [Message("system", instructions)]
    for number, step in enumerate(steps):
        if isinstance(step, Message):
            history.append(step)
        else:
            history.append(Message("assistant", calls=(ToolCall(f"c{number}", step[0], step[1]),)))
            history.append(Message("tool", step[2], call_id=f"c{number}"))
    return Unit(tuple(history), ToolCall("pending", tool, arguments))


def status(policy, rule, checked):
    (finding,) = (finding for finding in policy.check(checked) if finding.rule == rule)
    return finding.status
