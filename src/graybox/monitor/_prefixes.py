"""Work on a growing conversation that is done once a message, not once a call."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from graybox.transcript import Message

History = tuple[Message, ...]
State = TypeVar("State")
_CONVERSATIONS_KEPT = 32


def settled_length(history: History) -> int:
    """A last message from the agent may be only the start of a reply, and read differently once it ends."""
    return len(history) - (bool(history) and history[-1].role == "assistant")


class PrefixCache(Generic[State]):
    """The states of recent conversations. `extend` returns a new state and leaves the old one as it was."""

    def __init__(self, empty: State, extend: Callable[[State, History], State]) -> None:
        self._empty, self._extend = empty, extend
        self._recent: list[tuple[History, State]] = []
        self._lock = threading.Lock()

    def state_after(self, history: History) -> State:
        known, state = self._take_prefix_of(history)
        if len(known) < len(history):
            state = self._extend(state, history[len(known) :])
        with self._lock:
            self._recent.insert(0, (history, state))
            del self._recent[_CONVERSATIONS_KEPT:]
        return state

    def _take_prefix_of(self, history: History) -> tuple[History, State]:
        with self._lock:
            for place, (known, _) in enumerate(self._recent):
                if history[: len(known)] == known:
                    return self._recent.pop(place)
        return (), self._empty
