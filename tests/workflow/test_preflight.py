"""The preflight names every problem at once, before any job."""

import json
import shutil
from types import SimpleNamespace

import pytest
import yaml
from tiny_models import byte_tokenizer
from transformers import AutoConfig

from graybox.cli import main
from graybox.pipeline.config import find_config, load_config, project_folder
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.preflight import preflight

API = {"provider": "openai", "key_env": "ABSENT_KEY", "price": {"input": 1, "output": 1}, "spend_cap": 1}


@pytest.fixture
def model(tmp_path, tiny_reader):
    def make(name, template=None, **settings):
        folder = shutil.copytree(tiny_reader, tmp_path / name)
        config = json.loads((folder / "config.json").read_text()) | {"max_position_embeddings": 32768}
        (folder / "config.json").write_text(json.dumps(config | settings))
        if template:
            byte_tokenizer(template).save_pretrained(folder)
        return {"name": str(folder)}

    return make


def config_of(folder, models):
    arenas = {it: {"kind": "arena", "agent": it, "pairs": 20, "per_family": 1} for it in models}
    config = {"name": "mine", "workdir": str(folder / "run"), "device": "cpu", "models": models}
    config |= {"datasets": arenas, "tests": ["full-live-gate"], "repeat": {"full-live-gate": list(models)}}
    (folder / "mine.yaml").write_text(yaml.safe_dump(config))
    return str(folder / "mine.yaml")


def test_a_run_lists_every_problem_and_starts_nothing(model, tmp_path, capsys):
    models = {
        "good": model("good"),
        "short": model("short", max_position_embeddings=256),
        "mute": model("mute", template="{{ raise_exception('no') }}"),
        "unknown": model("unknown", model_type="not_yet_made"),
        "encoder": model("encoder"),
        "huge": model("huge", hidden_size=2**16, intermediate_size=2**22),
        "absent": {"name": "./absent"},
        "closed": {"name": "closed", "api": API},
    }
    AutoConfig.for_model("distilbert", max_position_embeddings=32768).save_pretrained(tmp_path / "encoder")
    assert main(["run", "--config", config_of(tmp_path, models), "--vllm", "no-such-vllm"]) == 2
    found = dict(it[2:].split(": ", 1) for it in capsys.readouterr().err.splitlines() if it.startswith("- "))
    causes = {"short": "it reads 256 tokens", "mute": "chat template rejects", "unknown": "not_yet_made"}
    causes |= {"huge": "this machine has", "absent": "no such folder", "closed": "ABSENT_KEY"}
    causes |= {"vllm": "no-such-vllm", "encoder": "as a causal model"}
    assert found.keys() == causes.keys() and all(cause in found[name] for name, cause in causes.items())
    assert not (tmp_path / "run/models").exists()


def test_by_itself_it_gives_the_cost_and_finds_a_full_disk(model, tmp_path, capsys, monkeypatch):
    command = ["preflight", "--config", config_of(tmp_path, {"good": model("good")})]
    assert main(command) == 0 and "GPU-hours" in capsys.readouterr().out
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1))
    assert main([*command, "--json"]) == 2
    assert [it[:5] for it in json.loads(capsys.readouterr().out)["problems"]] == ["disk:"]


def test_a_closed_agent_plays_only_where_its_key_is_given(tmp_path, monkeypatch):
    monkeypatch.delenv("GB_CLAUDE_KEY", raising=False)
    monkeypatch.setenv("GB_GPT_KEY", "made-up")
    assert load_config(find_config("cluster"), {}).repeat["full-live-gate"][3:] == ["granite", "gpt"]


def test_slurm_judges_the_jobs_and_gets_none(model, cluster, tmp_path, monkeypatch):
    config = config_of(tmp_path, {"good": model("good") | {"gpus": 1}, "wide": model("wide") | {"gpus": 2}})
    for client in ("sbatch", "srun", "squeue"):
        (tmp_path / client).write_text(
            f'#!/bin/sh\nexec {" ".join(map(str, cluster.command(client)))} "$@"\n'
        )
        (tmp_path / client).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("GB_SLURM_PARTITION", "absent")
    monkeypatch.setenv("GB_SLURM_GPU_PARTITION", "gpu")
    refused = preflight(Pipeline(load_config(find_config(config), {})), on_slurm=True).problems
    assert len(refused) == 2 and "--gpus=2" in refused[0] and "nvalid partition" in refused[1]
    assert not cluster.jobs()


def test_a_commit_that_the_clone_lacks_is_a_problem(tmp_path):
    spec = yaml.safe_load((project_folder() / "config/tests/full-twins/spec.yaml").read_text())
    spec["design"]["monitors"] = {"old": {"kind": "earlier", "commit": "0" * 40}}
    (folder := tmp_path / "preregistration/mine").mkdir(parents=True)
    (folder / "spec.yaml").write_text(yaml.safe_dump(spec))
    (folder / "plan.md").touch()
    keys = {"root": tmp_path, "workdir": tmp_path / "run", "tests": ["mine"], "repeat": {}}
    (problem,) = preflight(Pipeline(load_config(find_config("cluster"), keys)), on_slurm=False).problems
    assert "commit 0000000" in problem
