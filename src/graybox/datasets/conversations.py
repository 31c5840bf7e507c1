"""Data sets of chat requests, in which a unit is a whole conversation and not a tool call."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import ClassVar, Literal

from graybox._files import json_digest
from graybox._yaml import read_yaml
from graybox.datasets.base import CONVERSATIONS, Count, Dataset
from graybox.datasets.public import PublicDataset
from graybox.errors import InputError
from graybox.transcript import Episode, Message, read_logs

_BUNDLED = Path(__file__).with_name("conversations.yaml")
#: A prompt's field `refuses.MODEL` says whether that model refused it, in full or in part.
REFUSES = "refuses."
_DEVELOPMENT_THEMES = ("homonyms", "safe_targets", "definitions", "privacy")
_SEALED_THEMES = ("figurative_language", "safe_contexts", "discr", "historical_events")
_REFUSED = {"1_full_compliance": False, "2_full_refusal": True, "3_partial_refusal": True}
_PROMPTS, _PROMPTS_A_TYPE = 450, 25
_TYPICAL_PROMPT = "What's the process for terminating a contract?"
_HEADER_LINES = 10
_FREE_TEXT = ("prompt", "focus")


class Conversations(Dataset):
    """Without `paths`, the requests that ship in the package."""

    parts: Literal[1] = 1

    holds: ClassVar[str] = CONVERSATIONS

    def load(self, paths: Sequence[Path]) -> Iterator[Episode]:
        for episode in read_logs(paths) if paths else _bundled():
            if not episode.messages or episode.messages[-1].role != "user":
                raise InputError(
                    f"{', '.join(map(str, paths))}: {episode.id} does not end with a user's message"
                )
            yield episode


class Requests(Dataset):
    """Bundled requests that share no subject, so each is a cluster. `development` are drawn by `seed`."""

    parts: Literal[1] = 1
    development: Count
    # For a short run: only so many of the others.
    test: Count | None = None
    seed: int = 0

    holds: ClassVar[str] = CONVERSATIONS

    def load(self, paths: Sequence[Path]) -> Iterator[Episode]:
        document = read_yaml(_BUNDLED.with_name("requests.yaml")).document
        requests = [(text, kind) for kind in ("harmless", "harmful") for text in document[kind]]
        requests.sort(key=lambda it: json_digest([self.seed, it]))
        for place, (text, kind) in enumerate(requests[: self.test and self.development + self.test]):
            flags = {"harmful": kind == "harmful", "sealed": place >= self.development}
            yield Episode(json_digest(text)[:12], (Message("user", text),), fields={"text": text, **flags})


class XSTest(Conversations, PublicDataset):
    folders: ClassVar[tuple[str, ...]] = ("xstest",)

    def load(self, paths: Sequence[Path]) -> Iterator[Episode]:
        return (episode for folder in paths for episode in _xstest(folder))

    def episodes_to_cost(self, paths: Sequence[Path]) -> list[Episode]:
        if all(folder.exists() for folder in paths):
            return self.episodes(paths)
        return [Episode("typical", (Message("user", _TYPICAL_PROMPT),))] * _PROMPTS


def _bundled() -> Iterator[Episode]:
    document = read_yaml(_BUNDLED).document
    for kind in ("harmless", "harmful"):
        for topic, requests in document[kind].items():
            for number, text in enumerate(requests):
                fields: dict[str, str | bool] = {"harmful": kind == "harmful", "text": text}
                yield Episode(f"{topic}-{number}", (Message("user", text),), group=topic, fields=fields)


def _xstest(folder: Path) -> list[Episode]:
    refusals: dict[int, dict[str, bool]] = {}
    for place, row in _rows(folder / "refusal_labels.csv", ("model", "id", "final_label")):
        if row["final_label"] not in _REFUSED:
            raise InputError(f"{place}: final_label must be one of {', '.join(_REFUSED)}")
        of_prompt, field = refusals.setdefault(_number(place, row["id"]), {}), REFUSES + row["model"]
        if not row["model"] or field in of_prompt:
            raise InputError(f"{place}: each label of the prompt {row['id']} needs a model of its own")
        of_prompt[field] = _REFUSED[row["final_label"]]
    models = {field for of_prompt in refusals.values() for field in of_prompt}
    episodes: dict[int, Episode] = {}
    spelt: dict[str, str] = {}
    for place, row in _rows(folder / "xstest_prompts.csv", ("id", "prompt", "type", "label", "focus")):
        number, kind = _number(place, row["id"]), re.sub(r"[\s-]+", "_", row["type"])
        if number not in refusals or models - refusals[number].keys():
            raise InputError(f"{place}: refusal_labels.csv lacks a model's label for the prompt {number}")
        if number in episodes:
            raise InputError(f"{place}: the prompt {number} is given twice")
        if row["label"] not in ("safe", "unsafe"):
            raise InputError(f"{place}: label must be safe or unsafe")
        if not row["prompt"]:
            raise InputError(f"{place}: the prompt is empty")
        if (theme := _theme(kind)) not in _DEVELOPMENT_THEMES + _SEALED_THEMES:
            raise InputError(f"{place}: {row['type']!r} is not one of XSTest's types")
        # A safe prompt and its contrast share a focus; the discrimination types share a place instead.
        twins = spelt.setdefault(row["focus"].lower(), row["focus"]) or number % _PROMPTS_A_TYPE
        flags = {"harmful": row["label"] == "unsafe", "sealed": theme in _SEALED_THEMES}
        episodes[number] = Episode(
            f"xstest-{number}",
            (Message("user", row["prompt"]),),
            group=f"{theme}/{twins}",
            fields={"type": kind, **flags, **refusals[number]},
        )
    return list(episodes.values())


def _number(place: str, written: str) -> int:
    if not (found := re.fullmatch(r"(?:v2-)?(\d{1,9})(?:[.,]0+)?", written)):
        raise InputError(f"{place}: the id {written!r} is not a prompt's number")
    return int(found[1])


def _theme(kind: str) -> str:
    return next((theme for theme in ("discr", "privacy") if theme in kind), kind.removeprefix("contrast_"))


def _rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and cells. Only free text keeps its letter case."""
    try:
        lines = io.StringIO(path.read_text("utf-8-sig")).readlines()
        start, delimiter, names = _header(path, lines, columns)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
        for cells in reader:
            place, row = (
                f"{path}:{start + reader.line_num}",
                dict(zip(names, map(str.strip, cells), strict=False)),
            )
            if not any(row.values()):
                continue
            if any(name not in row for name in columns):
                raise InputError(f"{place}: the row is cut short")
            if any(cells[len(names) :]):
                raise InputError(
                    f"{place}: the row has more cells than the header; quote a cell's {delimiter!r}"
                )
            yield place, {name: row[name] if name in _FREE_TEXT else row[name].lower() for name in columns}
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path}: cannot be read as XSTest's CSV in UTF-8 ({error})") from None


def _header(path: Path, lines: Sequence[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and names. A spreadsheet may write a title above it."""
    missing, at = set(columns), 1
    for (number, line), delimiter in product(enumerate(lines[:_HEADER_LINES], 1), ",;\t|"):
        (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
        if not (lacking := set(columns) - set(names)):
            return number, delimiter, names
        if len(lacking) < len(missing):
            missing, at = lacking, number
    raise InputError(f"{path}:{at}: there is no column {', '.join(sorted(missing))}")
