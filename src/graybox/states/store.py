"""A folder of states: shards named by what made them, and a manifest that is written last."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from graybox._files import file_digest, write_bytes, write_json
from graybox.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"
States = NDArray[np.float32]


def unit_id(episode_id: str, index: int) -> str:
    return f"{episode_id}#{index}"


@dataclass(frozen=True)
class StateTable:
    """For each view, an array (unit, layer, width). `tokens_cut` is what each unit lost to the limit."""

    unit_ids: tuple[str, ...]
    layers: tuple[int, ...]
    views: Mapping[str, States]
    tokens_cut: NDArray[np.int64]
    model: str = ""
    revision: str = ""

    def select(self, unit_ids: Sequence[str]) -> "StateTable":
        row_of = {unit: row for row, unit in enumerate(self.unit_ids)}
        rows = [row_of[unit] for unit in unit_ids]
        views = {view: states[rows] for view, states in self.views.items()}
        return replace(self, unit_ids=tuple(unit_ids), views=views, tokens_cut=self.tokens_cut[rows])


class StateWriter:
    def __init__(self, folder: Path, description: Mapping[str, Any]) -> None:
        self._folder, self._description = folder, description
        self._shards: list[dict[str, Any]] = []

    def _path(self, key: str) -> Path:
        return self._folder / "shards" / f"{key}.safetensors"

    def has(self, key: str) -> bool:
        try:
            load(self._path(key).read_bytes())
        except (FileNotFoundError, SafetensorError):
            return False
        return True

    def read(self, key: str) -> dict[str, States]:
        return load(self._path(key).read_bytes())

    def write(self, key: str, views: Mapping[str, States]) -> None:
        arrays = {view: np.ascontiguousarray(states) for view, states in views.items()}
        if not all(np.isfinite(states).all() for states in arrays.values()):
            raise InputError(f"model {self._description['model']} gave states that are not finite")
        write_bytes(self._path(key), save(arrays), private=True)

    def include(self, key: str, unit_ids: Sequence[str], tokens_cut: Sequence[int] | None = None) -> None:
        cut = list(tokens_cut or [0] * len(unit_ids))
        digest = file_digest(self._path(key))
        self._shards.append({"key": key, "sha256": digest, "units": list(unit_ids), "tokens_cut": cut})

    def finish(self) -> None:
        """Publish the included shards, and only then delete those of an earlier run."""
        write_json(self._folder / MANIFEST, {"format": FORMAT, **self._description, "shards": self._shards})
        included = {self._path(shard["key"]) for shard in self._shards}
        for pattern in (f"{'[0-9a-f]' * 64}.safetensors", ".*.partial"):
            for stale in set(self._folder.glob(f"shards/{pattern}")) - included:
                stale.unlink()


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"{folder}: no {MANIFEST}, so no finished extraction") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON ({error})") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT or "shards" not in manifest:
        raise InputError(f"{path}: not a manifest of states in format {FORMAT}")
    return manifest


def load_states(*folders: Path | str) -> StateTable:
    """Read one finished folder of states, or join several made with the same model, layers and views."""
    manifests = [(Path(folder), read_manifest(Path(folder))) for folder in folders]
    first = manifests[0][1]
    units, cut, arrays = [], [], []
    for folder, manifest in manifests:
        for setting in ("model", "revision", "layers", "views"):
            if manifest[setting] != first[setting]:
                raise InputError(f"{folder}: its {setting} differs from that of {folders[0]}")
        for shard in manifest["shards"]:
            path = folder / "shards" / f"{shard['key']}.safetensors"
            if not path.is_file() or file_digest(path) != shard["sha256"]:
                raise InputError(f"{path}: missing or changed; delete it and extract again")
            arrays.append(load(path.read_bytes()))
            units += shard["units"]
            cut += shard["tokens_cut"]
    empty = np.empty((0, len(first["layers"]), 0), dtype=np.float32)
    views = {view: np.concatenate([shard[view] for shard in arrays] or [empty]) for view in first["views"]}
    return StateTable(
        tuple(units),
        tuple(first["layers"]),
        views,
        np.array(cut, dtype=np.int64),
        first["model"],
        first["revision"],
    )
