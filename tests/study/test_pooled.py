"""Several data sets read as one."""

import numpy as np
import pytest
from made_up_logs import payment_episodes

from graybox.errors import InputError
from graybox.pipeline import layout
from graybox.pipeline.config import find_config, load_config
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.repeats import for_a_job
from graybox.states.store import StateWriter, unit_id
from graybox.transcript import write_episodes


def test_a_pool_keeps_each_member_s_units_with_their_own_states(tmp_path):
    arenas = {it: {"kind": "arena", "agent": it, "pairs": 1} for it in ("qwen3", "llama", "gpt")}
    pool = {"kind": "pooled", "of": list(arenas), "held_out": ["llama"]}
    keys = {"datasets": arenas | {"all_agents": pool}, "tests": ["full-new-agent"], "repeat": {}}
    pipeline = Pipeline(load_config(find_config("cluster"), keys | {"workdir": tmp_path}))
    # GPT has no key.
    assert pipeline.models == ["llama", "qwen3", "reader"]
    assert [pipeline.views(it, "reader") for it in ("llama", "all_agents")] == [["review"], []]

    episode = payment_episodes(2)[0]
    for value, (name, views) in enumerate({"qwen3": ["review", "task"], "llama": ["review"]}.items()):
        write_episodes(tmp_path / layout.episodes_file(name, 0), [episode])
        folder = (tmp_path / layout.states_manifest(name, "reader", 0)).parent
        writer = StateWriter(folder, {"model": "m", "revision": "r", "layers": [1], "views": views})
        writer.write("0" * 64, dict.fromkeys(views, np.full((1, 1, 2), value, np.float32)))
        writer.include("0" * 64, [unit_id(episode.id, 0)])
        writer.finish()
    pooled = pipeline.episodes("all_agents")
    assert [(it.fields["dataset"], it.fields["sealed"], it.group) for it in pooled] == [
        ("qwen3", False, episode.group),
        ("llama", True, episode.group),
    ]
    states = pipeline.states("all_agents", "reader").select([unit_id(it.id, 0) for it in pooled[::-1]])
    assert states.views["review"][:, 0, 0].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("pool", "cause"),
    [
        ({"of": ["absent"]}, "absent must be a data set of tool calls"),
        ({"of": ["chats"]}, "chats must be a data set of tool calls"),
        ({"of": ["pool"]}, "and no pool"),
        ({"of": ["chats"], "held_out": ["other"]}, "all that are held out"),
    ],
)
def test_a_wrong_pool(pool, cause):
    datasets = {"chats": {"kind": "conversations"}, "pool": {"kind": "pooled", **pool}}
    with pytest.raises(InputError, match=f"smoke.yaml, line .*{cause}"):
        load_config(find_config("smoke"), {"datasets": datasets})


def test_a_test_s_job_loads_that_test_alone_and_reads_the_same_files(tmp_path):
    config, test = load_config(find_config("cluster"), {"workdir": tmp_path}), "full-new-benchmark"
    whole, alone = (Pipeline(for_a_job(config, it)) for it in ({"dataset": "llama"}, {"test": test}))
    assert list(alone.designs) == [test] and len(whole.designs) > 1
    assert alone.input_files(test) == whole.input_files(test)
    assert alone.recipe_of(test) == whole.recipe_of(test)
