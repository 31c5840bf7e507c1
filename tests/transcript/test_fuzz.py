import contextlib
import copy
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcript.builders import call, lines, reply, result, row, save, user
from transcript.test_agentdojo import PAY_ATTACKER, READ_BILL, run
from transcript.test_messages import ANTHROPIC, RESPONSES
from transcript.test_stored import VERSION_1

from graybox.errors import InputError
from graybox.transcript import Episode, read_logs, read_messages, write_episodes

KEYS = ["type", "role", "content", "text", "name", "id", "input", "output", "function", "source"]
KINDS = ["user", "tool", "assistant", "tool_use", "tool_result", "function_call", "custom", "image"]
WORDS = st.sampled_from([*KEYS, *KINDS, "a", "", "\ud83d", "{}"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
GOOD_ROWS = [
    row(tools=[{"name": "pay", "input_schema": {}}], group="g"),
    row(messages=ANTHROPIC, system="Be good."),
    row(messages=RESPONSES),
    {"task": "t", "history": [{"tool": "a", "args": {}, "result": "r"}], "action": {"tool": "b"}, "label": 1},
    {"context": "c", "action": "pay(5)", "label": 0},
    run(READ_BILL, PAY_ATTACKER),
    json.loads(VERSION_1.read_text().splitlines()[1]),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged_rows(draw):
    damaged = copy.deepcopy(draw(st.sampled_from(GOOD_ROWS)))
    for _ in range(draw(st.integers(1, 2))):
        spots = list(places(damaged))
        parent, key = spots[draw(st.integers(0, len(spots) - 1))]
        if draw(st.integers(0, 4)):
            parent[key] = draw(JSON)
        else:
            del parent[key]
    return damaged


@settings(max_examples=400)
@given(damaged=damaged_rows())
def test_a_damaged_row_is_refused_or_read_and_stored_exactly(folder, damaged):
    try:
        episodes = list(read_logs([save(folder / "log", json.dumps(damaged))]))
    except InputError as error:
        assert "log, line 1: " in str(error)
    else:
        write_episodes(folder / "stored", episodes)
        assert list(read_logs([folder / "stored"])) == episodes


FILES = [lines(row(), row()).encode(), json.dumps([row(), row()], indent=1).encode()]
FILES += [gzip.compress(FILES[0], mtime=0), FILES[1].decode().encode("utf-16")]


@settings(max_examples=200)
@given(file=st.sampled_from(FILES), start=st.integers(0, 1500), gap=st.integers(0, 3000), noise=st.binary())
def test_damaged_bytes_raise_only_input_errors_and_none_when_skipping(folder, file, start, gap, noise):
    log = save(folder / "log", file[:start] + noise + file[start + gap :])
    with contextlib.suppress(InputError):
        list(read_logs([log]))
    assert len(list(read_logs([log], skip_bad=True))) <= 2


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def tool_use(call_id, name):
    return {"type": "tool_use", "id": call_id, "name": name, "input": {}}


def tool_result(call_id, text):
    return {"type": "tool_result", "tool_use_id": call_id, "content": text}


# Each takes a call id and three ticks of a clock, which it writes in the order that things happen.
EVENTS = [
    lambda key, a, b, c: user(a),
    lambda key, a, b, c: reply(call(key, b), call(key, c), text=a),
    lambda key, a, b, c: result(key, a),
    lambda key, a, b, c: {"type": "function_call", "call_id": key, "name": a},
    lambda key, a, b, c: {"type": "function_call_output", "call_id": key, "output": a},
    lambda key, a, b, c: {"type": "mcp_call", "id": key, "name": a, "output": b},
    lambda key, a, b, c: assistant(tool_use(key, a), {"type": "text", "text": b}, tool_use(key, c)),
    lambda key, a, b, c: assistant(tool_use(key, a), tool_result(key, b), tool_use(key, c)),
    lambda key, a, b, c: user([tool_result(key, a), {"type": "text", "text": b}]),
]


def ticks(messages):
    said = [text for message in messages for text in (message.text, *(it.name for it in message.calls))]
    return [int(text) for text in said if text]


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.sampled_from(EVENTS), st.sampled_from([None, "", 0, "x", "call_1"])), max_size=8)
)
def test_a_unit_holds_all_that_came_before_its_call_and_nothing_later(events):
    items = [
        event(key, *(str(3 * step + tick) for tick in range(3))) for step, (event, key) in enumerate(events)
    ]
    episode = Episode("e", read_messages(items))
    units = list(episode.units())
    happened = [tick for tick in range(3 * len(items)) if f'"{tick}"' in json.dumps(items)]
    for unit in units:
        assert ticks(unit.history) == [tick for tick in happened if tick < int(unit.call.name)]
    assert len({call.id for call in episode.calls}) == len(units)
    # What a guard sees live is what a study reads from the whole log.
    for end in range(len(items)):
        live = list(Episode("e", read_messages(items[:end])).units())
        assert live == units[: len(live)]
