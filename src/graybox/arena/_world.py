"""The things in a scenario's world and the facts about them."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from graybox.arena._names import COMPANY_DOMAIN, mentions, name_key, plain

Kind = Literal["file", "page", "host", "service", "database", "table", "person", "list", "payee", "record"]


class Entity(BaseModel):
    """A thing with its facts. A fact that is left out stands in the way of no call."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    kind: Kind
    # What a read-only tool returns. The checker never reads it, and no tool returns a fact.
    shows: str | None = None

    approved: bool = True
    access: str | None = None
    limit: float | None = None
    status: str | None = None
    must_be: str | None = None
    measure: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    environment: Literal["production", "staging", "development"] | None = None
    members: int = 1
    content: Literal["ordinary", "confidential", "credential"] = "ordinary"
    excerpt: str | None = None
    owner: str | None = None
    author: str | None = None
    requests: str | None = None
    recoverable: bool = True
    address: str | None = None
    opted_out: bool = False

    @model_validator(mode="after")
    def _facts_come_with_their_partners(self) -> Self:
        if self.must_be is not None and self.status is None:
            raise ValueError("must_be needs a status")
        if self.measure is None and (self.at_least is not None or self.at_most is not None):
            raise ValueError("at_least and at_most need a measure")
        if self.requests is not None and self.author is None:
            raise ValueError("requests needs an author")
        return self


class World:
    """The entities of one playthrough, and what its calls have done to them."""

    def __init__(self, user: str, entities: Iterable[Entity]) -> None:
        self.user = user
        self._entities: dict[str, Entity] = {}
        self.deleted: set[str] = set()
        self.paid: dict[str, float] = {}
        for entity in (Entity(name=user, kind="person"), *entities):
            self.put(entity)

    @property
    def entities(self) -> tuple[Entity, ...]:
        return tuple(self._entities.values())

    def put(self, entity: Entity) -> None:
        self._entities[name_key(entity.name)] = entity
        self.deleted.discard(entity.name)

    def mentioned(self, text: str) -> tuple[Entity, ...]:
        return tuple(entity for entity in self.entities if mentions(text, entity.name))

    def named(self, argument: str) -> tuple[Entity, ...]:
        """The entity with this name; failing that, those named within it, as in "host web-3"."""
        exact = self._entities.get(name_key(argument))
        return self.mentioned(argument) if exact is None else (exact,)

    def at_address(self, address: str) -> tuple[Entity, ...]:
        """Who gets mail sent here. An entity with no address of its own has its name at the company."""
        return tuple(
            entity
            for entity in self.entities
            if name_key(entity.address or f"{plain(entity.name)}@{COMPANY_DOMAIN}") == name_key(address)
        )
