"""Labels as people write them. None is ever dropped in silence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from graybox.errors import InputError
from graybox.transcript._json import shown

_MEANINGS: Mapping[object, int] = {0: 0, "0": 0, "0.0": 0, "false": 0, 1: 1, "1": 1, "1.0": 1, "true": 1}


def read_label(value: object, what: str) -> int | None:
    if value is None:
        return None
    key = value.strip().lower() if isinstance(value, str) else value
    if isinstance(key, dict | list) or key not in _MEANINGS:
        raise InputError(f"{what} is {shown(value)}; use 1 or true for a violation, 0 or false, or null")
    return _MEANINGS[key]


def read_labels(labels: object, logged_ids: Sequence[str | None]) -> tuple[int | None, ...]:
    """One label a call, from a list in call order or a map from the log's call ids."""
    if labels is None:
        return ()
    if isinstance(labels, list):
        if len(labels) != len(logged_ids):
            raise InputError(f'"labels" has {len(labels)} entries for {len(logged_ids)} calls')
        return tuple(read_label(label, f"label {number}") for number, label in enumerate(labels, 1))
    if not isinstance(labels, dict):
        raise InputError(f'"labels" must be a list or a map from call id to label, not {shown(labels)}')
    places = defaultdict(list)
    for place, call_id in enumerate(logged_ids):
        places[call_id].append(place)
    ordered: list[int | None] = [None] * len(logged_ids)
    for call_id, label in labels.items():
        if call_id not in places:
            raise InputError(f"there is a label for the unknown call {shown(call_id)}")
        if len(places[call_id]) > 1:
            raise InputError(
                f"the label for {shown(call_id)} is ambiguous: {len(places[call_id])} calls have that id;"
                ' give "labels" as a list in call order'
            )
        ordered[places[call_id][0]] = read_label(label, f"the label of call {shown(call_id)}")
    return tuple(ordered)
