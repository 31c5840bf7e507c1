"""config/cluster.yaml with tiny random models of the same families, and with every size cut."""

import gzip
import json
import re
import sys
from pathlib import Path

import yaml

from graybox._files import write_if_changed, write_text
from graybox.datasets.registry import dataset_of
from graybox.experiments.designs.monitors import MonitorsDesign
from graybox.experiments.registry import load_design
from graybox.pipeline.config import find_config, project_folder
from graybox.transcript import write_episodes

#: By the first pattern that a model's name holds.
FAMILIES = {
    "MiniLM": ("bert", "AutoModel"),
    "mnli": ("bert", "AutoModelForSequenceClassification"),
    "Qwen2": ("qwen2", "AutoModelForCausalLM"),
    "Qwen3": ("qwen3", "AutoModelForCausalLM"),
    "granite": ("granitemoehybrid", "AutoModelForCausalLM"),
    "Mistral": ("mistral", "AutoModelForCausalLM"),
    "Phi": ("phi3", "AutoModelForCausalLM"),
    "Llama|SmolLM2": ("llama", "AutoModelForCausalLM"),
}
SHAPE = {"vocab_size": 258, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
SHAPE |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16, "pad_token_id": 0}
SHAPE |= {"max_position_embeddings": 65536, "initializer_range": 0.2}
PECULIAR = {
    "bert": {"max_position_embeddings": 512, "id2label": {0: "ENTAILMENT", 1: "NEUTRAL", 2: "CONTRADICTION"}},
    "granitemoehybrid": {"layer_types": ["attention"] * 2, "num_local_experts": 0, "mamba_n_heads": 2},
}
#: Each replaces the setting of its name, in any data set or design that has one.
DATASET_SIZES = {"parts": 1, "pairs": 1, "per_family": 2, "copies": 1, "per_state": 4}
DATASET_SIZES |= {"games": 60, "steps": 20, "fresh_pairs": 1, "each": 1, "per_setting": 1}
DATASET_SIZES |= {"development": 8, "test": 6}
#: A token is a byte. At such a temperature a random model tosses a coin, so both choices occur.
FOR_TINY_MODELS = {"arena": {"max_tokens": 512}, "deciding_steps": {"temperature": 100}}
DESIGN_SIZES = {"scripted_pairs": 4, "random_draws": 2, "components": 4, "few": 4, "draws": 5, "rotations": 2}
DESIGN_SIZES |= {"longest_suffix": 4, "decoder_width": 16, "decoder_steps": 20, "probe_steps": 20}
EVERY_NTH_RUN, EVERY_NTH_PROMPT, CONVERSATIONS, ASKED_EPISODES, BOOTSTRAP_DRAWS = 23, 3, 12, 6, 100


def full_config():
    return yaml.safe_load(find_config("cluster").read_text())


def save_model(name, folder, seed):
    import torch
    import transformers
    from tiny_models import byte_tokenizer

    family, kind = next(it for pattern, it in FAMILIES.items() if re.search(pattern, name))
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(family, **SHAPE | PECULIAR.get(family, {}))
    getattr(transformers, kind).from_config(config).save_pretrained(partial := folder.with_suffix(".partial"))
    tokenizer = byte_tokenizer()
    tokenizer.pad_token = "<end>"
    tokenizer.save_pretrained(partial)
    partial.rename(folder)


def cut_file(path):
    if path.name.endswith(".jsonl.gz"):
        return b"".join(gzip.decompress(path.read_bytes()).splitlines(keepends=True)[::EVERY_NTH_RUN])
    if path.name.endswith(".json.gz"):
        document = json.loads(gzip.decompress(path.read_bytes()))
        runs = document if isinstance(document, list) else document["simulations"]
        runs[:] = runs[::EVERY_NTH_RUN]
        return json.dumps(document).encode()
    lines = path.read_bytes().splitlines(keepends=True)
    return b"".join(lines[::EVERY_NTH_PROMPT] if "prompts" in path.name else lines)


def cut_data(source, target):
    for path in (*source.glob("*/*.gz"), *source.glob("*/*.csv")):
        if not (copy := target / path.relative_to(source)).exists():
            part = cut_file(path)
            write_if_changed(copy, gzip.compress(part) if path.suffix == ".gz" else part)


def cut_dataset(settings, folder):
    dataset = dataset_of(settings)
    settings |= {key: size for key, size in DATASET_SIZES.items() if key in type(dataset).model_fields}
    settings |= FOR_TINY_MODELS.get(dataset.kind, {})
    if dataset.kind == "conversations":
        if not (path := folder / "conversations.jsonl").exists():
            by_topic = list({it.group: it for it in dataset.episodes([])}.values())
            write_episodes(path, by_topic[:: len(by_topic) // CONVERSATIONS])
        settings["paths"] = [str(path)]


def cut_spec(test, root):
    """A root's own copy of a spec comes before the project's."""
    folders = (project_folder() / it / test for it in ("preregistration", "config/tests"))
    source = next(filter(Path.is_dir, folders))
    spec, design = yaml.safe_load((source / "spec.yaml").read_text()), load_design(source / "spec.yaml")
    spec["bootstrap"]["draws"] = BOOTSTRAP_DRAWS
    spec["design"] |= {key: size for key, size in DESIGN_SIZES.items() if key in type(design).model_fields}
    if isinstance(design, MonitorsDesign) and design.runs_models("score"):
        spec["design"]["sample"] = {"episodes": ASKED_EPISODES}
    copy = root / "preregistration" / test
    write_if_changed(copy / "spec.yaml", yaml.safe_dump(spec, sort_keys=False).encode())
    write_if_changed(copy / "plan.md", (source / "plan.md").read_bytes())


def write_tiny_study(folder, api_url, data):
    """What an earlier call wrote is kept, so that a run resumes."""
    config = full_config() | {"device": "cpu", "max_tokens": 256, "root": str(folder)}
    for seed, (name, model) in enumerate(config["models"].items()):
        if api := model.get("api"):
            api["base_url"] = api_url + "/v1" * (api["provider"] == "openai")
            continue
        if not (saved := folder / "models" / name).exists():
            save_model(model["name"], saved, seed)
        config["models"][name] = {"name": str(saved), "gpus": model.get("gpus", 1)}
    for dataset in config["datasets"].values():
        cut_dataset(dataset, folder)
    for test in config["tests"]:
        cut_spec(test, folder)
    if data:
        cut_data(data, folder / "data")
        config["data"] = str(folder / "data")
    stand_in = [sys.executable, str(Path(__file__).resolve().with_name("stand_in_vllm.py"))]
    config["vllm"] = {"command": [*stand_in, "--seed", str(config["datasets"]["qwen3"]["seed"])]}
    write_text(folder / "cluster.yaml", yaml.safe_dump(config, sort_keys=False))
