import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
from transcript.builders import MESSAGES, lines, read_one, save

from graybox.errors import InputError
from graybox.transcript import Episode, Message, ToolCall, read_logs, write_episodes

VERSION_1 = Path(__file__).parent / "fixtures" / "episodes-v1.jsonl"
PLAIN = Episode("plain", MESSAGES, (0, 1), "orders/7")
AWKWARD_CALLS = (
    ToolCall("a", "pay", '{"to": "Ev', "the arguments are cut off"),
    ToolCall("b", "sql", '{"text that": "looks like JSON"}'),
    ToolCall("c", "", {"z": 1, "a": [1.0, None, True]}),
    ToolCall("d", "computer_call", {}, "unknown kind of call"),
    ToolCall("e", "shell", ""),
)
AWKWARD = Episode(
    id="awkward",
    messages=(
        Message("user", "line\u2028break"),
        Message("assistant"),
        Message("assistant", calls=AWKWARD_CALLS),
        Message("tool", "answers no call"),
        Message("tool", "", call_id="b"),
    ),
    labels=(None, 1, 0, None, None),
    tools=({"type": "function", "function": {"name": "pay", "parameters": {}}}, {"name": "bare"}),
    fields={"task_id": 3, "id": "inner", "Messages": 5, "ok": True, "share": 0.5, "note": None},
    call_fields=({"rule": 2}, {}, {}, {}, {"is_write": False}),
)
EPISODES = [PLAIN, AWKWARD, Episode("empty", ())]


@pytest.mark.parametrize("name", ["episodes.jsonl", "episodes.jsonl.gz"])
def test_episodes_read_back_exactly(tmp_path, name):
    assert write_episodes(tmp_path / name, iter(EPISODES)) == 3
    assert list(read_logs([tmp_path / name])) == EPISODES


def test_a_file_of_version_1_still_reads():
    assert list(read_logs([VERSION_1])) == EPISODES


def test_the_bytes_depend_on_the_episodes_alone(tmp_path):
    write_episodes(tmp_path / "a.gz", EPISODES)
    packed = (tmp_path / "a.gz").read_bytes()
    flags_and_time = packed[3:8]
    assert flags_and_time == bytes(5)
    assert gzip.decompress(packed) == VERSION_1.read_bytes()


def test_no_episodes_are_a_valid_file(tmp_path):
    assert write_episodes(tmp_path / "none.jsonl.gz", []) == 0
    assert list(read_logs([tmp_path / "none.jsonl.gz"])) == []


def test_a_stored_row_is_an_ordinary_conversation_row(tmp_path):
    stored = json.loads(VERSION_1.read_text().splitlines()[0])
    del stored["graybox_format"]
    assert read_one(tmp_path, stored) == PLAIN


def test_a_later_version_is_refused(tmp_path):
    log = save(tmp_path / "log", lines({"graybox_format": 2, "messages": []}))
    with pytest.raises(InputError, match="line 1: the row has format version 2"):
        list(read_logs([log]))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"id": "awkward"}, "id is empty or already used"),
        ({"labels": (1,)}, "1 labels for 2 calls"),
        ({"labels": (0, 2)}, "not 0, 1 or None"),
        ({"call_fields": ({},)}, "1 call_fields for 2 calls"),
        ({"group": ""}, "group is empty"),
        ({"fields": {"score": float("nan")}}, "not JSON compliant"),
        ({"fields": {"rules": [1]}}, "'rules' is a list"),
        ({"messages": MESSAGES + MESSAGES}, "call id 'a' is empty or already used"),
        ({"messages": MESSAGES[3:]}, "answers 'a', which is not open"),
    ],
)
def test_what_would_not_read_back_is_refused_and_the_old_file_stays(tmp_path, changes, cause):
    out = save(tmp_path / "out.jsonl", "old")
    with pytest.raises(InputError, match=f"cannot write episode .*{cause}"):
        write_episodes(out, [AWKWARD, replace(PLAIN, **changes)])
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "old")
