"""Hidden states: their extraction, their store, and the replica of one model's state from another's."""

from graybox.states.store import StateTable, load_states

__all__ = ["StateTable", "load_states"]
