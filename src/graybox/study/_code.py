"""The analysis code that a lock pins: the package without its command line, and the workflow."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

import graybox
from graybox._files import file_digest, json_digest
from graybox.errors import CheckFailed
from graybox.study._folders import file_digests, is_content
from graybox.study._git import History
from graybox.study._records import Digest, Record

_PACKAGE = "src/graybox"
CODE_PATHS = (_PACKAGE, "Snakefile", "workflow")


class Code(Record):
    version: str
    #: None unless a commit of the root's own repository held exactly this code.
    commit: str | None = Field(pattern=r"^[0-9a-f]{40,64}$")
    digest: Digest


def _analysis_only(files: Mapping[str, str]) -> dict[str, str]:
    return {
        name: digest
        for name, digest in files.items()
        if is_content(name) and not name.startswith(f"{_PACKAGE}/cli/")
    }


def _files_on_disk(root: Path) -> dict[str, str]:
    """The root's own code if it is a checkout, or else the code that is running."""
    package = root / _PACKAGE if (root / _PACKAGE).is_dir() else Path(graybox.__file__).parent
    files = {f"{_PACKAGE}/{name}": digest for name, digest in file_digests(package).items()}
    if package.parent.name == "src":
        checkout = package.parents[1]
        files |= {f"workflow/{name}": digest for name, digest in file_digests(checkout / "workflow").items()}
        if (checkout / "Snakefile").is_file():
            files["Snakefile"] = file_digest(checkout / "Snakefile")
    return _analysis_only(files)


def digest_at(history: History, commit: str) -> str:
    return json_digest(_analysis_only(history.digests_at(commit, CODE_PATHS)))


def current_code(root: Path, *, must_be_committed: bool = False) -> Code:
    files, commit = _files_on_disk(root), None
    if (root / _PACKAGE).is_dir() and (history := History.of(root)):
        committed = _analysis_only(history.digests_at(history.head, CODE_PATHS))
        changed = sorted({name for name, _ in files.items() ^ committed.items()})
        if changed and must_be_committed:
            raise CheckFailed(f"the analysis code has uncommitted changes; commit {', '.join(changed)}")
        commit = None if changed else history.head
    return Code(version=graybox.__version__, commit=commit, digest=json_digest(files))
