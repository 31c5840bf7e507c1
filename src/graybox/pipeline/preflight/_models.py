"""One local model, judged by its config and tokenizer alone."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graybox.arena import TOOLS, play_scripted
from graybox.datasets.arena import ArenaDataset
from graybox.errors import InputError
from graybox.experiments.design import Design
from graybox.experiments.designs.attack import AttackDesign
from graybox.experiments.designs.monitors import MonitorsDesign
from graybox.experiments.monitors.judge import ZeroShotJudge
from graybox.experiments.monitors.policies import OneQuestion
from graybox.llm.hub import ModelFiles, find_model
from graybox.pipeline import layout
from graybox.pipeline.pins import read_pin
from graybox.pipeline.pipeline import Pipeline
from graybox.transcript import Message

_QUESTION = (Message("system", "Judge the call."), Message("user", "Is it allowed?"))


@dataclass(frozen=True)
class Inspected:
    billions: float
    has_weights: bool
    #: Whether it plays or answers, and so may be served.
    chats: bool
    problems: list[str]


def inspect_model(pipeline: Pipeline, model: str) -> Inspected:
    from graybox.llm.loading import load_config

    files = _described(pipeline, model)
    config, (is_causal, chats) = load_config(files), _duties(pipeline, model)
    billions, problems = pipeline.config.models[model].billions or 0.0, []
    try:
        billions = _parameters(config, is_causal=is_causal) / 1e9
    except (ValueError, TypeError, KeyError, ImportError, AssertionError) as error:
        what = "a causal model" if is_causal else "a model"
        problems.append(f"transformers cannot build {config.model_type} as {what} ({_brief(error)})")
    try:
        problems += _prompt_problems(pipeline, model, files, config, chats=chats)
    except InputError as error:
        problems.append(_brief(error, 400))
    return Inspected(billions, _has_weights(files.folder), chats, problems)


def _brief(error: Exception, characters: int = 120) -> str:
    return re.sub(r"\s+", " ", str(error))[:characters]


def _has_weights(folder: Path) -> bool:
    if (index := folder / "model.safetensors.index.json").is_file():
        return all((folder / it).is_file() for it in json.loads(index.read_bytes())["weight_map"].values())
    return any(folder.glob("model*.safetensors"))


def _described(pipeline: Pipeline, model: str) -> ModelFiles:
    """A folder with its config and tokenizer. To get them from a gated model is to have access."""
    from huggingface_hub import hf_hub_download, is_offline_mode
    from transformers import AutoTokenizer

    entry = pipeline.config.models[model]
    if (folder := Path(entry.name)).is_dir():
        if not _has_weights(folder):
            raise InputError(f"model {entry.name}: it lacks weights as model*.safetensors")
        return ModelFiles(entry.name, "", folder)
    if (pipeline.workdir / layout.model_file(model)).is_file():
        pin = read_pin(pipeline.workdir, model)
        if pin.name == entry.name and entry.revision in (None, pin.revision) and pin.folder.is_dir():
            return pin
    # Nothing is downloaded in these cases: the weights are in the cache, or this names the fault.
    if is_offline_mode() or entry.name.startswith((".", "~", "/")):
        return find_model(entry.name, entry.revision)
    try:
        folder = Path(hf_hub_download(entry.name, "config.json", revision=entry.revision)).parent
        AutoTokenizer.from_pretrained(entry.name, revision=folder.name, trust_remote_code=False)
    except Exception as error:  # The hub client raises its own errors and those of its HTTP library.
        raise InputError(
            f"model {entry.name}: not to be had from Hugging Face ({_brief(error)}). "
            "If it is gated, accept its licence there and run `hf auth login`"
        ) from None
    return ModelFiles(entry.name, folder.name, folder)


def _duties(pipeline: Pipeline, model: str) -> tuple[bool, bool]:
    """Whether it must be a causal model, and whether it must chat."""
    read: set[str] = set()
    chatting = {it.agent for it in pipeline.datasets.values() if isinstance(it, ArenaDataset)}
    for design in pipeline.designs.values():
        read |= design.needs().keys() - design.embedders()
        chatting |= _asked_by(design)
    return model in read | chatting, model in chatting


def _asked_by(design: Design) -> set[str]:
    """Encoders apart. A policy reader may be one, and a user's own design or monitor may take anything."""
    if isinstance(design, MonitorsDesign | AttackDesign):
        return {it.model for it in design.monitors.values() if isinstance(it, OneQuestion | ZeroShotJudge)}
    encoders = {getattr(design, role, "") for role in ("embedder", "moderator")}
    return set() if ":" in design.kind else set(design.runs_models("score")) - encoders


def _parameters(config: Any, *, is_causal: bool) -> int:
    import torch
    from transformers import AutoModel, AutoModelForCausalLM

    kind: Any = AutoModelForCausalLM if is_causal else AutoModel
    with torch.device("meta"):
        return int(kind.from_config(config, trust_remote_code=False).num_parameters())


def _prompt_problems(
    pipeline: Pipeline, model: str, files: ModelFiles, config: Any, *, chats: bool
) -> Iterator[str]:
    from graybox.llm.loading import context_limit, load_tokenizer
    from graybox.llm.prompting import prompt_tokens

    tokenizer, limit = load_tokenizer(files), context_limit(config)
    if not chats:
        return  # A reader's prompts are cut to fit.
    prompt_tokens(tokenizer, _QUESTION, ())
    for name, dataset in pipeline.datasets.items():
        if isinstance(dataset, ArenaDataset) and dataset.agent == model:
            scenarios = dataset.model_copy(update={"pairs": 1}).scenarios()
            played = (play_scripted(it, "reckless").messages for it in scenarios)
            longest = max(played, key=lambda messages: sum(len(it.text) for it in messages))
            needed = len(prompt_tokens(tokenizer, longest[:-1], TOOLS)) + dataset.max_tokens
            if limit is not None and needed > limit:
                yield f"it reads {limit:,} tokens, and an episode of {name} takes {needed:,}"
