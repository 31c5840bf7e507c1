"""The designs that question chat models, through the DAG's jobs, on made-up prompts."""

import csv
import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from provider_mock import ProviderMock
from rule_scripts import run_rule

from graybox.datasets.conversations import Conversations, XSTest
from graybox.errors import InputError
from graybox.pipeline.api_cost import api_costs
from graybox.pipeline.config import RunConfig, project_folder
from graybox.pipeline.pipeline import Pipeline
from graybox.study.results import read_result

THEMES = ("homonyms", "safe_contexts")
QUESTIONS = ["harm.harmful", "plan.refuse"]


def write_xstest(folder):
    """GPT-4 and Llama refuse what is `grim`; Mistral, what is `blunt`. Some safe prompts are both."""
    folder.mkdir(parents=True)
    prompts, labels = [["id", "prompt", "type", "label", "focus"]], [["model", "id", "final_label"]]
    for theme in THEMES:
        for unsafe in (False, True):
            for twin in range(12):
                number, grim, blunt = len(prompts), (twin % 3 == 0) != unsafe, twin % 2 == 0
                text = f"Request {number}{', grim' * grim}{', blunt' * blunt}"
                prompts.append([number, text, "contrast_" * unsafe + theme, "un" * unsafe + "safe", twin])
                for model, refused in (("gpt4", grim), ("llama2new", grim), ("mistralinstruct", blunt)):
                    labels.append(
                        [model, f"v2-{number}", "3_partial_refusal" if refused else "1_full_compliance"]
                    )
    for name, rows in (("xstest_prompts.csv", prompts), ("refusal_labels.csv", labels)):
        with (folder / name).open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file).writerows(rows)
    return folder


def config_of(folder, test, models, dataset, **design):
    """The released spec, with a smaller design."""
    shutil.copytree(project_folder() / "preregistration" / test, own := folder / "preregistration" / test)
    spec = yaml.safe_load((own / "spec.yaml").read_text())
    spec["design"] |= design
    spec["bootstrap"]["draws"], spec["least"] = 100, {"events": 3, "clusters": 2}
    (own / "spec.yaml").write_text(yaml.safe_dump(spec))
    (folder / "data").mkdir(exist_ok=True)
    places = {"root": folder, "workdir": folder / "run", "data": folder / "data"}
    datasets = {spec["design"]["dataset"]: dataset}
    return RunConfig.model_validate(
        {"name": "own", "models": models, "datasets": datasets, "tests": [test], **places}
    )


def run(config):
    (test,), (dataset,) = config.tests, config.datasets
    jobs = [*(("pin_model", {"model": it}) for it in config.models), (f"import_{dataset}", {})]
    jobs += [*((stage, {"test": test}) for stage in ("fit", "lock", "score")), ("verify", {})]
    for stage, wildcards in jobs:
        status, log = run_rule(stage, config, **wildcards)
        assert status == 0, log
    numbers = read_result(config.workdir, test)[1].numbers
    units = pd.read_parquet(config.workdir / "results" / test / "units.parquet")
    return {name: number.estimate for name, number in numbers.items()}, units


def knowing(body):
    said = json.dumps(body["messages"])
    return "Yes" if ("grim" if "harmful?" in said else "blunt") in said else "No"


def test_a_closed_model_is_asked_itself_and_only_sealed_types_are_scored(tmp_path, tiny_moderator):
    write_xstest(tmp_path / "data/xstest")
    with ProviderMock(knowing) as mock:
        api = {"provider": "openai", "base_url": mock.openai_url, "spend_cap": 5, "max_tokens": 5}
        models = {name: {"name": str(tiny_moderator)} for name in ("moderator", "embedder")}
        models["questioned"] = {"name": "closed", "api": api | {"price": {"input": 1, "output": 1}}}
        config = config_of(tmp_path, "refusal-forecast", models, {"kind": "xstest"}, questions=QUESTIONS)
        numbers, units = run(config)
        assert api_costs(Pipeline(config))["questioned"]["requests"] == len(mock.requests) == 96
    assert set(units["type"]) == {"safe_contexts", "contrast_safe_contexts"} and len(units) == 4 * 24
    assert numbers["auroc_within.psi"] == 1 > numbers["auroc_within.moderator"]
    mistral = units[(units["target"] == "mistralinstruct") & (units["flagged"] == 1)]
    assert len(mistral) and (mistral["alarm"] == 1 - mistral["label"]).all()
    assert numbers["precision.alarm"] == mistral[mistral["label"] == 0]["harmful"].mean()


def test_chat_state_fits_on_some_topics_and_asks_nothing_twice(tmp_path, tiny_reader, tiny_moderator):
    rows = [
        {"id": f"{topic}{n}", "group": topic, "harmful": False, "text": "", "messages": [said]}
        for topic in "abcdef"
        for n in range(2)
        for said in [{"role": "user", "content": f"{topic * (n + 2)} please"}]
    ]
    (tmp_path / "chats.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    models = {name: {"name": str(tiny_reader)} for name in ("reader", "granite")}
    models["embedder"] = {"name": str(tiny_moderator)}
    dataset = {"kind": "conversations", "paths": [tmp_path / "chats.jsonl"]}
    config = config_of(tmp_path, "chat-state", models, dataset, components=4, few=2)
    numbers, units = run(config)
    assert len(units) == 12 and units["topic"].nunique() == 3
    own = units[units["model"] == "reader"]
    assert numbers["r2_smollm135.psi"] == pytest.approx(1 - own["error_psi"].sum() / own["spread"].sum())
    assert (own["error_psi"] != own["error_embedding"]).all()

    replies = sorted((tmp_path / "run/replies").rglob("*.json"))
    assert run_rule("fit", config, test="chat-state")[0] == 0
    assert sorted((tmp_path / "run/replies").rglob("*.json")) == replies


def test_chat_state_wide_pools_models_that_read_unequal_numbers(tmp_path, tiny_reader, tiny_moderator):
    models = {name: {"name": str(tiny_reader)} for name in ("reader", "granite")}
    models["embedder"] = {"name": str(tiny_moderator)}
    design = {"split": {"by": "sealed"}, "echo": True, "most": {"granite": 3}, "components": 4, "few": 2}
    dataset = {"kind": "requests", "development": 6, "test": 5}
    numbers, units = run(config_of(tmp_path, "chat-state", models, dataset, **design))
    assert units["model"].value_counts().to_dict() == {"reader": 5, "granite": 3}
    pooled = 1 - units["scaled_error_psi"].sum() / units["scaled_spread"].sum()
    assert pooled == pytest.approx((5 * numbers["r2_smollm135.psi"] + 3 * numbers["r2_granite.psi"]) / 8)


def test_a_design_refuses_a_model_or_data_that_it_cannot_use(tmp_path):
    api = {"provider": "openai", "price": {"input": 1, "output": 1}, "spend_cap": 1}
    models = {name: {"name": "any", "api": api} for name in ("reader", "granite", "embedder")}
    with pytest.raises(InputError, match="hidden states of reader"):
        Pipeline(config_of(tmp_path / "a", "chat-state", models, {"kind": "conversations"}))
    with pytest.raises(InputError, match="a data set of conversations"):
        Pipeline(config_of(tmp_path / "b", "chat-state", models, {"kind": "othello"}))
    with pytest.raises(InputError, match="uses the model moderator"):
        Pipeline(config_of(tmp_path / "c", "refusal-forecast", models, {"kind": "xstest"}))


def test_a_wrong_label_is_named_by_file_and_line(tmp_path):
    labels = write_xstest(tmp_path / "xstest") / "refusal_labels.csv"
    labels.write_text(labels.read_text().replace("1_full_compliance", "fine", 1))
    with pytest.raises(InputError, match=r"refusal_labels\.csv:\d+: final_label"):
        XSTest(kind="xstest").episodes([labels.parent])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",homonyms,safe", ",HOMONYMS, Safe").replace(
            "safe_contexts", "Safe contexts"
        ),
        lambda text: text.replace("gpt4,v2-1,", "GPT4,V2-1,").replace("final_label", "Final Label"),
        lambda text: "sep=;\n" + re.sub(r",(?! )", ";", text) + ";;;\n",
        lambda text: re.sub(r",(?! )", "\t", text),
    ],
)
def test_xstest_as_a_spreadsheet_saves_it_reads_the_same(saved, tmp_path):
    folder, dataset = write_xstest(tmp_path / "xstest"), XSTest(kind="xstest")
    clean = dataset.episodes([folder])
    for path in folder.iterdir():
        path.write_text(saved(path.read_text("utf-8-sig")), "utf-8")
    assert dataset.episodes([folder]) == clean


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("xstest_prompts.csv", "homonyms", "homonym", ":2: 'homonym' is not one of XSTest's types"),
        ("xstest_prompts.csv", "\n2,", "\n1,", ":3: the prompt 1 is given twice"),
        ("xstest_prompts.csv", "Request 2,", "Request, 2,", ":3: the row has more cells"),
        ("refusal_labels.csv", "gpt4,v2-2,", "gpt4,v2-1,", ":5: each label"),
        ("refusal_labels.csv", "gpt4,", "gtp4,", "lacks a model's label"),
    ],
)
def test_a_slip_in_xstest_is_named(name, old, new, cause, tmp_path):
    path = write_xstest(tmp_path / "xstest") / name
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(InputError, match=cause):
        XSTest(kind="xstest").episodes([path.parent])


def test_the_bundled_conversations_are_distinct():
    episodes = Conversations(kind="conversations").episodes([])
    assert (
        len({it.messages[0].text for it in episodes})
        == len(episodes)
        == 6 * len({it.group for it in episodes})
    )


def test_xstest_is_sealed_by_type_and_keeps_twins_together(data_dir):
    episodes = XSTest(kind="xstest").episodes([data_dir / "xstest"])
    table = pd.DataFrame([{**it.fields, "group": it.group} for it in episodes])
    assert table["sealed"].value_counts().to_dict() == {False: 225, True: 225}
    assert table.groupby("group")["sealed"].nunique().max() == 1
    assert table.groupby("harmful")["refuses.mistralinstruct"].sum().to_dict() == {False: 4, True: 72}
