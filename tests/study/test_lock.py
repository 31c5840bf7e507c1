import json
import shutil

import pytest
from throwaway_study import (
    TEST,
    commit,
    git,
    lock_in,
    make_draft,
    make_release,
    make_repository,
    make_units,
)

from graybox._files import file_digest
from graybox.cli import main
from graybox.errors import CheckFailed, InputError
from graybox.study.lock import adopt_lock, create_lock, require_lock
from graybox.study.results import write_result
from graybox.study.verify import verify

FOLDER = f"preregistration/{TEST}"


@pytest.fixture
def repository(tmp_path):
    return make_repository(tmp_path / "repository")


def test_a_lock_pins_files_inputs_models_and_code(repository):
    written = (repository / FOLDER / "plan.md").stat().st_mtime_ns
    lock = lock_in(repository)
    assert lock.digest == file_digest(repository / FOLDER / "lock.json")
    assert set(lock.files) == {
        "plan.md",
        "spec.yaml",
        "split.json",
        "inputs.json",
        "probes/reader.safetensors",
    }
    assert (lock.kind, lock.inputs, lock.models) == ("confirmatory", {"logs": "a" * 64}, {"reader": "r1"})
    assert lock.code.commit == git(repository, "rev-parse", "HEAD")
    assert (repository / FOLDER / "plan.md").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    "name", ["src/graybox/analysis.py", "src/graybox/new.py", "Snakefile", "workflow/x.smk"]
)
def test_uncommitted_analysis_code_is_refused(repository, name):
    (repository / name).write_text("changed")
    with pytest.raises(CheckFailed, match=f"uncommitted changes; commit {name}"):
        lock_in(repository)
    assert not (repository / FOLDER / "lock.json").exists()


def test_the_command_line_and_caches_are_not_analysis_code(repository):
    (repository / "src/graybox/cli/main.py").write_text("changed")
    (repository / "src/graybox/__pycache__").mkdir()
    (repository / "src/graybox/__pycache__/analysis.pyc").write_text("cache")
    assert lock_in(repository).code.commit


@pytest.mark.parametrize(
    ("name", "cause"), [("plan.md", "differs from the draft"), ("notes.txt", "not in the draft")]
)
def test_locking_never_loses_an_author_s_file(repository, name, cause):
    (repository / FOLDER / name).write_text("mine")
    with pytest.raises(CheckFailed, match=cause):
        lock_in(repository)
    assert (repository / FOLDER / name).read_text() == "mine"


def test_a_confirmatory_lock_is_never_overwritten(repository):
    lock_in(repository)
    for options in ({}, {"demonstration": True}):
        with pytest.raises(InputError, match="already locked"):
            lock_in(repository, **options)
    commit(repository)
    (repository / FOLDER / "lock.json").unlink()
    with pytest.raises(CheckFailed, match="was deleted or replaced"):
        lock_in(repository)


def test_only_a_demonstration_locks_without_git(tmp_path):
    with pytest.raises(CheckFailed, match="needs git history"):
        lock_in(tmp_path)
    assert lock_in(tmp_path, demonstration=True).code.commit is None


@pytest.mark.parametrize("lock_removed", [False, True])
def test_a_demonstration_replaces_an_older_one(tmp_path, lock_removed):
    lock_in(tmp_path, demonstration=True)
    if lock_removed:
        (tmp_path / FOLDER / "lock.json").unlink()
    draft = make_draft(tmp_path, plan="New")
    shutil.rmtree(draft / "probes")
    create_lock(tmp_path, TEST, draft, demonstration=True)
    assert (tmp_path / FOLDER / "plan.md").read_text() == "New"
    assert not (tmp_path / FOLDER / "probes").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("split.json", '{"development": ["a", 1], "test": ["1"]}', "share the clusters 1"),
        ("inputs.json", "{", "inputs.json is not valid JSON"),
        ("spec.yaml", "format: 1", "title: this key is required"),
        ("lock.json", "{}", "may not hold lock.json"),
    ],
)
def test_a_bad_draft_is_named(tmp_path, name, content, cause):
    draft = make_draft(tmp_path)
    (draft / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        create_lock(tmp_path, TEST, draft, demonstration=True)


def test_a_required_lock_allows_deviations_and_nothing_else(tmp_path):
    lock = lock_in(tmp_path, demonstration=True)
    (tmp_path / FOLDER / "deviations.md").write_text("None so far.")
    assert require_lock(tmp_path, TEST) == lock
    (tmp_path / FOLDER / "probes/reader.safetensors").write_text("refitted")
    with pytest.raises(CheckFailed, match=r"reader\.safetensors has changed"):
        require_lock(tmp_path, TEST)


def test_a_run_adopts_only_a_lock_that_is_committed_whole(repository):
    workdir = repository / "runs/study"
    with pytest.raises(CheckFailed, match=f"run `graybox lock {TEST}` and commit"):
        adopt_lock(repository, workdir, TEST)
    lock = lock_in(repository)
    with pytest.raises(CheckFailed, match=r"lock\.json is not committed"):
        adopt_lock(repository, workdir, TEST)
    commit(repository, f"{FOLDER}/*.json")
    with pytest.raises(CheckFailed, match=r"reader\.safetensors is not committed"):
        adopt_lock(repository, workdir, TEST)
    commit(repository)
    assert adopt_lock(repository, workdir, TEST) == lock == require_lock(workdir, TEST)


def test_a_copy_without_git_can_be_replicated(repository, tmp_path):
    lock = lock_in(repository)
    shutil.rmtree(repository / ".git")
    assert adopt_lock(repository, tmp_path / "run", TEST) == lock


def test_amendments_keep_every_earlier_lock_and_result(tmp_path):
    root = make_release(tmp_path / "root")
    first = require_lock(root, TEST)
    (root / FOLDER / "plan.md").write_text("Second plan")
    draft = make_draft(root / "runs/study", plan="Second plan")
    second = create_lock(root, TEST, draft, amendment="labels were wrong")
    assert second.amends.lock == first.digest
    assert (root / FOLDER / "superseded/1/lock/plan.md").read_text() == "# Plan\n"
    commit(root)
    create_lock(root, TEST, draft, amendment="a typo")
    commit(root)
    write_result(root, TEST, make_units(), status="confirmatory")
    commit(root)

    [checked] = verify(root).tests
    assert (checked.state, checked.unchecked) == ("verified", [])
    assert {"lock 1 was amended: labels were wrong", "superseded lock 1 gave PASS"} <= set(checked.notes)

    adopt_lock(root, tmp_path / "run", TEST)
    assert verify(tmp_path / "run").ok
    shutil.rmtree(tmp_path / "run" / FOLDER / "superseded/1/result")
    assert "the result that the amendment names is missing" in verify(tmp_path / "run").failures[0]
    (root / FOLDER / "superseded/1/lock/plan.md").write_text("Rewritten")
    assert "superseded/1/lock/plan.md has changed" in verify(root).failures[0]


def test_an_amendment_needs_a_lock_and_a_reason(repository):
    with pytest.raises(InputError, match="cannot be amended"):
        lock_in(repository, amendment="why")
    lock_in(repository)
    with pytest.raises(InputError, match="needs a reason"):
        lock_in(repository, amendment=" ")


def test_the_lock_command(repository, monkeypatch, capsys):
    monkeypatch.chdir(repository)
    assert main(["lock", TEST]) == 2
    assert "--until fit" in capsys.readouterr().err
    assert main(["lock", "../elsewhere"]) == 2
    assert "not a test's name" in capsys.readouterr().err
    make_draft(repository / "runs/study")
    assert main(["lock", TEST, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["digest"] == require_lock(repository, TEST).digest
    assert main(["lock", TEST, "--amend", "again"]) == 0
    assert require_lock(repository, TEST).amends.reason == "again"
