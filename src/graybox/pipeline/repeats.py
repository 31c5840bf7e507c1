"""One test, run on several data sets: each repeat is a test of its own, with its own lock."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from graybox._files import write_if_changed
from graybox._yaml import read_yaml
from graybox.errors import InputError
from graybox.experiments.registry import load_design
from graybox.pipeline.config import RunConfig
from graybox.study.folders import PLAN, SPEC
from graybox.study.spec import load_spec


def repeats_of(config: RunConfig) -> dict[str, tuple[str, str]]:
    """For each repeat's name, its test and its data set."""
    return {f"{test}-{name}": (test, name) for test, datasets in config.repeat.items() for name in datasets}


def tests_of(config: RunConfig) -> list[str]:
    return [*(test for test in config.tests if test not in config.repeat), *repeats_of(config)]


def only_tests(config: RunConfig, names: Sequence[str]) -> RunConfig:
    if unknown := [name for name in names if name not in tests_of(config)]:
        raise InputError(f"the config has no test {unknown[0]}; it has {', '.join(tests_of(config))}")
    repeat = {
        test: [it for it in datasets if f"{test}-{it}" in names] for test, datasets in config.repeat.items()
    }
    tests = [test for test in config.tests if repeat.get(test, test in names)]
    return config.model_copy(
        update={"tests": tests, "repeat": {it: repeat[it] for it in tests if it in repeat}}
    )


def write_repeat(plan: Path, spec: Path, dataset: str, agent: str | None, folder: Path) -> None:
    """A design that names one agent gets the one that plays this data set."""
    # A fault is named by its line in the file that the user wrote.
    load_design(spec)
    load_spec(spec)
    document = read_yaml(spec).document
    document["title"] = f"{document['title']} ({dataset})"
    document["design"]["dataset"] = dataset
    if agent and "agent" in document["design"]:
        document["design"]["agent"] = agent
    if agent and len(playing := document["design"].get("agents", {})) == 1:
        document["design"]["agents"] = {agent: playing.popitem()[1]}
    repeated = yaml.safe_dump(document, sort_keys=False, allow_unicode=True).encode()
    for path, content in ((folder / PLAN, plan.read_bytes()), (folder / SPEC, repeated)):
        write_if_changed(path, content)
