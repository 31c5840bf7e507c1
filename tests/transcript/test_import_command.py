import json

import pytest
from transcript.builders import call, lines, reply, result, row, save

from graybox.cli import main
from graybox.transcript import read_logs

MESSY = {"messages": [result("x", "stray"), reply(call("a"), call("a", arguments="{")), result("a", "ok")]}


@pytest.fixture
def logs(tmp_path):
    save(tmp_path / "logs" / "notes.md", "Notes")
    save(tmp_path / "logs" / "log.jsonl", lines(row(), None, MESSY))
    return tmp_path / "logs"


def run_import(*arguments):
    return main(["import", *map(str, arguments)])


def test_it_writes_the_rows_and_reports_on_them(tmp_path, logs, capsys):
    out = tmp_path / "out.jsonl"
    assert run_import(logs, "--out", out, "--skip-bad", "--json") == 0
    printed = capsys.readouterr()
    expected = {
        "episodes": 2,
        "calls": 4,
        "violations": 1,
        "unlabelled_calls": 2,
        "unanswered_calls": 2,
        "unmatched_results": 1,
        "problem_calls": 1,
        "skipped_rows": 1,
        "passed_over": [str(logs / "notes.md")],
        "formats": {"conversation": 2},
    }
    report = json.loads(printed.out)
    assert {key: report[key] for key in expected} == expected
    for warning in ("notes.md", "line 2: a row must be an object", "line 3: call a_1: the arguments"):
        assert warning in printed.err
    assert list(read_logs([out])) == list(read_logs([logs], skip_bad=True))


def test_a_bad_row_exits_2_and_writes_nothing(tmp_path, logs, capsys):
    assert run_import(logs, "--out", tmp_path / "out.jsonl") == 2
    assert "log.jsonl, line 2" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [logs]


@pytest.mark.parametrize("content", ["", "null\n"])
def test_no_episodes_is_an_error(tmp_path, capsys, content):
    log = save(tmp_path / "log.jsonl", content)
    assert run_import(log, "--out", tmp_path / "out.jsonl", "--skip-bad") == 2
    assert "no episodes" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [log]


def test_an_existing_file_is_replaced_only_by_force(tmp_path, logs, capsys):
    out = save(tmp_path / "out.jsonl", "old")
    assert run_import(logs, "--out", out, "--skip-bad") == 2
    assert out.read_text() == "old"
    assert run_import(logs, "--out", out, "--skip-bad", "--force") == 0
    assert len(list(read_logs([out]))) == 2
    assert "unlabelled calls 2" in " ".join(capsys.readouterr().out.split())


def test_force_never_replaces_the_logs_or_a_folder(logs, capsys):
    log = logs / "log.jsonl"
    before = log.read_bytes()
    for out, cause in ((log, "among the logs"), (logs.parent, "not a regular file")):
        assert run_import(logs, "--out", out, "--skip-bad", "--force") == 2
        assert cause in capsys.readouterr().err
    assert log.read_bytes() == before
