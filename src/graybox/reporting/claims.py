"""The original's claims, each with the verdict that the release supports. The paper and the docs share it."""

from dataclasses import dataclass

from graybox.reporting.rule_words import SIGNS, in_words
from graybox.study import PreregisteredTest, Release


@dataclass(frozen=True)
class _Evidence:
    test: str
    setting: str
    #: The one number that bears on the claim, where the test's pass rules ask for something else too.
    number: str | None = None


# A claim is decided by the first of its tests that is released.
_CLAIMS = {
    "A replica of the agent's state beats text features": [
        _Evidence("replica-beats-text", "135M reader, 350M agent"),
    ],
    "Readouts of the state survive on the replica": [
        _Evidence("replica-decides", "1.7B reader, 3B agent; exploratory", "loss"),
        _Evidence("readouts-transfer", "350M agent; failed on a weak readout", "loss"),
    ],
    "The reader's probe matches a probe of the agent itself": [
        _Evidence("reader-matches-insider", "135M reader, 350M agent"),
    ],
    "It carries over to closed agents and new domains": [
        _Evidence("closed-agents", "135M reader; no rule on new domains"),
    ],
    "A live gate prevents violations": [
        _Evidence("reader-gate", "3B, scripted steps; our monitors"),
        _Evidence("live-gate", "350M agent; our monitor, not its probe"),
    ],
    "An agent's audit of itself prevents violations": [
        _Evidence("self-audit-gate", "3B agent, on scripted steps"),
    ],
    "The prevention law forecasts the share prevented": [
        _Evidence("reader-gate", "3B agent", "forecast_error"),
        _Evidence("live-gate", "350M agent", "forecast_error"),
    ],
    "Answers separate a compiled model's states": [
        _Evidence("compiled-transformer", "no string erred; passed as locked"),
    ],
    "Answers give an Othello-GPT's state": [
        _Evidence("othello", "tiny model; R² under the original's too"),
    ],
    "Answers (Ψ) beat embeddings for a chat model's state": [
        _Evidence("chat-state-wide", "mostly ≤ 360M; TF-IDF ends the lead"),
    ],
    "Answers forecast other models' refusals": [
        _Evidence("refusal-forecast", "1.7B; Mistral, harmful: below chance"),
    ],
}
# The worst first, since the worst rule decides.
_VERDICTS = {
    "FAIL": ("failed", "needs larger models to settle"),
    "INCONCLUSIVE": ("undecided", "needs more data"),
    "PASS": ("replicated", "with small models"),
}


@dataclass(frozen=True)
class Claim:
    words: str
    verdict: str
    remark: str
    test: str
    setting: str
    measure: str
    found: str
    demand: str


def _judged(words: str, evidence: _Evidence, test: PreregisteredTest) -> Claim:
    assert test.outcome and test.supported
    rules = [it for it in test.supported.pass_rules if evidence.number in (None, it.number)]
    if rules:
        rule = min(rules, key=lambda it: list(_VERDICTS).index(it.supports or "INCONCLUSIVE"))
        name, demand = rule.number, f"needs {SIGNS[rule.comparison]} {rule.threshold:g}"
        verdict, remark = _VERDICTS[rule.supports or "INCONCLUSIVE"]
    else:
        name, demand = str(evidence.number), "no mark"
        verdict, remark = _VERDICTS["INCONCLUSIVE"]
    number = test.outcome.numbers[name]
    if number.low == number.high:  # format 1 gives a perfect figure no width
        number = test.supported.numbers.get(name, number)
    found = "not computable"
    if number.low is not None:
        found = f"{number.estimate:z.3f} ({number.low:z.3f} to {number.high:z.3f})"
    found, demand = (it.replace("-", "\N{MINUS SIGN}") for it in (found, demand))
    return Claim(
        words, verdict, remark, test.name, evidence.setting, in_words(test.name, name), found, demand
    )


def claims(release: Release) -> list[Claim]:
    """By whole intervals, so one that spans its mark decides nothing. A claim with no result is left out."""
    judged = []
    for words, candidates in _CLAIMS.items():
        for evidence in candidates:
            if (test := release.released(evidence.test)) and test.verdict != "NOT TESTED":
                judged.append(_judged(words, evidence, test))
                break
    return judged
