"""The Python that runs in the pages: Pyodide, the shell's parser, and one archive of all that it imports."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from graybox._shipped import read_shipped, shipped_names
from graybox.web._runtimes import npm_files, pins, wheel
from graybox.web._sources import PACKAGE

# Pure Python, so the browser gets the very versions that this install scores with.
_INSTALLED = ("sqlglot", "pypdf", "filelock", "platformdirs")
_OF_A_LIBRARY = re.compile(r"\.py$|emscripten\.so$|\.dist-info/(METADATA$|licenses/.*[^/]$)")
_UNUSED = re.compile(
    r"/tests/|_tests\.|/lapack_lite\.|^_yaml/|^pydantic/(v1/|mypy\.py)"
    r"|^numpy/(_pyinstaller|ctypeslib|f2py|fft|polynomial|random|testing|_core/_simd)"
)

Files = Iterator[tuple[str, bytes]]


def files() -> dict[str, Callable[[], bytes]]:
    return npm_files("pyodide", "web-tree-sitter", "tree-sitter-bash") | {
        "runtime/packages.zip": _packages,
        "data/monitor.json": lambda: json.dumps(_monitor_digest()).encode(),
    }


def _monitor_digest() -> str:
    """Changes when the bundled monitor's scores can, so that Train knows its stored ones to be old."""
    parts = (it for name in ("effects", "monitor") for it in _sources(PACKAGE / name, PACKAGE))
    return hashlib.sha256(b"".join(content for _, content in parts)).hexdigest()


def _packages() -> bytes:
    packed = io.BytesIO()
    own = list(_sources(PACKAGE, PACKAGE.parent))
    own += [
        (it, read_shipped(f"site/python/{it}")) for it in shipped_names("site/python") if it.endswith(".py")
    ]
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in [*_libraries(), *own]:
            # A ZipInfo has a fixed date, so the same files give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return packed.getvalue()


def _libraries() -> Files:
    def is_needed(name: str) -> bool:
        return bool(_OF_A_LIBRARY.search(name)) and not _UNUSED.search(name)

    for package in pins()["pypi"]["wheels"]:
        with zipfile.ZipFile(io.BytesIO(wheel(package))) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if is_needed(name))
    for package in _INSTALLED:
        paths = sorted(metadata.files(package) or ())
        yield from ((it.as_posix(), it.read_binary()) for it in paths if is_needed(it.as_posix()))


def _sources(folder: Path, root: Path) -> Files:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(root).as_posix()
        if path.suffix in (".py", ".json", ".yaml", ".toml") and not name.startswith("graybox/_project/"):
            yield name, path.read_bytes()
