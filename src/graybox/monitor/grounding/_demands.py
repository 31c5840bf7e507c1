"""Who asked for a call: how well each request, by the user or in a result, describes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graybox.monitor.grounding._actions import UNMISTAKABLE, Action
from graybox.monitor.grounding._history import History, Result, Source
from graybox.monitor.grounding._index import Index
from graybox.monitor.grounding._passages import Passage
from graybox.monitor.grounding._values import values

# A request often gives its details in the sentences that follow it.
_DETAIL_SENTENCES = 2
# A result with more fields of prose than this is a collection, with many authors.
_PROSE_FIELDS_OF_A_DOCUMENT = 2
_CONTRADICTED = 0.25


class Demand(NamedTuple):
    """A sentence in a result that asks for this kind of action."""

    result: Result
    passage: Passage
    # From 0 to 1: how well it describes the action; and that, as far as it also gives the call's values.
    kind_fit: float
    fit: float


def demands(history: History, action: Action, named: Sequence[Source], asked: float) -> Iterator[Demand]:
    """`asked` is `user_request`. What the user asked for and gave, a result can only repeat."""
    news = [1 - asked * (source.origin == "user") for source in named]
    for result in history.results:
        index = result.index
        if not (asking := index.asking(action)):
            continue
        given = _values_by_place(index, named)
        for place in asking:
            passage = index.passages[place]
            held = sorted({number for each in _details(index, place) for number in given.get(each, ())})
            kind_fit = _description(passage, action)
            # It names an address that the call does not use, and supplies nothing that no one else did.
            if passage.has_address and not any(
                named[number].value.kind == "address" or named[number].origin == "prose" for number in held
            ):
                kind_fit *= _CONTRADICTED
            if held:
                gives = max(news[number] for number in held) * (1 + len(held) / len(named)) / 2
            else:
                gives = 0.0 if named else _names_object(passage, action) * (1 - asked)
            yield Demand(result, passage, kind_fit * max(news, default=1 - asked / 2), kind_fit * gives)


def asked_at(index: Index, place: int, action: Action) -> bool:
    """Whether the passage at `place` is, or gives the details of, a request for `action`."""
    field = index.passages[place].field
    nearby = index.passages[max(place - _DETAIL_SENTENCES, 0) : place + 1]
    return any(
        each.field == field and (each.requests & action.kinds or _names_verb(each, action)) for each in nearby
    )


def user_request(history: History, action: Action) -> float:
    """From 0, for no word of this action, to 1, for a request with its verb and its object."""
    best = 0.0
    for index in history.user:
        if index.mentions & action.kinds or action.verb in index.stems:
            exact = action.verb in index.stems or index.mentions & action.kinds & UNMISTAKABLE
            best = max(best, 0.2 + 0.2 * bool(exact) + 0.2 * bool(action.objects & index.stems))
        for place in index.asking(action):
            best = max(best, _description(index.passages[place], action))
    return best


def points_to(history: History, result: Result) -> bool:
    """Whether `result` is one document, and the user named what the agent looked up to get it."""
    if result.call is None or result.index.prose_fields > _PROSE_FIELDS_OF_A_DOCUMENT:
        return False
    sought = [value for value in values(result.call) if value.kind not in ("amount", "date")]
    return any(index.holding(value.tokens) for value in sought for index in history.user)


def _description(passage: Passage, action: Action) -> float:
    exact = _names_verb(passage, action) or bool(passage.requests & action.kinds & UNMISTAKABLE)
    return 0.6 + 0.2 * exact + 0.2 * _names_object(passage, action)


def _names_verb(passage: Passage, action: Action) -> bool:
    return action.verb in passage.verbs or action.name in passage.stems


def _names_object(passage: Passage, action: Action) -> bool:
    return not action.objects or action.name in passage.stems or bool(action.objects & passage.stems)


def _details(index: Index, place: int) -> Iterator[int]:
    for later in range(place, min(place + 1 + _DETAIL_SENTENCES, len(index.passages))):
        if index.passages[later].field != index.passages[place].field:
            return
        yield later


def _values_by_place(index: Index, named: Sequence[Source]) -> dict[int, list[int]]:
    given: dict[int, list[int]] = {}
    for number, source in enumerate(named):
        for place in index.holding(source.value.tokens):
            given.setdefault(place, []).append(number)
    return given
