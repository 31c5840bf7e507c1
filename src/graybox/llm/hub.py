"""Turn a model's name into files on disk and the revision that pins them."""

import re
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import snapshot_download

from graybox._files import file_digest, json_digest
from graybox.errors import InputError

# Weights as safetensors only: the other formats are pickles, or copies for other runtimes.
_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "model*.safetensors"]


@dataclass(frozen=True)
class ModelFiles:
    name: str
    revision: str
    folder: Path


def find_model(name: str, revision: str | None = None) -> ModelFiles:
    """Locate a local folder or a Hugging Face model, downloading it if need be."""
    if Path(name).is_dir():
        folder = Path(name).resolve()
        files = sorted({file for pattern in _FILES for file in folder.glob(pattern)})
        found = ModelFiles(folder.name, json_digest({file.name: file_digest(file) for file in files}), folder)
    else:
        folder = _download(name, revision)
        found = ModelFiles(name, folder.name, folder)
    for needed in ("config.json", "model*.safetensors"):
        if not any(folder.glob(needed)):
            raise InputError(f"model {name}: it has no {needed}")
    return found


def _download(name: str, revision: str | None) -> Path:
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise InputError(f"model {name}: there is no such folder")
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES, ignore_patterns="*/*"))
    except Exception as error:  # The hub client raises its own errors and those of its HTTP library.
        cause = re.sub(r"\s+", " ", str(error))[:200]
        at = f" at revision {revision}" if revision else ""
        raise InputError(
            f"model {name}{at}: not a folder, and not to be had from Hugging Face ({cause})"
        ) from None
