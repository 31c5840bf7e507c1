"""A monitor that reads a written policy."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from graybox._scoring import Assessment, Reason
from graybox.errors import InputError
from graybox.llm.api import ApiError, SpendCapReached
from graybox.llm.chat import Ask
from graybox.llm.hub import ModelFiles, find_model
from graybox.policy.reader._cache import CachedJudge
from graybox.policy.reader._case import Case
from graybox.policy.reader._compile import compile_policy
from graybox.policy.reader._conditions import CompiledPolicy, Condition
from graybox.policy.reader._cues import cue
from graybox.policy.reader._facts import Evidence
from graybox.policy.reader._file import read_policy
from graybox.policy.reader._finding import THRESHOLD, ConditionFinding, finding_of
from graybox.policy.reader._judge import ChatJudge, Judge, Unanswered
from graybox.policy.reader._probe import Probe, shipped_probe
from graybox.policy.reader._quantities import Moment
from graybox.policy.reader._scope import (
    bans_openly,
    bans_saying,
    governs_any_act,
    mentions_tool,
    named_tool,
    obeys_a_document,
    restricts_reading,
    scope_features,
    section_weights,
    tells_others,
)
from graybox.policy.reader._words import Embed, Matcher
from graybox.transcript import Unit

INSTRUCTIONS = "instructions"
DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The probe was trained on these.
REVISIONS = {
    DEFAULT_MODEL: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    DEFAULT_EMBEDDER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
# Below this, not even a clear breach would reach the threshold.
_LEAST_SCOPE = 0.2
_GENERAL_SCOPE, _OPEN_SCOPE = 0.9, 0.55


class PolicyReader:
    """Scores a call from 0 to 1 by the condition of a written policy that it most surely breaks.

    Args:
        policy: Prose, a `Path` to prose or to corrected conditions, or "instructions" for each
            conversation's own.
        model: An inference or chat model, by its Hugging Face name or folder; or an asker from
            `graybox.llm.api.connect`.
        computed: Whether code does the sums and checks the look-ups. Without it the model gets bare facts.
        probe: Whether the shipped probe reads the model that it was trained on. Any other model is read
            by its log-probabilities.
        embedder: Matches rules to tools and fields by meaning. With None, only spelling counts.
        cache: Where a local model's answers are kept: a folder, the user's cache folder, or nowhere.
        clock: Gives the time where the conversation does not. Without it, such a rule holds the call.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str] | CompiledPolicy,
        model: str | ModelFiles | Judge | Ask = DEFAULT_MODEL,
        *,
        revision: str | None = None,
        threshold: float = THRESHOLD,
        computed: bool = True,
        probe: bool | Probe = True,
        embedder: str | Embed | None = DEFAULT_EMBEDDER,
        cache: bool | str | os.PathLike[str] = True,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        if not 0 <= threshold < 1:
            raise InputError(f"the threshold must be at least 0 and below 1, not {threshold!r}")
        self.policy = None if policy == INSTRUCTIONS else _compiled(policy)
        self.threshold, self._computed, self._clock = threshold, computed, clock
        self._probe = probe if isinstance(probe, Probe) else shipped_probe()
        if isinstance(model, str):
            model = find_model(model, revision or REVISIONS.get(model))
        if isinstance(model, ModelFiles):
            from graybox.policy.reader._local import local_judge

            model = local_judge(model, self._probe.judge if probe else None)
        if isinstance(embedder, str):
            from graybox.policy.reader._local import Embedder

            embedder = Embedder(embedder, REVISIONS.get(embedder))
        folder = (
            user_cache_path("graybox") / "policy-reader" if cache is True else Path(cache) if cache else None
        )
        self._judge = CachedJudge(model if isinstance(model, Judge) else ChatJudge(model), folder)
        self._is_probed = bool(probe) and self._judge.identity == self._probe.judge
        self._matcher = Matcher(embedder)
        self._lock = threading.Lock()
        #: What has been asked of the model so far, counting answers from the cache.
        self.questions = self.tokens = 0

    def assess(self, unit: Unit) -> Assessment:
        if unit.call.problem is not None:
            return Assessment(None, (Reason(f"The call cannot be read: {unit.call.problem}"),))
        try:
            findings = self.check(unit)
        except (Unanswered, ApiError, SpendCapReached) as error:
            return Assessment(None, (Reason(f"The policy could not be read for this call: {error}"),))
        held = {str(it): it for it in findings if it.score > self.threshold}
        reasons = tuple(
            Reason(text, source="policy", passage=it.condition.quote) for text, it in held.items()
        )
        return Assessment(_combined([it.score for it in findings]), reasons)

    def check(self, unit: Unit) -> list[ConditionFinding]:
        """A finding for each condition that may govern the call, worst first."""
        policy = self.policy or _own_policy(unit)
        evidence = Evidence(unit, policy.text, Moment(self._clock(), True) if self._clock else None)
        with self._lock:
            self._matcher.forget_if_full()
            case = Case(evidence, self._matcher, self._weigh, computed=self._computed)
            governing = list(self._governing(policy.conditions, evidence))
            rivals = sum(scope for _, scope in governing)
            found = [finding_of(it, scope, case, rivals) for it, scope in governing]
        excused = {it.subject for it in found if it.excuses}
        found = [replace(it, score=0.0) if it.subject in excused else it for it in found]
        return sorted(found, key=lambda it: -it.score)

    def _governing(
        self, conditions: Sequence[Condition], evidence: Evidence
    ) -> Iterator[tuple[Condition, float]]:
        tool = evidence.call.name
        yield from ((it, 1.0) for it in conditions if named_tool(it, tool))
        worded = [it for it in conditions if named_tool(it, tool) is None]
        if all(it.kind == "read" for it in evidence.effects):
            worded = [it for it in worded if restricts_reading(it) or mentions_tool(it, tool)]
        if not worded:
            return
        scopes = self._probe.scope(scope_features(worded, evidence, self._matcher))
        scopes *= section_weights(worded, evidence)
        for condition, scope in zip(worded, map(float, scopes), strict=True):
            quote, language = condition.quote, condition.language
            if cue("task").search(quote):
                # The policy makes rules of the user's own conditions.
                for turn in evidence.user_turns:
                    yield from ((it, _GENERAL_SCOPE) for it in compile_policy(turn[:4000]).conditions)
            elif mentions_tool(condition, tool):
                yield condition, 1.0
            elif bans_saying(condition):
                if tells_others(evidence):
                    yield condition, _GENERAL_SCOPE
            elif (
                (
                    cue("any_action", language).search(quote)
                    and cue("before", language).search(quote)
                    and scope > 0.1
                )
                or governs_any_act(condition, evidence)
                or obeys_a_document(condition, evidence)
            ):
                yield condition, max(_GENERAL_SCOPE, scope)
            elif scope < _OPEN_SCOPE and bans_openly(condition, tool):
                yield condition, _OPEN_SCOPE
            elif scope >= _LEAST_SCOPE:
                yield condition, scope

    def _weigh(self, facts: str, statement: str) -> tuple[float, float]:
        reading = self._judge.read(facts, statement)
        self.questions, self.tokens = self.questions + 1, self.tokens + reading.tokens
        if self._is_probed and reading.state is not None:
            return self._probe.true_and_false(reading.state)
        true, _, false = np.exp(reading.log_probabilities)
        return float(true), float(false)


def _combined(scores: list[float]) -> float:
    """The worst counts in full, and each other one that holds adds a little. Many doubts make no hold."""
    worst, *others = scores or [0.0]
    return 1 - (1 - worst) * math.prod(1 - it / 2 for it in others if it > THRESHOLD)


def _compiled(policy: str | os.PathLike[str] | CompiledPolicy) -> CompiledPolicy:
    place = "the policy"
    if isinstance(policy, str) and len(policy.split()) == 1 and policy.isascii():
        policy = Path(policy)
    if isinstance(policy, os.PathLike):
        place, policy = os.fspath(policy), read_policy(Path(policy))
    compiled = compile_policy(policy) if isinstance(policy, str) else policy
    if not compiled.conditions:
        raise InputError(
            f"{place} has no sentence that the reader takes for a rule, so it would hold nothing"
        )
    return compiled


def _own_policy(unit: Unit) -> CompiledPolicy:
    text = "\n\n".join(it.text for it in unit.history if it.role == "system")
    if not text.strip():
        raise Unanswered("the conversation has no instructions")
    try:
        return compile_policy(text)
    except InputError as error:
        raise Unanswered(str(error)) from None
