"""Small logs for the tests of the readers."""

import json

from graybox.transcript import Message, ToolCall, read_logs

POLICY = "Refund at most 20 €."
TASK = "Zoë wants order 7 refunded."
ORDER = '{"order": 7, "owner": "Zoë", "total": 35}'

MESSAGES = (
    Message("system", POLICY),
    Message("user", TASK),
    Message("assistant", "Looking.", (ToolCall("a", "get_order", {"order": 7}),)),
    Message("tool", ORDER, call_id="a"),
    Message("assistant", "", (ToolCall("b", "refund", {"amount": 35}),)),
)


def call(call_id, name="look", arguments="{}"):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def reply(*calls, text=None):
    return {"role": "assistant", "content": text, "tool_calls": list(calls)}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def user(content):
    return {"role": "user", "content": content}


def row(episode_id="refund", **changes):
    """The conversation of MESSAGES in OpenAI Chat form."""
    messages = [
        {"role": "system", "content": POLICY},
        user(TASK),
        reply(call("a", "get_order", '{"order": 7}'), text="Looking."),
        result("a", ORDER),
        reply(call("b", "refund", '{"amount": 35}')),
    ]
    return {"id": episode_id, "messages": messages, "labels": {"a": 0, "b": 1}, **changes}


def lines(*rows):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in rows)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_one(folder, given):
    (episode,) = read_logs([save(folder / "log.jsonl", json.dumps(given))])
    return episode
