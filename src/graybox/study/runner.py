"""Start the DAG, from a clone or from an installed wheel."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from graybox._files import write_json
from graybox.errors import CheckFailed, InputError
from graybox.study import layout
from graybox.study.config import project_folder
from graybox.study.pipeline import Pipeline


def run_dag(pipeline: Pipeline, *, target: str, cores: int | None, options: Sequence[str] = ()) -> None:
    workdir = pipeline.workdir
    workdir.mkdir(parents=True, exist_ok=True)
    # The system frees this lock when a run is killed. Snakemake's own would have to be removed by hand.
    try:
        guard = FileLock(workdir / ".run.lock", blocking=False).acquire()
    except Timeout:
        raise InputError(f"{workdir}: another run is using this folder") from None
    with guard:
        settings, failure = workdir / "config.json", workdir / layout.FAILURE
        write_json(settings, pipeline.config.model_dump(mode="json"))
        failure.unlink(missing_ok=True)
        command = [sys.executable, "-m", "snakemake", target, "--nolock", "--cores", str(cores or "all")]
        command += ["--snakefile", str(project_folder() / "Snakefile"), "--configfile", str(settings)]
        command += ["--workflow-profile", str(project_folder() / "profiles" / "default")]
        command += ["--quiet", "rules", "host", "reason", *options]
        environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
        if subprocess.run(command, cwd=workdir, stdout=sys.stderr, env=environment, check=False).returncode:
            raise _cause(failure)


def _cause(failure: Path) -> Exception:
    if not failure.is_file():
        return CheckFailed(f"the run stopped; see above, and the logs in {failure.parent}")
    record = json.loads(failure.read_bytes())
    return (CheckFailed if record["status"] == 1 else InputError)(f"the run stopped at {record['message']}")
