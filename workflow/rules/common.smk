# The run's config, checked, and the functions that the rules share.

import os
import re
import sys
from functools import cache
from pathlib import Path

from graybox.datasets.arena import ArenaDataset
from graybox.datasets.base import AGENTS_PROMPT, OWN_STATES, Dataset
from graybox.datasets.testbeds import Testbed
from graybox.errors import CheckFailed, InputError
from graybox.pipeline import layout
from graybox.pipeline.cluster import pipeline_on_a_node, prepare_login_node
from graybox.pipeline.config import find_config, load_config
from graybox.pipeline.departures import check_locks
from graybox.pipeline.pipeline import Pipeline
from graybox.pipeline.resources import Jobs, needing_keys
from graybox.study.code import running_code
from graybox.states.slurm import SlurmSettings

try:
    slurm = SlurmSettings.from_environment()
    if workflow.remote_exec:
        pipeline = pipeline_on_a_node(sys.argv)
    else:
        config_file = workflow.configfiles[-1] if workflow.configfiles else find_config("quick")
        pipeline = Pipeline(load_config(Path(config_file), config))
        pipeline.check_data()
except InputError as error:
    print(f"graybox: {error}", file=sys.stderr)
    raise SystemExit(2) from None

for test, folder in pipeline.left_out.items():
    print(f"graybox: {test} is left out: it needs data that holds the folder {folder}", file=sys.stderr)
config = pipeline.config.model_dump(mode="json")
# In a local run a model takes every core, so that one is in memory at a time.
jobs = Jobs(pipeline, slurm, model_threads=slurm.cpus if workflow.remote_exec else workflow.cores)
os.environ.update(GRAYBOX_CLONE=workflow.basedir)  # for the conda environment
# Without these, glibc maps and unmaps the memory of every large tensor.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))

# One ancient marker orders the jobs. With the files themselves as inputs, adding a model or a data set to
# the config would redo every model run.
CHECKED_FIRST = ancient(layout.INPUTS_CHECKED)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def datasets_of(kind):
    return [name for name, entry in pipeline.datasets.items() if isinstance(entry, kind)]


# Snakemake asks for a job's parameters several times, so these are cached. Only the login node records them.
@cache
def code_digest(*modules):
    """Of all that these modules import. As a parameter, it makes a rule depend on the code that it runs."""
    return "" if workflow.remote_exec else running_code(modules).digest


@cache
def test_code_digest(test):
    return "" if workflow.remote_exec else pipeline.code_of(test).digest


@cache
def scenario_digest(dataset, part):
    return pipeline.datasets[dataset].digest_of_part(int(part))


def dataset_code_digest(dataset):
    return code_digest(type(pipeline.datasets[dataset]).__module__)


def extraction_code_digest(dataset, model):
    if AGENTS_PROMPT in pipeline.views(dataset, model):
        return code_digest("graybox.datasets.deciding_readers")
    return code_digest("graybox.states.extraction", "graybox.states.embedding")


def test_inputs(wildcards):
    models = [layout.model_file(model) for model in pipeline.models_of(wildcards.test)]
    return {**pipeline.inputs_of(wildcards.test), "models": models}


def report_under_the_locks(wildcards):
    """Asked only of a run that is to score, since a refit is how a lock is amended."""
    try:
        check_locks(pipeline)
    except (CheckFailed, InputError) as error:
        print(f"graybox: {error}", file=sys.stderr)
        raise SystemExit(1) from None
    return layout.REPORT, layout.PAPER


wildcard_constraints:
    dataset="[^/]+",
    model=one_of(pipeline.models),
    part=r"\d+",
    test="[^/]+",
