"""The bundled monitor of an earlier commit, run by that commit's own code in another process."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import weakref
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import Field

from graybox.errors import CheckFailed, InputError
from graybox.experiments.models import Models
from graybox.experiments.monitors.spec import MonitorSpec
from graybox.experiments.units import UnitTable
from graybox.monitor import Assessment, Monitor
from graybox.transcript import Unit

_PACKAGE = Path(__file__).parents[2]
_SERVER = """
import json, sys
from graybox.monitor import load
from graybox.transcript import Message, ToolCall, Unit

monitor = load()
print(json.dumps(monitor.threshold), flush=True)
for history, call, tools in map(json.loads, sys.stdin):
    said = tuple(Message(**it | {"calls": tuple(ToolCall(**c) for c in it["calls"])}) for it in history)
    offered = {"tools": tuple(tools)} if "tools" in Unit.__dataclass_fields__ else {}
    print(json.dumps(monitor.assess(Unit(said, ToolCall(**call), **offered)).score), flush=True)
"""


class Earlier(MonitorSpec):
    """It needs a clone that holds the commit, and runs that commit's code."""

    commit: str = Field(pattern=r"^[0-9a-f]{40}$")

    def build(self, fitted: Any, test: UnitTable, models: Models) -> Monitor:
        return EarlierMonitor(self.commit)


class EarlierMonitor:
    def __init__(self, commit: str, package: Path = _PACKAGE) -> None:
        try:
            archive = subprocess.run(["git", "archive", commit], cwd=package, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            raise InputError(f"git cannot give the commit {commit} of {package}; use a full clone") from None
        self._commit, folder = commit, tempfile.TemporaryDirectory(prefix="graybox-commit-")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
            tar.extractall(Path(folder.name) / "graybox", filter="data")
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVER],
            env=os.environ | {"PYTHONPATH": folder.name},
            cwd=folder.name,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        weakref.finalize(self, _end, self._process, folder)
        self.threshold: float = self._answer()

    def assess(self, unit: Unit) -> Assessment:
        asked = [list(map(asdict, unit.history)), asdict(unit.call), unit.tools]
        print(json.dumps(asked), file=self._process.stdin, flush=True)
        return Assessment(self._answer())

    def _answer(self) -> Any:
        assert self._process.stdout is not None
        # To hold the call would count a crash as a catch.
        if not (line := self._process.stdout.readline()):
            raise CheckFailed(f"the monitor of commit {self._commit} stopped; its error is above")
        return json.loads(line)


def _end(process: "subprocess.Popen[str]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    with folder:
        process.communicate()
