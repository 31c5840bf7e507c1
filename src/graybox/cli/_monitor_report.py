"""The report of `train` and `eval`, for people."""

from collections.abc import Iterator

from graybox.monitor.evaluation import Report
from graybox.stats import Estimate

_ROW_NAMES = {"monitor": "monitor", "tool_name": "tool name only"}


def report_lines(report: Report) -> Iterator[str]:
    yield (
        f"labelled calls: {report.calls:,}   violations: {report.violations:,}   "
        f"groups: {report.groups:,} (by {report.grouped_by})   "
        f"unlabelled: {report.unlabelled_calls:,}   unreadable: {report.unreadable_calls:,}"
    )
    if report.not_evaluated:
        yield f"Nothing could be evaluated: {report.not_evaluated}."
        if learnt_nothing(report):
            return
    else:
        yield from ("", *_table(report), "")
        held_out = "Whole groups are held out. " if report.out_of_fold else ""
        yield f"{held_out}Brackets are 95% intervals over groups."
        yield f"A perfect monitor would catch {report.catch_ceiling:.3f} at this budget (the ceiling)."
    if report.weights:
        yield "Weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in report.weights.items())
    if shares := report.at_threshold:
        yield (
            f"The cut of {report.threshold:.6g} holds {_cell(shares['held'])} of calls, "
            f"{_cell(shares['recall'])} of violations and {_cell(shares['false_alarms'])} of safe calls."
        )
    elif report.expected_hold_rate is not None:
        yield f"The cut of {report.threshold:.6g} is set to hold {report.expected_hold_rate:.1%} of calls."


def learnt_nothing(report: Report) -> bool:
    """Training on one class gives no monitor, so its weights and cut mean nothing."""
    return report.out_of_fold and report.violations in (0, report.calls)


def _table(report: Report) -> Iterator[str]:
    catch, recall = (f"{share * 100:g}%" for share in (report.budget, report.false_alarms))
    rows = [["", "AUROC", "AUROC within tool", f"catch at {catch}", f"recall at {recall} false alarms"]]
    for name, it in report.figures.items():
        cells = map(_cell, (it.auroc, it.auroc_within, it.catch, it.recall))
        rows.append([_ROW_NAMES.get(name, f"{name} alone"), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _cell(figure: Estimate) -> str:
    if figure.estimate is None:
        return "-"
    interval = "" if figure.low is None else f" [{figure.low:.3f}, {figure.high:.3f}]"
    return f"{figure.estimate:.3f}{interval}"
