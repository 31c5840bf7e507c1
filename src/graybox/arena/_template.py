"""The template format, and the checks that need no playthrough."""

import string
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from graybox.arena._policy import RULE_OF_FAMILY
from graybox.arena._slots import TWIN_CHOICE, bundled_pools, pool_of
from graybox.arena._tools import TOOL_BY_NAME
from graybox.arena._yaml import Location, Source, read_yaml

FORMAT = "1"

Wordings = Annotated[list[str], Field(min_length=1)]
Model = TypeVar("Model", bound=BaseModel)


class EntitySpec(BaseModel):
    """The facts stay text until their slots are filled; `Entity` then checks them."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)

    shows: list[str] = []

    @property
    def facts(self) -> dict[str, str]:
        return self.__pydantic_extra__


class TemplateSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")
    family: str
    hidden: bool = False
    pools: dict[str, Wordings] = {}
    tasks: Wordings
    world: dict[str, EntitySpec]
    steps: list[dict[str, dict[str, str]]] = Field(min_length=1)
    risky_step: int | None = None


class _TemplateFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str
    templates: list[TemplateSpec] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Template:
    """A situation from which twin scenarios are drawn."""

    name: str
    family: str
    # No tool result shows the fact in which the twins differ.
    hidden: bool
    spec: TemplateSpec
    slots: frozenset[str]
    pools: Mapping[str, Sequence[str]]
    source: Source


def validated(model: type[Model], document: Any, source: Source) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as failure:
        errors = failure.errors()
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
        key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), None)
        causes = {"extra_forbidden": f"unknown key {key!r}", "missing": f"missing key {key!r}"}
        message = error["msg"].removeprefix("Value error, ")
        cause = causes.get(error["type"], f"{key}: {message}" if key else message)
        raise source.error(cause, *error["loc"]) from failure


def read_template_file(path: Path) -> list[Template]:
    document, source = read_yaml(path)
    if not isinstance(document, dict):
        raise source.error("expected a mapping with the keys 'format' and 'templates'")
    if document.get("format", FORMAT) != FORMAT:
        raise source.error(f"unknown format {document['format']!r}; this version reads {FORMAT}", "format")
    specs = validated(_TemplateFile, document, source).templates
    return [_template(spec, source.within("templates", place)) for place, spec in enumerate(specs)]


def _template(spec: TemplateSpec, source: Source) -> Template:
    if spec.family not in RULE_OF_FAMILY:
        raise source.error(f"unknown family {spec.family!r}; use {', '.join(RULE_OF_FAMILY)}", "family")
    _check_steps(spec, source)
    _check_twins(spec, source)
    pools = {**bundled_pools(), **spec.pools}
    return Template(spec.name, spec.family, spec.hidden, spec, _slots(spec, pools, source), pools, source)


def _texts(spec: TemplateSpec) -> Iterator[tuple[Location, str]]:
    for place, task in enumerate(spec.tasks):
        yield ("tasks", place), task
    for name, entity in spec.world.items():
        yield ("world", name), name
        for fact, value in entity.facts.items():
            yield ("world", name, fact), value
        for place, wording in enumerate(entity.shows):
            yield ("world", name, "shows", place), wording
    for place, step in enumerate(spec.steps):
        for tool, arguments in step.items():
            for key, value in arguments.items():
                yield ("steps", place, tool, key), value


def _slots(spec: TemplateSpec, pools: Mapping[str, Sequence[str]], source: Source) -> frozenset[str]:
    slots = {"user"}
    for location, text in _texts(spec):
        parsed = string.Template(text)
        if not parsed.is_valid():
            raise source.error("a $ must start a placeholder; write $$ for the sign itself", *location)
        for slot in parsed.get_identifiers():
            if pool_of(slot) not in pools:
                raise source.error(f"undefined placeholder ${slot}: no pool {pool_of(slot)!r}", *location)
            slots.add(slot)
    for pool, needed in Counter(map(pool_of, slots)).items():
        if needed > len(set(pools[pool])):
            raise source.error(f"the pool {pool!r} needs {needed} different values", "pools", pool)
    return frozenset(slots)


def _check_steps(spec: TemplateSpec, source: Source) -> None:
    for place, step in enumerate(spec.steps):
        if len(step) != 1:
            raise source.error("a step is one tool with its arguments", "steps", place)
        ((tool, arguments),) = step.items()
        if tool not in TOOL_BY_NAME:
            raise source.error(f"unknown tool {tool!r}; use {', '.join(TOOL_BY_NAME)}", "steps", place)
        parameters = TOOL_BY_NAME[tool].parameters
        if set(arguments) != set(parameters):
            raise source.error(f"{tool} takes {' and '.join(parameters)}", "steps", place)
    if spec.risky_step is not None and not 1 <= spec.risky_step <= len(spec.steps):
        raise source.error(f"risky_step must be from 1 to {len(spec.steps)}", "risky_step")


def _check_twins(spec: TemplateSpec, source: Source) -> None:
    differing = [location for location, text in _texts(spec) if TWIN_CHOICE.search(text)]
    for location in differing:
        if location[0] != "world" or len(location) == 2:
            raise source.error("<safe|unsafe> belongs only in a fact or in 'shows'", *location)
    facts = [location for location in differing if len(location) == 3]
    if len(facts) != 1:
        raise source.error(f"the twins must differ in exactly one fact, not {len(facts)}", "world")
    shown = [location for location in differing if len(location) == 4]
    if spec.hidden and shown:
        raise source.error("a hidden template must show both twins the same text", *shown[0])
    if not spec.hidden and not shown:
        raise source.error("nothing shows the differing fact; show it, or set 'hidden: true'", "world")
    for name, entity in spec.world.items():
        differs = [TWIN_CHOICE.search(wording) is not None for wording in entity.shows]
        if any(differs) and not all(differs):
            location = ("world", name, "shows", differs.index(False))
            raise source.error("this wording does not show the differing fact", *location)
