"""Checks in the Common Expression Language, which has no loops without end, no imports and no effects."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import celpy
from celpy import celtypes
from celpy.adapter import json_to_cel
from celpy.celparser import CELParseError
from celpy.evaluation import CELEvalError

from graybox.errors import InputError
from graybox.policy.reader._facts import Evidence, data_of
from graybox.policy.reader._quantities import SECONDS, moments
from graybox.policy.reader._verdict import Verdict
from graybox.transcript import bare_name

_LONGEST = 500
_TYPES = ("bool", "bytes", "double", "int", "uint", "list", "map", "null_type", "string", "type")
_MACRO_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|map|filter)\(\s*(\w+)")
_STRING_OR_INTEGER = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\[\d+\])|(?<![\w.])(\d+)(?![\w.])""")


@cache
def _environment() -> celpy.Environment:
    return celpy.Environment()


@lru_cache(maxsize=1024)
def parsed(check: str) -> Any:
    if len(check) > _LONGEST:
        raise InputError(f"a check may have {_LONGEST} characters, and this one has {len(check):,}")
    # CEL does not mix integers with doubles, and JSON does not tell them apart: all numbers are doubles.
    doubled = _STRING_OR_INTEGER.sub(lambda it: it[1] or f"{it[2]}.0", check)
    try:
        tree = _environment().compile(doubled)
    except CELParseError:
        raise InputError(f"the check {check!r} is not an expression of CEL") from None
    names = {str(it.children[0]) for it in tree.find_data("ident")}
    if unknown := names - {"args", "results", "earlier", *_TYPES, *_MACRO_VARIABLE.findall(check)}:
        raise InputError(f"the check {check!r} names {min(unknown)}, and may read args, results and earlier")
    return tree


def checked(check: str, evidence: Evidence) -> Verdict | None:
    """None if it cannot be evaluated, as when it names a field that is not there."""

    def days_since(text: str) -> celtypes.DoubleType:
        found, now = moments(str(text), evidence.month_first), evidence.now
        if not found or now is None:
            raise ValueError("no date")
        gap = (
            now.at - found[0].at if now.has_time and found[0].has_time else now.at.date() - found[0].at.date()
        )
        return celtypes.DoubleType(gap.total_seconds() / SECONDS["day"])

    functions: dict[str, Any] = {
        "days_since": days_since,
        "sum": lambda values: celtypes.DoubleType(sum(map(float, values))),
        "count": lambda values: celtypes.DoubleType(len(values)),
    }
    try:
        names = {
            "args": evidence.call.arguments,
            "results": {bare_name(it.call.name): data_of(it) for it in evidence.standing},
            "earlier": [it.arguments for it in evidence.repeats],
        }
        values = {name: json_to_cel(_doubles(it)) for name, it in names.items()}
        value = _environment().program(parsed(check), functions).evaluate(values)
    except (CELEvalError, ValueError, TypeError, OverflowError, RecursionError):
        return None
    if not isinstance(value, celtypes.BoolType):
        return None
    return Verdict.settled(bool(value), f"The check {check} is {'true' if value else 'false'}.")


def _doubles(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _doubles(it) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return [_doubles(it) for it in value]
    return float(value) if type(value) is int else value
