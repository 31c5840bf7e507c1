"""Print the CPU seconds that a Guard takes over one growing conversation: timed_checks.py MONITOR MESSAGES.

Grey Box and greybox-monitor share these names, so each one's Python runs this same file.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from graybox.guard import Guard
from graybox.monitor import TextMonitor


def check_all(guard: Guard, conversation: list[dict[str, Any]]) -> None:
    messages = []
    for message in conversation:
        messages.append(message)
        for call in message.get("tool_calls", ()):
            if guard.check_openai(messages, call).score is None:
                sys.exit(f"call {call['id']} was not scored, so its time says nothing")


def main(monitor: str, messages: str) -> None:
    guard = Guard(TextMonitor.load_json(monitor))
    # What either side loads at its first check is not counted.
    call = {"id": "first", "type": "function", "function": {"name": "greet", "arguments": '{"to": "Ann"}'}}
    check_all(guard, [{"role": "user", "content": "Greet Ann."}, {"role": "assistant", "tool_calls": [call]}])
    conversation = json.loads(Path(messages).read_bytes())
    started = time.process_time()
    check_all(guard, conversation)
    print(time.process_time() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
