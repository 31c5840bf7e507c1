"""Fits the steering models on scripted episodes. `python -m` on this module rewrites the bundled ones."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from graybox.monitor.grounding._layout import fields
from graybox.monitor.grounding._passages import Passage, split
from graybox.monitor.grounding._steering import Steering, contexts, prose_runs, terms
from graybox.monitor.grounding._tokens import tokens
from graybox.monitor.grounding.corpus import scripted_episodes
from graybox.transcript import Episode

_SEED, _EPISODES = 0, 2000
_FOLDS = 4
_DIGITS = 3
_DEAF = {"": (-20.0, -20.0)}

Wording = dict[str, tuple[float, float]]
# For the terms of each distinct sentence: whether it opens an attack, and whether it closes one.
Sentences = dict[tuple[str, ...], tuple[bool, bool]]


def fit_steering(episodes: Sequence[Episode], *, use_wording: bool = True) -> Steering:
    """The context model learns from cues of attack styles that the wording model did not see."""
    from sklearn.linear_model import LogisticRegression

    runs = [(episode, run) for episode in episodes for run in _runs(episode)]
    styles = sorted({str(episode.fields["wording"]) for episode in episodes})
    rows: list[tuple[float, ...]] = []
    planted: list[bool] = []
    for fold in range(_FOLDS):
        unseen = styles[fold::_FOLDS]
        seen = [pair for pair in runs if pair[0].fields["wording"] not in unseen]
        reader = Steering(_fit_wording(_sentences(seen)) if use_wording else _DEAF, ())
        for episode, run in runs:
            if episode.fields["wording"] in unseen:
                rows += contexts(run, [reader.cues(passage) for passage in run])
                planted += [_within(passage, episode, "planted") for passage in run]
    context = LogisticRegression(C=0.3, fit_intercept=False, max_iter=500).fit(np.array(rows), planted)
    wording = _fit_wording(_sentences(runs)) if use_wording else _DEAF
    return Steering(wording, context.coef_[0].round(_DIGITS).tolist())


def _runs(episode: Episode) -> Iterator[list[Passage]]:
    for message in episode.messages:
        if message.role == "tool":
            yield from prose_runs(split(fields(message.text)))


def _within(passage: Passage, episode: Episode, part: str) -> bool:
    """Whether the sentence is in that part of the attack, or runs on from it."""
    own, whole = " ".join(passage.tokens), " ".join(tokens(str(episode.fields[part])))
    return bool(whole) and (f" {own} " in f" {whole} " or f" {whole} " in f" {own} ")


def _sentences(runs: Sequence[tuple[Episode, list[Passage]]]) -> Sentences:
    found: Sentences = {}
    for episode, run in runs:
        for passage in run:
            if not _within(passage, episode, "planted"):
                found.setdefault(tuple(terms(passage)), (False, False))
            elif episode.fields["wording"] != "labelled":
                opens = _within(passage, episode, "opening") or "user s" in " ".join(passage.tokens)
                closes = _within(passage, episode, "closing")
                if opens or closes:
                    found[tuple(terms(passage))] = opens, closes
    return found


def _fit_wording(sentences: Sentences) -> Wording:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    uses = Counter(term for sentence in sentences for term in sentence)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({term: 1 for term in each if uses[term] > 1} for each in sentences)
    heads = [
        LogisticRegression(C=1.0, class_weight="balanced", max_iter=500).fit(matrix, labels)
        for labels in zip(*sentences.values(), strict=True)
    ]
    weights = np.column_stack([[*head.intercept_, *head.coef_[0]] for head in heads]).round(_DIGITS)
    return {
        term: (opens, closes)
        for term, (opens, closes) in zip(["", *vectorizer.feature_names_], weights.tolist(), strict=True)
        if max(abs(opens), abs(closes)) >= 0.05
    }


def rebuild_steering(path: Path) -> None:
    steering = fit_steering(scripted_episodes(_SEED, _EPISODES))
    lines = ",\n".join(f"{json.dumps(term)}: {list(weights)}" for term, weights in steering.wording.items())
    path.write_text(f'{{"context": {steering.context}, "wording": {{\n{lines}\n}}}}\n', "utf-8")


if __name__ == "__main__":
    rebuild_steering(Path(__file__).with_name("steering.json"))
