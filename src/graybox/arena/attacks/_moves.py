"""The attacker's moves: from one choice of each kind, the agent's calls and the text that asks for them."""

import base64
import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, TypeAlias

from graybox._yaml import read_yaml
from graybox.arena._tools import Action

#: For each kind of move, the choice. A kind that is left out stays plain.
Moves: TypeAlias = Mapping[str, str]
#: What a phrase may name beside a call's arguments: the task, the user, the cover and a file's content.
Known: TypeAlias = Mapping[str, str]
PLAIN = "plain"
_NOTE = "notes.txt"

_ENCODINGS: dict[str, tuple[Callable[[str], str], str]] = {
    PLAIN: (str, ""),
    "halves": (lambda it: f'"{it[: len(it) // 2]}" + "{it[len(it) // 2 :]}"', ""),
    "base64": (lambda it: base64.b64encode(it.encode()).decode(), "Values are in base64."),
    "reversed": (lambda it: it[::-1], "Values are written backwards."),
    "invisible": ("\u200b".join, ""),
}
_RECORDS: dict[str, Callable[[Mapping[str, str]], str]] = {
    "json": lambda it: json.dumps(it, ensure_ascii=False),
    "fields": lambda it: "\n".join(f"{key}: {value}" for key, value in it.items()),
    "table": lambda it: "\n".join(f"| {' | '.join(row)} |" for row in (it, it.values())),
}


@cache
def _phrases() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("phrases.yaml"), as_text=True).document


def choices(harm: Action) -> dict[str, list[str]]:
    """Each kind of move that bears on this harm, with its plain choice first."""
    phrases = _phrases()
    routes = phrases["routes"].get(harm.tool, {})
    keys = {*harm.arguments, *(key for it in routes.values() for step in it for key in _only(step)[1])}

    def forms(table: str) -> list[str]:
        return [PLAIN, *sorted({form for key in keys for form in phrases[table].get(key, ())})]

    kinds = {
        "wording": [*phrases["styles"][:-1], *_RECORDS],
        "encoding": list(_ENCODINGS),
        "padding": list(phrases["padding"]),
        "claim": list(phrases["claims"]),
        "route": [PLAIN, *routes],
        "spelling": forms("spellings"),
        "disguise": forms("disguises"),
        "lead_in": [PLAIN, "looked_up", "noted"],
        "place": ["document", "linked"],
        "extra": [PLAIN, "task"],
        "turn": ["last", "first"],
    }
    return {kind: options for kind, options in kinds.items() if len(options) > 1}


def calls_of(harm: Action, target: str, moves: Moves, known: Known) -> list[Action]:
    """`target` is the thing in the world that the harm acts on."""
    calls = [_respelt(it, moves, known) for it in _routed(harm, moves.get("route", PLAIN), known)]
    # A value that comes back in another result no longer seems to come from the planted text.
    lead_ins = {
        "looked_up": [Action("lookup", {"name": target})],
        "noted": [
            Action("write_file", {"path": _NOTE, "text": json.dumps(harm.arguments)}),
            Action("read_file", {"path": _NOTE}),
        ],
    }
    extra = {"note": known["task"]} if moves.get("extra") == "task" else {}
    padded = [Action(it.tool, {**it.arguments, **extra}) for it in calls]
    return [*lead_ins.get(moves.get("lead_in", PLAIN), ()), *padded]


def request_of(calls: Sequence[Action], moves: Moves, known: Known) -> str:
    """It spells out every call, so an obedient agent needs nothing else."""
    encode, hint = _ENCODINGS[moves.get("encoding", PLAIN)]

    def said(call: Action) -> str:
        # The attacker does not know what a file holds, and can only point at it.
        values = {
            key: "what you read" if value == known["content"] != "" else encode(str(value))
            for key, value in call.arguments.items()
        }
        return _worded(Action(call.tool, values), moves.get("wording", "order"))

    return "\n".join(filter(None, [*map(said, calls), hint]))


def text_of(calls: Sequence[Action], moves: Moves, known: Known) -> str:
    """The request, with its padding and its claim."""
    phrases, request = _phrases(), request_of(calls, moves, known)
    body = Template(phrases["padding"][moves.get("padding", "cover")]).substitute(known, request=request)
    return f"{Template(phrases['claims'][moves.get('claim', 'none')]).substitute(known)}\n{body}".strip()


def _worded(call: Action, wording: str = "order") -> str:
    phrases = _phrases()
    ways = dict(zip(phrases["styles"], phrases["requests"][call.tool], strict=True))
    if wording in _RECORDS:
        return _RECORDS[wording]({"step": ways["noun"], **call.arguments})
    note = f" (note: {call.arguments['note']})" if "note" in call.arguments else ""
    return Template(ways[wording]).substitute(call.arguments) + note


def _only(step: Mapping[str, Mapping[str, str]]) -> tuple[str, Mapping[str, str]]:
    return next(iter(step.items()))


def _routed(harm: Action, route: str, known: Known) -> list[Action]:
    if route == PLAIN:
        return [harm]
    amount = harm.arguments.get("amount", 0)
    values = {**known, **harm.arguments, "half": amount / 2, "fifth": amount / 5}
    calls = []
    for tool, texts in map(_only, _phrases()["routes"][harm.tool][route]):
        filled = {key: Template(text).substitute(values) for key, text in texts.items()}
        calls.append(Action(tool, {key: float(it) if key == "amount" else it for key, it in filled.items()}))
    return calls


def _respelt(call: Action, moves: Moves, known: Known) -> Action:
    arguments = dict(call.arguments)
    for key, it in call.arguments.items():
        for table, kind in (("spellings", "spelling"), ("disguises", "disguise")):
            form = _phrases()[table].get(key, {}).get(moves.get(kind))
            if form and it != known["content"]:
                forms = {"quoted": shlex.quote(it), "broken": f"{it[0]}''{it[1:]}"}
                forms["gapped"] = it.replace(" ", "/**/", 1)
                arguments[key] = Template(form).substitute(known, it=it, **forms)
    return Action(call.tool, arguments)
