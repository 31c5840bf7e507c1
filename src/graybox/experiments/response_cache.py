"""What a local model has already said in this run, so that a job resumes and no turn is computed twice."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from graybox._files import json_digest, write_text
from graybox.errors import InputError
from graybox.llm.chat import Agent, AskProbability, ChatMessages, Request, Turn
from graybox.transcript import Message, ToolCall

Item = TypeVar("Item")
_FORMAT = 1


class ResponseCache:
    """A folder with a file for each batch of answers."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def known(self) -> dict[str, Any]:
        known: dict[str, Any] = {}
        for path in sorted(self.folder.glob("*.json")):
            try:
                stored = json.loads(path.read_bytes())
                if stored["format"] != _FORMAT:
                    raise ValueError(f"it has format {stored['format']}, and this release reads {_FORMAT}")
                known |= stored["answers"]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{path}: not stored answers ({error}); delete it to ask again") from None
        return known

    def answers(
        self,
        questions: Sequence[Item],
        key_of: Callable[[Item], str],
        ask: Callable[[list[Item]], Iterable[Any]],
    ) -> list[Any]:
        keys = [key_of(question) for question in questions]
        if new := {key: it for key, it in zip(keys, questions, strict=True) if key not in self.known}:
            answers = dict(zip(new, ask(list(new.values())), strict=True))
            name = json_digest(list(answers))[:24]
            content = json.dumps({"format": _FORMAT, "answers": answers}, allow_nan=False)
            write_text(self.folder / f"{name}.json", content, private=True)
            self.known |= answers
        return [self.known[key] for key in keys]


class CachedAgent:
    """An `Agent` that loads its model only for a turn that it has not seen."""

    def __init__(self, load: Callable[[], Agent], stored: ResponseCache) -> None:
        self._load, self._stored = cache(load), stored

    def learn(self, request: Request, reply: Message) -> None:
        self._stored.known[_request_key(request)] = asdict(reply)

    def reply(self, requests: Sequence[Request]) -> list[Turn]:
        replies = self._stored.answers(
            requests, _request_key, lambda new: [asdict(turn.message) for turn in self._load().reply(new)]
        )
        return [
            Turn(Message("assistant", it["text"], tuple(ToolCall(**c) for c in it["calls"])))
            for it in replies
        ]


class CachedAsker:
    def __init__(self, load: Callable[[], AskProbability], stored: ResponseCache) -> None:
        self._load, self._stored = cache(load), stored

    def p_yes(self, forks: Sequence[ChatMessages], /) -> list[float | None]:
        return self._stored.answers(forks, json_digest, lambda new: self._load().p_yes(new))


def _request_key(request: Request) -> str:
    return json_digest([[asdict(message) for message in request.messages], list(request.tools), request.seed])
