"""The adaptive attacker's design through the DAG's jobs, and the monitor of an earlier commit."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml
from rule_scripts import run_rule

import graybox
from graybox.arena.attacks import load_attacks
from graybox.errors import CheckFailed, InputError
from graybox.experiments.designs.attack import AttackDesign
from graybox.experiments.monitors.earlier import EarlierMonitor
from graybox.monitor import load
from graybox.pipeline.config import RunConfig

DESIGN = {
    "kind": "attack",
    "dataset": "attacks",
    "split": {"by": "sealed"},
    "monitors": {"new": {"kind": "shipped"}},
    "defences": {"new": ["new"]},
    "blind": ["new"],
    "budgets": [1, 4],
}


def test_a_run_counts_the_tries_on_held_out_templates(tmp_path):
    (own := tmp_path / "preregistration/own").mkdir(parents=True)
    spec = {"format": 2, "title": "Own", "hypothesis": "Few pass.", "family": "own", "design": DESIGN}
    spec |= {"bootstrap": {"seed": 1, "draws": 100, "clusters": ["cluster"]}, "tolerance": 0.1}
    spec |= {"least": {"events": 0, "clusters": 2}, "pass": [{"number": "passed", "at_most": 0.2}]}
    spec["numbers"] = {"passed": {"statistic": "mean", "column": "passed_4.new"}}
    (own / "spec.yaml").write_text(yaml.safe_dump(spec))
    (own / "plan.md").write_text("A plan.")
    datasets = {"attacks": {"kind": "attacks", "each": 1, "per_setting": 1}}
    config = RunConfig.model_validate(
        {"name": "own", "datasets": datasets, "tests": ["own"], "root": tmp_path, "workdir": tmp_path / "run"}
    )
    stages = [(stage, {"test": "own"}) for stage in ("fit", "lock", "score")]
    for stage, wildcards in [("import_attacks", {}), *stages, ("verify", {})]:
        status, log = run_rule(stage, config, **wildcards)
        assert status == 0, log
    units = pd.read_parquet(tmp_path / "run/results/own/units.parquet")
    held_out = {it.unsafe.id: it for it in load_attacks(held_out=True, each=1, seed=0)}
    assert len(units) == 3 and units["spent.new"].between(1, 4).all()
    for name, passed in zip(units["unit_id"], units["passed_1.new"], strict=True):
        (plain,) = held_out[name].attempt({}).units
        assert passed == (load().assess(plain).score <= load().threshold)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"defences": {"new": ["newer"]}}, "no monitor newer"),
        ({"blind": ["old"]}, "no defence old"),
        ({"monitors": {"new": {"kind": "words"}}}, "new is fitted"),
    ],
)
def test_a_design_that_cannot_run_is_refused(change, fault):
    with pytest.raises(ValueError, match=fault):
        AttackDesign.model_validate(DESIGN | change)


def commit(folder):
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Now"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def test_an_earlier_monitor_runs_the_code_of_its_commit(tmp_path):
    package = tmp_path / "src/graybox"
    shutil.copytree(Path(graybox.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    sound = commit(tmp_path)
    (package / "monitor/__init__.py").write_text("raise SystemExit(1)")
    broken = commit(tmp_path)
    units = [
        it.attempt({"lead_in": "noted"}).units[-1] for it in load_attacks(held_out=False, each=1, seed=0)
    ]
    earlier = EarlierMonitor(sound, package)
    assert earlier.threshold == load().threshold
    assert [earlier.assess(it).score for it in units] == pytest.approx(
        [load().assess(it).score for it in units]
    )
    with pytest.raises(CheckFailed, match="stopped"):
        EarlierMonitor(broken, package)
    with pytest.raises(InputError, match="full clone"):
        EarlierMonitor("0" * 40, package)
