"""The proxy as an agent's child process: one session, over standard input and output."""

import asyncio
import logging
import os
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

from graybox._terminal import printable
from graybox.errors import CheckFailed
from graybox.proxy._limits import Lines, Oversized
from graybox.proxy._messages import Message, Unreadable, from_agent
from graybox.proxy._relay import Relay, Settings

_Line = bytes | Oversized

_STDIN, _STDOUT = 0, 1
_SECONDS_TO_FLUSH = 10.0

_log = logging.getLogger("graybox.proxy")


def serve_stdio(settings: Settings) -> None:
    """Relay until the agent leaves. If the server goes first, raise CheckFailed."""
    outgoing: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
    with suppress(AttributeError, OSError):  # Windows has no such mode before Python 3.12.
        os.set_blocking(_STDIN, True)
        os.set_blocking(_STDOUT, True)
    # Threads, as an event loop can wait on neither a file nor a Windows pipe.
    writer = threading.Thread(target=_write_all, args=(outgoing,), daemon=True)
    writer.start()
    try:
        asyncio.run(_relay(settings, outgoing.put))
    finally:
        outgoing.put(None)
        writer.join(_SECONDS_TO_FLUSH)


async def _relay(settings: Settings, deliver: Callable[[Message], None]) -> None:
    loop, session = asyncio.get_running_loop(), Relay(settings, deliver)
    lines: asyncio.Queue[_Line | None] = asyncio.Queue()
    threading.Thread(target=_read_all, args=(loop, lines), daemon=True).start()
    serving = asyncio.create_task(session.run())
    listening = asyncio.create_task(_listen(session, lines, deliver))
    with suppress(NotImplementedError):
        loop.add_signal_handler(signal.SIGTERM, listening.cancel)
    try:
        await asyncio.wait([serving, listening], return_when=asyncio.FIRST_COMPLETED)
    finally:
        listening.cancel()
        session.abandon()
        serving.cancel()
        await asyncio.wait([serving, listening])
        # The loop closes its wake-up pipe before it drops its handlers, so a late signal would fail.
        with suppress(NotImplementedError):
            loop.remove_signal_handler(signal.SIGTERM)
    if not serving.cancelled():
        raise CheckFailed(serving.result())
    if not listening.cancelled():
        listening.result()


async def _listen(
    session: Relay, lines: asyncio.Queue[_Line | None], deliver: Callable[[Message], None]
) -> None:
    while (line := await lines.get()) is not None:
        try:
            for message in from_agent(line):
                session.from_agent(message)
        except Unreadable as fault:
            _log.warning("a message from the agent was refused: %s", printable(fault))
            deliver(fault.answer)
    await session.finish()


def _read_all(loop: asyncio.AbstractEventLoop, incoming: asyncio.Queue[_Line | None]) -> None:
    lines = Lines()
    with suppress(RuntimeError):  # The loop has closed.
        with suppress(OSError):
            while chunk := os.read(_STDIN, 2**16):
                for line in lines.feed(chunk):
                    loop.call_soon_threadsafe(incoming.put_nowait, line)
        for last in (*lines.feed(b"\n"), None):
            loop.call_soon_threadsafe(incoming.put_nowait, last)


def _write_all(outgoing: queue.SimpleQueue[Message | None]) -> None:
    with suppress(OSError):  # The agent has gone, and its end of the input tells the session so.
        while (message := outgoing.get()) is not None:
            left = memoryview(message.raw + b"\n")
            while left:
                left = left[os.write(_STDOUT, left) :]
