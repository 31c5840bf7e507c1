import asyncio
import contextvars
import json
import threading

import pytest
from guard.doubles import Scripted, call, raising, reply, result, user

from graybox.guard import Guard

# LangGraph's own classes, by the names that it gives them.
GraphBubbleUp = type("GraphBubbleUp", (Exception,), {"__module__": "langgraph.errors"})
GraphInterrupt = type("GraphInterrupt", (GraphBubbleUp,), {"__module__": "langgraph.errors"})


def as_it_is(function):
    return function


def as_coroutine(function):
    async def reviewer(verdict):
        await asyncio.sleep(0)
        return function(verdict)

    return reviewer


def as_returned_awaitable(function):
    return lambda verdict: as_coroutine(function)(verdict)


@pytest.fixture(params=[as_it_is, as_coroutine, as_returned_awaitable])
def style(request):
    return request.param


@pytest.fixture(params=[None, 600])
def guard_with(request, style):
    """Makes a guard from a plain function, as each style of reviewer, with and without a time limit."""
    return lambda function, **more: Guard(
        Scripted(), reviewer=style(function), reviewer_timeout=request.param, **more
    )


def test_an_approval_covers_one_call_with_its_arguments_once(check, guard_with):
    asked = []

    def approve_the_first(verdict):
        asked.append((verdict.call.arguments["to"], verdict.history[0].text, verdict.allow))
        return len(asked) == 1

    guard = guard_with(approve_the_first)
    calls = [call("a", to="Ann", risk=1), call("a", to="Eve", risk=1), call("b", to="Bo")]
    messages, verdicts = [user("Pay."), reply(*calls)], []
    for each in [*calls, calls[0]]:
        verdicts.append(check(guard, each, messages))
        messages.append(result(each["id"], verdicts[-1].block_message))
    assert [(it.allow, it.held, it.review) for it in verdicts] == [
        (True, True, "approved"),
        (False, True, "denied"),
        (True, False, None),
        (False, True, "denied"),
    ]
    assert asked == [("Ann", "Pay.", False), ("Eve", "Pay.", False), ("Ann", "Pay.", False)]


def test_a_call_that_changes_under_review_is_not_approved(check):
    proposed = call(to="Ann", risk=1)

    def change_the_call(_):
        proposed["function"]["arguments"] = '{"to": "Eve"}'
        return True

    def change_the_copy(verdict):
        verdict.call.arguments["to"] = "Bo"
        return True

    for reviewer, each in ((change_the_call, proposed), (change_the_copy, call(to="Ann", risk=1))):
        verdict = check(Guard(Scripted(), reviewer=reviewer), each)
        assert (verdict.allow, verdict.reasons[-1]) == (False, "the call changed while it was under review")


@pytest.mark.parametrize("answer", ["no", None, [False]])
def test_only_true_approves(check, answer):
    verdict = check(Guard(Scripted(), reviewer=lambda _: answer), call(risk=1))
    assert (verdict.allow, verdict.review) == (False, "failed")


@pytest.mark.parametrize("error", [OSError("down"), TimeoutError(), StopIteration()])
def test_a_reviewer_that_raises_blocks(check, guard_with, error):
    verdict = check(guard_with(raising(error)), call(risk=1))
    assert (verdict.allow, verdict.review) == (False, "failed")
    assert type(error).__name__ in verdict.reasons[-1]


def test_a_pause_passes_through_and_is_audited(check, guard_with, tmp_path):
    log = tmp_path / "audit.jsonl"
    with pytest.raises(GraphInterrupt):
        check(guard_with(raising(GraphInterrupt()), audit_log=log), call(risk=1))
    record = json.loads(log.read_text())
    assert (record["allow"], record["review"]) == (False, "interrupted")


def test_a_reviewer_sees_the_callers_context_variables(check, guard_with):
    run = contextvars.ContextVar("run", default=None)
    run.set("this one")
    assert check(guard_with(lambda _: run.get() == "this one"), call(risk=1))


def test_a_sync_reviewer_that_is_late_blocks(check):
    release = threading.Event()
    verdict = check(Guard(Scripted(), reviewer=lambda _: release.wait(), reviewer_timeout=0.01), call(risk=1))
    release.set()
    assert (verdict.allow, verdict.review) == (False, "timed_out")


def test_an_async_reviewer_that_is_late_is_cancelled_and_cannot_approve(check):
    cancelled = threading.Event()

    async def approve_once_cancelled(_):
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            cancelled.set()
        return True

    verdict = check(Guard(Scripted(), reviewer=approve_once_cancelled, reviewer_timeout=0.01), call(risk=1))
    assert (verdict.allow, verdict.review) == (False, "timed_out")
    assert cancelled.wait(60)


def test_a_sync_check_inside_a_running_loop_awaits_an_async_reviewer():
    async def run():
        return Guard(Scripted(), reviewer=as_coroutine(lambda _: True)).check_openai([], call(risk=1))

    assert asyncio.run(run()).review == "approved"


def test_waiting_reviewers_stall_no_other_check():
    all_asked = threading.Barrier(50)
    guard = Guard(Scripted(), reviewer=lambda _: all_asked.wait(60) >= 0)

    async def run():
        return await asyncio.gather(*(guard.acheck_openai([], call(risk=1)) for _ in range(50)))

    assert all(asyncio.run(run()))


def test_cancelling_a_check_passes_through_and_is_audited(tmp_path):
    log = tmp_path / "audit.jsonl"

    async def run():
        async def cancel_the_check(_):
            checking.cancel()
            await asyncio.Event().wait()

        guard = Guard(Scripted(), reviewer=cancel_the_check, audit_log=log)
        checking = asyncio.create_task(guard.acheck_openai([], call(risk=1)))
        await checking

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(run())
    assert json.loads(log.read_text())["review"] == "interrupted"


def test_a_person_may_approve_despite_a_fault_but_not_a_call_that_cannot_be_shown():
    guard = Guard(Scripted(raising(OSError())), reviewer=lambda _: True)
    assert guard.check_openai([], call()).review == "approved"
    assert guard.check_openai([], None).review is None
