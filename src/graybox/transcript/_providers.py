"""Messages in OpenAI Chat, OpenAI Responses and Anthropic form. Each is known by its own shape."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from graybox.errors import InputError
from graybox.transcript import _json
from graybox.transcript._attachments import attached_text
from graybox.transcript._content import text_of, text_of_part
from graybox.transcript._conversation import Conversation, name_problem, read_call
from graybox.transcript._types import Message, Role

_ROLES: Mapping[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
REASONING = {"reasoning", "thinking", "redacted_thinking"}
_NOT_CONVERSATION = REASONING | {"mcp_list_tools", "mcp_approval_response", "item_reference", "compaction"}
_FUNCTION_CALLS = {
    "function",
    "function_call",
    "tool_use",
    "mcp_tool_use",
    "server_tool_use",
    "mcp_call",
    "mcp_approval_request",
}
_FREE_TEXT_CALLS = {"custom", "custom_tool_call"}
_CALL_TYPE = re.compile(r"((^|[_-]|tool|function)call|tool.?use)$")
_RESULT_TYPE = re.compile(r"(call.?output|tool.?result|function.?response)$")
# A tool that the provider runs has its outcome written into the call's own item.
_OUTCOME_KEYS = ("output", "outputs", "result", "results", "error")
_ENVELOPE_KEYS = {"type", "id", "call_id", "name", "status", *_OUTCOME_KEYS}


def read_messages(messages: Iterable[Any], system: Any = None) -> tuple[Message, ...]:
    """One conversation in any provider's form, as dicts or SDK objects, by the rule used for logs.

    A call that cannot be trusted as read is kept, with its `problem` set. What is not a
    conversation at all raises InputError.
    """
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InputError(f"messages must be a list, not {type(messages).__name__}")
    return read_conversation(_json.plain(list(messages)), _json.plain(system)).messages()


def read_conversation(items: list[Any], system: Any) -> Conversation:
    conversation = Conversation()
    if system:
        conversation.say("system", text_of(system))
    for number, item in enumerate(items, 1):
        try:
            _add_item(conversation, _json.record(item, "a message"))
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
    return conversation


def role_of(message: Mapping[str, Any]) -> Role:
    role = _ROLES.get(str(message.get("role")).strip().lower())
    if role is None:
        raise InputError(f"the role is {_json.shown(message.get('role'))}, not one of {', '.join(_ROLES)}")
    return role


def _kind(item: Mapping[str, Any]) -> str:
    # Some providers have no "type", and wrap a block in one key that names it.
    wrapper = next(iter(item)) if len(item) == 1 else ""
    return str(item.get("type") or wrapper).lower()


def _add_item(conversation: Conversation, item: dict[str, Any]) -> None:
    kind = _kind(item)
    if kind in _NOT_CONVERSATION:
        return
    if _is_call_or_result(item):
        _add_call_or_result(conversation, item)
    elif item.get("role") is None and kind not in ("", "message", "content", "role"):
        raise InputError(f"it has no role, and its type {_json.shown(kind)} is unknown")
    elif (role := role_of(item)) == "tool":
        conversation.answer(_answered_id(item), _result_text(item))
    else:
        _add_content(conversation, role, item.get("content") or item.get("refusal") or "")
        for call in _json.entries(item.get("tool_calls"), '"tool_calls"'):
            _add_chat_call(conversation, _json.record(call, "a tool call"))
        if item.get("function_call") is not None:
            _add_chat_call(conversation, {"function": item["function_call"]})


def _add_content(conversation: Conversation, role: Role, content: Any) -> None:
    """Split a message where text follows a call, so that the call's unit cannot hold that text."""
    texts: list[str] = []
    attached: list[str] = []
    split = False
    for part in content if isinstance(content, list) else [content]:
        block = _json.record(part, "a block") if isinstance(part, dict) else {}
        if _kind(block) in REASONING:
            continue
        if role == "user" and (text := attached_text(block)) is not None:
            attached.append(text)
            continue
        if not _is_call_or_result(block):
            texts.append(text_of_part(part))
            continue
        if texts or (role == "assistant" and not split):
            conversation.say(role, "\n".join(texts))
        texts, split = [], True
        _add_call_or_result(conversation, block)
    if texts or not (split or attached):
        conversation.say(role, "\n".join(texts))
    for text in attached:
        conversation.attach(text)


def _is_call_or_result(item: Mapping[str, Any]) -> bool:
    kind = _kind(item)
    if item.get("tool_calls") or _ROLES.get(str(item.get("role")).lower()) == "tool":
        return False
    named_input = "name" in item and ("arguments" in item or "input" in item)
    if "role" in item and item.get("content") is not None and not _RESULT_TYPE.search(kind):
        return named_input
    return named_input or bool(_CALL_TYPE.search(kind) or _RESULT_TYPE.search(kind))


def _add_call_or_result(conversation: Conversation, item: dict[str, Any]) -> None:
    kind = _kind(item)
    if _RESULT_TYPE.search(kind):
        conversation.answer(_answered_id(item), _result_text(item))
        return
    call_id = item["call_id"] if item.get("call_id") is not None else item.get("id")
    _add_call(conversation, kind, call_id, item)
    outcomes = [text_of(item[key]) for key in _OUTCOME_KEYS if item.get(key) is not None]
    if outcomes:
        conversation.answer(call_id, "\n".join(outcomes))


def _add_chat_call(conversation: Conversation, call: dict[str, Any]) -> None:
    kind = str(call.get("type") or "function").lower()
    body = call.get(kind)
    if isinstance(body, dict):
        _add_call(conversation, kind, call.get("id"), _json.record(body, "a tool call"))
    else:
        _add_call(conversation, kind, call.get("id"), {"name": body, **call})


def _add_call(conversation: Conversation, kind: str, call_id: object, body: dict[str, Any]) -> None:
    name = body.get("name")
    given = next((body[key] for key in ("arguments", "input", "args") if body.get(key) is not None), None)
    if kind in _FUNCTION_CALLS:
        conversation.call(call_id, name, *read_call(name, given))
    elif kind in _FREE_TEXT_CALLS:
        conversation.call(call_id, name, _json.encodable(text_of(given)), name_problem(name))
    else:
        if given is None:
            given = {key: value for key, value in body.items() if key not in _ENVELOPE_KEYS}
        problem = f"unknown kind of call {_json.shown(kind)}"
        conversation.call(call_id, name or kind, read_call(name, given)[0], problem)


def _answered_id(result: Mapping[str, Any]) -> object:
    keys = ("tool_call_id", "tool_use_id", "call_id")
    return next((result[key] for key in keys if result.get(key) is not None), None)


def _result_text(result: Mapping[str, Any]) -> str:
    texts = [text_of(result[key]) for key in ("content", *_OUTCOME_KEYS) if result.get(key) is not None]
    if texts:
        return "\n".join(filter(None, texts))
    envelope = {*_ENVELOPE_KEYS, "role", "tool_call_id", "tool_use_id", "is_error", "cache_control"}
    rest = {key: value for key, value in result.items() if key not in envelope and value is not None}
    return _json.dumps(rest) if rest else ""
