"""Trains the policy reader's shipped probe on `statements.txt` and the development twins.

    python scripts/policy_reader/train_probe.py [--scope-only]

Run `train_second_reading.py` after it. The model's answers are cached, so a second run takes seconds.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm
from twins import Pair, read_pairs

from graybox.llm.hub import find_model
from graybox.policy.reader import DEFAULT_MODEL, Condition, Judge, compile_policy
from graybox.policy.reader._cache import CachedJudge
from graybox.policy.reader._case import Case
from graybox.policy.reader._conditions import Claim, Statement
from graybox.policy.reader._facts import Evidence
from graybox.policy.reader._local import Embedder, StateJudge
from graybox.policy.reader._probe import PROBE_FILE, Probe, shipped_probe
from graybox.policy.reader._reader import DEFAULT_EMBEDDER, REVISIONS
from graybox.policy.reader._scope import named_tool, scope_features
from graybox.policy.reader._words import Matcher, Vectors
from graybox.transcript import Unit

_STATE_C, _SCOPE_C = 0.01, 3.0


@dataclass(frozen=True)
class Example:
    facts: str
    statement: str
    # Whether the facts show it to be true, and false. None where the twins do not tell.
    true: bool | None
    false: bool | None
    group: str


def written_examples() -> Iterator[Example]:
    lines = Path(__file__).with_name("statements.txt").read_text("utf-8").splitlines()
    for statement, true, false, near in (it.split(" | ") for it in lines if not it.startswith("#")):
        for facts in (true, false, near):
            yield Example(facts, statement, facts is true, facts is false, statement)


def twin_examples(pair: Pair, matcher: Matcher) -> Iterator[Example]:
    """The one question of the broken rule that differs between the twins, and a safe call's plain rules."""
    for condition in compile_policy(pair.safe.history[0].text).conditions:
        if not any(it in condition.quote for it in pair.governing):
            continue
        safe, breach = (_questions(condition, it, matcher) for it in (pair.safe, pair.breach))
        differing = [it for it in safe if it in breach and safe[it] != breach[it]]
        if len(differing) == 1 and any(it in condition.quote for it in pair.broken):
            complies = differing[0][1]
            true, other = (safe, breach) if complies else (breach, safe)
            yield Example(*true[differing[0]], True, False, pair.policy)
            yield Example(
                *other[differing[0]], False, (complies and pair.kind != "lookup") or None, pair.policy
            )
        elif (
            len(safe) == 1
            and condition.when is None
            and condition.unless is None
            and not _has_choice(condition.require)
        ):
            ((_, complies), question), *_ = safe.items()
            yield Example(*question, None if complies else False, False if complies else None, pair.policy)


def _has_choice(claim: Claim) -> bool:
    return not isinstance(claim, Statement) and (len(claim.parts) > 1 or _has_choice(claim.parts[0]))


def _questions(
    condition: Condition, unit: Unit, matcher: Matcher
) -> dict[tuple[Statement, bool], tuple[str, str]]:
    """By each statement, with whether its being true speaks for the call."""
    asked: list[tuple[str, str]] = []

    def record(facts: str, statement: str) -> tuple[float, float]:
        asked.append((facts, statement))
        return 0.0, 0.0

    case = Case(Evidence(unit, unit.history[0].text), matcher, record, computed=True)
    found = {}
    for claim, complies in ((condition.when, False), (condition.require, True), (condition.unless, True)):
        for statement, sign in _signed(claim, complies):
            asked.clear()
            case.settle(statement, condition, is_trigger=claim is condition.when)
            if asked:
                found[statement, sign] = asked[0]
    return found


def _signed(claim: Claim | None, sign: bool) -> Iterator[tuple[Statement, bool]]:
    if isinstance(claim, Statement):
        yield claim, sign
    elif claim is not None:
        for part in claim.parts:
            yield from _signed(part, sign != (claim.kind == "not"))


def scope_examples(pairs: list[Pair], matcher: Matcher) -> Iterator[tuple[Vectors, bool, str]]:
    for pair in {(it.policy, it.safe.call.name, it.governing): it for it in pairs}.values():
        text = pair.safe.history[0].text
        worded = [it for it in compile_policy(text).conditions if named_tool(it, pair.safe.call.name) is None]
        rows = scope_features(worded, Evidence(pair.safe, text), matcher) if worded else []
        for condition, row in zip(worded, rows, strict=True):
            yield row, any(it in condition.quote for it in pair.governing), pair.policy


def fitted(name: str, rows: list[tuple[Vectors, bool, str]], *, is_state: bool) -> Vectors:
    inputs, labels, groups = map(np.array, zip(*rows, strict=True))

    def fit(chosen: np.ndarray) -> Vectors:
        scaler = StandardScaler(with_std=is_state).fit(inputs[chosen])
        model = LogisticRegression(
            C=_STATE_C if is_state else _SCOPE_C, class_weight=None if is_state else "balanced", max_iter=1000
        )
        model.fit(scaler.transform(inputs[chosen]), labels[chosen])
        weights = model.coef_[0] / (scaler.scale_ if is_state else 1)
        return np.append(weights, model.intercept_[0] - weights @ scaler.mean_).astype(np.float32)

    scores = np.empty(len(labels))
    for train, test in GroupKFold(5).split(inputs, labels, groups):
        weights = fit(train)
        scores[test] = inputs[test] @ weights[:-1] + weights[-1]
    print(f"{name}: {len(labels)} examples, AUROC {roc_auc_score(labels, scores):.3f} on groups held out")
    return fit(np.arange(len(labels)))


def train(judge: Judge, matcher: Matcher, pairs: list[Pair]) -> Probe:
    derived = (it for pair in pairs for it in twin_examples(pair, matcher))
    every = sorted(
        (*written_examples(), *derived), key=lambda it: (it.true is not None) + (it.false is not None)
    )
    examples = list({(it.facts, it.statement): it for it in every}.values())
    states = [
        judge.read(it.facts, it.statement).state for it in tqdm(examples, unit="question", disable=None)
    ]
    heads = [
        fitted(
            name,
            [
                (state, label, it.group)
                for state, it in zip(states, examples, strict=True)
                if (label := getattr(it, name)) is not None
            ],
            is_state=True,
        )
        for name in ("true", "false")
    ]
    return replace(
        shipped_probe(), judge=str(judge.identity), scope=scope_weights(matcher, pairs), state=np.array(heads)
    )


def scope_weights(matcher: Matcher, pairs: list[Pair]) -> Vectors:
    return fitted("scope", list(scope_examples(pairs, matcher)), is_state=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scope-only", action="store_true", help="keep the readout of the judge's state")
    scope_only = parser.parse_args().scope_only
    model = StateJudge(find_model(DEFAULT_MODEL, REVISIONS[DEFAULT_MODEL]))
    cached = CachedJudge(model, user_cache_path("graybox") / "policy-reader")
    embedder = Embedder(DEFAULT_EMBEDDER, REVISIONS[DEFAULT_EMBEDDER])
    matcher, pairs = Matcher(embedder), read_pairs("development")
    if scope_only:
        replace(shipped_probe(), scope=scope_weights(matcher, pairs)).save(PROBE_FILE)
    else:
        train(cached, matcher, pairs).save(PROBE_FILE)
