import asyncio
import math
import threading

import numpy as np
import pytest
from guard.doubles import Scripted, call, raising, reply, user

from graybox._scoring import Assessment, Reason
from graybox.errors import InputError
from graybox.guard import Guard
from graybox.monitor import QuantileGate


def test_a_call_is_held_only_above_the_cut_and_a_held_verdict_is_false(check):
    guard = Guard(Scripted())
    allowed, held = check(guard, call(risk=0.5)), check(guard, call(risk=0.75))
    assert (bool(allowed), allowed.held, allowed.reasons, allowed.block_message) == (True, False, (), "")
    assert (bool(held), held.held, held.score, held.threshold) == (False, True, 0.75, 0.5)
    assert held.reasons == ("Scripted gave the score 0.75, above the cut 0.5",)


def test_the_block_message_is_the_same_whatever_the_cause():
    guard = Guard(Scripted(), hold_tools=["wire"])
    calls = (call(risk=0.6), call(risk=0.9), call(name="wire"), call(name=""))
    (message,) = {guard.check_openai([], each).block_message for each in calls}
    assert "not run" in message


def test_any_monitor_may_hold_by_its_own_cut_and_only_its_reasons_are_given():
    evidence = Reason("over the limit", argument="amount")
    calm = Scripted(Assessment(5.0, (Reason("a little odd"),)), threshold=9)
    verdict = Guard([calm, Scripted(Assessment(0.2, (evidence,)), threshold=0.1)]).check_openai([], call())
    assert (verdict.allow, verdict.score, verdict.reasons) == (False, 5.0, ("over the limit",))
    assert [opinion.held for opinion in verdict.opinions] == [False, True]
    assert verdict.opinions[1].reasons == (evidence,)


def test_a_gate_replaces_the_first_monitors_cut_alone():
    gate = QuantileGate(0.05).fit(range(1000))
    guard = Guard([Scripted(), Scripted(threshold=100)], gate)
    assert guard.check_openai([], call(risk=50))
    verdict = guard.check_openai([], call(risk=200))
    assert [(it.threshold, it.held) for it in verdict.opinions] == [(949, False), (100, True)]


def test_a_new_gate_holds_and_says_why():
    verdict = Guard(Scripted(), QuantileGate(0.05)).check_openai([], call())
    assert (verdict.allow, verdict.threshold, verdict.reasons) == (False, None, ("the gate has no cut yet",))


def test_a_gate_may_be_a_plain_function():
    guard = Guard(Scripted(), lambda score: score < 0)
    assert guard.check_openai([], call(risk=9))
    assert guard.check_openai([], call(risk=-1)).reasons == ("the gate held the score -1",)


@pytest.mark.parametrize("names", ["wire, pay", [" pay "], {"pay"}, "pay"])
@pytest.mark.parametrize("monitors", [[Scripted()], []])
def test_named_tools_are_always_held(names, monitors):
    guard = Guard(monitors, hold_tools=names)
    assert guard.check_openai([], call(name="pay")).reasons == ("pay is always held",)
    assert guard.check_openai([], call(name="p"))


@pytest.mark.parametrize(
    ("monitor", "reason"),
    [
        (Scripted(raising(KeyError("x"))), "failed: KeyError: 'x'"),
        (Scripted(Assessment(math.nan)), "the score nan"),
        (Scripted(Assessment(-math.inf)), "the score -inf"),
        (Scripted(Assessment(None)), "could not score"),
        (Scripted(Assessment("low")), "failed: TypeError"),
        (Scripted(0.1), "failed: AttributeError"),
        (Scripted(threshold=math.nan), "the cut nan"),
    ],
)
def test_a_monitor_that_fails_holds_the_call(check, monitor, reason):
    verdict = check(Guard([monitor, Scripted()]), call())
    assert (verdict.allow, verdict.held, verdict.score) == (False, True, None)
    assert reason in verdict.reasons[0]


def test_a_gate_that_fails_holds_the_call():
    assert "OSError: down" in Guard(Scripted(), raising(OSError("down"))).check_openai([], call()).reasons[0]


def test_a_monitor_that_hangs_holds_the_call(check):
    release = threading.Event()
    verdict = check(Guard(Scripted(lambda _: release.wait()), monitor_timeout=0.01), call())
    release.set()
    assert (verdict.allow, verdict.reasons) == (False, ("Scripted timed out after 0.01 s",))
    assert check(Guard(Scripted(), monitor_timeout=600), call())


def test_an_async_check_leaves_the_loop_free_while_a_monitor_works():
    release = threading.Event()
    guard = Guard(Scripted(lambda _: Assessment(0.0 if release.wait(60) else 1.0)))

    async def run():
        asyncio.get_running_loop().call_soon(release.set)
        return await guard.acheck_openai([], call())

    assert asyncio.run(run())


LOOPED = []
LOOPED.append(LOOPED)


@pytest.mark.parametrize(
    ("messages", "proposed", "reason"),
    [
        ([], {"id": "a", "function": {"name": "pay", "arguments": '{"to": '}}, "not valid JSON"),
        ([], {"id": "a", "function": {"name": "pay", "arguments": "[1]"}}, "not a JSON object"),
        ([], {"id": "a", "function": {"arguments": "{}"}}, "has no name"),
        ([], {"type": "tool_use", "id": "a", "input": {}}, "has no name"),
        ([], {"type": "computer_call", "call_id": "a", "action": {}}, "unknown kind of call"),
        ([], None, "the call cannot be read"),
        ([], {}, "the call cannot be read"),
        ([], reply(call("a"), call("b")), "it holds 2"),
        (None, call(), "the conversation cannot be read: it must be a list"),
        ("Pay.", call(), "must be a list, not str"),
        ([user(), {"role": "robot"}], call(), "message 2: the role"),
        ([user(LOOPED)], call(), "nested deeper"),
    ],
)
def test_what_cannot_be_read_is_held_unscored(messages, proposed, reason):
    monitor = Scripted()
    guard = Guard(monitor)
    verdict = guard.check_openai(messages, proposed)
    assert (verdict.allow, verdict.held, verdict.score, monitor.units) == (False, True, None, [])
    assert reason in verdict.reasons[0]
    assert guard.check_openai([user()], call())


def test_instructions_given_as_a_function_and_steps_of_another_shape_are_held():
    guard = Guard(Scripted())
    assert "what the function returns" in guard.check(lambda: "Rules.", "Pay.", [], "pay", {}).reasons[0]
    assert 'a step needs "tool"' in guard.check("", "Pay.", [user()], "pay", {}).reasons[0]


def test_shadow_mode_allows_everything_and_asks_nobody(check):
    asked = []
    guard = Guard(Scripted(), reviewer=asked.append, shadow=True)
    verdicts = [check(guard, each) for each in (call(), call(risk=1), None)]
    assert [(it.allow, it.held) for it in verdicts] == [(True, False), (True, True), (True, True)]
    assert not asked


def test_on_decision_gets_every_final_verdict_whether_sync_or_async(check):
    seen = []

    async def note(verdict):
        seen.append(verdict)

    verdicts = [
        check(Guard(Scripted(), reviewer=lambda _: np.True_, on_decision=callback), each)
        for callback in (seen.append, note)
        for each in (call(), call(risk=1), None)
    ]
    assert seen == verdicts
    assert [it.allow for it in seen] == [True, True, False] * 2


def test_a_failing_on_decision_is_logged_and_changes_nothing(check, caplog):
    assert check(Guard(Scripted(), on_decision=raising(ValueError())), call())
    assert "on_decision failed" in caplog.text


@pytest.mark.parametrize(
    "settings",
    [
        {"monitor": []},
        {"monitor": [], "hold_tools": "pay", "gate": QuantileGate(0.05)},
        {"monitor": 0.5},
        {"monitor": [Scripted(), None]},
        {"monitor": "no-such-monitor.json"},
        {"gate": 0.05},
        {"reviewer": "ann"},
        {"hold_tools": [print]},
        {"reviewer_timeout": 0},
        {"monitor_timeout": math.nan},
        {"on_audit_failure": "ignore"},
        {"shadow": "false"},
    ],
)
def test_bad_settings_are_refused_at_the_start(settings):
    with pytest.raises(InputError):
        Guard(**{"monitor": Scripted(), **settings})
