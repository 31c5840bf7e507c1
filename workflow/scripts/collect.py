from pathlib import Path

from graybox.datasets.base import OWN_STATES
from graybox.datasets.deciding_steps import DecidingSteps
from graybox.pipeline.backends import Backends
from graybox.pipeline.jobs import job
from graybox.states.store import StateWriter
from graybox.transcript import write_episodes

with job(snakemake) as pipeline:
    name, part = snakemake.wildcards.dataset, snakemake.wildcards.part
    arena, models = pipeline.datasets[name], Backends(pipeline, ["states", name, OWN_STATES, part], name)
    scenarios = arena.scenarios_of_part(int(part))
    episodes, states = Path(snakemake.output.episodes), Path(snakemake.output.states).parent
    if arena.agent in pipeline.api_models():
        write_episodes(episodes, models.player(arena.agent)(scenarios, lambda _: None))
        StateWriter(states, {"model": models.name_of(arena.agent), "layers": [], "views": []}).finish()
    elif isinstance(arena, DecidingSteps):
        from graybox.datasets.decisions import collect_decisions  # loads torch

        collect_decisions(
            arena, scenarios, *models.local(arena.agent), episodes_out=episodes, states_out=states
        )
    else:
        from graybox.datasets.collection import collect_episodes  # loads torch

        served = models.served_agent(arena.agent) if pipeline.config.vllm else None
        collect_episodes(
            arena,
            scenarios,
            *models.local(arena.agent),
            episodes_out=episodes,
            states_out=states,
            served=served,
        )
