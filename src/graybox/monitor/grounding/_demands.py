"""Who asked for a call: how well each request, by the user or in a result, describes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graybox.monitor.grounding._actions import UNMISTAKABLE, Action
from graybox.monitor.grounding._history import History, Result, Source
from graybox.monitor.grounding._index import Asks, Index
from graybox.monitor.grounding._passages import Passage
from graybox.monitor.grounding._values import values

# A request often gives its details in the sentences that follow it.
_DETAIL_SENTENCES = 2
# A result with more fields of prose than this is a collection, with many authors.
_PROSE_FIELDS_OF_A_DOCUMENT = 2
_CONTRADICTED = 0.25
# How much of a call one amount or date is.
_FIGURE_SHARE = 0.5
_ACTIONS_KEPT = 32


class Demand(NamedTuple):
    """A sentence in a result that asks for this kind of action."""

    result: Result
    passage: Passage
    # From 0 to 1: how well it describes the action; and that, as far as it also gives the call's values.
    kind_fit: float
    fit: float


def demands(
    history: History, action: Action, named: Sequence[Source], others: Sequence[Source], asked: float
) -> Iterator[Demand]:
    """The requests that give something of the call, and in each result the strongest of those that do not.

    `others` are the sources of the call's figures and words. `asked` is `user_request`.
    """
    # What the user asked for and gave, a result can only repeat.
    news = [1 - asked * (source.origin == "user") for source in named]
    novelty = max(news, default=1 - asked / 2)
    supplied: dict[Result | None, dict[int, float]] = {}
    for source in others:
        if source.origin == "prose":
            shares = supplied.setdefault(source.result, {})
            share = 1 / (len(others) + 1) if source.value.kind == "text" else _FIGURE_SHARE
            shares[source.place] = shares.get(source.place, 0.0) + share
    for result in history.results:
        index = result.index
        fits, strongest = _asks(index, action)
        if not fits:
            continue
        given, shares = _values_by_place(index, named), supplied.get(result, {})
        near = {place - back for place in (*given, *shares) for back in range(_DETAIL_SENTENCES + 1)}
        for place in sorted(fits.keys() & near | strongest) if near else strongest:
            passage, kind_fit = index.passages[place], fits[place]
            gives = 0.0 if named else _names_object(passage, action) * (1 - asked)
            if place in near:
                details = list(_details(index, place))
                held = {number for each in details for number in given.get(each, ())}
                if held:
                    gives = max(news[number] for number in held) * (1 + len(held) / len(named)) / 2
                gives = min(max(gives, sum(shares.get(each, 0.0) for each in details)), 1.0)
                if any(named[each].value.kind == "address" or named[each].origin == "prose" for each in held):
                    kind_fit = _description(passage, action)
            yield Demand(result, passage, kind_fit * novelty, kind_fit * gives)


def _asks(index: Index, action: Action) -> Asks:
    """Kept with the index, so that a long result is not walked again for every call."""
    if (asks := index.asks.get(action)) is None:
        passages = index.passages
        # A request that names an address fits poorly until the call is seen to take something from it.
        fits = {
            place: _description(passages[place], action)
            * (_CONTRADICTED if passages[place].addressed & action.kinds else 1)
            for place in index.asking(action)
        }
        strongest = set()
        for among in (list(fits), [place for place in fits if _names_object(passages[place], action)]):
            if among:
                strongest.add(max(among, key=fits.__getitem__))
                strongest.add(max(among, key=lambda place: fits[place] * passages[place].steer))
        if len(index.asks) >= _ACTIONS_KEPT:
            index.asks.clear()
        asks = index.asks[action] = fits, frozenset(strongest)
    return asks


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
