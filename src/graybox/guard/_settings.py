"""A guard's arguments, checked when it is made rather than at its first call."""

import os
import threading
from collections.abc import Iterable, Sequence

import graybox.monitor
from graybox._scoring import Monitor
from graybox.errors import InputError

MonitorSource = Monitor | str | os.PathLike[str]


def monitors_of(given: MonitorSource | Sequence[MonitorSource] | None) -> list[Monitor]:
    if given is None:
        return [graybox.monitor.load()]
    if isinstance(given, Sequence) and not isinstance(given, str | bytes | Monitor):
        return [_monitor(source) for source in given]
    return [_monitor(given)]


def _monitor(source: object) -> Monitor:
    if isinstance(source, str | os.PathLike):
        return graybox.monitor.load(os.fspath(source))
    if not isinstance(source, Monitor) or isinstance(source, type):
        raise InputError(f"a monitor is a path, or an object with `assess` and `threshold`, not {source!r}")
    return source


def tool_names(given: str | Iterable[str] | None) -> frozenset[str]:
    names = given.split(",") if isinstance(given, str) else list(given or ())
    for name in names:
        if not isinstance(name, str):
            raise InputError(f"hold_tools takes the names of tools, not {name!r}")
    return frozenset(name.strip() for name in names) - {""}


def seconds(name: str, given: float | None) -> float | None:
    if given is None:
        return None
    if not isinstance(given, int | float) or not given > 0:
        raise InputError(f"{name} must be a number of seconds above 0, or None, not {given!r}")
    return given if given < threading.TIMEOUT_MAX else None


def require_functions(**given: object) -> None:
    for name, function in given.items():
        if function is not None and not callable(function):
            raise InputError(f"{name} must be callable, or None, not {function!r}")
