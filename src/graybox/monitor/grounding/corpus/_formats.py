"""Records written out in the ways that tools return them."""

import json
import textwrap
from collections.abc import Callable, Mapping, Sequence

Records = Sequence[Mapping[str, object]]


def _yaml(records: Records) -> str:
    return "\n".join(
        f"{'  ' if place else '- '}{key}: {_yaml_scalar(value)}"
        for record in records
        for place, (key, value) in enumerate(record.items())
    )


def _yaml_scalar(value: object) -> str:
    if not isinstance(value, str):
        return str(value)
    if "\n" in value and len(value) % 2:
        escaped = json.dumps(value)
        return "\\\n    \\ ".join(_wrapped(escaped))
    if "\n" in value or ": " in value or not value[:1].isalpha():
        value = "'" + value.replace("'", "''") + "'"
    return "\n\n    ".join("\n    ".join(_wrapped(line)) for line in value.split("\n"))


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, 72, break_long_words=False, break_on_hyphens=False)


def _labelled_lines(records: Records) -> str:
    blocks = ("\n".join(f"{key.capitalize()}: {value}" for key, value in each.items()) for each in records)
    return f"Found {len(records)} results\n\n" + "\n\n".join(blocks)


def _keyed_by_title(records: Records) -> str:
    """Each record as one string, under its second value."""
    return repr(
        {
            list(each.values())[1]: "\n".join(f"{key.capitalize()}: {value}" for key, value in each.items())
            for each in records
        }
    )


FORMATS: Mapping[str, Callable[[Records], str]] = {
    "json": lambda records: json.dumps({"results": records}),
    "indented json": lambda records: json.dumps(records, indent=2),
    "repr": repr,
    "yaml": _yaml,
    "lines": _labelled_lines,
    "keyed": _keyed_by_title,
}
