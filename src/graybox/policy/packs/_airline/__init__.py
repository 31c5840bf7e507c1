"""τ-bench's airline policy."""

from graybox.policy.packs import _service
from graybox.policy.packs._airline import _doubts, _flights, _payments, _refunds, _reservations, _wishes
from graybox.policy.packs._shapes import Shape, with_shapes

_CABIN = {"basic_economy", "economy", "business"}
_FLIGHTS: Shape = [{"flight_number": str, "date": str}]
_PASSENGERS: Shape = [{"first_name": str, "last_name": str, "dob": str}]
_SHAPES: dict[str, Shape] = {
    "book_reservation": {
        "user_id": str,
        "origin": str,
        "destination": str,
        "flight_type": {"one_way", "round_trip"},
        "cabin": _CABIN,
        "flights": _FLIGHTS,
        "passengers": _PASSENGERS,
        "payment_methods": [{"payment_id": str, "amount": float}],
        "total_baggages": int,
        "nonfree_baggages": int,
        "insurance": {"yes", "no"},
    },
    "update_reservation_flights": {
        "reservation_id": str,
        "cabin": _CABIN,
        "flights": _FLIGHTS,
        "payment_id": str,
    },
    "update_reservation_baggages": {
        "reservation_id": str,
        "total_baggages": int,
        "nonfree_baggages": int,
        "payment_id": str,
    },
    "update_reservation_passengers": {"reservation_id": str, "passengers": _PASSENGERS},
    "cancel_reservation": {"reservation_id": str},
    "send_certificate": {"user_id": str, "amount": float},
}

RULES = with_shapes(
    _SHAPES,
    (
        *_reservations.RULES,
        *_flights.RULES,
        *_payments.RULES,
        *_refunds.RULES,
        *_wishes.RULES,
        *_doubts.RULES,
        *_service.RULES,
    ),
)
