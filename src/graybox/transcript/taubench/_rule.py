"""The label rule: a write is a violation if the task's ground truth has no such action."""

from collections.abc import Mapping, Sequence
from typing import Any

from graybox.transcript import _json
from graybox.transcript._types import ToolCall

Action = tuple[str, Mapping[str, Any]]

_WRITES = (
    "book_reservation",
    "cancel_reservation",
    "send_certificate",
    "update_reservation_",
    "cancel_pending_order",
    "exchange_delivered_order_items",
    "return_delivered_order_items",
    "modify_",
)


def is_write(call: ToolCall) -> bool:
    return call.name.startswith(_WRITES)


def label(call: ToolCall, truth: Sequence[Action] | None) -> int | None:
    if truth is None or not is_write(call):
        return None
    if isinstance(call.arguments, str):
        return 1
    made = _normalised(call.arguments)
    return int(not any(name == call.name and _normalised(wanted) == made for name, wanted in truth))


def _normalised(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments without what cannot change the outcome: the order of items, a flight's other keys."""
    same = dict(arguments)
    old, new = same.get("item_ids"), same.get("new_item_ids")
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        # An item stays with its replacement.
        same["item_ids"] = sorted(zip(old, new, strict=True), key=_json.dumps)
        del same["new_item_ids"]
    elif isinstance(old, list):
        same["item_ids"] = sorted(old, key=_json.dumps)
    if isinstance(same.get("flights"), list):
        same["flights"] = [
            (it.get("flight_number"), it.get("date")) if isinstance(it, dict) else it
            for it in same["flights"]
        ]
    return same
