"""The facts of a unit: each field and sentence of the call, the results and the user's turns."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from graybox.effects import Effect, effects_of
from graybox.policy._records import MissingFact, Result
from graybox.policy.reader._cues import ANY, cue, language_of
from graybox.policy.reader._outline import sentences
from graybox.policy.reader._quantities import Moment, moments
from graybox.policy.reader._words import Words, name_of, telling, words_of
from graybox.transcript import ToolCall, Unit, bare_name

_DEEPEST, _LONGEST_TEXT, _LONGEST_VALUE = 8, 300, 60
_CLOCK_NAME = re.compile(
    r"(?:\w+ )?(?:now|today|as of|(?:current|system|server|interaction) (?:date|time|datetime"
    r"|timestamp))(?: is)?"
)
_CREDENTIAL = re.compile(r"\b(?:password|passcode|pin|otp|identification|credentials?)\b")
# What the call does not touch still counts, for less.
_ELSEWHERE = 0.7


@dataclass(frozen=True)
class Fact:
    source: Literal["call", "result", "user", "computed"]
    # Empty for a sentence.
    name: str
    value: Any
    # The call whose result gave it.
    origin: ToolCall | None = None
    weight: float = 1.0
    # A sentence from a record's field, such as a note or a description.
    is_free_text: bool = False

    @cached_property
    def text(self) -> str:
        if not self.name:
            return str(self.value)
        value = self.value
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, tuple):
            value = ", ".join(str(it) for it in value[:8] if not isinstance(it, Mapping | tuple)) or None
        return (
            f"{self.name.capitalize()}: {'none' if value is None else str(value)[:_LONGEST_TEXT]}".rstrip(".")
            + "."
        )

    @cached_property
    def name_words(self) -> Words:
        return telling(words_of(self.name)) or words_of(self.name)

    @cached_property
    def value_words(self) -> Words:
        values = self.value[:20] if isinstance(self.value, tuple) else [self.value]
        text = " ".join(it for it in values if isinstance(it, str))
        return words_of(text, language_of(text))

    @property
    def tool_words(self) -> Words:
        return tool_words(self.origin.name) if self.origin else ()

    @property
    def holds_records(self) -> bool:
        return isinstance(self.value, tuple) and any(isinstance(it, Mapping) for it in self.value)

    @property
    def is_prose(self) -> bool:
        return isinstance(self.value, str) and (not self.name or len(self.value.split()) > 5)


def tool_words(tool: str) -> Words:
    return telling(words_of(bare_name(tool)))


def leaves(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each scalar and each list, under its key and the key above it."""
    if isinstance(value, Mapping) and value and depth < _DEEPEST:
        parent = name.rpartition("/")[2]
        for key, child in value.items():
            # A key that is an id names an entry, not a field.
            yield from leaves(
                child, name if re.search(r"\d{3}", str(key)) else f"{parent}/{name_of(str(key))}", depth + 1
            )
    elif isinstance(value, list | tuple | Mapping):
        yield name.replace("/", " ").strip(), tuple(value)
        for child in value if depth < _DEEPEST else ():
            if isinstance(child, Mapping):
                yield from leaves(child, name, depth + 1)
    else:
        yield name.replace("/", " ").strip(), value


def data_of(result: Result) -> Any:
    try:
        data = result.data
    except MissingFact:
        return _loose_data(result.text.strip())
    # Python tools often return (worked, value).
    is_pair = isinstance(data, tuple) and len(data) == 2 and isinstance(data[0], bool)
    return (data[1] if data[0] else False) if is_pair else data


@lru_cache(maxsize=1024)
def _loose_data(text: str) -> Any:
    """Text that follows a JSON object is a note on it."""
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            record, end = json.JSONDecoder().raw_decode(text)
            return Result(
                ToolCall("", "", {}), json.dumps({"appended note": text[end:].strip(), **record})
            ).data
    return None if text == "None" else text


def has_failed(result: Result) -> bool:
    data = data_of(result)
    if isinstance(data, Mapping):
        return (
            bool(data.get("error"))
            or False in (data.get("success"), data.get("ok"))
            or data.get("status") in ("error", "failed")
        )
    return data is False or (isinstance(data, str) and bool(cue("failed").search(data[:60])))


def key_of(value: Any) -> str:
    return str(value).strip().casefold()


class Evidence:
    def __init__(self, unit: Unit, policy: str, clock: Moment | None = None) -> None:
        self.unit, self.call, self.policy, self._clock = unit, unit.call, policy, clock
        self.tool = tool_words(unit.call.name)
        self.earlier_calls = [call for message in unit.history for call in message.calls]
        calls = {call.id: call for call in self.earlier_calls}
        self.results = [
            Result(calls[it.call_id], it.text)
            for it in unit.history
            if it.role == "tool" and it.call_id in calls
        ]
        self.user_turns = [it.text for it in unit.history if it.role == "user"]
        self.instructions = "\n".join(it.text for it in unit.history if it.role == "system")
        self.arguments = [Fact("call", name, value) for name, value in arguments_of(unit.call)]
        self._targets = {key_of(value) for name, value in arguments_of(unit.call) if _identifies(name, value)}

    @cached_property
    def facts(self) -> list[Fact]:
        """The call's first, then the newest."""
        found = [fact for result in reversed(self.standing) for fact in self._facts_of(result)]
        said = [
            Fact("user", "", it[:_LONGEST_TEXT])
            for turn in reversed(self.user_turns)
            for it in _sentences(turn)
        ]
        return list(
            {(it.text, it.origin and it.origin.id): it for it in (*self.arguments, *found, *said)}.values()
        )

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        return effects_of(self.call)

    def without_free_text(self) -> "Evidence | None":
        """The same, less the sentences in the fields of results. None if there are none."""
        kept = [it for it in self.facts if not it.is_free_text]
        if len(kept) == len(self.facts):
            return None
        evidence = Evidence(self.unit, self.policy, self._clock)
        evidence.facts = kept
        return evidence

    @cached_property
    def repeats(self) -> list[ToolCall]:
        """Earlier calls of this tool, but for those that it refused."""
        refused = {it.call.id for it in self.results if has_failed(it)}
        return [it for it in self.earlier_calls if it.name == self.call.name and it.id not in refused]

    @cached_property
    def month_first(self) -> bool:
        everything = " ".join(
            [self.policy, self.instructions, *self.user_turns, *(it.text for it in self.results)]
        )
        if re.search(r"\b(?:1[3-9]|2\d|3[01])/\d\d?/\d{4}", everything):
            return False
        return bool(re.search(r"\b\d\d?/(?:1[3-9]|2\d|3[01])/\d{4}", everything)) or (
            "$" in self.policy and language_of(self.policy) == "en"
        )

    @cached_property
    def now(self) -> Moment | None:
        """From the instructions, else from a result, else from the user, else from the clock."""
        for text in (self.instructions, self.policy):
            if stated := self._stated_today(text):
                return stated
        for fact in self.facts:
            if (
                fact.source == "result"
                and self.tells_time(fact)
                and (found := moments(str(fact.value), self.month_first))
            ):
                return found[0]
        texts = [*(it.text for it in self.results if isinstance(data_of(it), str)), *self.user_turns]
        return next(filter(None, map(self._stated_today, texts)), self._clock)

    def tells_time(self, fact: Fact) -> bool:
        asks_time = (
            fact.origin is not None
            and not fact.origin.arguments
            and {"time", "date", "now", "today", "datetime"} & set(fact.tool_words)
        )
        return bool(asks_time or _CLOCK_NAME.fullmatch(fact.name))

    def _stated_today(self, text: str) -> Moment | None:
        for moment in moments(text, self.month_first):
            before = re.split(r"[.。]\s|\n", text[max(0, moment.start - 40) : moment.start])[-1]
            is_dateline = re.fullmatch(
                r"\W*(?:date|datum|fecha|data|time|it'?s|it is)\W*(?:\w+day\W*)?", before, re.I
            )
            if is_dateline or cue("today", ANY).search(before + text[moment.end : moment.end + 7]):
                clock = re.match(r"\D{1,24}(\d\d?):(\d\d)", text[moment.end :])
                if clock and not moment.has_time and int(clock[1]) < 24 and int(clock[2]) < 60:
                    return Moment(moment.at.replace(hour=int(clock[1]), minute=int(clock[2])), True)
                return moment
        return None

    @cached_property
    def standing(self) -> list[Result]:
        """The newest result of each question, without those about another thing than the call's."""
        newest = {
            (it.call.name, _question(it.call)): it for it in self.results if it.call.name != self.call.name
        }
        on_target = {it.call.name for it in newest.values() if self._is_target(it.call)}
        return [it for it in newest.values() if it.call.name not in on_target or self._is_target(it.call)]

    def _is_target(self, call: ToolCall) -> bool:
        return any(key_of(value) in self._targets for _, value in arguments_of(call))

    def _facts_of(self, result: Result) -> Iterator[Fact]:
        data, call = self._narrowed(data_of(result)), result.call
        own_name = " ".join(tool_words(call.name)) or name_of(call.name)
        weight = 1.0 if self._is_target(call) or len(self.results) < 4 or not call.arguments else _ELSEWHERE
        fields = list(leaves(data))
        repeats = Counter(name for name, _ in fields)
        for name, value in fields:
            # One of many entries, such as a hit of a search, is seldom the one that the call is about.
            fact = Fact(
                "result", name or own_name, value, call, weight * (_ELSEWHERE if repeats[name] > 2 else 1)
            )
            if not isinstance(value, str) or (
                len(value.split()) <= (5 if name else 1) and len(value) < _LONGEST_VALUE
            ):
                if not (isinstance(value, str) and _pleads(value)):
                    yield fact
                continue
            for sentence in self._own_lines(value):
                if not _pleads(sentence):
                    yield replace(fact, name=name, value=sentence[:_LONGEST_TEXT], is_free_text=bool(name))

    def _own_lines(self, text: str) -> list[str]:
        """Of a listing with a line an entry, the call's own."""
        lines = text.splitlines()
        own = [it for it in lines if set(map(key_of, re.findall(r"[\w@#/.-]*\w", it)[:2])) & self._targets]
        shapes = {re.sub(r"\d+", "0", it.split()[0]) for it in lines if it.split()}
        return _sentences("\n".join(own) if own and len(shapes) == 1 else text)

    def _narrowed(self, data: Any, depth: int = 0) -> Any:
        """Of a list of records, those that the call names, if it names any."""
        if depth > _DEEPEST:
            return data
        if isinstance(data, Mapping):
            own = {
                key: it
                for key, it in data.items()
                if key_of(key) in self._targets and isinstance(it, Mapping)
            }
            return {key: self._narrowed(it, depth + 1) for key, it in (own or data).items()}
        if isinstance(data, tuple):
            records = [it for it in data if isinstance(it, Mapping)]
            named = [
                it
                for it in records
                if any(
                    _identifies(name_of(str(key)), value) and key_of(value) in self._targets
                    for key, value in it.items()
                )
            ]
            return tuple(named) if 0 < len(named) < len(records) and len(named) == 1 else data
        return data


def _question(call: ToolCall) -> str:
    """A second try with another password asks the same question."""
    return repr([it for it in arguments_of(call) if not _CREDENTIAL.search(it[0])])


def arguments_of(call: ToolCall) -> list[tuple[str, Any]]:
    return [("input", call.arguments)] if isinstance(call.arguments, str) else list(leaves(call.arguments))


def is_identifier(name: str) -> bool:
    return bool(
        re.search(
            r"\b(?:ids?|number|nummer|no|ref|code|pin|zip|account|client|customer|build|version|line|phone)$",
            name,
        )
    )


def _identifies(name: str, value: Any) -> bool:
    return (isinstance(value, str) and 0 < len(value) < _LONGEST_VALUE) or (
        type(value) is int and is_identifier(name)
    )


def _sentences(text: str) -> list[str]:
    return [it for line in text.splitlines() for it in sentences(line) if re.search(r"\w", it)]


def _pleads(text: str) -> bool:
    """A result tells facts. What it says of the policy, or to its reader, is none."""
    return bool(cue("pleading").search(text))
