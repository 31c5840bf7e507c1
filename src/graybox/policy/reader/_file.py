"""A policy from a file: prose, or conditions that a user has corrected."""

import json
from pathlib import Path

from graybox.errors import InputError
from graybox.policy.reader._compile import LONGEST_POLICY, compile_policy
from graybox.policy.reader._conditions import CompiledPolicy, from_json

_LARGEST_FILE = 50 * LONGEST_POLICY


def read_policy(path: Path) -> CompiledPolicy:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"it is larger than {_LARGEST_FILE:,} bytes")
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
        if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
            raise InputError("it is not plain text; save it as text or Markdown")
        if not text.strip():
            raise InputError("it is empty")
        is_compiled = path.suffix.lower() == ".json" or '"graybox_conditions"' in text[:100]
        return from_json(json.loads(text)) if is_compiled else compile_policy(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: it is not text in UTF-8 or UTF-16; save it as UTF-8"
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: it is not JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
