"""Atomic writes and content digests."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def atomic_path(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a scratch file that replaces `path` only if the block finishes.

    A `private` file, such as one that holds conversations, is its owner's alone from its first byte.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with _naming(path):
            if private:
                scratch.touch(0o600)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """For a long write. The file has no name until it is whole, so a killed process leaves nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _naming(path), tempfile.TemporaryFile(dir=path.parent) as unnamed:
        yield unnamed
        unnamed.seek(0)
        with atomic_path(path, private=private) as scratch, scratch.open("wb") as named:
            shutil.copyfileobj(unnamed, named)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A full disk or a size limit is reported by the system with no file's name."""
    try:
        yield
    except OSError as error:
        if error.errno is not None and error.filename is None:
            error.filename = str(path)
        raise


def write_bytes(path: Path, content: bytes, *, private: bool = False) -> None:
    with atomic_path(path, private=private) as scratch:
        scratch.write_bytes(content)


def write_if_changed(path: Path, content: bytes) -> None:
    """For a file that rules depend on, where a new time stamp would set them off."""
    if not path.is_file() or path.read_bytes() != content:
        write_bytes(path, content)


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    write_bytes(path, text.encode(), private=private)


def write_json(path: Path, document: object) -> None:
    write_text(path, json.dumps(document, indent=2, allow_nan=False) + "\n")


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def json_digest(document: object) -> str:
    """SHA-256 of a JSON value, whatever its key order."""
    return hashlib.sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
