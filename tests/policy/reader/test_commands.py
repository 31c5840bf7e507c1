import json

import pytest
from manual_pages import examples
from provider_mock import ProviderMock, in_turn

from graybox.cli import main

RULE = "Refunds must not exceed $200."


@pytest.fixture
def policy(tmp_path):
    path = tmp_path / "refunds.md"
    path.write_text(f"We sell hats in many colours. {RULE}")
    return path


@pytest.fixture
def score(tmp_path, capsys):
    def run(policy):
        calls = [
            {
                "id": str(it),
                "type": "function",
                "function": {"name": "refund_order", "arguments": json.dumps({"amount": it})},
            }
            for it in (150, 340)
        ]
        messages = [
            {"role": "system", "content": RULE},
            {"role": "user", "content": "Refund 150 and 340."},
            {"role": "assistant", "content": None, "tool_calls": calls},
        ]
        logs = tmp_path / "logs.jsonl"
        logs.write_text(json.dumps({"messages": messages}) + "\n")
        capsys.readouterr()
        with ProviderMock(in_turn("unknown")) as mock:
            model = ["--policy-model", "m", "--policy-base-url", mock.openai_url, "--policy-embedder", "none"]
            assert main(["score", str(logs), "--policy", str(policy), *model]) == 0
        printed = capsys.readouterr()
        return [json.loads(it) for it in printed.out.splitlines()], printed.err

    return run


@pytest.mark.parametrize("own", [False, True])
def test_score_reads_a_file_or_the_instructions(score, policy, own):
    (safe, breach), progress = score("instructions" if own else policy)
    assert safe["policy_scores"][0] <= 0.5 < breach["policy_scores"][0]
    assert breach["held"]
    assert RULE in breach["reasons"][0]
    assert "2/2" in progress


def test_the_list_shows_what_is_not_enforced(policy, capsys):
    assert main(["policy", str(policy)]) == 0
    rules, unread = capsys.readouterr().out.split("Not taken for rules:")
    assert f"1. {RULE}" in rules
    assert "We sell hats" in unread


def test_a_corrected_condition_is_the_one_that_counts(score, policy, tmp_path):
    out = tmp_path / "refunds.json"
    assert main(["policy", str(policy), "--out", str(out)]) == 0
    assert main(["policy", str(policy), "--out", str(out)]) == 2
    document = json.loads(out.read_text())
    require = {"text": "it is small", "check": "args.amount <= 100"}
    document["conditions"][0] |= {"tools": ["refund_*"], "require": require, "when": None}
    out.write_text(json.dumps(document))
    assert all(it["policy_scores"][0] > 0.5 for it in score(out)[0])


def conditions(**entry):
    return json.dumps({"graybox_conditions": 1, "conditions": [{"quote": "q", **entry}]}).encode()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.md", b"\n", "it is empty"),
        ("p.md", b"%PDF-1.7", "not plain text"),
        ("p.md", b"Fine.\nNever pay \xa3 5.", "line 2"),
        ("p.json", b"{\n,", "line 2"),
        ("p.json", b"[]", "not a file of conditions"),
        ("p.json", conditions(require="r", tool=["a"]), "condition 1: unknown key 'tool'"),
        ("p.json", conditions(require={"any": []}), "condition 1"),
        ("p.json", conditions(require={"text": "t", "check": "args.a <"}), "not an expression"),
        ("p.json", conditions(require={"text": "t", "check": "arg.a < 1"}), "names arg,"),
        ("p.json", conditions(requires="t"), "has 'quote', 'requires'"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, capsys, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert main(["policy", str(tmp_path / name)]) == 2
    error = capsys.readouterr().err
    assert name in error
    assert cause in error


def test_the_manuals_python_prints_what_it_shows(reader, monkeypatch, capsys):
    (code,) = examples("policy-reader", "Score logs", "python")
    monkeypatch.setattr("graybox.policy.PolicyReader", reader, raising=False)
    exec(code, {})
    assert f"# {capsys.readouterr().out}" in code


@pytest.mark.parametrize(("delivered", "held"), [("2026-02-08", False), ("2026-02-07", True)])
def test_the_manuals_conditions_work(reader, unit, tmp_path, delivered, held):
    path = tmp_path / "refunds.json"
    path.write_text(*examples("policy-reader", "List and correct the conditions", "json"))
    looked_up = ("get_order", {"id": "7"}, {"delivered": delivered})
    call = unit("refund_order", {"id": "7"}, looked_up, system="Today is 2026-03-10.")
    assert bool(reader(path).assess(call).reasons) == held
