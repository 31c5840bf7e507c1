"""The number audit, on the stored release of format 1."""

import json
import shutil
from pathlib import Path

import pytest
from throwaway_study import TEST

from graybox.cli import main
from graybox.reporting.numbers._figures import find_figures
from graybox.reporting.numbers.audit import audit_numbers

ROOT = Path(__file__).parent / "fixtures/format-1"
STORED = json.loads((ROOT / "results" / TEST / "outcome.json").read_text())
ESTIMATE, LOW, HIGH = STORED["numbers"]["margin"].values()
MARGIN = f"{ESTIMATE:.3f} ({LOW:.3f} to {HIGH:.3f})"
ROWS, OUTCOME = STORED["counts"]["rows"], STORED["outcome"]
MINUS = "\N{MINUS SIGN}"
TEMPLATE = f'{{% set t = test("{TEST}") %}}\n'


@pytest.fixture
def audit(tmp_path):
    def audit(text, name, **options):
        (tmp_path / name).write_bytes(text.encode())
        return audit_numbers([tmp_path / name], ROOT, **options)

    return audit


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("0.5, .5 and -0.5.", ["0.5", ".5", "-0.5"]),
        ("_0.5_, **5%**, 5 % or 5 percent", ["0.5", "5%", "5 %", "5 percent"]),
        ("27,348 at 10.6x, 8.3e-07, 2.3GB", ["27,348", "10.6", "8.3e-07", "2.3"]),
        ("12x, **3\u00d7** and 3x3, 2\u00d72, 0xff, 4xx", ["12", "3"]),
        ("0.46-0.54, then...0.6", ["0.46", "0.54", "0.6"]),
        ("93.7% (78.7 to\n100), NOT TESTED", ["93.7% (78.7 to\n100)", "NOT TESTED"]),
        ("1.7B, GPT-4.1, Qwen2.5, v1.2, 0.12.0, 127.0.0.1, 40 labels, PASSED, MUST_FAIL", []),
    ],
)
def test_what_needs_a_mark(text, figures):
    assert [text[found.start : found.end] for found in find_figures(text)] == figures


@pytest.mark.parametrize(
    ("template", "page"),
    [
        ('{{ t.ci("margin") }}: {{ t.field("outcome") }}', f"{MARGIN}: {OUTCOME}"),
        ('{{ t.pct("margin", 0) }}, {{ t.num("-margin", 2) }}', f"{ESTIMATE:.0%}, {MINUS}{ESTIMATE:.2f}"),
        ('{{ t.pctci("margin") }}', f"{ESTIMATE:.1%} ({LOW:.1%} to {HIGH:.1%})"),
        ('{{ t.num("counts.rows", 0) }}, {{ t.count(label=1) }}', f"{ROWS:,}, {STORED['counts']['events']}"),
        ('{{ test("all").field("released") }} {{ released[0].name }} {{ pending }}', f"1 {TEST} []"),
        ("{{ (t.rules() | first).found }} {{ (t.rules() | first).demand }}", f"{MARGIN} > 0"),
    ],
)
def test_a_template_fills_its_page(audit, tmp_path, template, page):
    assert audit(TEMPLATE + template, "page.md.jinja", fix=True).ok
    assert (tmp_path / "page.md").read_text("utf-8") == page


@pytest.mark.parametrize(
    ("template", "problem"),
    [
        ('{{ t.num("margins") }}', "unknown field"),
        ('{{ t.ci("counts.rows") }}', "unknown field"),
        ('{{ t.num("outcome") }}', "unknown field"),
        ('{{ test("absent").num("margin") }}', "unknown field"),
        ("{{ t.count(absent=1) }}", "bad mark"),
        ("{{ absent }}", "bad mark"),
        ("{{ t._fields }}", "bad mark"),
        ("{% if %}", "bad mark"),
    ],
)
def test_a_faulty_template_names_its_line_and_writes_nothing(audit, tmp_path, template, problem):
    found = audit(TEMPLATE + template, "page.md.jinja", fix=True)
    assert [(Path(it.file).name, it.line, it.problem) for it in found.faults] == [
        ("page.md.jinja", 2, problem)
    ]
    assert not (tmp_path / "page.md").exists()


def test_marker_comments_are_a_fault_and_not_passed_in_silence(audit):
    assert audit("It gives 0.5.", "page.md").ok
    assert [it.line for it in audit(f"It gives\n0.5<!-- n: {TEST}/margin -->", "page.md").faults] == [2]


def test_sound_typst(audit):
    found = audit(
        f"""#import "@preview/x:0.1": *
#set par(leading: 0.65em) // 0.5
#set heading(numbering: "1.1")
#let half = 0.5
#figure(image("a-0.5.svg", width: 80%), caption: [#ci("{TEST}/margin") at #fixed[95%]]) <fig:0.5>
#table(columns: (1.5fr, 20%), pct("{TEST}/margin"), outcome("{TEST}"), cited("v 0.1")[0.9 and 5%])
$p < #fixed[0.025], norm(x^2, size: #50%) = #num("{TEST}/margin", digits: 2)$
and `0.5` of #field("{TEST}/counts.rows"). /* 0.5 */
""",
        "paper.typ",
    )
    assert (found.faults, found.counts) == ([], {"tied": 5, "fixed": 2, "cited": 2})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("It gives 0.5.", "untied"),
        (r"It costs \$1 or 0.5, not \$2.", "untied"),
        ("#table(columns: 2.0, [a], [*0.5*])", "untied"),
        ('#table("0.5")', "untied"),
        ("So $R^2 = 0.92$.", "untied"),
        ("#table($#fixed[0.1] < x-0.5$)", "untied"),
        ("It is 12\u00d7 faster.", "untied"),
        (f'$x = #num("{TEST}/margins")$', "unknown field"),
        ("#let note = [FAIL]", "untied"),
        ("#fixed[95%] of 27,348", "untied"),
        (f'#num("{TEST}/margins")', "unknown field"),
        ('#outcome("absent")', "unknown field"),
        (f'#ci("{TEST}/counts.rows")', "bad mark"),
    ],
)
def test_faults_in_typst(audit, text, problem):
    found = audit(f"#set text(size: 9.5pt)\n{text}", "paper.typ")
    assert [(fault.line, fault.problem) for fault in found.faults] == [(2, problem)]


def test_only_typst_may_await_a_result_and_only_by_a_planned_name(tmp_path):
    shutil.copytree(ROOT / "preregistration", tmp_path / "preregistration")
    (tmp_path / "paper.typ").write_text(f'#ci("{TEST}/margin") #outcome("{TEST}")\n#num("{TEST}/margins")')
    (tmp_path / "page.md.jinja").write_text(TEMPLATE + '{{ t.ci("margin") }}')
    found = audit_numbers([tmp_path / "paper.typ", tmp_path / "page.md"], tmp_path)
    faults = [(Path(fault.file).name, fault.line, fault.problem) for fault in found.faults]
    assert faults == [("paper.typ", 2, "unknown field"), ("page.md.jinja", 2, "unknown field")]


def test_the_command(tmp_path, capsys):
    page, command = tmp_path / "page.md", ["audit-numbers", str(tmp_path), "--root", str(ROOT)]
    assert main(command) == 2
    (tmp_path / "page.md.jinja").write_text(TEMPLATE + 'It is\n{{ t.num("margin") }}\n')
    assert main(command) == 1
    page.write_text("It is\n0.999\n")
    assert main(command) == 1
    assert f"{page}:2: stale: expected '{ESTIMATE:.3f}', found '0.999'" in capsys.readouterr().out
    assert main([*command, "--fix", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rewritten"] == [str(page)]
    page.write_bytes(b"\xef\xbb\xbf" + page.read_bytes().replace(b"\n", b"\r\n"))
    assert main(command) == 0
    for encoding in ("utf-16", "utf-16-le"):
        page.write_text("0.5", encoding=encoding)
        assert main(command) == 2
