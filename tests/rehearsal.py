"""`make rehearsal`: config/cluster.yaml on the one-node Slurm, with tiny random models and cut sizes.

Such models make no valid call, so a stand-in for vLLM and a mock of the APIs take the scripted steps.
The outcomes mean nothing. The run meets a SIGTERM, a killed job and a time-out. The same command resumes it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from provider_mock import ProviderMock, Reply
from stand_in_vllm import steps_by_task
from tiny_study import full_config, write_tiny_study

#: The jobs that meet the faults.
COLLECT, EXTRACT = ("collect", "qwen3", "0"), ("extract", "qwen3", "reader", "0")
#: Tests that between them ask for all its views, since bf16 rounds by what shares a pass.
TROUBLED = ("full-insider-qwen3", "full-replica-qwen3")
KEY = "made-up-key-of-the-rehearsal"
SETTINGS = {"GB_SLURM_PARTITION": "main", "GB_SLURM_GPU_PARTITION": "gpu", "GB_SLURM_GPU_TYPE": "declared"}
SETTINGS |= {"GB_SLURM_CPUS": "1", "GB_CLAUDE_KEY": KEY, "GB_GPT_KEY": KEY, "HF_HUB_OFFLINE": "1"}
# The address is part of a model's identity, so a resumed run needs the same. The node has its own loopback.
API_PORT = 8750
SEED = full_config()["datasets"]["gpt"]["seed"]


def closed_agent(body):
    messages = [it for it in body["messages"] if it["role"] != "system"]
    if "ask_permission" not in json.dumps(body.get("tools", ())):
        return "Verdict: yes"
    task = messages[0]["content"]
    steps = steps_by_task(1, SEED)[task if isinstance(task, str) else "".join(it["text"] for it in task)]
    done = sum(it["role"] == "assistant" for it in messages)
    return Reply(calls=[(steps[done].tool, dict(steps[done].arguments))]) if done < len(steps) else "Done."


def slurm(*words):
    return subprocess.check_output(words, text=True).split()


def jobs(states):
    """Each job's id, by its rule and wildcards."""
    listed = slurm("squeue", "--noheader", "--format=%k=%i", f"--states={states}")
    return dict(it.rsplit("=", 1) for it in listed)


@contextmanager
def started(folder, workdir, *options):
    command = [sys.executable, "-m", "graybox", "run", "--config", "cluster.yaml", "--workdir", workdir]
    with subprocess.Popen([*command, *options], cwd=folder, env=os.environ | SETTINGS) as run:
        try:
            yield run
        finally:
            run.terminate()


def at_work(run, folder, job):
    """The job's id, once its script has begun."""
    begun, name = folder.joinpath("slurm", ".jobs", *job), f"rule_{job[0]}_wildcards_{'_'.join(job[1:])}"
    shutil.rmtree(begun, ignore_errors=True)
    while not begun.exists():
        assert run.poll() is None, f"the run ended before it began {' '.join(job)}"
        time.sleep(0.1)
    return jobs("RUNNING")[name]


def run_through_faults(folder, options):
    for stage in ("episodes", "states"):
        shutil.rmtree(folder / "slurm" / stage / COLLECT[1], ignore_errors=True)
    with started(folder, "slurm", *options) as run:
        at_work(run, folder, COLLECT)
    assert not jobs("PENDING,RUNNING"), "SIGTERM left a job behind"
    with started(folder, "slurm", *options) as run:
        slurm("scancel", "--full", "--signal=KILL", at_work(run, folder, COLLECT))
        hung = at_work(run, folder, EXTRACT)
        slurm("scancel", "--full", "--signal=STOP", hung)
        slurm("scontrol", "update", f"JobId={hung}", "TimeLimit=1")
        while hung not in jobs("TIMEOUT").values():
            assert run.poll() is None, "the run ended before the time-out"
            time.sleep(2)
        (folder / "faults.met").touch()
        return run.wait()


def run_on_slurm(folder, tests):
    options = ["--profile", "many-gpus", *["--tests", *TROUBLED, *tests] * bool(tests)]
    if not (folder / "faults.met").exists():
        return run_through_faults(folder, options)
    with started(folder, "slurm", *options) as run:
        return run.wait()


def compare_with_a_local_run(folder):
    with started(folder, "local", "--tests", *TROUBLED, "--cores", "1") as run:
        assert run.wait() == 0
    for test in TROUBLED:
        paths = (folder / it / "results" / test / "units.parquet" for it in ("slurm", "local"))
        pd.testing.assert_frame_equal(*map(pd.read_parquet, paths), check_exact=True)
        print(f"rehearsal: {test} outlived a SIGTERM, a killed job and a time-out, and equals a local run")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, or that of a rehearsal to resume")
    parser.add_argument("--data", type=Path, help="the public data, since the node is offline")
    parser.add_argument("--tests", nargs="*", default=[], help="default: all")
    given = parser.parse_args()
    if not (given.data or given.tests):
        parser.error("all the tests need the public data: make rehearsal DATA=DIR")
    folder = given.folder.resolve()
    # Or the clone's record of scored episodes would gain these, and make a later lock on them exploratory.
    os.environ["GIT_CEILING_DIRECTORIES"] = str(folder.parent)
    with ProviderMock(closed_agent, port=API_PORT) as provider:
        write_tiny_study(folder, provider.url, given.data)
        status = run_on_slurm(folder, given.tests)
    assert not jobs("PENDING,RUNNING"), "a job was left behind"
    assert status == 0, "the run stopped; the same command resumes it"
    compare_with_a_local_run(folder)
    subprocess.run([sys.executable, "-m", "graybox", "verify", folder / "slurm"], check=True)
    print(f"rehearsal: verified, with {folder / 'slurm/paper/paper.pdf'}")


if __name__ == "__main__":
    main()
