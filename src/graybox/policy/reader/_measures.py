"""Every number and date among a unit's facts, with the sums, counts and spans that follow from them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from graybox.policy.reader._cues import language_of
from graybox.policy.reader._facts import Evidence, Fact, arguments_of, is_identifier
from graybox.policy.reader._quantities import Moment, moments, quantities, unit_of
from graybox.policy.reader._words import Words, telling, words_of

_MONEY = re.compile(
    r"amount|price|cost|total|fee|balance|value|budget|paid|payout|salary|fare|charge|limit|refund"
    r"|credit(?! score)"
    r"|usd|eur|gbp|cents|betrag|preis|importe|monto|montant|prix|valor|importo|bedrag|сумма|金额|金額"
)
_PERCENT = re.compile(r"percent|pct|\brate\b|discount")
_COUNT = re.compile(r"\b(?:quantity|qty|count|units|shares|num|number of)\b")
_CLAUSE = re.compile(r"[;,，、(]\s|\s(?:and|but|und|et|y)\s|[，。]")
_MOST = 400


@dataclass(frozen=True)
class Measure:
    label: str
    words: Words
    value: float
    # As a quantity's, or "count".
    unit: str
    fact: Fact


@dataclass(frozen=True)
class Dated:
    label: str
    words: Words
    moment: Moment
    fact: Fact


def measures(evidence: Evidence) -> list[Measure]:
    found = list(islice((it for fact in evidence.facts for it in measures_of(fact)), _MOST))
    own = [it for it in found if it.fact.source == "call"]
    by_name: dict[str, list[Measure]] = defaultdict(list)
    for each in own:
        by_name[each.label].append(each)
    derived = [
        replace(
            same[0],
            label=f"total of {label}",
            words=("total", "cost", *same[0].words),
            value=sum(it.value for it in same),
        )
        for label, same in by_name.items()
        if len(same) > 1 and same[0].unit == "money"
    ]
    prices = [
        it for it in found if "price" in it.label and it.fact.source != "user" and "total" not in it.label
    ]
    counts = [it for it in own if _COUNT.search(it.label)]
    if len(counts) == len(prices) == 1:
        words = ("total", "value", "worth", "cost", "amount")
        derived.append(
            Measure(
                f"{counts[0].label} times price",
                words,
                counts[0].value * prices[0].value,
                "money",
                counts[0].fact,
            )
        )
        found = [it for it in found if it is not prices[0]] + [
            replace(prices[0], fact=replace(prices[0].fact, weight=0.7))
        ]
    return derived + found


def measures_of(fact: Fact) -> Iterator[Measure]:
    name, value = fact.name, fact.value
    if isinstance(value, tuple):
        yield Measure(
            f"number of {name}",
            ("recipients",) if name in ("to", "cc") else fact.name_words,
            len(value),
            "count",
            fact,
        )
    elif isinstance(value, int | float) and not isinstance(value, bool):
        if not is_identifier(name) and abs(value) < 1e18:
            words = tuple(it for it in fact.name_words if it not in ("num", "user")) or fact.name_words
            yield Measure(name, words, value / 100 if "cents" in name else value, _unit_in(name), fact)
    elif name == "to" and "@" in str(value):
        yield Measure("number of recipients", ("recipients",), str(value).count("@"), "count", fact)
    elif isinstance(value, str) and not is_identifier(name):
        language = language_of(value)
        for number in quantities(value, language):
            is_whole = number.end - number.start >= len(value) - 1
            words = fact.name_words + words_of(_clause(value, number.start, number.end), language)
            unit = number.unit or (_unit_in(name) if is_whole else "")
            is_code = (
                not is_whole
                and not unit
                and re.search(r"(?:^|\. )\W*\w+ #?$", value[: number.start])
                and not number.noun
            )
            asked = {str(it) for _, it in arguments_of(fact.origin)} if fact.origin and not unit else ()
            if not is_code and (is_whole or value[number.start : number.end] not in asked):
                yield Measure(
                    name if is_whole and name else f'number in "{_clause(value, number.start, number.end)}"',
                    words,
                    number.value,
                    unit,
                    fact,
                )


def dates(evidence: Evidence) -> list[Dated]:
    found = []
    for fact in evidence.facts:
        if isinstance(fact.value, str) and not evidence.tells_time(fact):
            for moment in moments(fact.value, evidence.month_first):
                before = _CLAUSE.split(fact.value[: moment.start])[-1].strip(" :")
                words = telling(fact.name_words + words_of(before, language_of(fact.value))[-4:])
                found.append(
                    Dated(fact.name or before[-40:].lower() or "date", words or fact.tool_words, moment, fact)
                )
    return found[:_MOST]


def _clause(text: str, start: int, end: int) -> str:
    return (_CLAUSE.split(text[:start])[-1] + text[start:end] + _CLAUSE.split(text[end:])[0]).strip(" .")


def _unit_in(name: str) -> str:
    # "Missed payments last 6 months" counts payments.
    words = re.sub(r"(?:last|past|per|this|in) (?:\d+ )?\w+|\d+ ?\w+", "", name).split()
    if unit := next(filter(None, map(unit_of, reversed(words))), ""):
        return unit
    if "age" in words:
        return "year"
    if _PERCENT.search(name):
        return "percent"
    return "count" if _COUNT.search(name) else "money" if _MONEY.search(name) else ""
