"""The site and the review page from a wheel outside the checkout, and how runtimes reach it."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from installs import REPOSITORY, install
from playwright.sync_api import expect
from review.held_calls import IBAN, held_call
from server.live_server import KEYS, REVIEW_KEY, running

from graybox import _shipped
from graybox.cli import main
from graybox.errors import CheckFailed
from graybox.pipeline import pipeline
from graybox.pipeline.config import find_config, load_config
from graybox.study.folders import lock_folder
from graybox.web import Site, _runtimes

MARKED = "runtime/marked/marked.esm.js"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def graybox(wheel):
    return install(wheel.parent / "venv", wheel)[0]


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """An empty one."""
    monkeypatch.setattr(_runtimes, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "runtimes"


def test_a_small_wheel_writes_the_same_site_as_the_checkout(wheel, graybox, tmp_path):
    assert wheel.stat().st_size < 1_500_000
    subprocess.run([graybox, "site", "--out", "public"], cwd=tmp_path, check=True)
    out, site = tmp_path / "public", Site(None)
    assert json.loads((out / "unavailable.json").read_text()) == {}
    # The single file holds only what the others do.
    paths = set(site.paths()) - {"audit-standalone.html"}
    assert [it for it in paths if (out / it).read_bytes() != site.read(it)] == []


def test_a_wheel_gives_a_run_each_plan_and_spec_as_the_checkout_has_them(wheel, tmp_path, monkeypatch):
    with zipfile.ZipFile(wheel) as whole:
        packed = Path(whole.extract("graybox/_project/packed.json.bz2", tmp_path))
    monkeypatch.setattr(_shipped, "_ARCHIVE", packed)
    monkeypatch.setattr(pipeline, "project_folder", lambda: packed.parent)
    config = load_config(find_config("smoke"), {"root": tmp_path, "workdir": tmp_path / "run"})
    run = pipeline.Pipeline(config)
    for spec in (
        *REPOSITORY.glob("preregistration/*/spec.yaml"),
        *REPOSITORY.glob("config/tests/*/spec.yaml"),
    ):
        for copy in run.test_files(spec.parent.name):
            original = lock_folder(REPOSITORY, spec.parent.name) / copy.name
            original = original if original.is_file() else spec.with_name(copy.name)
            assert copy.is_relative_to(run.workdir)
            assert copy.read_bytes() == original.read_bytes()
    written = copy.stat().st_mtime_ns
    assert run.test_files(spec.parent.name)[1].stat().st_mtime_ns == written, (
        "a new time would set off a refit"
    )


def test_the_review_page_needs_no_download(graybox, page, watcher, tmp_path, assert_accessible):
    no_clients = KEYS | {"PATH": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    # The server's Python is this one, which only hands over to the installed command.
    command = ("-c", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])", str(graybox), "serve")
    with running(tmp_path, variables=no_clients, command=command) as server:
        watcher.allow(server.url)
        server.queue().submit("held", held_call(), 600)
        page.goto(f"{server.url}/review#key={REVIEW_KEY}")
        expect(page.locator("#evidence")).to_contain_text(IBAN)
        page.locator("#list button").click()
        page.get_by_label("Your name").fill("Ann")
        expect(page.locator("#deny")).to_be_enabled()
        assert_accessible(page)
        page.locator("#deny").click()
        expect(page.locator("#toast")).to_contain_text("Denied")
        assert server.queue().get("held").reviewer == "Ann"
        page.close()
        assert server.anyone.get("/site/train.html").status_code == 200
        missing = server.anyone.get(f"/site/{MARKED}")
        assert missing.status_code == 503 and "Install npm" in missing.text
    assert not (tmp_path / "cache" / "graybox" / "runtimes").exists()


def test_a_runtime_is_fetched_again_if_its_copy_is_damaged_and_refused_if_not_as_pinned(cache, monkeypatch):
    content = Site(None).read(MARKED)
    (copy,) = cache.iterdir()
    copy.write_bytes(copy.read_bytes()[:-1])
    assert Site(None).read(MARKED) == content
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert Site(None).read(MARKED) == content, "a whole copy needs no npm"
    monkeypatch.setitem(_runtimes.pins()["npm"]["marked"], "sha256", "0" * 64)
    with pytest.raises(CheckFailed, match="not the pinned 0000"):
        Site(None).read(MARKED)
    assert list(cache.iterdir()) == [copy]


def test_without_npm_and_pip_an_export_says_what_it_lacks(cache, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(_runtimes.shutil, "which", lambda program: None)
    assert main(["site", "--out", str(tmp_path / "public"), "--root", str(tmp_path)]) == 0
    assert "part of the site is left out. This needs pyodide" in capsys.readouterr().err
    lacking = json.loads((tmp_path / "public" / "unavailable.json").read_text())
    assert "Install npm" in lacking[MARKED] and "Install pip" in lacking["runtime/packages.zip"]
    assert (tmp_path / "public" / "index.html").exists()
