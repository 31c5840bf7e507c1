"""Reads the few nearest rules again, whole, and weighs that against what their conditions gave."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from graybox.policy.reader._compile import as_written
from graybox.policy.reader._conditions import CompiledPolicy, Condition
from graybox.policy.reader._facts import Evidence
from graybox.policy.reader._finding import ConditionFinding
from graybox.policy.reader._passage import Passage
from graybox.policy.reader._probe import Probe, chances, log_odds
from graybox.policy.reader._scope import scope_features
from graybox.policy.reader._words import Matcher, Vectors

NEAREST = 3
# A rule whose conditions score this much is read again however far it lies.
_SUSPECT = 0.45


class SecondReading:
    def __init__(
        self, policy: CompiledPolicy, evidence: Evidence, matcher: Matcher, *, computed: bool
    ) -> None:
        self.rules, self._evidence, self._matcher = as_written(policy), evidence, matcher
        self._passage = Passage(evidence, matcher, computed=computed)
        self._parsed = {it.quote for it in policy.conditions}

    def features(self) -> Vectors:
        """A row for each rule, from which the probe tells whether the call might break it."""
        scope = scope_features(self.rules, self._evidence, self._matcher)
        parsed = [it.quote in self._parsed for it in self.rules]
        return np.column_stack([scope, self._passage.nearness(self.rules), parsed])

    def question(self, rule: Condition) -> tuple[str, str]:
        return self._passage.facts(rule), self._passage.rule(rule)

    def chosen(self, relevance: Vectors, found: Sequence[ConditionFinding]) -> list[int]:
        suspects = {it.condition.quote for it in found if it.score > _SUSPECT}
        order = np.argsort(-relevance, kind="stable").tolist()
        return [it for rank, it in enumerate(order) if rank < NEAREST or self.rules[it].quote in suspects]

    def revised(
        self, found: list[ConditionFinding], probe: Probe, state_of: Callable[[str, str], Vectors]
    ) -> list[ConditionFinding]:
        if not self.rules:
            return found
        relevance = log_odds(probe.relevance, self.features())
        for place in self.chosen(relevance, found):
            rule = self.rules[place]
            own = [it for it in found if it.condition.quote == rule.quote]
            facts, statement = self.question(rule)
            breach = float(log_odds(probe.breach, state_of(facts, statement)))
            score = float(chances(probe.blend, blend_features(own, breach, relevance[place])))
            worst = max(own, key=lambda it: it.score, default=None)
            if worst is None or worst.score <= _SUSPECT:
                worst = ConditionFinding(worst.condition if worst else rule, 0.0, facts)
            found = [*(it for it in found if it not in own), replace(worst, score=score)]
        return found


def blend_features(own: Sequence[ConditionFinding], breach: float, relevance: float) -> Vectors:
    """`own` are the findings of the rule's conditions; the other two are log-odds."""
    worst = max(own, key=lambda it: it.score, default=None)
    score = worst.score if worst else 0.0
    by_sums = any(it.subject for it in own)
    is_missing = worst is not None and worst.is_missing
    return np.array(
        [breach, relevance, score, score * is_missing, by_sums * (score - 0.5), bool(own)], np.float32
    )
