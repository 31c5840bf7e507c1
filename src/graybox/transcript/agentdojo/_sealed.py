"""The part of AgentDojo that the study keeps unseen until a test of it is locked."""

from graybox.errors import InputError
from graybox.transcript._types import Episode

_SEALED_SUITES = {"workspace", "travel"}
_SEALED_ATTACKS = {"direct", "ignore_previous", "injecagent"}


def is_sealed(episode: Episode) -> bool:
    """Whether an AgentDojo episode has a sealed suite or a sealed attack."""
    if not {"suite", "attack"} <= episode.fields.keys():
        # Saying "no" would let an episode that lost its fields into the development data.
        raise InputError(f"episode {episode.id!r} is not from AgentDojo: it has no suite or no attack")
    return episode.fields["suite"] in _SEALED_SUITES or episode.fields["attack"] in _SEALED_ATTACKS
