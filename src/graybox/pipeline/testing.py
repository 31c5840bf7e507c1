"""One preregistered test: fit its design on the development side, then score the test side under its lock."""

import gzip
import hashlib
import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path

import pandas as pd

from graybox._files import file_digest, json_digest, write_bytes, write_json
from graybox.datasets.base import OWN_STATES
from graybox.errors import CheckFailed
from graybox.experiments.procedure import Experiment
from graybox.experiments.units import UnitTable
from graybox.pipeline import layout
from graybox.pipeline.backends import Backends
from graybox.pipeline.departures import refuse_departures, setting_departures
from graybox.pipeline.pins import read_pin
from graybox.pipeline.pipeline import Pipeline
from graybox.study import format1
from graybox.study.columns import encode_units
from graybox.study.environment import seeds_in
from graybox.study.folders import (
    CODE,
    DEVELOPMENT,
    EPISODES,
    INPUTS,
    LOCK,
    PILOT,
    SIZES,
    SPEC,
    SPLIT,
    file_digests,
    lock_folder,
    replaced_folder,
)
from graybox.study.lock import Lock, require_lock
from graybox.study.power import measure_pilot, sizes_of
from graybox.study.records import encode_record
from graybox.study.results import has_result, refuse_other_code, write_result
from graybox.study.scored import fingerprints, record_scoring
from graybox.study.spec import Spec, load_spec
from graybox.study.stored import Code, Inputs, Status, read_lock

# Inputs and code are compared by their content. The others serve the lock, and no score depends on them.
_COMPARED_APART = (INPUTS, CODE, SIZES, PILOT, EPISODES)
_PARTS = "probes"
#: A rule's inputs: those of `Pipeline.inputs_of`, and for a fit `drafted`, the plan and the spec.
Files = Mapping[str, Sequence[Path]]


def _experiment(pipeline: Pipeline, test: str, stage: str) -> Experiment:
    design = pipeline.designs[test]
    states = cache(partial(pipeline.states, design.states_dataset))
    episodes = {it: pipeline.episodes(it) for it in (design.dataset, *design.also_reads())}
    models = Backends(pipeline, [stage, test], design.dataset)
    return Experiment(design, pipeline.datasets[design.dataset], episodes, states, models)


def _digest(name: str, paths: Sequence[Path]) -> str:
    if name.startswith("episodes/"):
        episodes = hashlib.sha256()
        for path in paths:
            episodes.update(gzip.decompress(path.read_bytes()))
        return episodes.hexdigest()
    return json_digest(list(map(file_digest, paths))) if name.startswith("states/") else file_digest(*paths)


def _inputs(pipeline: Pipeline, test: str, files: Files) -> Inputs:
    inputs = {name: _digest(name, files[name]) for name in pipeline.inputs_of(test)}
    pins = [read_pin(pipeline.workdir, model) for model in pipeline.models_of(test)]
    return Inputs(
        inputs=inputs, models={it.name: it.revision for it in pins}, recipe=pipeline.recipe_of(test)
    )


def _fingerprints(test: UnitTable, units: pd.DataFrame | None) -> pd.DataFrame:
    """Of the episodes that the units are from, or of the whole side if they are named for none."""
    names = set() if units is None else {it.rpartition("#")[0] or it for it in map(str, units["unit_id"])}
    return fingerprints([it for it in test.episodes if it.id in names] or test.episodes)


def _is_to_be_locked(pipeline: Pipeline, test: str) -> bool:
    """A demonstration and a replication need no forecast of power."""
    folder = lock_folder(pipeline.root, test)
    replicates = (
        has_result(pipeline.root, test) and (folder / LOCK).is_file() and not read_lock(folder).faults(folder)
    )
    return pipeline.config.locks == "release" and not replicates


def _write_pilot(test: str, spec: Spec, experiment: Experiment, path: Path) -> None:
    try:
        if (units := experiment.pilot()) is not None:
            write_bytes(path, encode_record(measure_pilot(spec, units)))
    except ValueError as error:  # ours or a library's, on a half that is too small to fit
        print(f"graybox: {test} has no pilot, so its spec must plan its effects: {error}", file=sys.stderr)


def fit_test(pipeline: Pipeline, test: str, files: Files, out: Path) -> None:
    """Write the draft that a lock freezes. The design fits on the development side, and counts the other."""
    code, experiment = pipeline.code_of(test), _experiment(pipeline, test, "fit")
    with replaced_folder(out) as draft:
        for path in files["drafted"]:
            shutil.copyfile(path, draft / path.name)
        summary, planned = experiment.fit(draft / _PARTS), experiment.planned_units(draft / _PARTS)
        spec = load_spec(draft / SPEC).by_interval()
        if planned is not None:
            write_bytes(draft / SIZES, encode_units(sizes_of(spec, planned)))
        if _is_to_be_locked(pipeline, test):
            _write_pilot(test, spec, experiment, draft / PILOT)
        write_bytes(draft / EPISODES, encode_units(_fingerprints(experiment.test, planned)))
        write_json(draft / DEVELOPMENT, {"format": 1, "fits": summary})
        write_json(draft / SPLIT, experiment.split())
        write_bytes(draft / CODE, encode_record(code))
        write_bytes(draft / INPUTS, encode_record(_inputs(pipeline, test, files)))


def _status(
    pipeline: Pipeline, test: str, lock: Lock, drafted: dict[str, str], inputs: Inputs, code: Code
) -> Status:
    """The lock's own kind only for the very inputs, probes and code that were locked, and only once."""
    departures = [name for name in (SPEC, SPLIT) if drafted[name] != lock.files[name]]
    if inputs.models != lock.models:
        departures.append(f"the models (locked: {lock.models})")
    refuse_departures(test, [*departures, *setting_departures(pipeline, test, lock)])
    if lock.kind == "demonstration":
        return "demonstration"
    if has_result(pipeline.root, test):
        return "replication"
    # Scoring anyway would show the test side, with no result that could be released.
    refuse_other_code(lock, code)
    files, read = (
        drafted.items() ^ (lock.files | lock.large_files).items(),
        inputs.inputs.items() ^ lock.inputs.items(),
    )
    changed = {name for name, _ in read} - {format1.RECIPE} or {name for name, _ in files} - set(
        _COMPARED_APART
    )
    if changed:
        raise CheckFailed(
            f"{test}: {', '.join(sorted(changed))} changed after the lock; "
            f"restore it, or run `graybox lock {test} --amend REASON`"
        )
    return lock.kind


def _placements(pipeline: Pipeline, test: str) -> list[dict[str, str]]:
    """Of every job that led to the result, since on a cluster each may have had another machine."""
    design = pipeline.designs[test]
    sources = {(name, OWN_STATES) for name in pipeline.members(design.dataset)}
    sources |= set(product(pipeline.members(design.states_dataset), design.needs()))
    jobs = [("fit", test), ("score", test), ("testbed", design.dataset), *(("states", *it) for it in sources)]
    folders = (pipeline.workdir / layout.placements_folder(*job) for job in jobs)
    return [json.loads(path.read_bytes()) for folder in folders for path in folder.rglob("*.json")]


def score_test(pipeline: Pipeline, test: str, files: Files, draft: Path) -> None:
    """Score the test side. Without an intact lock, no test unit is read."""
    design, workdir, code = pipeline.designs[test], pipeline.workdir, pipeline.code_of(test)
    lock = require_lock(workdir, test)
    status = _status(pipeline, test, lock, file_digests(draft), _inputs(pipeline, test, files), code)
    # For a first scoring these are the locked bytes. Floats differ across machines, so a replication refits.
    experiment = _experiment(pipeline, test, "score")
    units = experiment.score(draft / _PARTS)
    cut, placements = experiment.units_cut(units), _placements(pipeline, test)
    write_result(
        workdir,
        test,
        units,
        status=status,
        notes={f"units cut for {source}": count for source, count in cut.items()},
        code=code,
        seeds=dict(seeds_in({"design": design.model_dump(), **pipeline.recipe_of(test).model_dump()})),
        devices=[it["device"] for it in placements],
        precisions=[it["precision"] for it in placements],
    )
    is_the_roots = lock_folder(pipeline.root, test).is_dir() and not has_result(pipeline.root, test)
    record_scoring(workdir, [pipeline.root] * is_the_roots, _fingerprints(experiment.test, units), test)
