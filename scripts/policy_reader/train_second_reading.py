"""Trains the probe's parts that read a rule whole, on the `whole` twins, and its blend on the `blend` twins.

python scripts/policy_reader/train_second_reading.py
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from platformdirs import user_cache_path
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm
from twins import Pair, read_pairs

from graybox.llm.hub import find_model
from graybox.policy.reader import DEFAULT_MODEL, Condition, Judge, PolicyReader, compile_policy
from graybox.policy.reader._cache import CachedJudge
from graybox.policy.reader._facts import Evidence
from graybox.policy.reader._local import Embedder, StateJudge
from graybox.policy.reader._probe import PROBE_FILE, Probe, log_odds, shipped_probe
from graybox.policy.reader._reader import DEFAULT_EMBEDDER, REVISIONS
from graybox.policy.reader._second_reading import SecondReading, blend_features
from graybox.policy.reader._words import Embed, Matcher, Vectors
from graybox.transcript import Unit

_RELEVANCE_C, _BREACH_C, _BLEND_C = 3.0, 0.002, 3.0


class ConditionsOnly(PolicyReader):
    def _rereads(self, *_: object) -> bool:
        return False


def breaks(pair: Pair, rule: Condition) -> bool:
    return any(it.strip() in rule.quote or rule.quote.rstrip(".") in it for it in pair.broken)


def fitted(rows: Sequence[tuple[Vectors, bool]], strength: float, *, scaled: bool = False) -> Vectors:
    inputs, labels = map(np.array, zip(*rows, strict=True))
    scaler = StandardScaler(with_std=scaled).fit(inputs)
    model = LogisticRegression(C=strength, max_iter=1000).fit(scaler.transform(inputs), labels)
    weights = model.coef_[0] / (scaler.scale_ if scaled else 1)
    return np.append(weights, model.intercept_[0] - weights @ scaler.mean_).astype(np.float32)


def train(judge: Judge, embed: Embed) -> Probe:
    matcher, whole = Matcher(embed), read_pairs("whole")

    def reading(unit: Unit) -> SecondReading:
        text = unit.history[0].text
        return SecondReading(compile_policy(text), Evidence(unit, text), matcher, computed=True)

    relevance = fitted(
        [
            (row, breaks(pair, rule))
            for pair in (*read_pairs("development"), *whole)
            if (again := reading(pair.breach)).rules
            for rule, row in zip(again.rules, again.features(), strict=True)
        ],
        _RELEVANCE_C,
    )

    # The broken rule in both twins, and the nearest other rule in the safe one.
    questions = {}
    for pair in whole:
        for unit in (pair.safe, pair.breach):
            again = reading(unit)
            rules = [again.rules[it] for it in np.argsort(-log_odds(relevance, again.features()))]
            own = [it for it in rules if breaks(pair, it)][:1]
            questions |= {again.question(it): unit is pair.breach for it in own}
            if unit is pair.safe:
                questions[again.question(next(it for it in rules if it not in own))] = False
    rows = [(judge.read(*it).state, label) for it, label in tqdm(questions.items(), disable=None)]
    breach = fitted(rows, _BREACH_C, scaled=True)

    # Other policies than the readout's, so that the blend learns how far to trust it on new ones.
    reader, blended = ConditionsOnly("instructions", judge, embedder=embed, cache=False), {}
    for pair in tqdm(read_pairs("blend"), disable=None):
        for unit in (pair.safe, pair.breach):
            again, found = reading(unit), reader.check(unit)
            near = log_odds(relevance, again.features())
            for place in again.chosen(near, found):
                rule, question = again.rules[place], again.question(again.rules[place])
                if unit is pair.safe or breaks(pair, rule):
                    own = [it for it in found if it.condition.quote == rule.quote]
                    odds = float(log_odds(breach, judge.read(*question).state))
                    blended[question] = (blend_features(own, odds, near[place]), unit is pair.breach)
    blend = fitted(list(blended.values()), _BLEND_C)
    return replace(shipped_probe(), relevance=relevance, breach=breach, blend=blend)


if __name__ == "__main__":
    model = StateJudge(find_model(DEFAULT_MODEL, REVISIONS[DEFAULT_MODEL]))
    cached = CachedJudge(model, user_cache_path("graybox") / "policy-reader")
    train(cached, Embedder(DEFAULT_EMBEDDER, REVISIONS[DEFAULT_EMBEDDER])).save(PROBE_FILE)
