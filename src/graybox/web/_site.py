"""The site as one tree of files: those in `site/pages/`, and those that are built or fetched."""

import threading
from collections.abc import Callable
from pathlib import Path

from graybox.web import _forecast_files, _python_files, _results_files, _watch_files
from graybox.web._policy import CHARSET, policy_of, tags_for
from graybox.web._runtimes import Unavailable, npm_files
from graybox.web._sources import page_sources
from graybox.web._standalone import single_file


class Site:
    """Each file is built when it is first read, and kept. `served` adds what a server's own pages need."""

    def __init__(self, root: Path | None, *, served: bool = False) -> None:
        self._served = served
        self._sources = page_sources()
        python = _python_files.files()
        self._builders: dict[str, Callable[[], bytes]] = {
            **_results_files.files(root),
            **_watch_files.files(root),
            **_forecast_files.files(root),
            **npm_files("three", "marked", *(["swagger-ui-dist"] if served else [])),
            **python,
            "audit-standalone.html": lambda: single_file(
                "audit.html", {it: self._build(it) for it in python}
            ),
        }
        # One each, so that a slow download keeps no other file waiting.
        self._locks = {path: threading.Lock() for path in self._builders}
        self._built: dict[str, bytes] = {}

    def paths(self) -> list[str]:
        return [*self._builders, *self._sources]

    def read(self, path: str) -> bytes | None:
        """Raises `Unavailable` for a file that lacks a Python package or a runtime."""
        if path in self._builders:
            return self._build(path)
        if path not in self._sources:
            return None
        content = self._sources[path]()
        if not path.endswith(".html"):
            return content
        server = '\n<meta name="graybox-server" content="../">' if self._served else ""
        before, after = content.decode().split(CHARSET)
        return f"{before}{tags_for(policy_of(path))}{server}{after}".encode()

    def _build(self, path: str) -> bytes:
        with self._locks[path]:
            if path not in self._built:
                try:
                    self._built[path] = self._builders[path]()
                except ModuleNotFoundError as error:
                    package = (error.name or "a package").partition(".")[0]
                    if package == "graybox":
                        raise
                    remedy = 'in a clone, run pip install ".[verify]"'
                    raise Unavailable(f"This page needs the Python package {package}: {remedy}.") from None
            return self._built[path]


def release_in(folder: Path) -> Path | None:
    return folder.resolve() if any(folder.glob("preregistration/*/spec.yaml")) else None
