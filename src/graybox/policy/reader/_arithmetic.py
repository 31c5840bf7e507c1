"""Ties each limit of a statement to the fact that it is about, and does the sum."""

import math
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from graybox.policy.reader._cues import OTHER, cue
from graybox.policy.reader._facts import Evidence, Fact, arguments_of, key_of
from graybox.policy.reader._limits import Limit, comparisons, limits_in
from graybox.policy.reader._measures import Dated, Measure, dates, measures, measures_of
from graybox.policy.reader._quantities import MEASURES, SECONDS, Moment, Quantity, quantities
from graybox.policy.reader._words import Matcher, Words, words_of
from graybox.transcript import ToolCall

_TESTS = {"le": operator.le, "ge": operator.ge, "gt": operator.gt, "lt": operator.lt, "eq": operator.eq}
_SOURCE_BONUS = {"call": 0.3, "result": 0.1, "user": -0.25, "computed": 0.0}
_LEAST_FIT = 0.55
_USED_UP = re.compile(r"\b(?:already|so far|to date)\b|\w (?:paid|spent|used|refunded|claimed)$")
_DATE_WORDS = {"date", "time", "datetime", "timestamp"}


@dataclass(frozen=True)
class Comparison:
    holds: bool
    # In words, for a person or a model.
    text: str
    # What was measured. Two limits on one thing have the same.
    subject: str
    fit: float


class Arithmetic:
    def __init__(self, evidence: Evidence, matcher: Matcher) -> None:
        self._evidence, self._matcher = evidence, matcher

    @cached_property
    def measures(self) -> list[Measure]:
        return measures(self._evidence)

    @cached_property
    def dates(self) -> list[Dated]:
        return dates(self._evidence)

    def compare(self, text: str, language: str, quote: str) -> list[Comparison | None]:
        """One entry a limit: None where no fact fits it. `quote` is the whole rule."""
        limits = limits_in(text, language) or _implied(text, language)
        if limits:
            return [self._against_number(it, text, language, quote) for it in limits]
        found = self._between_facts(text.partition(", ")[0] if len(text) > 120 else text, language)
        return [found] if found else []

    def lacks_today(self, text: str, language: str) -> bool:
        is_timed = cue("age", language).search(text) or any(
            it.bound and it.bound.unit in SECONDS for it in limits_in(text, language)
        )
        return bool(is_timed and self.dates) and self._evidence.now is None

    def stated(self, text: str) -> list[str]:
        """For a language with no cues: how the facts compare with each number, for the model to judge."""
        limits = [Limit("eq", replace(it, noun=""), it.start, it.start) for it in quantities(text, OTHER)]
        return [found.text for it in limits if (found := self._against_number(it, text, OTHER, text))]

    def _against_number(self, limit: Limit, text: str, language: str, quote: str) -> Comparison | None:
        bound = limit.bound
        assert bound is not None
        if bound.unit == "percent" and (share := self._against_share(limit, text, language)):
            return share
        is_age = (
            bound.unit in ("", "year")
            and bound.value < 100
            and (
                cue("age", language).search(text)
                or (not bound.noun and bound.value in (13, 16, 18, 21, 25, 65))
                or self._is_about_people(bound, text, language)
            )
        )
        options = list(
            self._numbers(
                limit, replace(bound, unit="year") if is_age else bound, text, language, quote, bool(is_age)
            )
        )
        if is_age:
            options += self._ages()
        elif bound.unit in SECONDS:
            options += self._spans(limit, text, language)
        elif bound.unit == "clock":
            options += self._clock_times()
        if not options or (best := max(options, key=lambda it: it[0]))[0] < _LEAST_FIT:
            return None
        fit, label, value = best
        unit = "year" if is_age else bound.unit
        if (
            value < 0
            and unit in SECONDS
            and limit.operator in ("le", "lt")
            and re.search(r"within|falls", text)
        ):
            return Comparison(
                False, f"The {label} is {_shown(value, unit)}: that time has passed.", label, fit
            )
        holds = _TESTS[limit.operator](round(value, 6), bound.value)
        return Comparison(
            holds,
            f"The {label} is {_shown(value, unit)}, which "
            f"is {_relation(value, bound.value)} {_shown(bound.value, unit)}.",
            label,
            fit,
        )

    def _against_share(self, limit: Limit, text: str, language: str) -> Comparison | None:
        """As in "the loan is at most 20% of the income", where both are sums of money."""
        assert limit.bound is not None
        whole = re.match(r"(?: ?percent)? of (.+)", text[limit.bound.end :])
        if whole is None or any(it.unit == "percent" for it in self.measures):
            return None

        def best(words: Words, but: Measure | None = None) -> Measure | None:
            fits = [
                (self._matcher.fit(it.words, words), it)
                for it in self.measures
                if it is not but and it.fact.source != "user"
            ]
            fit, found = max(fits, key=lambda it: it[0], default=(0.0, None))
            return found if fit > _LEAST_FIT else None

        base = best(words_of(whole[1], language))
        sums = (
            it for it in self.measures if it.fact.source == "call" and it.unit == "money" and it is not base
        )
        part = best(words_of(text[: limit.start], language), base) or next(sums, None)
        if base is None or part is None:
            return None
        bound = base.value * limit.bound.value / 100
        words = (
            f"The {part.label} is {_shown(part.value, '')}, which is {_relation(part.value, bound)} "
            f"{limit.bound.value:g}% of the {base.label}, {_shown(base.value, '')}."
        )
        return Comparison(_TESTS[limit.operator](part.value, round(bound, 6)), words, part.label, 1.0)

    def _is_about_people(self, bound: Quantity, text: str, language: str) -> bool:
        """ "At least 16 years" is an age unless some span of years is at hand."""
        return bound.unit == "year" and bound.value >= 12 and bool(cue("user", language).search(text))

    def _numbers(
        self, limit: Limit, bound: Quantity, text: str, language: str, quote: str, is_age: bool
    ) -> Iterator[tuple[float, str, float]]:
        noun = (
            words_of(cue("le_after ge_after", language).sub("", bound.noun), language)[:2]
            if not bound.unit
            else ()
        )
        words = words_of(text, language) + (("age",) if is_age else ())
        near = words_of(
            " ".join(text[: limit.start].split()[-4:])
            + " "
            + text[limit.start : bound.end]
            + " "
            + bound.noun,
            language,
        )
        is_total = bool(cue("total", language).search(text))
        is_cap = limit.operator in ("le", "gt")
        counts_calls = bool(noun) and self._matcher.best(noun, self._evidence.tool) > 0.6
        is_times = bool(
            re.fullmatch("once|twice", text[bound.start : bound.end], re.I) or bound.noun.startswith("times")
        )
        if is_times:
            noun = self._evidence.tool[:1]
        for each in self.measures:
            scale, agreement = _converted(each.unit, bound.unit, bool(noun))
            if scale is None:
                continue
            if each.fact.source == "call" and bound.unit and self._cannot_be_measured(each, limit, text):
                continue
            if each.fact.source == "user" and (
                each.fact.text.strip(".") in quote or quote.strip(".") in each.fact.text
            ):
                continue
            if (
                bound.unit in SECONDS
                and limit.operator == "le"
                and re.search(rf"(?:last|past) ?{bound.value:g} ?{bound.unit[0]}", each.label)
            ):
                # A tally over the rule's own window: something happened in it, or nothing did.
                yield (
                    2.0,
                    f"time since the last of the {each.value:g} {each.label}",
                    0 if each.value else math.inf,
                )
                continue
            is_sum = each.fact.source == "call" and each.unit == bound.unit == "money"
            own = each.words if not is_sum else (*each.words, *self._evidence.tool)
            named = max(
                self._matcher.fit(each.words, words),
                self._matcher.fit(own, words),
                0.6 * self._matcher.fit(each.words, words_of(quote, language)),
            )
            if noun:
                counted = self._matcher.best(noun, each.words)
                if "count" in each.fact.tool_words and each.unit in ("", "count"):
                    counted = max(counted, self._matcher.best(noun, each.fact.tool_words))
                if each.fact.source == "call" and each.unit == "count" and not is_times:
                    counted = max(counted, 1.0 if counts_calls else 0.5)
                if cue("people").search(bound.noun) and cue("people").search(" ".join(each.words)):
                    counted = 1.0
                if is_times and each.fact.source == "result" and each.unit in ("", "count") and is_total:
                    counted = max(counted, 0.9 * bool(cue("so_far").search(each.label)))
                if is_times and counted < 0.6:
                    continue
                named = max(
                    0.4 * named + counted - 0.35,
                    0.6
                    * (
                        not is_times
                        and self._matcher.fit(each.words, words_of(text[bound.end :], language)[:5]) > 0.7
                    ),
                )
            if (
                (each.unit != bound.unit or not each.unit)
                and each.fact.source != "result"
                and isinstance(each.fact.value, str)
                and each.label.startswith("number in")
            ):
                continue
            is_loose = each.unit != bound.unit and (each.fact.source != "call" or bound.unit in SECONDS)
            if (
                (is_loose or (each.fact.source == "user" and not bound.unit))
                and named < 0.5
                and (not each.unit or each.fact.source == "user")
            ):
                continue
            if (
                bound.unit in SECONDS
                and _looks_ahead(limit, text, language)
                and self._matcher.best(each.words, ("notice", "advance", "until", "before", "ahead")) < 0.8
            ):
                continue
            fit = (
                named
                + 0.25 * self._matcher.fit(each.words, near)
                + agreement
                + _SOURCE_BONUS[each.fact.source]
            ) * each.fact.weight
            label, value = each.label, each.value * scale
            if bound.unit == "percent" and 0 < value < 1 and "rate" in label:
                value *= 100
            if each.fact.source == "call" and is_cap and is_total:
                label, value = self._with_earlier(each, text, language, is_total)
                fit += 0.5 * (value != each.value)
                value *= scale
            elif (
                each.fact.source == "result"
                and is_cap
                and (counts_calls or is_times or self._adds_one(each, text))
            ):
                added = next(
                    (it.value for it in self.measures if it.fact.source == "call" and it.unit == "count"), 1
                )
                label, value = f"{label}, with this call,", value + added + len(self._evidence.repeats)
            yield fit, label, value
        if (counts_calls or is_times) and is_cap:
            yield (
                0.6,
                f"number of calls of {self._evidence.call.name}, with this one,",
                len(self._same_party(text, language, True)) + 1,
            )

    def _cannot_be_measured(self, own: Measure, limit: Limit, text: str) -> bool:
        """ "Member 66" is no number of months, and a length that is asked for is no time gone by."""
        if own.unit:
            return own.unit in SECONDS and bool(re.search(r"last|past", text[limit.start : limit.end]))
        named = re.compile(rf"\b{re.escape(own.label)} #?{own.value:.0f}\b", re.IGNORECASE)
        return bool(own.label) and any(map(named.search, self._evidence.user_turns))

    def _adds_one(self, measure: Measure, text: str) -> bool:
        is_tally = measure.unit in ("", "count") and bool(cue("so_far").search(measure.label))
        return is_tally and not re.search(r"\b(?:who|already|had)\b", text)

    def _with_earlier(self, own: Measure, text: str, language: str, is_total: bool) -> tuple[str, float]:
        """This call's number, those of the same calls before it, and what a result says is used up."""
        parts = [own.value]
        for call in self._same_party(text, language, False) if is_total else ():
            earlier = (
                it for name, value in arguments_of(call) for it in measures_of(Fact("call", name, value))
            )
            parts += [it.value for it in earlier if it.label == own.label]
        about = words_of(text, language) + self._evidence.tool
        tallies = [
            it
            for it in self.measures
            if it.fact.source == "result"
            and is_total
            and (it.unit == own.unit or not it.unit or not own.unit)
            and not re.search("limit|max|remaining|available|balance|left", it.label)
            and (
                cue("so_far").search(it.label)
                or (
                    own.unit == "count"
                    and it.unit != "money"
                    and self._matcher.best(it.words, own.words) > 0.9
                )
            )
            and self._matcher.best(it.words, about) > 0.5
        ]
        parts += [it.value for it in tallies if tallies[0].label == it.label]
        if len(parts) == 1:
            return own.label, own.value
        return f"{own.label} with those before it ({' + '.join(f'{it:g}' for it in parts)})", sum(parts)

    def _same_party(self, text: str, language: str, by_default: bool) -> list[ToolCall]:
        """Earlier calls of this tool; if the rule counts for each customer or vendor, those for this one."""
        named = re.findall(r"\b(?:same|per|each|one|single|any) (\w+)", text, re.IGNORECASE)
        own = [it for it in self._evidence.arguments if isinstance(it.value, str) or it.name.endswith("id")]
        keys = [
            it
            for it in own
            if self._matcher.best(words_of(it.name), words_of(" ".join(named), language)) > 0.6
        ]
        if (
            not keys
            and (by_default or named)
            and not cue("total").search(" ".join(f"per {it}" for it in named))
        ):
            keys = [it for it in own if it.name.endswith("id")][:1]
        return [
            call
            for call in self._evidence.repeats
            if all(key_of(dict(arguments_of(call)).get(it.name)) == key_of(it.value) for it in keys)
        ]

    def _ages(self) -> Iterator[tuple[float, str, float]]:
        now = self._evidence.now
        for each in self.dates:
            if now and cue("birth").search(" ".join(each.words)):
                born, today = each.moment.at, now.at
                years = today.year - born.year - ((today.month, today.day) < (born.month, born.day))
                yield 1.5 * each.fact.weight, f"age (born {each.moment})", years
        for turn in self._evidence.user_turns:
            if said := re.search(r"\b(?:I'm|I am|aged?) (\d\d?)\b(?![%:/-])", turn):
                yield 0.9, "user's age", int(said[1])

    def _clock_times(self) -> Iterator[tuple[float, str, float]]:
        timed = [(0.9, it.label, it.moment) for it in self.dates if it.fact.source == "call"]
        for fit, label, moment in (*timed, (0.6, "time now", self._evidence.now)):
            if moment and moment.has_time:
                yield fit, label, moment.at.hour + moment.at.minute / 60

    def _spans(self, limit: Limit, text: str, language: str) -> Iterator[tuple[float, str, float]]:
        bound, now = limit.bound, self._evidence.now
        assert bound is not None
        after, before = words_of(text[bound.end :], language)[1:7], words_of(text[: limit.start], language)
        looks_ahead = _looks_ahead(limit, text, language)
        usable = [it for it in self.dates if not cue("birth").search(it.label)]

        def fit(it: Dated, words: Words) -> float:
            own = tuple(word for word in it.words if word not in _DATE_WORDS)
            return self._matcher.fit(own, words) * it.fact.weight

        for each in usable:
            anchored = max(fit(each, after), 0.8 * fit(each, before))
            others = [it for it in usable if it.label != each.label]
            start = max(others, key=lambda it: fit(it, before), default=None)
            if (
                start
                and fit(start, before) > 0.7
                and (
                    fit(each, after) > 0.5
                    or (
                        not after
                        and start.moment.at >= each.moment.at
                        and not looks_ahead
                        and fit(each, before) > 0.5
                    )
                )
            ):
                span = (
                    _span(start.moment, each.moment, bound)
                    if looks_ahead
                    else abs(_span(each.moment, start.moment, bound))
                )
                yield (
                    0.9 + anchored,
                    f"time between {each.label} ({each.moment}) and {start.label} ({start.moment})",
                    span,
                )
            if now:
                is_future = each.moment.at > now.at
                likely = (
                    0.56
                    + anchored
                    + 0.15 * (is_future == looks_ahead)
                    - 0.3 * (each.fact.source == "user")
                    - 0.1 * (len(usable) > 1)
                )
                likely += 0.1 * (each.fact.source == "call") * looks_ahead
                if looks_ahead or is_future:
                    yield (
                        likely,
                        f"time from now ({now}) until {each.label} ({each.moment})",
                        _span(now, each.moment, bound),
                    )
                else:
                    yield likely, f"time since {each.label} ({each.moment})", _span(each.moment, now, bound)
        own = [it for it in usable if it.fact.source == "call"]
        if len(own) == 2 and not looks_ahead and not re.search(r"\b(?:ago|since|old|within)\b", text):
            yield (
                1.1,
                f"time between {own[0].label} and {own[1].label}",
                abs(_span(own[0].moment, own[1].moment, bound)),
            )

    def _between_facts(self, text: str, language: str) -> Comparison | None:
        """A limit that is itself a fact: "more than the balance", "enough funds", "after the due date"."""
        enough = cue("enough", language).search(text)
        marks = [
            it
            for it in comparisons(text, language)
            if not re.match("limit|cap|max|min", text[it.start :], re.I)
        ]
        if not marks and not enough:
            return self._between_dates(text, language, None) or self._between_records(text, language)
        split = enough.start() if enough else marks[0].end
        if not enough and (found := self._between_dates(text, language, marks[0])):
            return found
        left, right = words_of(text[:split], language), words_of(text[split:], language)
        if enough:
            left, right = (), (*left, *right, "balance", "available", "remaining")
        usable = [
            it
            for it in self.measures
            if it.fact.source == "result"
            or (it.fact.source == "call" and (it.unit or not it.label.startswith("number in")))
        ]
        if (
            marks
            and text[marks[0].start : marks[0].end] == "within"
            and not any(self._matcher.share(it.words, right) > 0.7 for it in usable)
        ):
            return None

        def ranked(words: Words, prefers: str) -> list[tuple[float, Measure]]:
            return [
                (
                    (
                        self._matcher.fit(it.words, words)
                        + 0.3 * ("remaining" in it.words and "remaining" in words)
                        + 0.4 * (it.fact.source == prefers) * (1 + (it.unit in ("money", "count")) / 2)
                    )
                    * it.fact.weight,
                    it,
                )
                for it in usable
            ]

        lefts, rights = (
            sorted(ranked(*it), key=lambda it: -it[0])[:6] for it in ((left, "call"), (right, ""))
        )
        pairs = [
            (
                one_fit
                + other_fit
                + 0.2 * (one.unit == other.unit)
                + 0.2 * (one.fact.source != other.fact.source),
                one,
                other,
            )
            for one_fit, one in lefts
            for other_fit, other in rights
            if one.fact is not other.fact
            and (one_fit >= 0.4 or (enough and _is_asked_for(one, other)))
            and (
                other_fit >= 0.5
                or (
                    other.fact.source == "result"
                    and sum(it.fact.source == "result" for it in usable) == 1
                    and one_fit > 0.9
                )
            )
            and "result" in (one.fact.source, other.fact.source)
            and _converted(one.unit, other.unit, False)[0] == 1
        ]
        if not pairs:
            return None
        fit, one, other = max(pairs, key=lambda it: it[0])
        asked = [it for it in usable if it.fact.source == "call" and it.unit == "money" and it is not other]
        if one.fact.source == "result" and _USED_UP.search(one.label) and len(asked) == 1:
            one = replace(one, label=f"{one.label}, with this call,", value=one.value + asked[0].value)
        holds = _TESTS["le" if enough else marks[0].operator](one.value, other.value)
        relation = _relation(one.value, other.value)
        words = f"The {one.label} is {one.value:g}, which is {relation} the {other.label}, {other.value:g}."
        return Comparison(holds, words, "", fit / 2)

    def _between_records(self, text: str, language: str) -> Comparison | None:
        """ "The invoice's amount matches the order's": one field, in the results of two look-ups."""
        if not re.search(r"\b(?:match\w*|equals?|same as)\b", text) or cue("not", language).search(text):
            return None
        words = words_of(text, language)
        named = [
            it
            for it in self.measures
            if min(self._matcher.share(it.words, words), self._matcher.best(it.fact.tool_words, words)) > 0.7
        ]
        for one, other in combinations(named, 2):
            if one.label == other.label and one.fact.tool_words != other.fact.tool_words:
                sides = [f"{it.value:g} in the {' '.join(it.fact.tool_words)}" for it in (one, other)]
                return Comparison(
                    one.value == other.value, f"The {one.label} is {' and '.join(sides)}.", "", 1.0
                )
        return None

    def _between_dates(self, text: str, language: str, mark: Limit | None) -> Comparison | None:
        order = re.search(r"\b(on or )?(after|later than|before|earlier than|prior to)\b", text)
        now = self._evidence.now
        if order is None:
            return None
        name = ("ge" if order[1] else "gt") if order[2][0] in "al" else ("le" if order[1] else "lt")
        today = [
            Dated("time now", (it,), now, Fact("computed", "", ""))
            for it in ("today", "now", "current")
            if now
        ]
        told = [
            replace(today[0], words=it.name_words)
            for it in self._evidence.facts
            if today and self._evidence.tells_time(it)
        ]
        sides = []
        for part in (text[: order.start()], text[order.end() :]):
            words = tuple(it for it in words_of(part, language) if it not in _DATE_WORDS)
            fits = [
                (self._matcher.fit(tuple(w for w in it.words if w not in _DATE_WORDS), words), it)
                for it in (*self.dates, *today, *told)
            ]
            sides.append(max(fits, key=lambda it: it[0], default=(0.0, None)))
        (one_fit, one), (other_fit, other) = sides
        if one is None or other is None or min(one_fit, other_fit) < 0.7 or one.label == other.label:
            return None
        gap = _span(other.moment, one.moment, Quantity(0, "second", "", 0, 0))
        relation = "after" if gap > 0 else "before" if gap < 0 else "the same as"
        return Comparison(
            _TESTS[name](gap, 0),
            f"The {one.label} ({one.moment}) is {relation} the {other.label} ({other.moment}).",
            one.label,
            1.0,
        )


def _is_asked_for(one: Measure, stock: Measure) -> bool:
    """As `days` is beside `days left`, in the record of a request."""
    return bool(one.words) and set(one.words) < set(stock.words)


def _looks_ahead(limit: Limit, text: str, language: str) -> bool:
    assert limit.bound is not None
    return bool(
        cue("ahead", language).search(text[max(0, limit.start - 3) : max(limit.end, limit.bound.end) + 20])
    )


def _implied(text: str, language: str) -> tuple[Limit, ...]:
    """ "Two approvals" means at least two, and "is zero" means just that."""
    numbers = quantities(text, language)
    if len(numbers) != 1 or comparisons(text, language):
        return ()
    number = numbers[0]
    if number.value == 0:
        return (Limit("eq", number, number.start, number.start),)
    if number.unit in SECONDS and re.search(
        r"\b(?:completed|served|waited|been(?: \w+){1,3} for) $", text[: number.start]
    ):
        return (Limit("ge", number, number.start, number.start),)
    is_tally = (
        not number.unit
        and number.noun
        and re.search(r"(?:^|\b(?:has|have|had|with) )$", text[: number.start])
    )
    return (Limit("ge", number, number.start, number.start),) if is_tally and number.value > 1 else ()


def _converted(unit: str, wanted: str, counts: bool) -> tuple[float | None, float]:
    """The factor from one unit to the other, if there is one, and how much their agreeing says."""
    if unit in SECONDS and wanted in SECONDS:
        return SECONDS[unit] / SECONDS[wanted], 0.55 if unit == wanted else 0.35
    if unit in MEASURES and wanted in MEASURES and MEASURES[unit][0] == MEASURES[wanted][0]:
        return MEASURES[unit][1] / MEASURES[wanted][1], 0.55
    if unit == wanted:
        return 1, 0.55 if unit else 0.25 * (not counts)
    if not wanted:
        return (None, 0) if unit == "clock" or (counts and unit not in ("count", "money")) else (1, 0)
    return (1, -0.3 if wanted in SECONDS else 0.05) if not unit and wanted != "clock" else (None, 0)


def _span(start: Moment, end: Moment, bound: Quantity) -> float:
    if re.match("business|working", bound.noun) and bound.unit == "day":
        return float(np.busday_count(start.at.date(), end.at.date()))
    if bound.unit in ("month", "year"):
        months = (
            (end.at.year - start.at.year) * 12
            + end.at.month
            - start.at.month
            + (end.at.day - start.at.day) / 31
        )
        return months / (12 if bound.unit == "year" else 1)
    by_the_clock = start.has_time and end.has_time and SECONDS[bound.unit] < SECONDS["day"]
    gap = end.at - start.at if by_the_clock else end.at.date() - start.at.date()
    return gap.total_seconds() / SECONDS[bound.unit]


def _relation(value: float, bound: float) -> str:
    return "more than" if value > bound else "less than" if value < bound else "equal to"


def _shown(value: float, unit: str) -> str:
    if unit == "clock":
        return f"{int(value):02}:{round(value % 1 * 60):02}"
    number = f"{value:,.2f}".rstrip("0").rstrip(".")
    return number + (
        "%" if unit == "percent" else f" {unit}s" if unit in SECONDS else f" {unit}" * (unit in MEASURES)
    )
