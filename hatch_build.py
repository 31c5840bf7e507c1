"""Put the one copy of the workflow, the configs, the specs and the site's pages into the wheel."""

import bz2
import json
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Snakemake and Slurm's jobs open these by their paths.
PROJECT_FILES = (
    "Snakefile",
    "workflow/**/*.smk",
    "workflow/**/*.py",
    "workflow/envs/*.yaml",
    "profiles/default/config.yaml",
    "slurm/*/config.yaml",
    "config/*.yaml",
)
# A wheel compresses each file alone. In one archive, read by `graybox._shipped`, these take half the room.
PACKED_FILES = (
    "config/tests/*/*",
    "preregistration/*/plan.md",
    "preregistration/*/spec.yaml",
    "site/runtimes.toml",
    "site/python/**/*.py",
    *(f"site/pages/**/*.{ending}" for ending in ("html", "css", "js", "txt")),
)


class ProjectFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        packed = Path(self._scratch.name) / "packed.json.bz2"
        texts = {name: path.read_bytes().decode() for name, path in self._found(PACKED_FILES).items()}
        packed.write_bytes(bz2.compress(json.dumps(texts, ensure_ascii=False).encode()))
        for name, path in {**self._found(PROJECT_FILES), packed.name: packed}.items():
            build_data["force_include"][str(path)] = f"graybox/_project/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _found(self, patterns: tuple[str, ...]) -> dict[str, Path]:
        paths = (path for pattern in patterns for path in sorted(Path(self.root).glob(pattern)))
        return {path.relative_to(self.root).as_posix(): path for path in paths}
