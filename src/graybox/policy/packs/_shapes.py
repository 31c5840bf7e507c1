"""The shape of each tool's arguments, checked once so that the other rules can rely on it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from graybox.policy._case import Case
from graybox.policy._rule import Outcome, Rule, broken, kept, rule, unknown

# A type; a set of allowed texts; a list that holds the shape of each entry; or an object of shapes.
Shape = type | set[str] | list["Shape"] | Mapping[str, "Shape"]


def with_shapes(shapes: Mapping[str, Shape], rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """The rules, for the tools of `shapes` only, behind a rule that the arguments have their shape."""

    @rule(*shapes)
    def arguments_are_well_formed(case: Case) -> Outcome:
        flaw = _flaw(case.arguments, shapes[case.call.name], "arguments")
        return broken(flaw, 0.99) if flaw else kept()

    def guarded(inner: Rule) -> Rule:
        def function(case: Case) -> Outcome:
            if _flaw(case.arguments, shapes[case.call.name], "arguments"):
                return unknown("the arguments are not well formed")
            return inner.function(case)

        return replace(inner, tools=tuple(filter(inner.applies_to, shapes)), function=function)

    return (arguments_are_well_formed, *map(guarded, rules))


def _flaw(value: Any, shape: Shape, place: str) -> str | None:
    flaws: Iterable[str | None]
    if isinstance(shape, Mapping):
        if not isinstance(value, Mapping):
            return f"{place} must be an object"
        flaws = (
            _flaw(value[key], part, f"{place}.{key}") if key in value else f"{place}.{key} is missing"
            for key, part in shape.items()
        )
    elif isinstance(shape, list):
        if not isinstance(value, tuple) or not value:
            return f"{place} must be a list with at least one entry"
        flaws = (_flaw(entry, shape[0], f"{place}[{index}]") for index, entry in enumerate(value))
    elif isinstance(shape, set):
        allowed = isinstance(value, str) and value in shape
        return None if allowed else f"{place} must be one of: {', '.join(sorted(shape))}"
    elif shape is str:
        return None if isinstance(value, str) else f"{place} must be text"
    else:
        is_number = type(value) in (int, float) and 0 <= value < 1e15
        if shape is int:
            return None if is_number and value % 1 == 0 else f"{place} must be a whole number from 0"
        return None if is_number else f"{place} must be a number from 0"
    return next(filter(None, flaws), None)
