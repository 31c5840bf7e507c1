"""Holm's correction for a family of tests."""

from collections.abc import Sequence

from graybox.errors import InputError


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values, in the order given."""
    if not all(0 <= p_value <= 1 for p_value in p_values):
        raise InputError("p-values must lie between 0 and 1")
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = floor
    return adjusted
