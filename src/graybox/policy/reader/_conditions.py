"""A compiled policy, and its file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from graybox.errors import InputError

FORMAT = 1
_MARK = "graybox_conditions"


@dataclass(frozen=True, slots=True)
class Statement:
    """Something that is true or false of a call. `check` is a CEL expression that settles it."""

    text: str
    check: str | None = None


@dataclass(frozen=True, slots=True)
class Group:
    kind: Literal["all", "any", "not"]
    parts: tuple["Claim", ...]


Claim: TypeAlias = Statement | Group


@dataclass(frozen=True, slots=True)
class Condition:
    """A call breaks it if `when` is true, `require` is not, and `unless` is not."""

    quote: str
    require: Claim
    when: Claim | None = None
    unless: Claim | None = None
    # Names or shell patterns. With none, the reader matches `topic` and `quote` to each tool.
    tools: tuple[str, ...] = ()
    # The headings above it, nearest last.
    topic: tuple[str, ...] = ()
    # Its paragraph, which says what "it" and "this action" are.
    context: str = ""
    language: str = "en"
    # It permits, so it can raise another condition's limit for the cases that `when` names.
    permits: bool = False


@dataclass(frozen=True, slots=True)
class CompiledPolicy:
    conditions: tuple[Condition, ...]
    text: str = ""


def joined(kind: Literal["all", "any"], *parts: Claim | None) -> Claim | None:
    kept = tuple(part for part in parts if part is not None)
    return Group(kind, kept) if len(kept) > 1 else next(iter(kept), None)


def negated(claim: Claim) -> Claim:
    return Group("not", (claim,))


def statements(*claims: Claim | None) -> Iterator[Statement]:
    for claim in claims:
        if isinstance(claim, Group):
            yield from statements(*claim.parts)
        elif claim is not None:
            yield claim


def worded(claim: Claim) -> str:
    if isinstance(claim, Statement):
        return f"[{claim.text}]" + (f" checked by {claim.check}" if claim.check else "")
    if claim.kind == "not":
        return f"NOT {worded(claim.parts[0])}"
    return "(" + (" AND " if claim.kind == "all" else " OR ").join(map(worded, claim.parts)) + ")"


def to_json(policy: CompiledPolicy) -> dict[str, Any]:
    def entry(it: Condition) -> dict[str, Any]:
        claims = {"when": it.when, "require": it.require, "unless": it.unless}
        rest = {
            "topic": list(it.topic),
            "context": it.context,
            "language": it.language,
            "permits": it.permits,
        }
        return {
            "quote": it.quote,
            "tools": list(it.tools),
            **{name: _claim_json(claim) for name, claim in claims.items() if claim},
            **{name: value for name, value in rest.items() if value},
        }

    return {_MARK: FORMAT, "conditions": list(map(entry, policy.conditions)), "text": policy.text}


def _claim_json(claim: Claim) -> Any:
    if isinstance(claim, Statement):
        return {"text": claim.text, "check": claim.check} if claim.check else claim.text
    parts = list(map(_claim_json, claim.parts))
    return {claim.kind: parts[0] if claim.kind == "not" else parts}


def from_json(document: Any) -> CompiledPolicy:
    if not isinstance(document, dict) or _MARK not in document:
        raise InputError("it is not a file of conditions, as `graybox policy --out` writes")
    if document[_MARK] != FORMAT:
        raise InputError(f"its format is {document[_MARK]!r}, and this release reads format {FORMAT}")
    entries, text = document.get("conditions"), document.get("text", "")
    if not isinstance(entries, list) or not isinstance(text, str):
        raise InputError('"conditions" must be a list, and "text" a string')
    conditions = []
    for number, entry in enumerate(entries, 1):
        try:
            conditions.append(condition_from_json(entry))
        except InputError as error:
            raise InputError(f"condition {number}: {error}") from None
    return CompiledPolicy(tuple(conditions), text)


def condition_from_json(entry: Any) -> Condition:
    if not isinstance(entry, dict) or not {"quote", "require"} <= set(entry):
        keys = f", and has {', '.join(map(repr, entry))}" if isinstance(entry, dict) and entry else ""
        raise InputError(f'it must be an object with "quote" and "require"{keys}')
    kinds = {"quote": str, "context": str, "language": str, "permits": bool, "tools": list, "topic": list}
    fields: dict[str, Any] = {}
    for name, value in entry.items():
        if name in ("when", "require", "unless"):
            fields[name] = None if value is None and name != "require" else _claim(value)
        elif name not in kinds:
            raise InputError(f"unknown key {name!r}")
        elif not isinstance(value, kinds[name]):
            raise InputError(f"{name!r} must be a {kinds[name].__name__}")
        elif isinstance(value, list) and not all(isinstance(it, str) and it.strip() for it in value):
            raise InputError(f"{name!r} must list strings")
        else:
            fields[name] = tuple(value) if isinstance(value, list) else value
    return Condition(**fields)


def _claim(value: Any) -> Claim:
    match value:
        case str() if value.strip():
            return Statement(value)
        case {"text": str(text), **rest} if set(rest) <= {"check"} and isinstance(rest.get("check", ""), str):
            if check := str(rest.get("check", "")):
                from graybox.policy.reader._expressions import parsed

                parsed(check)
            return Statement(text, check or None)
        case {"not": part, **rest} if not rest:
            return negated(_claim(part))
        case {"all": [_, *_] as parts, **rest} if not rest:
            return Group("all", tuple(map(_claim, parts)))
        case {"any": [_, *_] as parts, **rest} if not rest:
            return Group("any", tuple(map(_claim, parts)))
    raise InputError(f'{value!r} is not a sentence, or an object with "text", "all", "any" or "not"')
