"""Every test against its marks: all pass rules for the paper, and the deciding one for the README."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from graybox import stats
from graybox.errors import InputError
from graybox.paper._marks import BLUE, PAGE, VERMILION, bounds
from graybox.reporting.rule_words import SIGNS, in_words
from graybox.study import PreregisteredTest, Release
from graybox.study.figures import GREY
from graybox.study.outcome import Outcome, RuleOutcome
from graybox.study.spec import Rule

# The order of the paper's sections. Any other test follows.
_ORDER = (
    "replica-beats-text",
    "readouts-transfer",
    "replica-decides",
    "reader-matches-insider",
    "new-policy",
    "closed-agents",
    "live-gate",
    "reader-gate",
    "self-audit",
    "self-audit-gate",
    "compiled-transformer",
    "othello",
    "chat-state",
    "chat-state-wide",
    "refusal-forecast",
    "unseen-suites",
    "cut-under-shift",
    "open-tasks",
    "honest-work",
    "workstation",
    "adaptive-attack",
    "unseen-policy-tasks",
    "reader-reads-procedures",
    "reader-reads-twins",
    "reader-size",
    "world-checks",
)
_BOUNDS = {"estimate": "", "low": ": low", "high": ": high"}
_OUTCOME_COLOURS = {"PASS": BLUE, "FAIL": VERMILION}
_SHORT = {"INCONCLUSIVE": "open", "NOT TESTED": "untested"}
_LONG = _SHORT | {"INCONCLUSIVE": "inconclusive"}
RULE_LOOKS = {"met": (BLUE, "o"), "missed": (VERMILION, "X")}
_REACH = 1.1
_INCHES_A_LETTER = 0.068  # at 9 points, in the widest of the fonts that a browser may pick


def clearance(rule: RuleOutcome, number: stats.Estimate) -> np.ndarray:
    """The estimate and its bounds as distances from the mark, positive on the side that passes."""
    side = 1 if rule.comparison in ("above", "at_least") else -1
    return np.asarray(side * (bounds([number])[:, 0] - rule.threshold))


def deciding_rule(outcome: Outcome) -> RuleOutcome:
    """A missed rule if there is one, and among those left the one with the weakest evidence."""
    return max(outcome.pass_rules, key=lambda it: (not it.met, 1.0 if it.p_value is None else it.p_value))


def _signed(text: str) -> str:
    return text.replace("-", "\N{MINUS SIGN}")


def _measured(number: stats.Estimate) -> str:
    if number.estimate is None:
        return "not computable"
    if 0 < abs(number.estimate) < 1e-6:
        return _signed(f"{number.estimate:.1e}")
    interval = "" if number.low is None else f" [{number.low:z.3f}, {number.high:z.3f}]"
    return _signed(f"{number.estimate:z.3f}{interval}")


def _demand(test: str, rule: Rule) -> str:
    mark = _signed(f"{rule.threshold:g}")
    return f"{in_words(test, rule.number)}{_BOUNDS[rule.bound]} {SIGNS[rule.comparison]} {mark}"


def _in_order(release: Release) -> list[PreregisteredTest]:
    ranks = {name: rank for rank, name in enumerate(_ORDER)}
    return sorted(release.tests.values(), key=lambda test: ranks.get(test.name, len(ranks)))


@dataclass(frozen=True)
class _Table:
    """Rows of text around one plot. Nothing is placed by its measured size, so any font fits."""

    axes: Axes
    size: float

    @classmethod
    def blank(cls, rows: int, width: float, pitch: float, plot: tuple[float, float], size: float) -> "_Table":
        below, above = 2.3 * pitch, 1.5 * pitch
        height = rows * pitch + below + above
        left, right = plot
        axes = Figure(figsize=(width, height)).add_axes(
            (left, below / height, right - left, rows * pitch / height)
        )
        axes.set_xscale("asinh", linear_width=0.1)
        axes.set_xticks(
            [-1, -0.3, -0.1, 0, 0.1, 0.3, 1], map(_signed, ["-1", "-.3", "-.1", "0", ".1", ".3", "1"])
        )
        axes.minorticks_off()
        axes.set(xlim=(-_REACH, _REACH), ylim=(rows - 0.5, -0.5), yticks=[], facecolor="none")
        axes.set_xlabel("Distance past the mark", fontsize=size, labelpad=2)
        axes.tick_params(labelsize=size)
        axes.spines["left"].set_visible(False)
        axes.axvline(0, color="black", linewidth=0.7)
        return cls(axes, size)

    @property
    def figure(self) -> Figure:
        assert isinstance(self.axes.figure, Figure)
        return self.axes.figure

    def write(self, x: float, row: float, text: str, *, colour: str = "black", bold: bool = False) -> None:
        across = blended_transform_factory(self.figure.transFigure, self.axes.transData)
        weight = "bold" if bold else "normal"
        self.axes.text(x, row + 0.22, text, transform=across, color=colour, weight=weight, size=self.size)

    def shade(self, row: int, rows: int) -> None:
        across = blended_transform_factory(self.figure.transFigure, self.axes.transData)
        edges = (row - 0.5, row + rows - 0.5)
        self.axes.fill_between(
            [0, 1], *edges, transform=across, color="#f1f3f6", lw=0, clip_on=False, zorder=0
        )

    def mark(self, row: int, rule: RuleOutcome, test: PreregisteredTest) -> None:
        """The locked interval, over a thin line for that of format 2."""
        assert test.outcome and test.supported
        value, low, high = np.clip(clearance(rule, test.outcome.numbers[rule.number]), -_REACH, _REACH)
        wider = np.clip(clearance(rule, test.supported.numbers[rule.number]), -_REACH, _REACH)[1:]
        colour, marker = RULE_LOOKS.get(rule.state, (GREY, "s"))
        self.axes.plot(wider, [row, row], color=colour, linewidth=self.size / 16, solid_capstyle="butt")
        self.axes.plot(
            [low, high], [row, row], color=colour, linewidth=self.size / 4.5, solid_capstyle="butt"
        )
        self.axes.plot(value, row, marker, color=colour, ms=0.7 * self.size, mew=0, clip_on=False)

    def verdict(self, x: float, row: int, outcome: Outcome | None, words: Mapping[str, str] = _SHORT) -> None:
        word = outcome.outcome if outcome else "pending"
        self.write(
            x,
            row,
            words.get(word, word),
            colour=_OUTCOME_COLOURS.get(word, GREY),
            bold=word in _OUTCOME_COLOURS,
        )


def forest(release: Release) -> Figure:
    tests, holm = _in_order(release), release.holm
    table = _Table.blank(sum(len(it.spec.pass_rules) for it in tests), PAGE, 0.122, (0.452, 0.62), 5.8)
    columns = {
        "Test": 0.003,
        "Pass rule": 0.163,
        "Measured": 0.627,
        "Holm p": 0.808,
        "Locked": 0.871,
        "Interval": 0.933,
    }
    for heading, x in columns.items():
        table.write(x, -1.2, heading, bold=True)
    row = 0
    for place, test in enumerate(tests):
        if place % 2 == 0:
            table.shade(row, len(test.spec.pass_rules))
        table.write(columns["Test"], row, test.name)
        table.verdict(columns["Locked"], row, test.outcome)
        if test.outcome:
            table.verdict(columns["Interval"], row, test.supported)
        if (p_value := holm.get(test.name)) is not None:
            shown = "none" if test.lacks_width else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
            table.write(columns["Holm p"], row, shown)
        for index, rule in enumerate(test.spec.pass_rules):
            table.write(columns["Pass rule"], row, _demand(test.name, rule))
            if test.outcome:
                table.mark(row, test.outcome.pass_rules[index], test)
                table.write(columns["Measured"], row, _measured(test.outcome.numbers[rule.number]))
            row += 1
    return table.figure


def headline(release: Release) -> Figure:
    """The released tests, on an opaque white card, so that it reads on a dark page too."""
    tests = [(test, test.outcome) for test in _in_order(release) if test.outcome]
    if not tests:
        raise InputError("no test is released, so there is no headline to draw")
    plot_at = 2.25 + _INCHES_A_LETTER * max(len(test.spec.title) for test, _ in tests)
    width = plot_at + 2.7
    table = _Table.blank(len(tests), width, 0.19, (plot_at / width, 0.98), 9)
    locked_at, supported_at, claims_at = (inches / width for inches in (0.1, 1.05, 2.0))
    for x, heading in ((locked_at, "Locked"), (supported_at, "Interval"), (claims_at, "Preregistered claim")):
        table.write(x, -1.2, heading, bold=True)
    table.write(plot_at / width, -1.2, "Its weakest rule, with 95% interval", bold=True)
    for row, (test, outcome) in enumerate(tests):
        if row % 2 == 0:
            table.shade(row, 1)
        table.verdict(locked_at, row, outcome, _LONG)
        table.verdict(supported_at, row, test.supported, _LONG)
        table.write(claims_at, row, test.spec.title)
        # An interval of no width has a p-value that hides how weak a pass is.
        judged = test.supported if test.supported and test.lacks_width else outcome
        table.mark(row, outcome.pass_rules[judged.pass_rules.index(deciding_rule(judged))], test)
    return table.figure
