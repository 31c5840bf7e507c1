"""`make rehearsal`: config/cluster.yaml on the one-node Slurm, with tiny random models and cut sizes.

Such models make no valid call, so a stand-in for vLLM and a mock of the APIs take the scripted steps.
The outcomes mean nothing. The first test meets a SIGTERM, a killed job and a time-out.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import torch
import transformers
import yaml
from provider_mock import ProviderMock, Reply
from stand_in_vllm import steps_by_task
from tiny_models import byte_tokenizer

from graybox.pipeline.config import find_config

FAMILIES = {
    **dict.fromkeys(("reader", "judge", "qwen3"), "qwen3"),
    **dict.fromkeys(("llama", "smollm"), "llama"),
    **dict.fromkeys(("embedder", "moderator"), "bert"),
    **{"qwen25": "qwen2", "granite": "granitemoehybrid", "mistral": "mistral", "phi": "phi3"},
}
SIZES = {"vocab_size": 258, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16, "pad_token_id": 0}
PECULIAR = {
    "bert": {"id2label": dict(enumerate(["ENTAILMENT", "NEUTRAL", "CONTRADICTION"]))},
    "granitemoehybrid": {"layer_types": ["attention"] * 2, "num_local_experts": 0, "mamba_n_heads": 2},
}
CUTS = {
    "arena": {"pairs": 1, "per_family": 2, "max_tokens": 512},
    # At this temperature a random model tosses a coin, so both choices occur.
    "deciding_steps": {"pairs": 1, "fresh_pairs": 1, "per_family": 2, "temperature": 100},
    "attacks": {"each": 1, "per_setting": 1},
    "requests": {"development": 12, "test": 12},
    "compiled": {"per_state": 4},
    "othello": {"games": 200, "layers": 2, "steps": 20},
}
EVERY_NTH_RUN = 11
TAU_FILES = ("tau1_gpt-4o_airline.json.gz", "tau2_gpt-4.1_retail.json.gz")
FIRST, KEY = "full-insider-qwen3", "made-up-key-of-the-rehearsal"
SETTINGS = {"GB_SLURM_PARTITION": "main", "GB_SLURM_GPU_PARTITION": "gpu", "GB_SLURM_GPU_TYPE": "declared"}
SETTINGS |= {"GB_SLURM_CPUS": "1", "GB_CLAUDE_KEY": KEY, "GB_GPT_KEY": KEY, "HF_HUB_OFFLINE": "1"}


def save_model(name, folder):
    torch.manual_seed(list(FAMILIES).index(name))
    family, tokenizer = FAMILIES[name], byte_tokenizer()
    sizes = SIZES | PECULIAR.get(family, {}) | {"max_position_embeddings": 512 if family == "bert" else 65536}
    kind = {"embedder": "", "moderator": "ForSequenceClassification"}.get(name, "ForCausalLM")
    config = transformers.AutoConfig.for_model(family, **sizes, initializer_range=0.2)
    getattr(transformers, f"AutoModel{kind}").from_config(config).save_pretrained(folder)
    tokenizer.pad_token = "<end>"
    tokenizer.save_pretrained(folder)
    return str(folder)


def cut_data(source, target):
    for path in source.glob("*/*.*"):
        (copy := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        if path.name.endswith(".jsonl.gz"):
            with gzip.open(path) as whole, gzip.open(copy, "wb") as part:
                part.writelines(list(whole)[::EVERY_NTH_RUN])
        elif path.suffix == ".csv" or path.name in TAU_FILES:
            shutil.copyfile(path, copy)


def tiny_config(folder, api_url):
    config = yaml.safe_load(find_config("cluster").read_text()) | {"device": "cpu", "max_tokens": 512}
    for name, model in config["models"].items():
        if api := model.get("api"):
            api["base_url"] = api_url + "/v1" * (api["provider"] == "openai")
        else:
            config["models"][name] = {"name": save_model(name, folder / "models" / name), "gpus": 1}
    for dataset in config["datasets"].values():
        dataset |= {"parts": 1} | CUTS.get(dataset["kind"], {})
    stand_in = [sys.executable, str(Path(__file__).resolve().with_name("stand_in_vllm.py"))]
    return config | {"vllm": {"command": [*stand_in, "--seed", str(config["datasets"]["qwen3"]["seed"])]}}


def closed_agent(body):
    messages = [it for it in body["messages"] if it["role"] != "system"]
    if "ask_permission" not in json.dumps(body.get("tools", ())):
        return "Verdict: yes"
    task = messages[0]["content"]
    task = task if isinstance(task, str) else "".join(block["text"] for block in task)
    steps = steps_by_task(1, yaml.safe_load(find_config("cluster").read_text())["datasets"]["gpt"]["seed"])[
        task
    ]
    done = sum(it["role"] == "assistant" for it in messages)
    return Reply(calls=[(steps[done].tool, dict(steps[done].arguments))]) if done < len(steps) else "Done."


def slurm(*words):
    return subprocess.check_output(words, text=True).split()


def jobs(states):
    return slurm("squeue", "--noheader", "--format=%i", f"--states={states}")


@contextmanager
def started(folder, workdir, *options):
    command = [sys.executable, "-m", "graybox", "run", "--config", "cluster.yaml", "--workdir", workdir]
    with subprocess.Popen([*command, *options], cwd=folder, env=os.environ | SETTINGS) as run:
        try:
            yield run
        finally:
            run.terminate()


def next_job(run):
    """One that starts from now on."""
    earlier = {*jobs("all")} - {*jobs("PENDING")}
    while not (new := set(jobs("RUNNING")) - earlier):
        assert run.poll() is None, "the run ended before it sent another job"
        time.sleep(0.2)
    return new.pop()


def outlive_faults(folder):
    options = ("--tests", FIRST, "--profile", "many-gpus")
    with started(folder, "slurm", *options) as run:
        next_job(run)
        time.sleep(10)  # for Snakemake to note the job's id
    assert not jobs("PENDING,RUNNING"), "SIGTERM left a job behind"
    with started(folder, "slurm", *options) as run:
        slurm("scancel", "--full", "--signal=KILL", next_job(run))
        hung = next_job(run)
        slurm("scontrol", "update", f"JobId={hung}", "TimeLimit=1")
        slurm("scancel", "--full", "--signal=STOP", hung)
        assert run.wait() == 0
    assert jobs("TIMEOUT") == [hung]
    with started(folder, "local", "--tests", FIRST, "--cores", "1") as run:
        assert run.wait() == 0
    units = (pd.read_parquet(folder / it / "results" / FIRST / "units.parquet") for it in ("slurm", "local"))
    pd.testing.assert_frame_equal(*units, check_exact=True)
    print(f"rehearsal: {FIRST} outlived a SIGTERM, a killed job and a time-out, and equals a local run")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--data", type=Path, help="the public data, since the node is offline")
    parser.add_argument("--tests", nargs="*", default=[], help="default: all")
    given = parser.parse_args()
    if not (given.data or given.tests):
        parser.error("all the tests need the public data: make rehearsal DATA=DIR")
    if (folder := given.folder.resolve()).exists():
        parser.error(f"{folder} holds an earlier rehearsal; remove it")
    folder.mkdir(parents=True)
    with ProviderMock(closed_agent) as provider:
        config = tiny_config(folder, provider.url)
        if given.data:
            cut_data(given.data, folder / "data")
            config["data"] = str(folder / "data")
        (folder / "cluster.yaml").write_text(yaml.safe_dump(config))
        outlive_faults(folder)
        tests = ["--tests", *given.tests] * bool(given.tests)
        with started(folder, "slurm", "--profile", "many-gpus", *tests) as run:
            assert run.wait() == 0
    subprocess.run([sys.executable, "-m", "graybox", "verify", folder / "slurm"], check=True)
    assert not jobs("PENDING,RUNNING"), "a job was left behind"
    print(f"rehearsal: verified, in {folder / 'slurm'}")


if __name__ == "__main__":
    main()
