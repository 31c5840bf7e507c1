"""The site's own files."""

import posixpath
from collections.abc import Callable
from functools import partial
from pathlib import Path

from graybox._shipped import read_shipped, shipped_names

PACKAGE = Path(__file__).parents[1]
STATIC = PACKAGE / "web" / "static"
_SHARED_WITH_REVIEW = ("style.css", "dom.js", "icon.svg")


def page_sources() -> dict[str, Callable[[], bytes]]:
    """What reads each, by its path in the site."""
    found: dict[str, Callable[[], bytes]] = {
        f"static/{name}": (STATIC / name).read_bytes for name in _SHARED_WITH_REVIEW
    }
    for name in shipped_names("site/pages"):
        if not (name.endswith(".d.ts") or posixpath.basename(name).startswith(".")):
            found[name] = partial(read_shipped, f"site/pages/{name}")
    return found
