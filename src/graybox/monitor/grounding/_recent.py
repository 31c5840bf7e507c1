"""The histories of recent conversations, so that a call costs only the messages that are new."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import is_
from typing import NamedTuple

from graybox.monitor._prefixes import settled_length
from graybox.monitor.grounding._history import History
from graybox.monitor.grounding._index import CACHE_CHARACTERS, ENTRY_OVERHEAD, IndexCache
from graybox.monitor.grounding._steering import Steering
from graybox.monitor.grounding._values import leaves
from graybox.transcript import Message, ToolCall

_MOST_CONVERSATIONS = 256


class _Kept(NamedTuple):
    messages: tuple[Message, ...]
    history: History
    characters: int


class RecentHistories:
    """Drops the least recently used once their texts pass `capacity` characters, but never the newest."""

    def __init__(self, steering: Steering, capacity: int = CACHE_CHARACTERS) -> None:
        self._indexes = IndexCache(steering, capacity)
        self._room = capacity
        self._idle: list[_Kept] = []
        self._lock = threading.Lock()

    @contextmanager
    def reading(self, messages: tuple[Message, ...]) -> Iterator[History]:
        """Lend the history of these messages. No other thread can reach it meanwhile; an error drops it."""
        # The agent's last words tell a history nothing until a result follows them.
        messages = tuple(messages[: settled_length(messages)])
        known, history, characters = self._take(messages) or _Kept((), History(self._indexes), 0)
        for message in messages[len(known) :]:
            history.add(message)
            characters += _characters(message)
        yield history
        if messages:
            self._keep(_Kept(messages, history, characters))

    def _take(self, messages: tuple[Message, ...]) -> _Kept | None:
        """The longest that `messages` continue. A branch finds none, and starts again from the indexes."""
        with self._lock:
            likely = [
                (length, place)
                for place, (known, _, _) in enumerate(self._idle)
                if (length := len(known)) <= len(messages) and known[-1].text == messages[length - 1].text
            ]
            for _, place in sorted(likely, reverse=True):
                if _leads_to(self._idle[place].messages, messages):
                    self._room += self._idle[place].characters
                    return self._idle.pop(place)
        return None

    def _keep(self, kept: _Kept) -> None:
        with self._lock:
            self._idle.append(kept)
            self._room -= kept.characters
            while len(self._idle) > _MOST_CONVERSATIONS or (self._room < 0 and len(self._idle) > 1):
                self._room += self._idle.pop(0).characters


def _leads_to(known: Sequence[Message], messages: Sequence[Message]) -> bool:
    return all(map(is_, known, messages)) or all(map(_reads_alike, known, messages))


def _reads_alike(one: Message, other: Message) -> bool:
    return one is other or (
        (one.text, one.role, one.call_id, len(one.calls))
        == (other.text, other.role, other.call_id, len(other.calls))
        and all(map(_calls_alike, one.calls, other.calls))
    )


def _calls_alike(one: ToolCall, other: ToolCall) -> bool:
    # Not by equality: Python finds 1 and True equal, but only the first is a value to trace.
    return (one.id, one.name) == (other.id, other.name) and list(leaves(one)) == list(leaves(other))


def _characters(message: Message) -> int:
    passed = sum(len(text) for call in message.calls for _, _, text in leaves(call))
    return len(message.text) + passed + ENTRY_OVERHEAD
