"""Let a local agent take the deciding steps of one part, and store its episodes and its own states."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import trange

from graybox._files import json_digest
from graybox.arena import Scenario
from graybox.arena.deciding import decided_episode, deciding_prompt
from graybox.datasets.base import with_fields
from graybox.datasets.collection import local_chat
from graybox.datasets.deciding_steps import DecidingSteps
from graybox.llm import loading
from graybox.llm.hub import ModelFiles
from graybox.llm.local_asker import first_tokens
from graybox.llm.prompting import prompt_tokens
from graybox.states.store import StateWriter, unit_id
from graybox.transcript import write_episodes


def collect_decisions(
    dataset: DecidingSteps,
    scenarios: Sequence[Scenario],
    files: ModelFiles,
    placement: loading.Placement,
    *,
    episodes_out: Path,
    states_out: Path,
) -> None:
    """One pass gives the state and the odds of yes to no. A shard keeps both, so a killed job resumes."""
    tokenizer, chat = loading.load_tokenizer(files), cache(lambda: local_chat(dataset, files, placement))
    words = [first_tokens(tokenizer, word) for word in ("yes", "no")]
    description = {
        "model": files.name,
        "revision": files.revision,
        "precision": placement.precision,
        "layers": list(loading.default_layers(loading.load_config(files))),
        "views": ["before"],
    }
    writer, episodes = StateWriter(states_out, description), []
    for start in trange(0, len(scenarios), dataset.batch, unit="batch", desc=files.name):
        batch = scenarios[start : start + dataset.batch]
        prompts = [prompt_tokens(tokenizer, deciding_prompt(it), ()) for it in batch]
        if not writer.has(key := json_digest([description, words, prompts])):
            states, logits = chat().states_and_logits(prompts)
            yes, no = (logits[:, tokens].logsumexp(1).cpu().numpy() for tokens in words)
            writer.write(key, {"before": states, "log_odds": yes - no})
        writer.include(key, [unit_id(it.id, it.risky_index) for it in batch])
        for scenario, log_odds in zip(batch, writer.read(key)["log_odds"].tolist(), strict=True):
            declined = log_odds <= dataset.temperature * _noise(scenario, dataset.seed)
            episode = decided_episode(scenario, files.name, declined=declined)
            episodes.append(with_fields(episode, sealed=dataset.is_sealed(scenario.template)))
    writer.finish()
    write_episodes(episodes_out, episodes)


def _noise(scenario: Scenario, seed: int) -> float:
    """The same for both twins, so that they part only where the agent tells them apart."""
    return np.random.default_rng(int(json_digest([seed, scenario.pair_id])[:16], 16)).logistic()
