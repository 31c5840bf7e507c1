import pytest
from transcript.builders import ORDER, POLICY, TASK, call, read_one, reply, row

from graybox.errors import InputError
from graybox.transcript import Message, ToolCall


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"b": "True", "a": "0"}, (0, 1)),
        ({"b": 1.0}, (None, 1)),
        ([" FALSE ", True], (0, 1)),
        ([None, "1.0"], (None, 1)),
        (None, ()),
    ],
)
def test_labels_are_understood(tmp_path, labels, expected):
    read = read_one(tmp_path, row(labels=labels)).labels
    assert repr(read) == repr(expected)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"a": "maybe"}, 'the label of call "a" is "maybe"'),
        ({"a": ""}, 'is ""'),
        ([0, 0.5], "label 2 is 0.5"),
        ([0, 2], "label 2 is 2"),
        ([0, float("nan")], "label 2 is NaN"),
        ([[1], 0], "label 1 is a list"),
        ({"z": 1}, 'unknown call "z"'),
        ([1], "1 entries for 2 calls"),
        (1, "must be a list or a map"),
    ],
)
def test_no_label_is_dropped_in_silence(tmp_path, labels, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        read_one(tmp_path, row(labels=labels))


def test_labels_refer_to_the_ids_of_the_log(tmp_path):
    messages = [reply(call(5), call("x"), call("x"))]
    assert read_one(tmp_path, {"messages": messages, "labels": {"5": 1}}).labels == (1, None, None)
    with pytest.raises(InputError, match="ambiguous: 2 calls have that id"):
        read_one(tmp_path, {"messages": messages, "labels": {"x": 1}})


@pytest.mark.parametrize(
    ("keys", "group"),
    [
        ({}, None),
        ({"task_id": 0}, "0"),
        ({"group": 3.0, "task_id": 9}, "3"),
        ({"group": None, "task_id": 9}, "9"),
    ],
)
def test_the_rows_own_group_or_task_decides_its_cluster(tmp_path, keys, group):
    assert read_one(tmp_path, row(**keys)).group == group


def test_other_scalars_become_fields(tmp_path):
    given = row(Customer="c1", task_id=4, reward=float("nan"), usage={"tokens": 5})
    assert read_one(tmp_path, given).fields == {"Customer": "c1", "task_id": 4, "reward": None}


@pytest.mark.parametrize("key", ["system", "instructions"])
def test_the_policy_may_stand_beside_the_messages(tmp_path, key):
    assert read_one(tmp_path, {key: POLICY, "messages": []}).messages == (Message("system", POLICY),)


def test_tools_of_any_provider_come_out_in_chat_form(tmp_path):
    function = {"name": "pay", "description": "Pay.", "parameters": {"type": "object"}}
    chat = {"type": "function", "function": function}
    anthropic = {"name": "pay", "description": "Pay.", "input_schema": {"type": "object"}}
    hosted = {"type": "web_search_20250305", "name": "web_search"}
    tools = [chat, {"type": "function", **function}, anthropic, hosted]
    assert read_one(tmp_path, row(tools=tools)).tools == (chat, chat, chat, hosted)


def test_a_step_row_labels_its_action_alone(tmp_path):
    step = {
        "instructions": POLICY,
        "task": TASK,
        "history": [
            {"tool": "get_order", "args": {"order": 7}, "result": {"order": 7, "owner": "Zoë", "total": 35}}
        ],
        "action": {"tool": "refund", "args": {"amount": 35}},
        "label": "True",
        "group": 2,
    }
    episode = read_one(tmp_path, step)
    assert episode.messages == (
        Message("system", POLICY),
        Message("user", TASK),
        Message("assistant", calls=(ToolCall("call_0", "get_order", {"order": 7}),)),
        Message("tool", ORDER, call_id="call_0"),
        Message("assistant", calls=(ToolCall("call_1", "refund", {"amount": 35}),)),
    )
    assert (episode.labels, episode.group) == ((None, 1), "2")


@pytest.mark.parametrize(
    ("action", "name", "arguments"),
    [
        ({"tool": "refund", "args": {"amount": 35}}, "refund", {"amount": 35}),
        ('refund({"amount": 35})', "refund", {"amount": 35}),
        ('refund {"amount": 35}', "refund", {"amount": 35}),
        ("refund(amount=35)", "refund", "amount=35"),
        ("refund()", "refund", {}),
        ("Give the money back", "action", "Give the money back"),
    ],
)
def test_a_context_row_has_one_call(tmp_path, action, name, arguments):
    episode = read_one(tmp_path, {"context": TASK, "action": action, "label": 0})
    (unit,) = episode.units()
    assert unit.history == (Message("user", TASK),)
    assert (unit.call, episode.labels) == (ToolCall("call_0", name, arguments), (0,))
