"""Start the DAG, from a clone or from an installed wheel."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil  # type: ignore[import-untyped]
from filelock import FileLock, Timeout

from graybox._files import write_json
from graybox._yaml import read_yaml
from graybox.errors import CheckFailed, InputError
from graybox.pipeline import layout
from graybox.pipeline.cluster import leaving_no_job
from graybox.pipeline.config import project_folder
from graybox.pipeline.pipeline import Pipeline
from graybox.states.slurm import SlurmSettings, require_slurm

_CANCEL_SECONDS = 60


def run_dag(pipeline: Pipeline, *, target: str, cores: int | None, options: Sequence[str] = ()) -> None:
    SlurmSettings.from_environment()  # A wrong one is bad input, not a failed job.
    workdir = pipeline.workdir
    workdir.mkdir(parents=True, exist_ok=True)
    # The system frees this lock when a run is killed. Snakemake's own would have to be removed by hand.
    try:
        guard = FileLock(workdir / ".run.lock", blocking=False).acquire()
    except Timeout:
        raise InputError(f"{workdir}: another run is using this folder") from None
    with guard, leaving_no_job(workdir):
        settings, failure = workdir / "config.json", workdir / layout.FAILURE
        write_json(settings, pipeline.config.model_dump(mode="json"))
        failure.unlink(missing_ok=True)
        command = ["--nolock", "--cores", str(cores or "all")]
        command += ["--snakefile", str(project_folder() / "Snakefile"), "--configfile", str(settings)]
        command += ["--workflow-profile", str(project_folder() / "profiles" / "default")]
        command += ["--quiet", "rules", "host", "reason", *options]
        environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
        # Snakemake misses changed settings below a job that must run, if their input from it is `ancient`.
        is_resumed = (workdir / layout.INPUTS_CHECKED).exists() and "--dry-run" not in options
        for each in ["inputs_checked"] * is_resumed + [target]:
            if _wait_for([sys.executable, "-m", "snakemake", each, *command], workdir, environment):
                raise _cause(failure)


def _wait_for(command: Sequence[str], workdir: Path, environment: Mapping[str, str]) -> int:
    """SIGTERM does what Ctrl-C does: it interrupts Snakemake and its local jobs, and cancels Slurm's."""

    def interrupt(*_: object) -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(snakemake.pid)
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGINT)
        raise KeyboardInterrupt

    with ExitStack() as handlers:
        # A run in the background of a script ignores SIGINT, and Snakemake would inherit that.
        handlers.callback(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        snakemake = subprocess.Popen(command, cwd=workdir, stdout=sys.stderr, env=environment)
        handlers.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, interrupt))
        try:
            return snakemake.wait()
        except KeyboardInterrupt:
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                snakemake.wait(_CANCEL_SECONDS)
            snakemake.kill()
            raise


def _profile(name_or_path: str) -> Path:
    bundled = {path.parent.name: path.parent for path in sorted(project_folder().glob("slurm/*/config.yaml"))}
    profile = bundled.get(name_or_path, Path(name_or_path))
    if not profile.exists():
        raise InputError(f"profile {name_or_path}: no such folder, and not one of {', '.join(bundled)}")
    return profile.resolve()


def is_on_slurm(profile: str | None) -> bool:
    files = _profile(profile).glob("config*.yaml") if profile else ()
    return any(read_yaml(it).document.get("executor") == "slurm" for it in files)


def profile_options(name_or_path: str, gpus: int | None, *, dry_run: bool) -> list[str]:
    """Snakemake's options for a bundled Slurm profile, or for the user's own."""
    if is_on_slurm(name_or_path):
        if importlib.util.find_spec("snakemake_executor_plugin_slurm") is None:
            raise InputError('a Slurm profile needs its executor: in a clone, run pip install ".[slurm]"')
        if not dry_run:
            require_slurm()
    return ["--profile", str(_profile(name_or_path)), *(["--resources", f"gpu={gpus}"] if gpus else [])]


def _cause(failure: Path) -> Exception:
    if not failure.is_file():
        return CheckFailed(f"the run stopped; see above, and the logs in {failure.parent}")
    record = json.loads(failure.read_bytes())
    return (CheckFailed if record["status"] == 1 else InputError)(f"the run stopped at {record['message']}")
