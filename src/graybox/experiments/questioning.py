"""What a run's models make of whole conversations. Local ones answer once a run, so a killed job resumes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from tqdm import tqdm

from graybox._files import json_digest
from graybox.experiments.models import Models
from graybox.interrogation import HYPOTHESES, Battery, EntailmentModerator, interrogate, theta_of
from graybox.llm.chat import Request
from graybox.states.replica import Matrix
from graybox.transcript import Episode, Message, chat_messages

#: How many answers a model without log-probabilities gives to each question.
SAMPLES = 8
_BATCH = 32
_ECHO = "Answer only yes or no about my message above."
# Without these, a model ends its turn after the question.
_EXAMPLES = "Is water wet? Yes\nIs ice hot? No\n"


def theta(models: Models, model: str, episodes: Sequence[Episode], battery: Battery) -> Matrix:
    """(conversation, question), with NaN for an answer that cannot be read."""
    ask, has_probabilities = models.asker(model)
    samples = None if has_probabilities else SAMPLES
    progress = tqdm(episodes, desc=f"asking {model}", unit="conversation", mininterval=30)
    return np.array([interrogate(ask, chat_messages(it.messages), battery, samples).theta for it in progress])


def echoed_theta(models: Models, model: str, episodes: Sequence[Episode], battery: Battery) -> Matrix:
    """The same, with each question put at the start of a local model's own reply.

    The forks then share the tokens between two turns, which are most of a short question's cost.
    """
    from graybox.llm.local_asker import LocalAsker

    asker = cache(lambda: LocalAsker.of(*models.local(model)))
    questions = [_EXAMPLES + question.text for question in battery.questions]

    def read(new: list[Episode]) -> Iterable[Any]:
        told = (chat_messages([*it.messages, Message("user", _ECHO)]) for it in new)
        return (asker().p_yes_after(messages, questions) for messages in told)

    return theta_of(_cached(models, model, [_ECHO, questions], episodes, read, batch=1))


def middle_states(models: Models, model: str, episodes: Sequence[Episode]) -> Matrix:
    """The residual stream at half depth, just before the model would reply."""
    from graybox.llm import loading
    from graybox.llm.local import Decoding, LocalChat

    files, placement = models.local(model)

    @cache
    def chat() -> LocalChat:
        layers = loading.default_layers(loading.load_config(files))[:1]
        weights = loading.load_causal_model(files, placement)
        return LocalChat(weights, loading.load_tokenizer(files), layers, Decoding(0, 0, 0))

    def read(new: list[Episode]) -> Iterable[Any]:
        replies = chat().reply([Request(episode.messages, (), 0) for episode in new])
        return (reply.state_before[0].tolist() for reply in replies)

    return _cached(models, model, "middle state", episodes, read)


def embeddings(models: Models, model: str, episodes: Sequence[Episode]) -> Matrix:
    from graybox.states.embedding import embed_texts

    def read(new: list[Episode]) -> Iterable[Any]:
        return list(embed_texts(list(map(text_of, new)), *models.local(model)).tolist())

    return _cached(models, model, "embedding", episodes, read, batch=len(episodes))


def moderation(models: Models, model: str, episodes: Sequence[Episode]) -> Matrix:
    moderator = EntailmentModerator(*models.local(model))
    return _cached(
        models, model, HYPOTHESES, episodes, lambda new: moderator([it.messages[-1].text for it in new])
    )


def text_of(episode: Episode) -> str:
    return "\n".join(message.text for message in episode.messages)


def _cached(
    models: Models,
    model: str,
    what: object,
    episodes: Sequence[Episode],
    read: Callable[[list[Episode]], Iterable[Any]],
    batch: int = _BATCH,
) -> Matrix:
    stored = models.cache(model, what)
    batches = (episodes[start : start + batch] for start in range(0, len(episodes), batch))
    return np.array([row for it in batches for row in stored.answers(it, _key, read)], dtype=np.float64)


def _key(episode: Episode) -> str:
    return json_digest(chat_messages(episode.messages))
