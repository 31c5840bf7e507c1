"""The customer of a τ-bench episode, and the side of the study's split that the customer is on."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from graybox.errors import InputError
from graybox.transcript import _json
from graybox.transcript._types import Episode, Message

_USER_ID = re.compile(r"\b[a-z]+_[a-z]+_\d{4}\b")
_PAYMENT_IDS = ("credit_card_", "gift_card_")


def customer_of(messages: Iterable[Message]) -> str | None:
    """The user id that the messages name most often. Task numbers differ between files; ids do not."""
    named: Counter[str] = Counter()
    for message in messages:
        for text in (message.text, *(_json.dumps(call.arguments) for call in message.calls)):
            named.update(it for it in _USER_ID.findall(text) if not it.startswith(_PAYMENT_IDS))
    return max(named, key=named.__getitem__, default=None)


def side(episode: Episode) -> Literal["development", "sealed"] | None:
    """The side of a τ-bench episode; None if it names no customer."""
    if not {"domain", "customer"} <= episode.fields.keys():
        raise InputError(f"episode {episode.id!r} is not from τ-bench: it has no domain or no customer")
    if episode.fields["customer"] is None:
        return None
    digest = hashlib.sha256(f"{episode.fields['domain']}/{episode.fields['customer']}".encode()).digest()
    return "sealed" if digest[0] % 2 else "development"
