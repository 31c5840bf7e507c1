"""Finding the bundled templates and a user's own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from graybox.arena._proof import find_flaw
from graybox.arena._template import Template, read_template_file
from graybox.errors import InputError

_BUNDLED = Path(__file__).with_name("templates")
_PAIRS_PROVED_ON_LOAD = 2


def load_templates(extra: Sequence[Path] = ()) -> list[Template]:
    """The bundled templates, then those in the given files and folders, each proved by scripted play."""
    templates = read_templates(extra)
    for template in templates:
        if flaw := find_flaw(template, _PAIRS_PROVED_ON_LOAD):
            raise InputError(flaw)
    return templates


def read_templates(extra: Sequence[Path]) -> list[Template]:
    """The same templates, not yet proved."""
    files = {file.resolve(): file for path in (_BUNDLED, *extra) for file in _files(Path(path))}
    by_name: dict[str, Template] = {}
    for file in files.values():
        for template in read_template_file(file):
            first = by_name.setdefault(template.name, template)
            if first is not template:
                cause = f"duplicate name {template.name!r}, first used at {first.source.where()}"
                raise template.source.fault(cause, "name")
    return list(by_name.values())


@cache
def fresh_templates() -> tuple[Template, ...]:
    """A second set, for test sides alone. Only a data set that asks for them plays them."""
    return tuple(read_template_file(Path(__file__).with_name("fresh_templates.yaml")))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("*") if file.suffix in (".yaml", ".yml"))
    if not files:
        raise InputError(f"{path}: holds no .yaml or .yml file")
    return files
