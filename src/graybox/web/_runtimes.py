"""The packages that `site/runtimes.toml` pins, fetched by the user's own npm and pip, and cached."""

import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import tomllib
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from platformdirs import user_cache_path

from graybox._files import write_bytes
from graybox._shipped import read_shipped
from graybox.errors import CheckFailed, InputError

_LONGEST_FETCH_SECONDS = 300
# A server's visitors must not be able to keep a client running by asking again.
_SECONDS_BEFORE_RETRY = 30

_fetching = threading.Lock()
_failures: dict[Path, tuple[float, InputError | CheckFailed]] = {}


class Unavailable(InputError):
    """A file that this install cannot build. The rest of the site works without it."""


@cache
def pins() -> dict[str, Any]:
    return tomllib.loads(read_shipped("site/runtimes.toml").decode())


def npm_files(*packages: str) -> dict[str, Callable[[], bytes]]:
    """What builds each of their files, by its path in the site."""
    return {
        f"runtime/{name}/{PurePosixPath(member).name}": partial(_npm_file, name, member)
        for name in packages
        for member in pins()["npm"][name]["files"]
    }


def _npm_file(name: str, member: str) -> bytes:
    pin = pins()["npm"][name]
    command = ["npm", "pack", "--loglevel=error", "--ignore-scripts", "--fetch-retries=0"]
    content = _fetched(name, pin, "npm", [*command, f"{name}@{pin['version']}"])
    with tarfile.open(fileobj=io.BytesIO(content), mode="r|gz") as archive:
        stream = archive.extractfile(next(it for it in archive if it.name == f"package/{member}"))
        assert stream is not None
        return stream.read()


def wheel(name: str) -> bytes:
    target = pins()["pypi"]
    pin = target["wheels"][name]
    # An environment that uv made has no pip of its own.
    command = [sys.executable, "-I", "-m", "pip"] if find_spec("pip") else ["pip"]
    command += ["download", "--quiet", "--retries=0", "--no-input", "--no-deps", "--only-binary=:all:"]
    command += [f"--python-version={target['python']}", *(f"--platform={it}" for it in target["platforms"])]
    return _fetched(name, pin, "pip", [*command, f"{name}=={pin['version']}"])


def _fetched(name: str, pin: dict[str, str], client: str, command: list[str]) -> bytes:
    path = user_cache_path("graybox") / "runtimes" / pin["sha256"]
    if (content := _cached(path)) is not None:
        return content
    with _fetching:
        if (content := _cached(path)) is not None:
            return content
        if path in _failures and time.monotonic() < _failures[path][0]:
            raise _failures[path][1].with_traceback(None)
        try:
            content = _downloaded(f"{name} {pin['version']}", pin["sha256"], client, command)
        except (Unavailable, CheckFailed) as error:
            _failures[path] = (time.monotonic() + _SECONDS_BEFORE_RETRY, error)
            raise
        try:
            write_bytes(path, content)
        except OSError as error:
            raise Unavailable(
                f"This needs {name}, and the user's cache folder cannot keep it: {error.strerror}."
            ) from None
        return content


def _cached(path: Path) -> bytes | None:
    content = path.read_bytes() if path.is_file() else b""
    return content if hashlib.sha256(content).hexdigest() == path.name else None


def _downloaded(package: str, sha256: str, client: str, command: list[str]) -> bytes:
    needs = f"This needs {package}, which Grey Box fetches once with {client}"
    if not (program := shutil.which(command[0])):
        raise Unavailable(f"{needs}. Install {client} on the machine that builds or serves the site.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            # The client's own words go to the terminal alone: they can name a private registry.
            run = partial(subprocess.run, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            run([program, *command[1:]], cwd=folder, timeout=_LONGEST_FETCH_SECONDS)
        except subprocess.SubprocessError:
            raise Unavailable(
                f"{needs}, and {client} could not get it. Check the network and {client}'s registry "
                "on the machine that builds or serves the site."
            ) from None
        content = b"".join(path.read_bytes() for path in Path(folder).iterdir())
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        raise CheckFailed(
            f"{package} came with the SHA-256 {found}, not the pinned {sha256}, so it is not used"
        )
    return content
