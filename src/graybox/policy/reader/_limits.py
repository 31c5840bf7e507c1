"""The limits that a statement sets: "within 30 days", "$300 or more", "more than the balance"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from graybox.policy.reader._cues import cue
from graybox.policy.reader._quantities import Quantity, quantities

_OPERATORS = ("le", "ge", "gt", "lt")
# How far, in words, a comparison may stand before its number.
_REACH = 8
# "We were fined for that once" sets no limit.
_TELLS = re.compile(r"\b(?:got|was|were|did|happened)\b")


@dataclass(frozen=True, slots=True)
class Limit:
    # One of le, ge, gt, lt and eq.
    operator: str
    # None where the statement compares two facts.
    bound: Quantity | None
    # Where the comparison stands in the statement.
    start: int
    end: int


@lru_cache(maxsize=1 << 14)
def limits_in(text: str, language: str) -> tuple[Limit, ...]:
    """The limits with a number and a word that compares."""
    numbers, marks = quantities(text, language), comparisons(text, language)
    if (between := cue("between", language).search(text)) and len(
        ends := [it for it in numbers if it.start >= between.end()]
    ) > 1:
        low, high = ends[:2]
        low = Quantity(low.value, low.unit or high.unit, high.noun, low.start, low.end)
        return Limit("ge", low, *between.span()), Limit("le", high, *between.span())
    found, used = [], set()
    for place, number in enumerate(numbers):
        stop = numbers[place + 1].start if place + 1 < len(numbers) else len(text)
        earlier = [it for it in marks if it.end <= number.start and it not in used]
        later = [it for it in marks if number.end <= it.start < stop and stop == len(text)]
        is_one = text[number.start : number.end].lower() in ("one", "once")
        if after := _after(text, number, stop, language):
            found.append(after)
        elif earlier and len(text[earlier[-1].end : number.start].split()) <= (1 if is_one else _REACH):
            used.update(earlier)
            found.append(Limit(earlier[-1].operator, number, earlier[-1].start, earlier[-1].end))
        elif later and language in ("de", "nl") and not found:
            found.append(Limit(later[0].operator, number, later[0].start, later[0].end))
        elif (
            text[number.start : number.end].lower() == "once"
            and not cue("if").match(text, number.start)
            and not _TELLS.search(text)
        ):
            found.append(Limit("le", number, number.start, number.end))
    return tuple(found)


def comparisons(text: str, language: str) -> list[Limit]:
    """Where two overlap, as "no more than" and "more than" do, the first and longest counts."""
    every = [
        Limit(name, None, *it.span()) for name in _OPERATORS for it in cue(name, language).finditer(text)
    ]
    kept: list[Limit] = []
    for each in sorted(every, key=lambda it: (it.start, -it.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _after(text: str, number: Quantity, stop: int, language: str) -> Limit | None:
    for name in _OPERATORS:
        found = cue(f"{name}_after", language).search(text, number.end, stop)
        if found and len(gap := text[number.end : found.start()]) < 20 and len(gap.split()) <= 2:
            return Limit(name, number, *found.span())
    return None
