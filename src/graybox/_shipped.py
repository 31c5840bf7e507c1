"""The site's files and the tests' plans and specs: from an installed wheel's archive, or else the clone."""

import bz2
import json
from functools import cache
from pathlib import Path

from graybox._files import write_if_changed

_PACKAGE = Path(__file__).parent
_ARCHIVE = _PACKAGE / "_project" / "packed.json.bz2"
_CLONE = _PACKAGE.parents[1]


def shipped_names(folder: str) -> list[str]:
    """The files below a folder of the repository, by their paths from that folder."""
    if _ARCHIVE.is_file():
        return sorted(name.removeprefix(f"{folder}/") for name in _packed() if name.startswith(f"{folder}/"))
    root = _CLONE / folder
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def read_shipped(name: str) -> bytes:
    return _packed()[name] if _ARCHIVE.is_file() else (_CLONE / name).read_bytes()


def copy_shipped(folder: str, target: Path) -> bool:
    """Whether there is such a folder."""
    names = shipped_names(folder)
    for name in names:
        write_if_changed(target / name, read_shipped(f"{folder}/{name}"))
    return bool(names)


@cache
def _packed() -> dict[str, bytes]:
    texts = json.loads(bz2.decompress(_ARCHIVE.read_bytes()))
    return {name: text.encode() for name, text in texts.items()}
