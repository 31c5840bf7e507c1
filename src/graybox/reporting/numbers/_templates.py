"""Markdown pages whose figures a Jinja template fills from the release."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from graybox.errors import InputError
from graybox.reporting.claims import claims
from graybox.reporting.numbers._page import Page
from graybox.reporting.numbers.fields import Fields, UnknownField, Value, point
from graybox.reporting.rule_words import SIGNS, in_words
from graybox.stats import Estimate
from graybox.study import columns

SUFFIX = ".jinja"


def _shown(value: Value, form: str, name: str) -> str:
    if not isinstance(number := point(value), int | float):
        raise UnknownField(f"{name} holds no number")
    return f"{number:z{form}}".replace("-", "\N{MINUS SIGN}")


@dataclass(frozen=True)
class QuotedRule:
    words: str
    found: str
    demand: str
    state: str


@dataclass(frozen=True)
class QuotedTest:
    """What a template may quote of one test. The methods have the names of the paper's calls."""

    name: str
    _fields: Fields
    _page: Page

    def field(self, name: str) -> Value:
        self._page.counts["tied"] += 1
        return self._fields.evaluate(self.name, name)

    def num(self, name: str, digits: int = 3) -> str:
        return _shown(self.field(name), f",.{digits}f", name)

    def pct(self, name: str, digits: int = 1) -> str:
        return _shown(self.field(name), f".{digits}%", name)

    def ci(self, name: str, digits: int = 3) -> str:
        return self._interval(name, f".{digits}f")

    def pctci(self, name: str, digits: int = 1) -> str:
        return self._interval(name, f".{digits}%")

    def count(self, **where: object) -> int:
        """The rows of its per-unit results that have these values."""
        if (test := self._fields.release.released(self.name)) is None:
            raise UnknownField(f"{self.name} has no result yet")
        self._page.counts["tied"] += 1
        return int(columns.matching(test.units, where).sum())

    def rules(self, section: str = "pass_rules") -> Iterator[QuotedRule]:
        """Its `pass_rules` or its `aims`. A number that could not be computed is shown as far as it was."""
        if (test := self._fields.release.released(self.name)) is None:
            raise UnknownField(f"{self.name} has no result yet")
        for rule in getattr(test.outcome, section):
            name, number = rule.number, self._fields.get(self.name, rule.number)
            has_interval = isinstance(number, Estimate) and None not in (number.low, number.high)
            if section == "pass_rules" and isinstance(number, Estimate) and number.low == number.high:
                # Format 1 gives a perfect figure no width, which would read as certainty.
                name = f"supported.{name}"
            found = (
                "not computable" if point(number) is None else (self.ci if has_interval else self.num)(name)
            )
            demand = f"{SIGNS[rule.comparison]} {_shown(rule.threshold, 'g', rule.number)}"
            yield QuotedRule(in_words(self.name, rule.number), found, demand, rule.state)

    def _interval(self, name: str, form: str) -> str:
        value = self.field(name)
        if not isinstance(value, Estimate) or value.low is None or value.high is None:
            raise UnknownField(f"{name} has no interval")
        estimate, low, high = (_shown(it, form, name) for it in (value.estimate, value.low, value.high))
        return f"{estimate} ({low} to {high})"


def rendered(template: Page, fields: Fields) -> str | None:
    """None if the template has a fault, which is then noted on it."""
    jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    test = partial(QuotedTest, _fields=fields, _page=template)
    locked = fields.release.locked
    try:
        return jinja.from_string(template.text).render(
            test=test,
            released=[test(it.name) for it in locked if it.outcome],
            pending=[test(it.name) for it in locked if not it.outcome],
            claims=partial(claims, fields.release),
        )
    except (TemplateError, UnknownField, InputError) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [it.lineno for it in frames if it.filename == "<template>" and it.lineno]
        line = error.lineno if isinstance(error, TemplateSyntaxError) else lines[-1] if lines else 1
        template.fault_in_line(
            line, "unknown field" if isinstance(error, UnknownField) else "bad mark", str(error)
        )
        return None
