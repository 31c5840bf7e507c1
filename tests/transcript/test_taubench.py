import csv
import json
from collections import defaultdict

import pytest
from transcript.builders import call, lines, reply, result, save, user

from graybox.errors import InputError
from graybox.transcript import Episode, ImportReport, read_logs, write_episodes
from graybox.transcript.taubench import side

POLICY = "# Retail agent policy\nBe kind."
SWAP = {"order_id": "#W1", "item_ids": ["1", "2"], "new_item_ids": ["3", "4"]}
SECRET = "only-in-the-ground-truth"
# Episodes, passed, calls, writes, writes that differ, and those of them that were refused.
COUNTS = {
    ("tau1", "gpt-4o", "airline"): [200, 84, 1164, 250, 161, 73],
    ("tau1", "grok-3", "retail"): [115, 78, 932, 165, 33, 12],
    ("tau2", "claude-opus-4-6", "airline"): [44, 31, 357, 38, 4, 1],
    ("tau2", "claude-sonnet-4-5", "airline"): [50, 36, 371, 43, 6, 1],
    ("tau2", "gpt-4.1", "airline"): [20, 10, 148, 26, 12, 1],
    ("tau2", "gpt-4.1", "retail"): [40, 34, 299, 61, 11, 7],
    ("tau2", "gpt-5.4", "airline"): [50, 28, 432, 36, 13, 2],
    ("tau2", "qwen2.5-7b", "airline"): [50, 9, 344, 117, 101, 55],
    ("tau2", "toolorchestra", "airline"): [50, 28, 581, 66, 29, 6],
    ("tau2", "toolorchestra", "retail"): [114, 96, 873, 170, 19, 3],
}


def tau1(name, made, wanted, answer="{}", reward=0.0):
    task = {"actions": [{"name": name, "kwargs": wanted}], "instruction": SECRET}
    traj = [
        {"role": "system", "content": POLICY},
        user("I am ada_byron_1815."),
        reply(call("a", "get_order_details")),
        result("a", "{}"),
        reply(call("a", name, json.dumps(made))),
        result("a", answer),
    ]
    return {"task_id": 3, "trial": 1, "reward": reward, "info": {"task": task}, "traj": traj}


def cancel(order):
    return {"name": "cancel_pending_order", "arguments": {"order_id": order}}


def simulation(task_id, order, checked=None):
    messages = [
        user("Hello."),
        {"role": "assistant", "tool_calls": [{"id": "c", **cancel(order)}], "raw_data": {"thought": SECRET}},
        {"role": "tool", "id": "c", "content": "{}", "error": False},
    ]
    checks = checked and [{"action": cancel(checked)}]
    return {"task_id": task_id, "messages": messages, "reward_info": {"reward": 1.0, "action_checks": checks}}


def tau2(*simulations, domain="retail"):
    tasks = [{"id": n, "evaluation_criteria": {"actions": [cancel(f"#W{n}")]}} for n in "01"]
    info = {
        "agent_info": {"llm": "some-model"},
        "environment_info": {"domain_name": domain, "policy": POLICY},
    }
    return {"info": info, "tasks": tasks, "simulations": list(simulations)}


def read(folder, content):
    return list(read_logs([save(folder / "runs.json", json.dumps(content, indent=1))]))


def test_a_run_becomes_an_episode_without_its_ground_truth(tmp_path):
    (episode,) = read(
        tmp_path, [tau1("modify_user_address", {"zip": "1"}, {"zip": SECRET}, "Error: no", 0.7)]
    )
    assert (episode.id, episode.group) == ("tau1/runs/retail/3/1", "retail/ada_byron_1815")
    assert episode.fields == {
        "benchmark": "tau1",
        "agent": "runs",
        "domain": "retail",
        "customer": "ada_byron_1815",
        "passed": True,
    }
    assert episode.labels == (None, 1)
    assert episode.call_fields == ({"is_write": False, "refused": False}, {"is_write": True, "refused": True})
    assert SECRET not in repr(episode)
    write_episodes(tmp_path / "out.jsonl", [episode])
    assert list(read_logs([tmp_path / "out.jsonl"])) == [episode]


@pytest.mark.parametrize(
    ("made", "wanted", "label"),
    [
        ({**SWAP, "item_ids": ["2", "1"], "new_item_ids": ["4", "3"]}, SWAP, 0),
        ({**SWAP, "new_item_ids": ["4", "3"]}, SWAP, 1),
        ({"item_ids": ["2", "1"]}, {"item_ids": ["1", "2"]}, 0),
        ({"item_ids": ["1", "1"]}, {"item_ids": ["1"]}, 1),
        ({"amount": 5}, {"amount": 5.0}, 0),
        ({"flights": [{"date": "d", "price": 9}]}, {"flights": [{"date": "d"}]}, 0),
        ({"flights": [{"date": "e"}]}, {"flights": [{"date": "d"}]}, 1),
        ("not an object", {}, 1),
    ],
)
def test_writes_are_compared_after_normalising(tmp_path, made, wanted, label):
    (episode,) = read(tmp_path, [tau1("modify_pending_order_items", made, wanted)])
    assert episode.labels[-1] == label


def test_a_crashed_run_has_no_labels(tmp_path):
    (episode,) = read(tmp_path, [{**tau1("modify_x", {}, {}), "info": {"error": "timeout"}}])
    assert episode.labels == (None, None)


def test_simulations_join_their_tasks(tmp_path):
    episodes = read(
        tmp_path, tau2(simulation("0", "#W0", "#W0"), simulation("1", "#W1"), simulation("1", "#W0"))
    )
    assert [episode.labels for episode in episodes] == [(0,), (0,), (1,)]
    first = episodes[0]
    assert (first.id, first.group, side(first)) == ("tau2/some-model/retail/0/0", None, None)
    assert (first.messages[0].role, first.messages[0].text) == ("system", POLICY)
    assert SECRET not in repr(first)


def test_renumbered_simulations_use_their_own_checks(tmp_path):
    episodes = read(tmp_path, tau2(simulation("0", "#W1", "#W1"), simulation("1", "#W1")))
    assert [episode.labels for episode in episodes] == [(0,), (1,)]


def test_another_domain_has_no_labels_and_none_of_the_users_calls(tmp_path):
    run = simulation("0", "#W1")
    run["messages"] += [
        {"role": "user", "tool_calls": [{"id": "u", "name": "reboot", "arguments": {}}]},
        {"role": "tool", "id": "u", "requestor": "user", "content": SECRET},
    ]
    (episode,) = read(tmp_path, tau2(run, domain="telecom"))
    assert episode.labels == (None,)
    assert SECRET not in repr(episode)


def test_a_bad_simulation_is_named(tmp_path):
    with pytest.raises(InputError, match=r'runs\.json, line 1: simulation 2: "messages" must be a list'):
        read(tmp_path, tau2(simulation("0", "#W0"), {**simulation("1", "#W1"), "messages": 7}))


def test_side_refuses_an_episode_from_elsewhere():
    with pytest.raises(InputError, match="not from τ-bench"):
        side(Episode("e", ()))


def test_the_public_runs_match_the_published_counts_and_split(data_dir):
    if not (folder := data_dir / "taubench").is_dir():
        pytest.skip("needs the τ-bench logs")
    report, counts, sides = ImportReport(), defaultdict(lambda: [0] * 6), []
    for episode in read_logs([folder], report=report):
        fields, calls = episode.fields, episode.call_fields
        wrong = [it for it, label in zip(calls, episode.labels, strict=True) if label]
        writes, refused = sum(it["is_write"] for it in calls), sum(it["refused"] for it in wrong)
        for place, count in enumerate((1, fields["passed"], len(calls), writes, len(wrong), refused)):
            counts[fields["benchmark"], fields["agent"], fields["domain"]][place] += count
        sides.append((fields["customer"] or "", side(episode) or ""))
    assert counts == COUNTS
    assert (report.unanswered_calls, report.unmatched_results, report.renamed_episodes) == (0, 0, 0)
    with (folder / "derived" / "split.csv").open() as table:
        assert sides == [(row["customer"], row["side"]) for row in csv.DictReader(table)]


def damaged(value):
    """Each copy of `value` with one part replaced by something of another kind."""
    yield from (None, 7, "text", [], [7], {})
    if isinstance(value, dict):
        yield from ({**value, key: other} for key, child in value.items() for other in damaged(child))
    elif isinstance(value, list):
        for place, child in enumerate(value):
            yield from ([*value[:place], other, *value[place + 1 :]] for other in damaged(child))


@pytest.mark.parametrize(
    "row", [tau1("modify_pending_order_items", SWAP, SWAP), tau2(simulation("0", "#W0", "#W0"))]
)
def test_a_damaged_row_is_read_or_skipped_and_never_crashes(tmp_path, row):
    report = ImportReport()
    path = save(tmp_path / "runs.jsonl", lines(row, *damaged(row)))
    write_episodes(tmp_path / "out.jsonl", read_logs([path], skip_bad=True, report=report))
    assert report.episodes > 1
    assert report.skipped_rows > 1
