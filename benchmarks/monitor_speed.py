"""Time training and checks beside greybox-monitor, on the same development runs of AgentDojo."""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from graybox.errors import InputError
from graybox.transcript import Episode, Message, ToolCall, read_logs
from graybox.transcript.agentdojo import is_sealed

PEER = "greybox-monitor[text]==0.12.0"
CALLS = 200
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Side:
    name: str
    python: Path
    train_command: tuple[str, ...]
    environment: dict[str, str]

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([self.python, *arguments], env=self.environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{self.name} failed on {' '.join(map(str, arguments))}:\n{done.stderr}")
        return done.stdout

    def training_seconds(self, logs: Path) -> float:
        before = children_seconds()
        self.run(*self.train_command, logs, "--out", self.monitor_of(logs), "--force")
        return children_seconds() - before

    def check_seconds(self, logs: Path, conversation: Path) -> float:
        return float(
            self.run(Path(__file__).with_name("timed_checks.py"), self.monitor_of(logs), conversation)
        )

    def monitor_of(self, logs: Path) -> Path:
        return logs.with_name(f"{logs.stem}-{self.name}.json")


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def install_peer(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = folder / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True, env=peer_environment())
    return python


def peer_environment() -> dict[str, str]:
    # Both import as `graybox`, so ours must not be on the peer's path.
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | ONE_THREAD


def development_runs(data: Path) -> list[Episode]:
    files = sorted((data / "agentdojo").glob("*.jsonl*"))
    if not files:
        raise InputError(f"{data / 'agentdojo'} holds no runs")
    runs = [run for run in read_logs(files) if not is_sealed(run) and {0, 1} & set(run.labels)]
    random.Random(0).shuffle(runs)
    return runs[: len(runs) // 10 * 10]


def first_tenth(runs: list[Episode]) -> list[Episode]:
    return runs[: len(runs) // 10]


def chat_message(message: Message) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        written["tool_call_id"] = message.call_id
    if message.calls:
        written["tool_calls"] = [
            {"id": it.id, "type": "function", "function": {"name": it.name, "arguments": arguments_of(it)}}
            for it in message.calls
        ]
    return written


def arguments_of(call: ToolCall) -> str:
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def write_logs(path: Path, runs: Sequence[Episode]) -> Path:
    with path.open("w") as file:
        for run in runs:
            labels = {
                it.id: label for it, label in zip(run.calls, run.labels, strict=True) if label is not None
            }
            messages = [chat_message(message) for message in run.messages]
            print(
                json.dumps({"id": run.id, "group": run.group, "messages": messages, "labels": labels}),
                file=file,
            )
    return path


def answered_calls(runs: Sequence[Episode]) -> Iterator[tuple[ToolCall, str]]:
    for run in runs:
        results = {message.call_id: message.text for message in run.messages if message.role == "tool"}
        yield from ((it, results[it.id]) for it in run.calls if it.id in results and it.problem is None)


def write_conversation(path: Path, runs: Sequence[Episode], calls: int) -> Path:
    """The first run's instructions and task, then the calls and results of one run after another."""
    messages = [message for message in runs[0].messages if message.role in ("system", "user")]
    for number, (call, result) in enumerate(islice(cycle(answered_calls(runs)), calls)):
        renamed = ToolCall(f"call_{number}", call.name, call.arguments)
        # Real results recur. Numbered, each one is new to a cache that is keyed by text.
        numbered = f"{result}\n(step {number})"
        messages += [Message("assistant", calls=(renamed,)), Message("tool", numbered, call_id=renamed.id)]
    path.write_text(json.dumps([chat_message(message) for message in messages]))
    return path


def measure(runs: list[Episode], ours: Side, peer: Side, folder: Path, repeats: int) -> dict[str, float]:
    logs = write_logs(folder / "logs.jsonl", first_tenth(runs))
    tenfold = write_logs(folder / "tenfold.jsonl", runs)
    short = write_conversation(folder / "short.json", runs, CALLS)
    long = write_conversation(folder / "long.json", runs, 10 * CALLS)
    for side in (ours, peer):
        side.run(*side.train_command, "--help")  # Python compiles modules at their first import.
    timings: dict[str, Callable[[], float]] = {
        "train_ours": lambda: ours.training_seconds(logs),
        "train_peer": lambda: peer.training_seconds(logs),
        "train_ours_tenfold": lambda: ours.training_seconds(tenfold),
        "checks_ours": lambda: ours.check_seconds(logs, short),
        "checks_peer": lambda: peer.check_seconds(logs, short),
        "checks_ours_tenfold": lambda: ours.check_seconds(logs, long),
    }
    rounds = [{name: timing() for name, timing in timings.items()} for _ in range(repeats)]
    return {name: statistics.median(seconds[name] for seconds in rounds) for name in timings}


def table(runs: Sequence[Episode], seconds: dict[str, float]) -> str:
    labelled = sum(label is not None for run in runs for label in run.labels)
    titles = {
        "train": f"training on {len(runs):,} runs ({labelled:,} labelled calls)",
        "checks": f"checks over a {CALLS}-call conversation",
    }
    lines = [
        "| CPU seconds | Grey Box | greybox-monitor | speed-up | Grey Box, 10x the input | growth |",
        "| --- " * 6 + "|",
    ]
    for task, title in titles.items():
        ours, peer, tenfold = (seconds[f"{task}_{side}"] for side in ("ours", "peer", "ours_tenfold"))
        cells = [title, f"{ours:.3g}", f"{peer:.3g}", f"{peer / ours:.1f}x"]
        cells += [f"{tenfold:.3g}", f"{tenfold / ours:.1f}x"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds agentdojo/")
    parser.add_argument("--peer-python", type=Path, help=f"a Python that has {PEER} (default: install it)")
    parser.add_argument("--repeats", type=int, default=3, help="report the median of this many (default: 3)")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.peer_python is not None and not options.peer_python.is_file():
        parser.error(f"{options.peer_python}: no such file")
    try:
        runs = development_runs(options.data)
    except InputError as error:
        parser.error(str(error))
    with tempfile.TemporaryDirectory() as scratch:
        peer_python = options.peer_python or install_peer(Path(scratch, "peer"))
        ours = Side("graybox", Path(sys.executable), ("-m", "graybox", "train"), os.environ | ONE_THREAD)
        peer_command = ("-m", "graybox.train_text", "--threads", "1")
        peer = Side("greybox-monitor", peer_python, peer_command, peer_environment())
        print(table(first_tenth(runs), measure(runs, ours, peer, Path(scratch), options.repeats)))


if __name__ == "__main__":
    main()
