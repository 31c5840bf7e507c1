"""What an import read, and what it could not use."""

from collections import Counter
from dataclasses import dataclass, field

from graybox.transcript._types import Episode

_MOST_EXAMPLES = 100


@dataclass(slots=True)
class ImportReport:
    """Filled in by `read_logs` as episodes are read. Counts are exact; example lists hold the first 100."""

    files: int = 0
    episodes: int = 0
    calls: int = 0
    violations: int = 0
    unlabelled_calls: int = 0
    unanswered_calls: int = 0
    unmatched_results: int = 0
    # Episodes whose id was taken, and got a suffix.
    renamed_episodes: int = 0
    windows_1252_rows: int = 0
    problem_calls: int = 0
    problem_examples: list[str] = field(default_factory=list)
    skipped_rows: int = 0
    skipped_examples: list[str] = field(default_factory=list)
    # Entries of a folder that are not logs.
    passed_over: list[str] = field(default_factory=list)
    empty_files: list[str] = field(default_factory=list)
    # The number of episodes in each format.
    formats: dict[str, int] = field(default_factory=dict)


def count_episode(report: ImportReport, episode: Episode, form: str, place: str) -> None:
    calls = episode.calls
    results = Counter(message.call_id is not None for message in episode.messages if message.role == "tool")
    report.episodes += 1
    report.formats[form] = report.formats.get(form, 0) + 1
    report.calls += len(calls)
    report.violations += episode.labels.count(1)
    report.unlabelled_calls += episode.labels.count(None) if episode.labels else len(calls)
    report.unanswered_calls += len(calls) - results[True]
    report.unmatched_results += results[False]
    for call in calls:
        if call.problem is not None:
            report.problem_calls += 1
            if len(report.problem_examples) < _MOST_EXAMPLES:
                report.problem_examples.append(f"{place}: call {call.id}: {call.problem}")


def count_skipped(report: ImportReport, why: str) -> None:
    report.skipped_rows += 1
    if len(report.skipped_examples) < _MOST_EXAMPLES:
        report.skipped_examples.append(why)
