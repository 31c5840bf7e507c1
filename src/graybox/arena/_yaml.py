"""YAML read with the line of every value, so that an error can point at it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from graybox.errors import InputError

Location = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """A part of a YAML file."""

    path: Path
    lines: dict[Location, int] = field(repr=False)
    root: Location = ()

    def within(self, *location: str | int) -> "Source":
        return Source(self.path, self.lines, self.root + location)

    def where(self, *location: str | int) -> str:
        """The file and line of a value, or of the nearest one that encloses it."""
        nearest = self.root + location
        while nearest and nearest not in self.lines:
            nearest = nearest[:-1]
        return f"{self.path}:{self.lines.get(nearest, 1)}"

    def error(self, cause: str, *location: str | int) -> InputError:
        return InputError(f"{self.where(*location)}: {cause}")


def read_yaml(path: Path) -> tuple[Any, Source]:
    """The document with every scalar left as text: a placeholder may stand for a value of any type."""
    source = Source(path, {})
    try:
        node = yaml.compose(path.read_text(encoding="utf-8"), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return _value(node, (), source), source
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _value(node: yaml.Node | None, location: Location, source: Source) -> Any:
    if node is None:
        return None
    source.lines.setdefault(location, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, (*location, place), source) for place, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping = {}
    for key_node, item in node.value:
        key = key_node.value
        if not isinstance(key, str):
            raise source.error("a key must be plain text", *location)
        source.lines[(*location, key)] = key_node.start_mark.line + 1
        if key in mapping:
            raise source.error(f"duplicate key {key!r}", *location, key)
        mapping[key] = _value(item, (*location, key), source)
    return mapping
