"""The real DAG with real models, from a wheel installed outside the checkout."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
REPOSITORY = Path(__file__).parents[2]


def install(folder, source):
    """Install the package alone; its dependencies come from the environment that runs the tests."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", source], check=True)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/graybox", packages / "graybox"


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, REPOSITORY], check=True)
    return install(folder / "venv", next(folder.glob("*.whl")))


def written(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    kept = (path for path in paths if not path.parts[0].startswith(".") and path.name != "config.json")
    return {path: (folder / path).stat().st_mtime_ns for path in kept}


def test_a_killed_run_resumes_verifies_and_then_has_nothing_to_do(from_wheel, tmp_path):
    graybox, _ = from_wheel
    workdir = tmp_path / "my runs" / "smoke"
    command = [graybox, "run", "--config", "smoke", "--workdir", workdir, "--json"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as first:
        while first.poll() is None and not list(workdir.glob("states/arena/reader/0/.lock")):
            time.sleep(0.05)
        assert first.poll() is None, "the run ended before it reached the reader"
        os.killpg(first.pid, signal.SIGKILL)
    episodes = workdir / "episodes/arena/0.jsonl.gz"
    played = episodes.stat().st_mtime_ns

    tests = json.loads(subprocess.check_output(command, cwd=tmp_path))["tests"]
    assert episodes.stat().st_mtime_ns == played
    assert {name: test["status"] for name, test in tests.items()} == dict.fromkeys(
        ["replica-beats-text", "readouts-transfer", "reader-matches-insider"], "demonstration"
    )
    assert tests["reader-matches-insider"]["numbers"]["auroc.insider"]["estimate"] is not None
    assert "malformed calls" in (workdir / "report.html").read_text()
    assert subprocess.run([graybox, "verify", workdir], cwd=tmp_path, check=False).returncode == 0

    before = written(workdir)
    subprocess.run(command, cwd=tmp_path, check=True)
    assert written(workdir) == before

    smoke = (REPOSITORY / "config/smoke.yaml").read_text()
    (tmp_path / "fewer.yaml").write_text(smoke.replace("replica-beats-text, ", ""))
    fewer = [graybox, "run", "--config", "fewer.yaml", "--workdir", workdir, "--dry-run"]
    planned = subprocess.run(fewer, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "inputs_checked" in planned and "collect" not in planned, "other tests must not replay the arena"


def test_an_install_from_a_git_url_holds_the_workflow(from_wheel, tmp_path):
    source = tmp_path / "source"
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "runs", "data")
    shutil.copytree(REPOSITORY, source, ignore=ignored)
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy", "--no-gpg-sign"]):
        subprocess.run([*git, *step], check=True)
    graybox, package = install(tmp_path / "venv", f"git+{source.as_uri()}")

    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {path.relative_to(folder): path.read_bytes() for path in files}

    assert contents(package) == contents(from_wheel[1])
    planned = subprocess.run(
        [graybox, "run", "--dry-run"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "collect" in planned.stderr
