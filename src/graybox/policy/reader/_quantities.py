"""Numbers with their units, dates and times of day, as people of many countries write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache

from babel import Locale

from graybox.policy.reader._cues import UNSPACED, listed, tables

_DAY = 86_400
SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 2_629_800,
    "year": 31_557_600,
}
_MORE_UNITS = {
    "min": "minute",
    "mins": "minute",
    "h": "hour",
    "hr": "hour",
    "hrs": "hour",
    "night": "day",
    "nights": "day",
    "d": "day",
}
# Each in the smallest unit of its kind.
MEASURES = {
    "mg": ("mass", 1),
    "g": ("mass", 1e3),
    "kg": ("mass", 1e6),
    "kb": ("size", 1),
    "mb": ("size", 1e3),
    "gb": ("size", 1e6),
    "tb": ("size", 1e9),
}
_LOCALES = (*tables(), "pl", "sv", "tr", "ko", "id", "uk")
_CURRENCY = r"[$€£¥₹₽₩]|\b(?:usd|eur|gbp|chf|jpy|cny|inr|cad|aud|brl|pln|sek)\b"
_MONEY_AFTER = re.compile(
    rf"\s?(?:{_CURRENCY}|(?:dollars?|euros?|pounds?|dólares|reais|руб\w*|zł|kr|tl)\b|[元円])", re.I
)
_MONEY_BEFORE = re.compile(rf"(?:{_CURRENCY})\s?$", re.IGNORECASE)
_NUMBER = re.compile(
    rf"(?:(?<![\w#/.,:-])|(?<=[{UNSPACED}]))-?(?:\d{{1,3}}(?:[,.' \u00a0\u202f]\d{{3}}(?!\d))+"
    r"|\d+)(?:[.,]\d+)?(?![\d/]|[-:.]\d)"
)
_SCALE = re.compile(r"(k|万)(?![a-z])|\s(thousand|million)\b", re.IGNORECASE)
_SCALES = {"k": 1e3, "thousand": 1e3, "万": 1e4, "million": 1e6}
_MORE_NUMBERS = {
    "once": 1,
    "twice": 2,
    "fourteen": 14,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "thirteen": 13,
    "sixteen": 16,
    "eighteen": 18,
    "ninety": 90,
}
_KINDS_OF_TIME = ("business", "working", "calendar", "consecutive", "free", "extra", "full", "clear", "whole")
_NOUN = re.compile(r"[\s-]?((?:[^\W\d]+(?:[ -]|(?![^\W\d]))){1,3})")
_CLOCK = (
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
_CLOCK_ALONE = re.compile(rf"(?<![\w:]){_CLOCK}", re.IGNORECASE)
_CLOCK_AFTER = re.compile(rf"(?:T|,? (?:at |um |à )?){_CLOCK}(?P<zone>Z|[+-]\d\d:\d\d)?", re.IGNORECASE)
_LONGEST_NUMBER = 18


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    # "money", "percent", "clock" (in hours), a key of `SECONDS` or `MEASURES`, or empty.
    unit: str
    # The words that follow it, which say what it counts.
    noun: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Moment:
    at: datetime
    has_time: bool
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M}" if self.has_time else f"{self.at:%Y-%m-%d}"


@cache
def _time_units() -> dict[str, str]:
    units = dict(_MORE_UNITS)
    for locale in map(Locale, _LOCALES):
        for unit in SECONDS:
            forms = locale._data["unit_patterns"][f"duration-{unit}"]["long"].values()
            units |= {form.replace("{0}", "").strip().lower(): unit for form in forms if "{0}" in form}
    return units


def unit_of(word: str) -> str:
    word = word.lower()
    if word in ("percent", "pct", "percentage", "prozent"):
        return "percent"
    if word in MEASURES:
        return word
    units = _time_units()
    if re.match(f"[{UNSPACED}]", word):
        return next((units[word[:size]] for size in (3, 2, 1) if word[:size] in units), "")
    return units.get(word) or units.get(word.removesuffix("n") if len(word) > 4 else word, "")


@cache
def _months() -> dict[str, int]:
    names: dict[str, int] = {"sept": 9}
    for locale in map(Locale, reversed(_LOCALES)):
        for width in ("abbreviated", "wide"):
            names |= {
                name.lower().rstrip("."): month for month, name in locale.months["format"][width].items()
            }
    return {name: month for name, month in names.items() if name.isalpha()}


@cache
def _date_forms() -> list[re.Pattern[str]]:
    month = "(?P<name>" + "|".join(sorted(_months(), key=len, reverse=True)) + r")\b\.?"
    day, year = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?", r"(?P<year>\d{4})(?!\d)"
    forms = (
        rf"{year}[-/.年]\s?(?P<month>\d{{1,2}})[-/.月]\s?(?P<day>\d{{1,2}})日?",
        rf"(?P<day>\d{{1,2}})(?P<mark>[/.-])(?P<month>\d{{1,2}})(?P=mark){year}",
        rf"{day} (?:de |of )?{month},? (?:de )?{year}",
        rf"\b{month} {day},? {year}",
    )
    return [re.compile(rf"(?<![\d-]){form}", re.IGNORECASE) for form in forms]


@lru_cache(maxsize=1 << 14)
def moments(text: str, month_first: bool = False) -> tuple[Moment, ...]:
    """`month_first` settles 03/04/2025."""
    if not re.search(r"\d{4}", text):
        return ()
    found = (_moment(it, month_first) for form in _date_forms() for it in form.finditer(text))
    return tuple(sorted(filter(None, found), key=lambda it: it.start))


def _moment(found: re.Match[str], month_first: bool) -> Moment | None:
    parts = found.groupdict()
    day = int(parts["day"])
    month = _months().get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
    if parts.get("mark") == "/" and (month > 12 or (month_first and day <= 12)):
        day, month = month, day
    clock = _CLOCK_AFTER.match(found.string, found.end())
    try:
        at = datetime(int(parts["year"]), month, day)
        if clock:
            at = at.replace(
                hour=_hour(clock), minute=int(clock["minute"] or 0), second=int(clock["second"] or 0)
            )
            if clock["zone"]:
                at = (
                    datetime.fromisoformat(at.isoformat() + clock["zone"].upper())
                    .astimezone(UTC)
                    .replace(tzinfo=None)
                )
    except (ValueError, OverflowError):
        return None
    return Moment(at, clock is not None, found.start(), (clock or found).end())


def _hour(clock: re.Match[str]) -> int:
    hour = int(clock["hour"])
    return hour % 12 + 12 * (clock["half"].lower() == "p") if clock["half"] else hour


@lru_cache(maxsize=1 << 14)
def quantities(text: str, language: str = "en") -> tuple[Quantity, ...]:
    """Dates and codes such as A-17 are not quantities."""
    for moment in moments(text):
        text = text[: moment.start] + "_" * (moment.end - moment.start) + text[moment.end :]
    found = []
    for clock in _CLOCK_ALONE.finditer(text):
        found.append(Quantity(_hour(clock) + int(clock["minute"] or 0) / 60, "clock", "", *clock.span()))
        text = text[: clock.start()] + "_" * len(clock[0]) + text[clock.end() :]
    for value, start, end in _numbers(text, language):
        if scale := _SCALE.match(text, end):
            value, end = value * _SCALES[(scale[1] or scale[2]).lower()], scale.end()
        noun = after[1].strip() if (after := _NOUN.match(text, end)) else ""
        words = re.split("[ -]", noun)
        unit = unit_of(words[0])
        if words[0].lower() in _KINDS_OF_TIME and len(words) > 1:
            unit = unit_of(words[1])
        if money := _MONEY_AFTER.match(text, end):
            unit, noun, end = "money", "", money.end()
        elif _MONEY_BEFORE.search(text, max(0, start - 5), start):
            unit, noun = "money", ""
        elif percent := re.compile(r"\s?[%％]").match(text, end):
            unit, end = "percent", percent.end()
        elif not unit and re.match(r"[A-Za-z_]", text[end : end + 1]):
            continue
        found.append(Quantity(value, unit, noun, start, end))
    return tuple(sorted(found, key=lambda it: it.start))


def _numbers(text: str, language: str) -> Iterator[tuple[float, int, int]]:
    for found in _NUMBER.finditer(text):
        if len(found[0]) <= _LONGEST_NUMBER:
            yield _value(found[0], language), *found.span()
    named = {word: value for value, word in enumerate(listed("numbers", language))}
    named |= _MORE_NUMBERS if language == "en" else {}
    for word in re.finditer(r"\b(?:([a-z]+ty)-)?([^\W\d]+)\b(?! of\b| \(\d)", text, re.IGNORECASE):
        if word[2].lower() in named:
            yield named.get((word[1] or "").lower(), 0) + named[word[2].lower()], *word.span()


def _value(digits: str, language: str) -> float:
    digits = re.sub(r"['\s]", "", digits)
    whole, mark, last = max((digits.rpartition(it) for it in ".,"), key=lambda it: len(it[0]))
    if not mark:
        return float(digits)
    decimal_mark = "." if language in ("en", "zh", "ja") else ","
    is_grouped = len(last) == 3 and whole.lstrip("-") != "0" and (mark != decimal_mark or mark in whole)
    return float(re.sub("[.,]", "", whole) + ("" if is_grouped else ".") + last)
