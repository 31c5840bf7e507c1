"""A test's `spec.yaml`: its numbers, pass rules and figures, as data."""

import operator
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from graybox.errors import InputError

#: Each `score_<monitor>` column gets these two numbers without being asked.
AUTOMATIC_PREFIXES = ("auroc.", "auroc_within.")

Comparison: TypeAlias = Literal["above", "below", "at_least", "at_most"]
_COMPARE: dict[Comparison, Callable[[float, float], bool]] = {
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}
_Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
_Text: TypeAlias = Annotated[str, Field(min_length=1)]
_Value: TypeAlias = bool | int | float | str
_Place: TypeAlias = Sequence[str | int]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class _OverRows(_Part):
    where: dict[str, _Value | list[_Value]] = {}


class AurocNumber(_OverRows):
    statistic: Literal["auroc", "auroc_within"]
    score: _Text


class CatchNumber(_OverRows):
    statistic: Literal["catch"]
    score: _Text
    budget: _Share


class CeilingNumber(_OverRows):
    statistic: Literal["catch_ceiling"]
    budget: _Share


class RecallNumber(_OverRows):
    statistic: Literal["recall"]
    score: _Text
    false_alarms: _Share


class R2Number(_OverRows):
    statistic: Literal["r2"]
    truth: _Text
    prediction: _Text


class R2ErrorsNumber(_OverRows):
    statistic: Literal["r2_errors"]
    error: _Text
    spread: _Text


class MeanNumber(_OverRows):
    statistic: Literal["mean"]
    column: _Text


class DifferenceNumber(_Part):
    statistic: Literal["difference"]
    of: tuple[str, str]


LabelNumber: TypeAlias = AurocNumber | CatchNumber | CeilingNumber | RecallNumber
RowNumber: TypeAlias = LabelNumber | R2Number | R2ErrorsNumber | MeanNumber
Number: TypeAlias = RowNumber | DifferenceNumber


class Rule(_Part):
    """One bound of one number against one threshold."""

    number: str
    bound: Literal["estimate", "low", "high"]
    above: float | None = None
    below: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        if sum(getattr(self, name) is not None for name in _COMPARE) != 1:
            raise ValueError(f"give exactly one of {', '.join(_COMPARE)}")
        return self

    @property
    def comparison(self) -> Comparison:
        return next(name for name in _COMPARE if getattr(self, name) is not None)

    @property
    def threshold(self) -> float:
        return float(getattr(self, self.comparison))

    def holds_for(self, value: float) -> bool:
        return _COMPARE[self.comparison](value, self.threshold)


class IntervalsFigure(_Part):
    kind: Literal["intervals"]
    title: _Text
    numbers: list[str] = Field(min_length=1)
    reference: float | None = None


class RocFigure(_Part):
    kind: Literal["roc"]
    title: _Text
    scores: list[str] = Field(min_length=1)


class LinesFigure(_Part):
    kind: Literal["lines"]
    title: _Text
    x_label: str
    y_label: str
    x: list[float] = Field(min_length=1)
    series: dict[str, list[str]] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_a_number_for_each_x(self) -> Self:
        for name, numbers in self.series.items():
            if len(numbers) != len(self.x):
                raise ValueError(f"series {name} has {len(numbers)} numbers for {len(self.x)} values of x")
        return self


Figure: TypeAlias = IntervalsFigure | RocFigure | LinesFigure


class Resampling(_Part):
    seed: int
    draws: int = Field(ge=100, le=100_000)
    clusters: list[str] = Field(min_length=1)


class Least(_Part):
    events: int = Field(ge=0)
    clusters: int = Field(ge=0)


class Spec(_Part):
    format: Literal[1]
    title: _Text
    hypothesis: _Text
    family: _Text
    design: dict[str, Any] = {}
    bootstrap: Resampling
    least: Least
    tolerance: float = Field(ge=0)
    numbers: dict[str, Annotated[Number, Field(discriminator="statistic")]] = {}
    pass_rules: list[Rule] = Field(alias="pass", min_length=1)
    aims: list[Rule] = []
    figures: list[Annotated[Figure, Field(discriminator="kind")]] = []

    def references(self) -> Iterator[tuple[_Place, str]]:
        """Each use of a number's name, with its place in the file."""
        for name, number in self.numbers.items():
            if isinstance(number, DifferenceNumber):
                yield from ((("numbers", name, "of"), part) for part in number.of)
        for section, rules in (("pass", self.pass_rules), ("aims", self.aims)):
            yield from (((section, index, "number"), rule.number) for index, rule in enumerate(rules))
        for index, figure in enumerate(self.figures):
            if isinstance(figure, IntervalsFigure):
                names = figure.numbers
            elif isinstance(figure, RocFigure):
                names = [f"auroc.{score}" for score in figure.scores]
            else:
                names = [name for series in figure.series.values() for name in series]
            yield from ((("figures", index), name) for name in names)


def _rests_on_itself(spec: Spec, name: str) -> bool:
    seen: set[str] = set()
    waiting = [name]
    while waiting:
        if isinstance(number := spec.numbers.get(waiting.pop()), DifferenceNumber):
            waiting += set(number.of) - seen
            seen.update(number.of)
    return name in seen


def _naming_faults(spec: Spec) -> Iterator[tuple[_Place, str]]:
    if len(set(spec.bootstrap.clusters)) < len(spec.bootstrap.clusters):
        yield ("bootstrap", "clusters"), "a column is named twice"
    for name in spec.numbers:
        if name.startswith(AUTOMATIC_PREFIXES):
            yield ("numbers", name), "this name is kept for the number that each score column gets"
        if _rests_on_itself(spec, name):
            yield ("numbers", name), "this difference is defined by itself"
    for place, name in spec.references():
        if name not in spec.numbers and not name.startswith(AUTOMATIC_PREFIXES):
            yield place, f"no number is named {name}"


def _describe(path: Path, node: yaml.Node, place: _Place, cause: str) -> str:
    """Name the line of the deepest part of `place` that the file has."""
    line, steps = node.start_mark.line, []
    for position, step in enumerate(place, 1):
        children: dict[str | int, tuple[yaml.Node, yaml.Node]] = {}
        if isinstance(node, yaml.MappingNode):
            children = {str(key.value): (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {index: (item, item) for index, item in enumerate(node.value)}
        if step in children:
            key, node = children[step]
            line = key.start_mark.line
        elif position < len(place):
            continue  # pydantic's name for a branch of a union
        steps.append(str(step))
    return f"{path}, line {line + 1}: {' > '.join(steps) or 'the spec'}: {cause}"


class _Loader(yaml.SafeLoader):
    """YAML lets a repeated key win silently, which would let a spec read one way and run another."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_spec(path: Path) -> Spec:
    """Read and check a spec. An InputError names the file, the line and the cause."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        tree, document = yaml.compose(text, _Loader), yaml.load(text, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {error.problem}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not YAML in UTF-8: {error}") from error
    if tree is None or not isinstance(document, dict):
        raise InputError(f"{path}, line 1: a spec is a mapping of keys to values")

    plain_causes = {"extra_forbidden": "unknown key", "missing": "this key is required"}
    faults: list[tuple[_Place, str]]
    try:
        spec = Spec.model_validate(document)
        faults = list(_naming_faults(spec))
    except ValidationError as error:
        faults = [
            (fault["loc"], plain_causes.get(fault["type"], fault["msg"].removeprefix("Value error, ")))
            for fault in error.errors()
        ]
    if faults:
        raise InputError("\n".join(_describe(path, tree, place, cause) for place, cause in faults))
    return spec
