"""Waiting for a user's function, sync or async, from sync or async code, for a limited time."""

import asyncio
import contextvars
import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import Any


class Late(Exception):
    """No answer in time. Unlike TimeoutError, the function itself cannot have raised it."""


def wait_for(function: Callable[[], Any], seconds: float | None) -> Any:
    """The function's answer, awaited if need be. Without a limit, a sync function runs on this thread."""
    started = time.monotonic()
    answer = function() if seconds is None else _result(_in_thread(function), seconds)
    if not inspect.isawaitable(answer):
        return answer
    left = _left(started, seconds)
    # On a loop of its own, since this thread may be in the middle of another.
    return _result(_in_thread(lambda: asyncio.run(_awaited(answer, left))), left)


async def await_for(function: Callable[[], Any], seconds: float | None, *, is_async: bool) -> Any:
    """The same without stalling the loop. An async function runs on the caller's loop."""
    started = time.monotonic()
    answer = function() if is_async else await _awaited(asyncio.wrap_future(_in_thread(function)), seconds)
    return await _awaited(answer, _left(started, seconds)) if inspect.isawaitable(answer) else answer


def _left(started: float, seconds: float | None) -> float | None:
    return None if seconds is None else max(0.0, seconds - (time.monotonic() - started))


async def _awaited(awaitable: Awaitable[Any], seconds: float | None) -> Any:
    started = time.monotonic()
    task = asyncio.ensure_future(awaitable)
    try:
        await asyncio.wait([task], timeout=seconds)
        # A coroutine that blocks the loop can finish past its time, before the timer gets a turn.
        if not task.done() or _left(started, seconds) == 0:
            raise Late
        if task.cancelled():
            raise RuntimeError("it was cancelled")
        return task.result()
    finally:
        task.cancel()


def _result(future: Future[Any], seconds: float | None) -> Any:
    if not wait([future], seconds).done:
        raise Late
    return future.result()


def _in_thread(function: Callable[[], Any]) -> Future[Any]:
    """A daemon thread, not a pool's: one that never returns must not starve later checks or block exit."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function())
        except StopIteration:
            # An asyncio future refuses this one exception, and would then wait for ever.
            future.set_exception(RuntimeError("it raised StopIteration"))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future
