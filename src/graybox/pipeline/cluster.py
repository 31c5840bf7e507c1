"""A run whose jobs are on other machines: what the login node hands them, and what they check."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from graybox._files import atomic_path, json_digest, write_json
from graybox.errors import InputError
from graybox.pipeline.config import RunConfig
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.repeats import for_a_job
from graybox.pipeline.resources import apis_called, model_jobs, models_run
from graybox.states.slurm import NODE_ENVIRONMENT, SlurmSettings, wrapped_clients

_HANDED_CONFIG, _MENDED, _SCANCEL_SECONDS = "GB_RUN_CONFIG", ".slurm/mended", 30
_TEST_JOB = re.compile(r"\w+:test=(?P<test>[\w.-]+)")
# Snakemake's executor refuses a GPU type with a hyphen, so the type is added here. Each id is noted.
_SEND = """for word; do
  shift
  case $word in --gpus=[0-9]*) word="--gpus={gpu_type}${{word#*=}}" ;; esac
  set -- "$@" "$word"
done
said=$({client} "$@") || exit
printf '%s\\n' "$said"
for id in $(printf '%s\\n' "$said" | grep -oE '^[0-9]+'); do touch {sent}/"$id"; done"""
# It would also wait for ever for a job that Slurm has lost. One that is not listed for two minutes becomes
# UNKNOWN, on which it looks for the job's outputs, and without them sends the job again.
_LIST = """listed=$({client} "$@") || exit
case "$*" in *--name*)
  for id in $(printf '%s\\n' "$listed" | grep -oE '^[0-9]+'); do touch -c {sent}/"$id"; done
  find {sent} -type f -mmin +2 | sed 's|.*/||; s/$/|UNKNOWN/' ;;
esac
[ -z "$listed" ] || printf '%s\\n' "$listed"
"""


def jobs_with_no_place(pipeline: Pipeline) -> Iterator[str]:
    """A job that calls an API runs on the login node, and one that needs a GPU cannot."""
    for stage, wildcards in model_jobs(pipeline):
        apis, local = apis_called(pipeline, stage, wildcards), models_run(pipeline, stage, wildcards)
        if apis and local:
            yield (
                f"{stage} {' '.join(wildcards.values())}: it both calls {apis[0]} and runs {local[0]}, "
                "and keys are kept out of Slurm jobs; run this test without Slurm"
            )


def key_variables(pipeline: Pipeline) -> list[str]:
    return [it.api.key_env for it in pipeline.config.models.values() if it.api and it.api.key_env]


def mended_clients(folder: Path, path: str, gpu_type: str | None) -> str:
    """`path`, behind Slurm commands that make up for what the executor lacks."""
    shutil.rmtree(folder, ignore_errors=True)
    (sent := folder / "sent").mkdir(parents=True)
    words = {"sent": shlex.quote(str(sent)), "gpu_type": f"{gpu_type}:" if gpu_type else ""}
    for command, script in {"sbatch": _SEND, "squeue": _LIST, "sacct": _LIST}.items():
        if client := shutil.which(command, path=path):
            with atomic_path(folder / command) as scratch:
                scratch.write_text(f"#!/bin/sh\n{script.format(client=shlex.quote(client), **words)}\n")
                scratch.chmod(0o700)
    return f"{folder}{os.pathsep}{path}"


@contextmanager
def leaving_no_job(workdir: Path) -> Iterator[None]:
    """Snakemake cancels only the jobs that it has in hand, which are none while it asks for their states."""
    sent = workdir / _MENDED / "sent"
    shutil.rmtree(sent, ignore_errors=True)  # An earlier run's ids may be other jobs' by now.
    try:
        yield
    except BaseException:
        if ids := sorted(it.name for it in sent.glob("*")):
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(["scancel", "--quiet", *ids], timeout=_SCANCEL_SECONDS, check=False)
        raise


def prepare_login_node(pipeline: Pipeline) -> None:
    """Jobs start later and in other folders, so they get the config as it is now, with its paths resolved."""
    for problem in jobs_with_no_place(pipeline):
        raise InputError(problem)
    folder, config = pipeline.workdir / ".slurm", pipeline.config.model_dump(mode="json")
    handed = folder / f"config-{json_digest(config)[:16]}.json"
    write_json(handed, config)
    gpu_type = SlurmSettings.from_environment().gpu_type
    path = mended_clients(
        pipeline.workdir / _MENDED, wrapped_clients(folder / "bin", key_variables(pipeline)), gpu_type
    )
    os.environ.update({_HANDED_CONFIG: str(handed), "PATH": path})


def pipeline_on_a_node(command: Sequence[str]) -> Pipeline:
    """`command` is Snakemake's own. It names the job, or several if the profile groups them."""
    sent = takewhile(lambda word: not word.startswith("--"), command[command.index("--target-jobs") + 1 :])
    match = _TEST_JOB.fullmatch(" ".join(sent))
    os.environ.update(NODE_ENVIRONMENT)
    config = RunConfig.model_validate(json.loads(Path(os.environ[_HANDED_CONFIG]).read_bytes()))
    return Pipeline(for_a_job(config, match.groupdict() if match else {}))
