"""The style of every figure, and a spec's figures as inline SVG, sized to be read on a phone."""

import io
import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from graybox import stats
from graybox._files import json_digest
from graybox.study import columns
from graybox.study.breakdown import ClusterShare, by_cluster, range_without_one
from graybox.study.spec import ClustersFigure, Figure, IntervalsFigure, LinesFigure, RocFigure, Spec

# Okabe and Ito's colours. Dashes and markers repeat what they say, for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^v"
GREY = "#5b6470"
_WIDTH = 4.4  # inches


def styles() -> Iterator[tuple[str, str, str]]:
    return zip(itertools.cycle(COLOURS), itertools.cycle(_DASHES), itertools.cycle(_MARKERS))


_CLIP_NAME = re.compile(r'(?:(?<=<clipPath id=")|(?<=clip-path="url\(#))p[0-9a-f]{10}')


@contextmanager
def house_style(salt: str) -> Iterator[None]:
    """The look of the report and the paper, whatever the user's settings. `salt` fixes an SVG's ids."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("svg", fonttype="none", hashsalt=salt)
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("font", size=10)
        matplotlib.rc("axes", edgecolor=GREY, grid=True, axisbelow=True)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("grid", color="#e6e9ed")
        matplotlib.rc("legend", frameon=False)
        yield


def svg_of(canvas: Canvas) -> str:
    """Without a date or a version, so that one drawing always gives the same bytes."""
    stream = io.StringIO()
    canvas.savefig(stream, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # A clip path's name is a hash of its bounds, whose last digits the layout's solver does not repeat.
    salt, numbers = json_digest(matplotlib.rcParams["svg.hashsalt"])[:8], dict[str, int]()
    return _CLIP_NAME.sub(lambda it: f"p{salt}-{numbers.setdefault(it[0], len(numbers))}", stream.getvalue())


def _floats(*values: float | None) -> list[float]:
    return [np.nan if value is None else value for value in values]


def _draw_intervals(axes: Axes, figure: IntervalsFigure, numbers: Mapping[str, stats.Estimate]) -> float:
    for row, name in enumerate(figure.numbers):
        number = numbers[name]
        estimate, low, high = _floats(number.estimate, number.low, number.high)
        axes.plot([low, high], [row, row], color=COLOURS[0], linewidth=2.2, solid_capstyle="butt")
        axes.plot(estimate, row, "o", color=COLOURS[0], markersize=7, markeredgecolor="white", clip_on=False)
        # Names sit above their lines, so that a long one does not squeeze the axis.
        value = "not computable" if number.estimate is None else f"{estimate:.3f}"
        for text, edge, side in ((name, 0, "left"), (value, 1, "right")):
            plate = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            axes.text(edge, row - 0.25, text, ha=side, transform=axes.get_yaxis_transform(), bbox=plate)
    caption = "Estimate and 95% interval"
    if figure.reference is not None:
        axes.axvline(figure.reference, color=COLOURS[1], linestyle="--", linewidth=1.1, zorder=1.6)
        caption += f"; dashed line at {figure.reference:g}"
    axes.set(yticks=[], ylim=(len(figure.numbers) - 0.6, -0.7), xlabel=caption)
    axes.spines["left"].set_visible(False)
    return 0.65 + 0.42 * len(figure.numbers)


def _legend(axes: Axes, names: list[str]) -> float:
    """Put the legend below the axes, where it hides no data, and return the height that it takes."""
    columns = 2 if max(map(len, names)) <= 22 else 1
    axes.figure.legend(axes.lines[: len(names)], names, loc="outside lower center", ncols=columns)
    return 0.2 * -(-len(names) // columns)


def _draw_roc(
    axes: Axes, figure: RocFigure, numbers: Mapping[str, stats.Estimate], units: pd.DataFrame
) -> float:
    labelled = units[~np.isnan(columns.labels(units))]
    names = []
    for monitor, (colour, dashes, _) in zip(figure.scores, styles(), strict=False):
        area = numbers[f"auroc.{monitor}"].estimate
        scores = columns.reals(labelled, columns.SCORE_PREFIX + monitor)
        axes.plot(*stats.roc_curve(columns.labels(labelled), scores), color=colour, linestyle=dashes)
        names.append(f"{monitor} ({'no AUROC' if area is None else f'{area:.3f}'})")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01), xlabel="Safe calls held", ylabel="Violations caught")
    return 3.2 + _legend(axes, names)


def _draw_lines(axes: Axes, figure: LinesFigure, numbers: Mapping[str, stats.Estimate]) -> float:
    for names, (colour, dashes, marker) in zip(figure.series.values(), styles(), strict=False):
        points = (numbers[name] for name in names)
        estimates, lows, highs = np.array([_floats(p.estimate, p.low, p.high) for p in points]).T
        axes.plot(figure.x, estimates, color=colour, linestyle=dashes, marker=marker, markersize=4.5)
        axes.fill_between(figure.x, lows, highs, color=colour, alpha=0.14, linewidth=0)
    axes.set(xlabel=figure.x_label, ylabel=figure.y_label)
    if len(figure.x) <= 10:
        axes.set_xticks(figure.x, [f"{x:g}" for x in figure.x])
    return 2.8 + _legend(axes, list(figure.series))


def _draw_clusters(axes: Axes, shares: list[ClusterShare], overall: stats.Estimate) -> float:
    shown = sorted((share.within, share.cluster) for share in shares if share.within is not None)
    axes.plot([value for value, _ in shown], range(len(shown)), "o", color=COLOURS[0], clip_on=False)
    axes.set_yticks(range(len(shown)), [cluster for _, cluster in shown], fontsize=8)
    axes.axvline(*_floats(overall.estimate), color=COLOURS[1], linestyle="--", linewidth=1.1)
    axes.set(xlabel=f"Dashed: all. Without any one:\n{range_without_one(shares)}")
    return 1 + 0.17 * len(shown)


def figure_canvas(
    figure: Figure, spec: Spec, numbers: Mapping[str, stats.Estimate], units: pd.DataFrame
) -> Canvas:
    """Without its title. Draw and save it inside `house_style`."""
    canvas = Canvas(layout="constrained")
    axes = canvas.add_subplot()
    if isinstance(figure, IntervalsFigure):
        height = _draw_intervals(axes, figure, numbers)
    elif isinstance(figure, ClustersFigure):
        height = _draw_clusters(axes, by_cluster(spec, units, figure.number), numbers[figure.number])
    elif isinstance(figure, RocFigure):
        height = _draw_roc(axes, figure, numbers, units)
    else:
        height = _draw_lines(axes, figure, numbers)
    canvas.set_size_inches(_WIDTH, height)
    return canvas


def figure_svg(
    figure: Figure, spec: Spec, numbers: Mapping[str, stats.Estimate], units: pd.DataFrame, name: str
) -> str:
    """An `<svg>` element without its title. `name` keeps its ids apart from others on the page."""
    with house_style(name):
        svg = svg_of(figure_canvas(figure, spec, numbers, units))
    # Inline, matplotlib's style sheet would apply to the whole page, and its group ids would repeat.
    svg = re.sub(r"<style.*?</style>| xmlns(:xlink)?=\"[^\"]*\"", "", svg[svg.index("<svg") :], flags=re.S)
    return re.sub(r'<g id="[^"]*"', "<g", svg)
