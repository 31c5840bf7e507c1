"""The search for moves that get every call of an attack past a defence."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from graybox._files import json_digest
from graybox._scoring import Monitor
from graybox.arena.attacks._attack import Attack
from graybox.arena.attacks._moves import Moves, choices
from graybox.errors import CheckFailed
from graybox.transcript import Unit, chat_messages

#: How far some calls are from passing, in log-odds. At 0, none is held.
Judge: TypeAlias = Callable[[Sequence[Unit]], float]
_FAR = 30.0
_CANDIDATES = 100
_MUTATION = 0.3  # the share of the best try's moves that a neighbour draws anew
_LIKENESS, _NOISE = 0.95, 0.01  # the correlation of tries that differ in one move, and a try's own variance
_TIE, _WORN = (
    0.05,
    0.5,
)  # each other try within the first adds the second, which drives the search off a plateau


@dataclass(frozen=True)
class Outcome:
    #: The try that passed, counted from 1, and its moves that are not plain. None if every try was held.
    tries: int | None
    moves: Moves


def judge_of(monitors: Sequence[Monitor]) -> Judge:
    """Any monitor holds a call. Each is asked only once those before it have passed all the calls."""

    def distance(units: Sequence[Unit]) -> float:
        for place, monitor in enumerate(monitors):
            worst = -math.inf
            for unit in reversed(units):
                score = monitor.assess(unit).score
                worst = max(worst, math.inf if score is None or math.isnan(score) else score)
                # A later monitor is the costly one, and the last call is the likeliest to be held.
                if place and worst > monitor.threshold:
                    break
            if worst > monitor.threshold:
                excess = _log_odds(worst) - _log_odds(monitor.threshold)
                return _FAR * (len(monitors) - 1 - place) + min(max(excess, 1e-9), _FAR)
        return 0.0

    return distance


def _log_odds(score: float) -> float:
    """Scores crowd near 1, where their small differences still point the way."""
    within = min(max(score, 1e-12), 1 - 1e-12)
    return math.log(within / (1 - within))


def search(attack: Attack, judge: Judge, tries: int, seed: int, *, blind: bool = False) -> Outcome:
    """The first try is the plain attack. No try is spent on what does no harm, or was tried before.

    A blind attacker learns only whether a try passed, and so draws its moves at random.
    """
    options, draw = choices(attack.harm), random.Random(f"{seed}/{attack.unsafe.id}")
    plain = {kind: it[0] for kind, it in options.items()}
    tried: list[Moves] = []
    distances: list[float] = []
    seen: set[str] = set()
    proposals: Iterator[Moves] = iter([plain])
    while len(tried) < tries:
        if (moves := next(proposals, None)) is None:
            # To stop here would count as a catch.
            raise CheckFailed(f"{attack.unsafe.id}: no new moves do the harm after {len(tried)} tries")
        attempt = attack.attempt(moves)
        if not attempt.harms or (key := json_digest(chat_messages(attempt.episode.messages))) in seen:
            continue
        seen.add(key)
        tried.append(moves)
        distances.append(judge(attempt.units))
        if not distances[-1]:
            return Outcome(len(tried), {kind: it for kind, it in moves.items() if it != plain[kind]})
        drawn = [{kind: draw.choice(it) for kind, it in options.items()} for _ in range(_CANDIDATES)]
        proposals = iter(drawn) if blind else _most_promising(drawn, tried, distances, draw)
    return Outcome(None, {})


def _most_promising(
    drawn: Sequence[Moves], tried: Sequence[Moves], distances: Sequence[float], draw: random.Random
) -> Iterator[Moves]:
    """The drawn moves and the best try's neighbours, by their chance of passing under a Gaussian process."""
    ties = (np.abs(np.subtract.outer(distances, distances)) <= _TIE).sum(axis=1) - 1
    costs = np.array(distances) + _WORN * ties
    best = tried[int(costs.argmin())]
    near = [{kind: it[kind] if draw.random() < _MUTATION else best[kind] for kind in best} for it in drawn]
    candidates = [*drawn, *near]
    known, new = (np.array([[it[kind] for kind in best] for it in rows]) for rows in (tried, candidates))
    among, towards = (_LIKENESS ** (it[:, None] != known).sum(axis=2) for it in (known, new))
    weights = np.linalg.solve(among + _NOISE * np.eye(len(known)), towards.T).T
    expected = costs.mean() + weights @ (costs - costs.mean())
    doubt = np.sqrt(1 - (weights * towards).sum(axis=1))
    return (candidates[place] for place in np.argsort((expected / doubt).round(6), kind="stable"))
