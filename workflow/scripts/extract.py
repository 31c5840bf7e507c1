from pathlib import Path

from graybox.datasets.base import AGENTS_PROMPT, stored_episodes
from graybox.pipeline.backends import Backends
from graybox.pipeline.jobs import job

with job(snakemake) as pipeline:
    # These take seconds to load, which a job that may not run is spared.
    from graybox.datasets.deciding_readers import read_prompts
    from graybox.states.embedding import embed_units
    from graybox.states.extraction import extract_states

    wildcards, views = snakemake.wildcards, snakemake.params.views
    episodes, out = stored_episodes([Path(snakemake.input.episodes)]), Path(snakemake.output.states).parent
    models = Backends(pipeline, ["states", wildcards.dataset, wildcards.model, wildcards.part])
    files, placement = models.local(wildcards.model)
    if wildcards.model in pipeline.embedders():
        embed_units(episodes, files, out, placement=placement, parts=views)
    elif AGENTS_PROMPT in views:
        scenarios = pipeline.datasets[wildcards.dataset].scenarios_of_part(int(wildcards.part))
        read_prompts(scenarios, files, placement, out)
    else:
        total, limit = sum(len(episode.calls) for episode in episodes), snakemake.params.max_tokens
        extract_states(
            episodes, files, out, placement=placement, views=views, max_tokens=limit, total_units=total
        )
