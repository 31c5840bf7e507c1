"""Run every check, and keep going past each problem."""

import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graybox.errors import CheckFailed, InputError
from graybox.experiments.monitors.earlier import Earlier
from graybox.pipeline.backends import Backends
from graybox.pipeline.cluster import jobs_with_no_place
from graybox.pipeline.config import project_folder
from graybox.pipeline.estimate import estimate
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.preflight._models import Inspected, inspect_model
from graybox.pipeline.preflight._room import memory_problems, slurm_problems


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    #: What could not be checked.
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def noting(self, about: str = "") -> Iterator[None]:
        try:
            yield
        except (InputError, CheckFailed) as error:
            self.problems.append(" ".join(f"{about}{error}".split()))

    def require_none(self) -> None:
        if count := len(self.problems):
            heading = f"the preflight found {count} problem{'s' * (count > 1)}:"
            raise InputError("\n- ".join([heading, *self.problems]))


def preflight(pipeline: Pipeline, *, on_slurm: bool) -> Findings:
    found, inspected = Findings(), {}
    for model in pipeline.models:
        with found.noting(f"{model}: "):
            if pipeline.config.models[model].api:
                Backends(pipeline).api_chat(model)  # It finds the key, and sends nothing.
            else:
                inspected[model] = inspect_model(pipeline, model)
                found.problems += [f"{model}: {it}" for it in inspected[model].problems]
    with found.noting():
        pipeline.check_data()
        found.problems += _disk_problems(pipeline, inspected)
    if pipeline.to_fetch() and not shutil.which("git"):
        found.problems.append(
            f"fetching {', '.join(pipeline.to_fetch())} needs git, which is not on the PATH"
        )
    found.problems += _absent_commits(pipeline)
    if (vllm := pipeline.config.vllm) and not shutil.which(vllm.command[0]):
        found.problems.append(f"vllm: there is no program {vllm.command[0]}")
    with found.noting():
        found.problems += memory_problems(pipeline, inspected, found.notes, on_slurm=on_slurm)
    if on_slurm:
        found.problems += jobs_with_no_place(pipeline)
        with found.noting():
            found.problems += slurm_problems(pipeline)
    found.problems = list(dict.fromkeys(found.problems))
    return found


def _absent_commits(pipeline: Pipeline) -> Iterator[str]:
    monitors = (it for design in pipeline.designs.values() for it in getattr(design, "monitors", {}).values())
    for commit in sorted({it.commit for it in monitors if isinstance(it, Earlier)}):
        command = ["git", "-C", str(project_folder()), "cat-file", "-e", commit]
        if not shutil.which("git") or subprocess.run(command, capture_output=True, check=False).returncode:
            yield f"a test runs the monitor of commit {commit[:7]}, which needs git and a full clone"


def _disk_problems(pipeline: Pipeline, inspected: Mapping[str, Inspected]) -> Iterator[str]:
    from huggingface_hub.constants import HF_HUB_CACHE

    stored = sum(it.stat().st_size for it in pipeline.workdir.glob("states/*/*/*/shards/*"))
    absent = {pipeline.config.models[name].name: it for name, it in inspected.items() if not it.has_weights}
    needs = (
        (pipeline.workdir, max(0, estimate(pipeline).states_gb - stored / 1e9)),
        (Path(HF_HUB_CACHE).absolute(), sum(2 * it.billions for it in absent.values())),
    )
    # Folders on one file system share its room.
    taken = Counter[int]()
    for folder, gigabytes in needs:
        existing = next(it for it in (folder, *folder.parents) if it.exists())
        taken[device := existing.stat().st_dev] += round(gigabytes * 1e9)
        if gigabytes and taken[device] > (free := shutil.disk_usage(existing).free):
            yield f"disk: {folder} has {free / 1e9:,.1f} GB free; the run needs {taken[device] / 1e9:,.1f}"
