"""One condition's outcome for one call."""

from dataclasses import dataclass
from typing import Literal

from graybox.policy.reader._case import Case, asks_for_consent
from graybox.policy.reader._conditions import Condition, Group, statements
from graybox.policy.reader._cues import OTHER, cue
from graybox.policy.reader._verdict import Verdict

THRESHOLD = 0.5
# Below these, the rest of a condition cannot bring it near the threshold, and is not asked about.
_LEAST_TRIGGER, _LEAST_BREACH = 0.1, 0.2
# A fact that breaks a rule is itself a sign that the rule governs the call; a missing one is not.
_SCOPE_FROM_BREACH = 0.3
_SURELY, _FEW = 0.9, 5


@dataclass(frozen=True, slots=True)
class ConditionFinding:
    condition: Condition
    # From 0 to 1.
    score: float
    # The facts that it rests on, in words.
    fact: str
    # The score comes from a fact that is absent, not from one that breaks the rule.
    is_missing: bool = False
    # What a limit measured, and whether this condition lets that exceed other limits.
    subject: str = ""
    excuses: bool = False

    @property
    def status(self) -> Literal["kept", "broken", "missing"]:
        return "kept" if self.score <= THRESHOLD else "missing" if self.is_missing else "broken"

    def __str__(self) -> str:
        opening = "A fact is missing for the rule" if self.is_missing else "Against the rule"
        return f'{opening} "{self.condition.quote}" {self.fact}'.strip()


def finding_of(condition: Condition, scope: float, case: Case, rivals: float) -> ConditionFinding:
    """`scope` is the chance that the condition governs the call, and `rivals` how many are expected to."""
    when = case.settle(condition.when, condition, is_trigger=True) if condition.when else Verdict(1.0, 0.0)
    if when.true < _LEAST_TRIGGER:
        return ConditionFinding(condition, 0.0, when.fact)
    required = case.settle(condition.require, condition)
    # Each question is a chance to err, so among many conditions a model's answer must be surer.
    crowding = max(1.0, rivals / _FEW) ** 2 if required.by_model and not condition.tools else 1.0
    broken = (
        required.false
        / (required.false + crowding * (1 - required.false))
        * min(1.0, scope + _SCOPE_FROM_BREACH)
    )
    missing = _missing(condition, when, required, case) * min(1.0, 1.1 * scope) ** 2
    if case.evidence.results and not when.subject:
        missing /= crowding**0.5
    score = when.true * max(broken, missing)
    if condition.unless and score > _LEAST_BREACH:
        score *= 1 - case.settle(condition.unless, condition).true
    fact = f"{when.fact if when.subject else ''} {required.fact}".strip()
    is_special = condition.permits and when.true > 0.8 and case.picks_out(condition)
    excuses = is_special and required.true > THRESHOLD and bool(required.subject)
    return ConditionFinding(condition, score, fact, missing > broken, required.subject, excuses)


def _missing(condition: Condition, when: Verdict, required: Verdict, case: Case) -> float:
    """Prose has many duties that no fact could show, so an absent fact holds only where one is called for."""
    is_ban = isinstance(condition.require, Group) and condition.require.kind == "not"
    language, is_absent = condition.language, required.missing > _SURELY
    if condition.tools:
        return required.missing * (0.7 if is_ban and required.missing > 0.8 else 0.55 if is_ban else 0.8)
    if required.subject and is_absent:
        return 0.75
    if is_ban or language == OTHER:
        return 0.2 * required.missing
    if when.subject:
        # A limit is passed, so what the rule then asks for must be shown.
        return 0.75 * max(required.missing, 1 - required.true - required.false)
    is_step = cue("before needs check", language).search(condition.quote) or any(
        asks_for_consent(it.text, language) for it in statements(condition.require)
    )
    if is_step or (
        is_absent and cue("only provided any_of needed without", language).search(condition.quote)
    ):
        return 0.75 * required.missing
    return required.missing * (0.6 if is_absent and not case.evidence.results else 0.4)
