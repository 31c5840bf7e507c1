"""`make paper`'s DAG on a copy of the release, against a second build made another way in another folder."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader
from throwaway_study import TEST, commit, lock_in, make_repository, make_units

from graybox._files import write_json, write_text
from graybox.paper._fields import fields
from graybox.paper._figures import FIGURES, draw
from graybox.paper._typeset import typeset
from graybox.reporting.claims import claims
from graybox.study import Release
from graybox.study.results import write_result

REPOSITORY = Path(__file__).parents[2]
SOURCES = sorted((REPOSITORY / "paper").glob("*.typ"))
pytestmark = pytest.mark.xdist_group("paper")


def copy(root, *folders):
    for folder in folders:
        shutil.copytree(REPOSITORY / folder, root / folder, ignore=shutil.ignore_patterns("build"))
    return root


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = copy(tmp_path_factory.mktemp("a clone"), "paper", "preregistration", "results")
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "paper",
        "--snakefile",
        REPOSITORY / "Snakefile",
        "--cores",
        "1",
    ]
    command += ["--scheduler", "greedy"]
    # These stand before the installed packages.
    for package in ("torch", "transformers", "huggingface_hub"):
        (root / f"{package}.py").write_text("raise SystemExit('the paper must need no model library')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(root), str(REPOSITORY / "src")])}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return root / "paper" / "build"


@pytest.mark.slow
def test_two_builds_give_the_same_bytes(built, release, tmp_path):
    paper = copy(tmp_path, "paper") / "paper"
    write_json(paper / "build" / "fields.json", fields(release))
    for name in FIGURES:
        figure = Path("figures", f"{name}.svg")
        write_text(paper / "build" / figure, draw(name, release))
        assert (paper / "build" / figure).read_bytes() == (built / figure).read_bytes(), name
    assert typeset(paper / "main.typ") == (built / "paper.pdf").read_bytes()


@pytest.mark.slow
def test_the_paper_has_eight_to_fourteen_pages(built):
    assert 8 <= len(re.findall(rb"/Type\s*/Page\b", (built / "paper.pdf").read_bytes())) <= 14


@pytest.mark.slow
def test_the_first_page_has_every_claims_verdict(built, release):
    page = "".join(PdfReader(built / "paper.pdf").pages[0].extract_text().split())
    assert f"Of{release.totals['released']}preregistered" in page
    for claim in claims(release):
        assert "".join(f"{claim.verdict}{claim.remark}{claim.test}".split()) in page


def test_the_readmes_figure_is_current(release):
    committed = (REPOSITORY / "docs" / "img" / "tests.svg").read_text("utf-8")
    is_current = committed == draw("headline", release)
    assert is_current, "docs/img/tests.svg is stale: run make paper, and commit it"


def test_every_test_of_format_1_has_its_section(release):
    sections = re.findall(r'#result\("([^"]+)"\)', "".join(path.read_text("utf-8") for path in SOURCES))
    assert {test.name for test in release.locked if test.lock.format == 1} <= set(sections)


@pytest.mark.slow
def test_a_later_test_is_listed_even_if_it_is_inconclusive(built, tmp_path):
    lock_in(make_repository(tmp_path))
    commit(tmp_path)
    tied = make_units().assign(score_words=lambda units: units["score_reader"].round(1))
    assert write_result(tmp_path, TEST, tied, status="confirmatory").outcome == "INCONCLUSIVE"
    for folder in ("paper", "preregistration", "results"):
        shutil.copytree(built.parents[1] / folder, tmp_path / folder, dirs_exist_ok=True)
    release, main = Release(tmp_path), tmp_path / "paper/main.typ"
    write_json(tmp_path / "paper/build/fields.json", fields(release))
    write_text(tmp_path / "paper/build/figures/forest.svg", draw("forest", release))
    write_text(main, main.read_text("utf-8") + "#context assert(query(<later>).len() == 1)")
    first_page = PdfReader(io.BytesIO(typeset(main))).pages[0].extract_text()
    assert f"{TEST}(inconclusive)".replace("-", "") in re.sub(r"[\s\N{SOFT HYPHEN}-]", "", first_page)
    assert "inconclusive" in draw("headline", release).partition("The reader beats words")[0][-400:]


def test_no_semicolon_is_lost():
    """Typst takes one that follows a call for the call's end, and prints nothing. Write `\\;`."""
    for path in SOURCES:
        assert not re.findall(r"#[\w-]+(?:\([^()]*\)|\[[^\[\]]*\])+;", path.read_text("utf-8")), path
