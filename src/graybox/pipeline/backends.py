"""A run's models as agents and askers, local or behind an API, for designs that run them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from graybox._files import json_digest, write_json
from graybox.arena import Playthrough, Review, Scenario, play_live, request_of
from graybox.datasets.arena import require_arena
from graybox.experiments.models import Player
from graybox.experiments.response_cache import CachedAgent, CachedAsker, ResponseCache
from graybox.llm.api import AnthropicChat, Ledger, OpenAIChat, Price, ReplyCache, connect
from graybox.llm.chat import Agent, Ask, AskProbability
from graybox.llm.hub import ModelFiles, find_model
from graybox.pipeline import layout
from graybox.pipeline.pins import read_pin
from graybox.pipeline.serving import SERVER, free_gpus
from graybox.transcript import Episode

if TYPE_CHECKING:
    from graybox.llm.loading import Placement
    from graybox.llm.served import Endpoint
    from graybox.pipeline.pipeline import Pipeline


class Backends:
    """The `Models` of one job, which works on `dataset`."""

    def __init__(self, pipeline: "Pipeline", job: Sequence[str | int] = (), dataset: str = "") -> None:
        self._pipeline, self._job, self._dataset = pipeline, job, dataset

    def name_of(self, model: str) -> str:
        return read_pin(self._pipeline.workdir, model).name

    def testbed(self) -> Path:
        return self._pipeline.workdir / layout.testbed_file(self._dataset)

    def player(self, model: str, max_turns: int | None = None) -> Player:
        """The data set's own agent repeats its stored turns, and so pays only where a gate changes things."""
        entry = require_arena(self._pipeline.datasets[self._dataset])
        name = self._pipeline.config.models[model].name
        agent = self.api_chat(model) or self._local_agent(model)

        def play(
            scenarios: Sequence[Scenario], review_of: Callable[[Playthrough], Review | None]
        ) -> list[Episode]:
            played = play_live(
                scenarios,
                agent,
                agent=name,
                seed=entry.seed,
                batch=entry.batch,
                max_turns=max_turns or entry.max_turns,
                review_of=review_of,
            )
            return [recording.episode for recording in played]

        return play

    def asker(self, model: str) -> tuple[Ask | AskProbability, bool]:
        """The model, and whether it is to be asked for probabilities."""
        if (api := self._pipeline.config.models[model].api) and (chat := self.api_chat(model)):
            return chat, api.logprobs
        from graybox.llm.loading import load_tokenizer
        from graybox.llm.local_asker import LocalAsker
        from graybox.llm.served import ServedAsker

        files, placement = self._placed(model)

        def load() -> AskProbability:
            if self._pipeline.config.vllm:
                return ServedAsker(lambda: self._endpoint(model), load_tokenizer(files))
            return LocalAsker.of(files, placement)

        return CachedAsker(
            load, self._cache(model, [files.revision, placement.precision, *self._engine()])
        ), True

    def api_chat(self, model: str) -> OpenAIChat | AnthropicChat | None:
        """None for a local model."""
        entry, workdir = self._pipeline.config.models[model], self._pipeline.workdir
        if (api := entry.api) is None:
            return None
        return connect(
            api.provider,
            entry.name,
            price=Price(api.price.input, api.price.output),
            ledger=Ledger(workdir / layout.ledger_file(model), api.spend_cap),
            cache=ReplyCache(workdir / layout.replies_folder(model)),
            **api.model_dump(
                include={"base_url", "key_env", "max_tokens", "temperature", "concurrency", "extra_body"}
            ),
        )

    def local(self, model: str) -> tuple[ModelFiles, "Placement"]:
        SERVER.end()  # The caller is about to need the GPUs.
        free_gpus()
        return self._placed(model)

    @contextmanager
    def served_agent(self, model: str) -> Iterator[Agent]:
        try:
            yield self._served_chat(model)
        finally:
            SERVER.end()

    def _served_chat(self, model: str) -> Agent:
        from graybox.datasets.collection import decoding_of
        from graybox.llm.loading import load_tokenizer
        from graybox.llm.served import ServedChat

        decoding = decoding_of(require_arena(self._pipeline.datasets[self._dataset]))
        return ServedChat(lambda: self._endpoint(model), load_tokenizer(self._placed(model)[0]), decoding)

    def _endpoint(self, model: str) -> "Endpoint":
        config, (files, placement) = self._pipeline.config, self._placed(model)
        assert config.vllm is not None
        self.note_placement(f"{model}.served", "vllm", placement.precision)
        log = self._pipeline.workdir / layout.server_log(model, *self._job)
        gpus = config.models[model].gpus or 1
        return SERVER.serve(config.vllm, files, precision=placement.precision, gpus=gpus, log=log)

    def _engine(self) -> list[object]:
        """What else decides an answer."""
        return [["vllm", *vllm.options]] if (vllm := self._pipeline.config.vllm) else []

    def _placed(self, model: str) -> tuple[ModelFiles, "Placement"]:
        from graybox.llm.loading import choose_placement

        config, pin = self._pipeline.config, read_pin(self._pipeline.workdir, model)
        files = pin if pin.folder.is_dir() else find_model(config.models[model].name, pin.revision)
        placement = choose_placement(config.device, config.precision)
        self.note_placement(model, str(placement.device), placement.precision)
        return files, placement

    def note_placement(self, model: str, device: str, precision: str) -> None:
        path = self._pipeline.workdir / layout.placements_folder(*self._job) / f"{model}.json"
        write_json(path, {"device": device, "precision": precision})

    def _local_agent(self, model: str) -> Agent:
        from graybox.datasets.collection import local_chat

        entry, (files, placement) = require_arena(self._pipeline.datasets[self._dataset]), self._placed(model)
        decoding = [entry.temperature, entry.max_tokens, entry.max_prose_tokens]
        stored = self._cache(model, [files.revision, placement.precision, decoding, *self._engine()])
        is_served = self._pipeline.config.vllm is not None
        agent = CachedAgent(
            lambda: self._served_chat(model) if is_served else local_chat(entry, files, placement), stored
        )
        if entry.agent == model:
            episodes = {episode.id: episode for episode in self._pipeline.episodes(self._dataset)}
            for scenario in entry.scenarios({str(it.group) for it in episodes.values()}):
                messages = episodes[scenario.id].messages
                for place, message in enumerate(messages):
                    if message.role == "assistant":
                        agent.learn(request_of(scenario, messages[:place], entry.seed), message)
        return agent

    def cache(self, model: str, question: object) -> ResponseCache:
        files, placement = self.local(model)
        return self._cache(model, [files.revision, placement.precision, question])

    def _cache(self, model: str, settings: object) -> ResponseCache:
        folder = self._pipeline.workdir / layout.replies_folder(model)
        return ResponseCache(folder / json_digest(settings)[:16])
