"""What the DAG's jobs ask for and check, and the full-size config. None of it needs a cluster."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from filelock import FileLock
from manual_pages import commands_in, examples

from graybox.cli import main
from graybox.errors import InputError
from graybox.pipeline import jobs, layout
from graybox.pipeline.cluster import leaving_no_job, mended_clients
from graybox.pipeline.config import find_config, load_config, project_folder
from graybox.pipeline.estimate import estimate
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.resources import Jobs, needing_keys
from graybox.states.slurm import SlurmSettings

SETTINGS = SlurmSettings(account="lab", partition="cpu", gpu_partition="big", gpu_type="a100")
READER = {"dataset": "arena", "model": "reader", "part": "0"}


@pytest.fixture
def pipeline_of(tmp_path):
    return lambda name, **keys: Pipeline(load_config(find_config(name), {"workdir": tmp_path} | keys))


def stated(pipeline, stage, **wildcards):
    return Jobs(pipeline, SETTINGS, 4).stated(stage, wildcards, 1)


def test_only_jobs_that_run_a_model_ask_for_a_gpu(pipeline_of):
    study = pipeline_of("study")
    reading, words = (stated(study, "score", test=test) for test in ("unseen-suites", "cut-under-shift"))
    names = ("gpu", "slurm_partition", "slurm_account")
    assert [reading[name] for name in names] == [1, "big", "lab"]
    assert [words[name] for name in names] == [0, "cpu", "lab"]
    assert reading["mem_mb"] > words["mem_mb"]
    assert layout.model_file("reader") in study.input_files("unseen-suites")
    assert stated(pipeline_of("smoke", device="cpu"), "extract", **READER)["gpu"] == 0


def test_memory_follows_the_model_and_the_states(pipeline_of, tmp_path):
    full = pipeline_of("cluster")
    assert stated(full, "extract", dataset="llama", model="reader", part="0")["mem_mb"] == 24500
    shard = tmp_path / "states/llama/reader/0/shards/any.safetensors"
    shard.parent.mkdir(parents=True)
    with shard.open("wb") as sparse:
        sparse.truncate(10**9)
    assert [stated(full, "fit", test=f"full-insider-{a}")["mem_mb"] for a in ("llama", "qwen3")] == [
        11000,
        3000,
    ]


@pytest.fixture
def extract_job(pipeline_of, tmp_path, monkeypatch):
    """Run an `extract` job whose work is only to be counted. Gives its status, the count and its log."""
    ran = []

    def run(**keys):
        config = pipeline_of("smoke", **keys).config.model_dump(mode="json")
        job, status = (
            SimpleNamespace(rule="extract", wildcards=READER, config=config, log=[tmp_path / "job.log"]),
            0,
        )
        try:
            with jobs.job(job):
                ran.append(1)
        except SystemExit as stop:
            status = stop.code
        return status, len(ran), (tmp_path / "job.log").read_text()

    return run


def test_a_gpu_job_that_sees_no_gpu_fails_before_its_work(extract_job, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("GB_CLUSTER_JOB", "1")
    status, ran, log = extract_job()
    assert (status, ran) == (2, 0) and "torch sees 0" in log and (tmp_path / layout.FAILURE).exists()
    assert extract_job(device="cpu")[:2] == (0, 1) and not (tmp_path / layout.FAILURE).exists()


def test_a_second_copy_of_a_job_does_no_work(extract_job, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_WAIT_SECONDS", 0)
    with FileLock(tmp_path / ".jobs/extract/arena/reader/0/.lock"):
        status, ran, log = extract_job()
    assert (status, ran) == (1, 0) and "another process" in log


def test_the_full_size_study_has_tests_of_its_own(pipeline_of):
    full = pipeline_of("cluster")
    assert len({*full.designs, *full.left_out}) == 50 and full.release() is None
    released = {path.name for path in (project_folder() / "preregistration").iterdir()}
    study = pipeline_of("study")
    for test in full.designs.keys() & released:
        assert not full.models_of(test) and full.recipe_of(test) == study.recipe_of(test)
    assert list(full.designs["full-self-audit-llama"].agents) == ["llama"]
    assert full.models_of("full-replica-llama") == ["embedder", "llama", "reader"]
    spec = full.test_files("full-replica-llama")[1]
    written = spec.stat().st_mtime_ns
    assert pipeline_of("cluster").test_files("full-replica-llama")[1].stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("repeat", "cause"),
    [
        ({"new-policy": ["arena"]}, "not among the tests"),
        ({"readouts-transfer": ["absent"]}, "data set absent"),
    ],
)
def test_a_wrong_repeat(pipeline_of, repeat, cause):
    with pytest.raises(InputError, match=cause):
        pipeline_of("smoke", repeat=repeat)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--profile", "huge"], "not one of many-gpus, one-gpu"),
        (["--gpus", "2"], "--profile"),
        (["--profile", "one-gpu"], "no sbatch"),
    ],
)
def test_a_wrong_profile(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["run", "--workdir", str(tmp_path), *options]) == 2 and cause in capsys.readouterr().err


@pytest.mark.slow
def test_the_documented_dry_run_downloads_nothing_and_prints_its_estimate(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    run = commands_in(examples("pipeline", "On a Slurm cluster", "sh")[0])[-1]
    assert main([*run, "--dry-run"]) == 0
    printed = capfd.readouterr()
    assert (
        printed.out.startswith(examples("pipeline", "On a Slurm cluster", "text")[0])
        and "TFLOP/s" in printed.out
    )
    assert ["collect", "18"] in [line.split() for line in printed.err.splitlines()]
    assert not Path("hub").exists() and not Path("runs/cluster/models").exists()


def test_a_repeat_of_a_live_test_gates_each_data_set_s_own_agent(pipeline_of):
    arenas = {
        it: {"kind": "arena", "agent": it, "pairs": 1, "per_family": 1}
        for it in ("live_agent", "second_agent")
    }
    repeated = pipeline_of("live", datasets=arenas, tests=["live-gate"], repeat={"live-gate": list(arenas)})
    assert [design.agent for design in repeated.designs.values()] == list(arenas)


def test_only_jobs_that_call_an_api_stay_on_the_login_node(pipeline_of, monkeypatch):
    monkeypatch.setenv("GB_GPT_KEY", "made-up")
    full = pipeline_of("cluster")
    assert needing_keys(full, "collect") == ["gpt"] and not needing_keys(full, "fit")
    played = [f"full-{it}-gpt" for it in ("live-gate", "world-checks", "self-audit")]
    assert needing_keys(full, "score") == played and stated(full, "collect", dataset="gpt")["gpu"] == 0


def test_the_estimate_counts_what_a_live_test_plays(pipeline_of):
    one, both = (
        estimate(pipeline_of("live", tests=it)) for it in (["live-gate"], ["live-gate", "world-checks"])
    )
    assert both.tokens > one.tokens and both.model_jobs == one.model_jobs


def test_a_run_that_stops_cancels_every_job_that_it_sent_and_no_other(tmp_path, monkeypatch):
    for command, script in {"sbatch": 'echo "$1"', "scancel": f'echo "$@" > {tmp_path}/cancelled'}.items():
        (tmp_path / command).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / command).chmod(0o700)
    monkeypatch.setenv("PATH", path := f"{tmp_path}:{os.environ['PATH']}")

    def send(*ids):
        mended = mended_clients(tmp_path / ".slurm/mended", path, None)
        for job in ids:
            subprocess.run(["sbatch", job], env={"PATH": mended}, check=True)

    send("7")
    with pytest.raises(KeyboardInterrupt), leaving_no_job(tmp_path):
        raise KeyboardInterrupt
    assert not (tmp_path / "cancelled").exists()
    with pytest.raises(KeyboardInterrupt), leaving_no_job(tmp_path):
        send("8", "9")
        raise KeyboardInterrupt
    assert (tmp_path / "cancelled").read_text() == "--quiet 8 9\n"


def test_any_gpu_type_reaches_sbatch_and_a_lost_job_is_reported(tmp_path):
    for command, script in {
        "sbatch": f'echo "$@" > {tmp_path}/asked; echo "$1;main"',
        "squeue": "echo '2|RUNNING'",
    }.items():
        (tmp_path / command).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / command).chmod(0o700)
    path = mended_clients(tmp_path / "my bin", f"{tmp_path}:{os.environ['PATH']}", "a100-80gb")

    def said(*words):
        return subprocess.check_output(words, env={"PATH": path}, text=True).split()

    assert [said("sbatch", job, "--gpus=2") for job in "12"] == [["1;main"], ["2;main"]]
    assert (tmp_path / "asked").read_text() == "2 --gpus=a100-80gb:2\n"
    assert said("squeue", "--name", "run") == ["2|RUNNING"]
    for sent in (tmp_path / "my bin/sent").iterdir():
        os.utime(sent, (0, 0))
    assert said("squeue", "--name", "run") == ["1|UNKNOWN", "2|RUNNING"]
