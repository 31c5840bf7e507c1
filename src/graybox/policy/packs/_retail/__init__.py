"""τ-bench's retail policy."""

from graybox.policy.packs import _service
from graybox.policy.packs._retail import _doubts, _orders, _payments
from graybox.policy.packs._shapes import Shape, with_shapes

_ADDRESS: dict[str, Shape] = dict.fromkeys(("address1", "address2", "city", "state", "country", "zip"), str)
_SWAP: Shape = {"order_id": str, "item_ids": [str], "new_item_ids": [str], "payment_method_id": str}
_SHAPES: dict[str, Shape] = {
    "cancel_pending_order": {"order_id": str, "reason": {"no longer needed", "ordered by mistake"}},
    "exchange_delivered_order_items": _SWAP,
    "modify_pending_order_items": _SWAP,
    "modify_pending_order_address": {"order_id": str, **_ADDRESS},
    "modify_pending_order_payment": {"order_id": str, "payment_method_id": str},
    "modify_user_address": {"user_id": str, **_ADDRESS},
    "return_delivered_order_items": {"order_id": str, "item_ids": [str], "payment_method_id": str},
}

RULES = with_shapes(_SHAPES, (*_orders.RULES, *_payments.RULES, *_doubts.RULES, *_service.RULES))
