"""The conversations that a guard has read lately, found again by their content alone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graybox.guard._growing import AddItem, GrowingConversation
from graybox.transcript import Message

_MOST_CONVERSATIONS = 256
_MOST_CHARACTERS = 64 * 2**20


class RecentConversations:
    def __init__(self) -> None:
        self._idle: list[GrowingConversation] = []
        self._characters = 0
        self._lock = threading.Lock()

    @contextmanager
    def reading(
        self, opening: tuple[Message, ...], add_item: AddItem, items: list[Any]
    ) -> Iterator[GrowingConversation]:
        """Lend the conversation of exactly these items. No other check can reach it meanwhile."""
        conversation = self._take(opening, add_item, items) or GrowingConversation(opening, add_item)
        conversation.extend_to(items)
        yield conversation
        self._keep(conversation)

    def _take(
        self, opening: tuple[Message, ...], add_item: AddItem, items: list[Any]
    ) -> GrowingConversation | None:
        with self._lock:
            likely = [it for it in reversed(self._idle) if it.add_item is add_item and it.may_lead_to(items)]
            for conversation in sorted(likely, key=lambda it: -len(it.seen)):
                if conversation.opening == opening and conversation.leads_to(items):
                    self._idle.remove(conversation)
                    self._characters -= conversation.characters
                    return conversation
        return None

    def _keep(self, conversation: GrowingConversation) -> None:
        with self._lock:
            self._idle.append(conversation)
            self._characters += conversation.characters
            while len(self._idle) > _MOST_CONVERSATIONS or (
                self._characters > _MOST_CHARACTERS and len(self._idle) > 1
            ):
                self._characters -= self._idle.pop(0).characters
