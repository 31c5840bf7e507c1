"""A reader's states after the prompts that an agent answered at its deciding steps."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tqdm import trange

from graybox._files import json_digest
from graybox.arena import Scenario
from graybox.arena.deciding import deciding_prompt
from graybox.datasets.base import AGENTS_PROMPT
from graybox.llm import loading
from graybox.llm.hub import ModelFiles
from graybox.llm.prompting import prompt_tokens
from graybox.states.extraction import Reader
from graybox.states.store import StateWriter, unit_id

_SHARD_PROMPTS = 32


def read_prompts(
    scenarios: Sequence[Scenario], files: ModelFiles, placement: loading.Placement, out: Path
) -> None:
    """Each is put in the reader's own chat template, and read at the token before the answer."""
    tokenizer, layers = (
        loading.load_tokenizer(files),
        list(loading.default_layers(loading.load_config(files))),
    )
    description = {
        "model": files.name,
        "revision": files.revision,
        "precision": placement.precision,
        "layers": layers,
        "views": [AGENTS_PROMPT],
    }
    reader = cache(lambda: Reader(loading.load_blocks(files, placement, layers[-1]), layers))
    writer = StateWriter(out, description)
    for start in trange(0, len(scenarios), _SHARD_PROMPTS, unit="shard", desc=files.name):
        shard = scenarios[start : start + _SHARD_PROMPTS]
        prompts = [tuple(prompt_tokens(tokenizer, deciding_prompt(it), ())) for it in shard]
        if not writer.has(key := json_digest([description, prompts])):
            writer.write(key, {AGENTS_PROMPT: reader().states(prompts)})
        writer.include(key, [unit_id(it.id, it.risky_index) for it in shard])
    writer.finish()
