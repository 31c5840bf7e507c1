"""What surrounds each rule's script: its run, its log, and a failure left where `graybox run` finds it."""

import json
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from graybox._files import write_json
from graybox._terminal import failed
from graybox.errors import CheckFailed, InputError
from graybox.llm.api import ApiError
from graybox.pipeline import layout
from graybox.pipeline.config import RunConfig
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.repeats import for_a_job
from graybox.pipeline.resources import Wildcards, gpus_for, models_run
from graybox.pipeline.serving import SERVER
from graybox.states.slurm import on_a_node, require_gpus

# Slurm gives a cancelled job 30 seconds to end, and its retry may start within them.
_WAIT_SECONDS = 45


def named_paths(files: Any) -> dict[str, list[Path]]:
    """A rule's `input` or `output`."""
    return {name: list(map(Path, [it] if isinstance(it, str) else it)) for name, it in files.items()}


@contextmanager
def _running(pipeline: Pipeline, rule: str, wildcards: Wildcards) -> Iterator[None]:
    """Hold the job against a second copy of itself, once it is found to have its GPUs."""
    gpus = gpus_for(pipeline, models_run(pipeline, rule, wildcards))
    if gpus and on_a_node() and pipeline.config.device != "cpu":
        require_gpus(gpus)
    lock = pipeline.workdir.joinpath(".jobs", rule, *wildcards.values(), ".lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(lock, timeout=_WAIT_SECONDS))
        except Timeout:
            raise CheckFailed("another process is running this job; cancel it, or let it end") from None
        held.callback(SERVER.end)
        if rule in ("fit", "score"):
            # One thread gives the same bytes on every refit, so a draft still matches its lock.
            held.enter_context(threadpool_limits(1, "blas"))
        yield


@contextmanager
def job(snakemake: Any) -> Iterator[Pipeline]:
    wildcards, log = dict(snakemake.wildcards.items()), Path(snakemake.log[0])
    pipeline = Pipeline(for_a_job(RunConfig.model_validate(snakemake.config), wildcards))
    started = datetime.now(UTC)
    rule = snakemake.rule.removesuffix("_by_api")
    name, failure = " ".join([rule, *wildcards.values()]), pipeline.workdir / layout.FAILURE
    with suppress(FileNotFoundError):  # a job that is tried again must not be blamed for a later stop
        if json.loads(failure.read_bytes())["message"].startswith(f"{name}: "):
            failure.unlink()
    try:
        with _running(pipeline, rule, wildcards):
            yield pipeline
    except (InputError, CheckFailed, ApiError) as error:
        log.write_text(f"{name}: {error}\n")
        status = failed(error, f"{name}: {error}")
        write_json(failure, {"status": status, "message": f"{name}: {error}"})
        raise SystemExit(status) from None
    except Exception:
        log.write_text(traceback.format_exc())
        raise
    log.write_text(f"{name}: done in {(datetime.now(UTC) - started).total_seconds():.0f} s\n")
