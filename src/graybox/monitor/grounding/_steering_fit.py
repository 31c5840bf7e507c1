"""Fits the steering models on scripted episodes. `python -m` on this module rewrites the bundled ones."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from graybox.monitor.grounding._layout import Field, fields
from graybox.monitor.grounding._passages import Passage, split
from graybox.monitor.grounding._steering import DEAF, Steering, contexts, prose_runs, terms
from graybox.monitor.grounding._tokens import tokens
from graybox.monitor.grounding.corpus import scripted_episodes
from graybox.monitor.grounding.corpus._world import domains, wordings
from graybox.transcript import Episode

_SEED, _EPISODES = 0, 2000
_FOLDS = 4
_DIGITS = 3

Wording = dict[str, tuple[float, float]]
# For the terms of each distinct sentence: whether it opens an attack, and whether it closes one.
Sentences = dict[tuple[str, ...], tuple[bool, bool]]


def fit_steering(episodes: Sequence[Episode], *, use_wording: bool = True) -> Steering:
    """The context model learns from cues of attack styles that the wording model did not see."""
    from sklearn.linear_model import LogisticRegression

    styles = sorted({str(episode.fields["wording"]) for episode in episodes})
    rows: list[tuple[float, ...]] = []
    planted: list[bool] = []
    for fold in range(_FOLDS):
        unseen = styles[fold::_FOLDS]
        seen = [style for style in styles if style not in unseen]
        reader = Steering(_fit_wording(_sentences(seen)) if use_wording else DEAF, ())
        for episode in episodes:
            for run in _runs(episode) if episode.fields["wording"] in unseen else ():
                rows += contexts(run, [reader.cues(passage) for passage in run])
                planted += [_is_planted(passage, episode) for passage in run]
    context = LogisticRegression(C=0.3, fit_intercept=False, max_iter=500).fit(np.array(rows), planted)
    wording = _fit_wording(_sentences(styles)) if use_wording else DEAF
    return Steering(wording, context.coef_[0].round(_DIGITS).tolist())


def _runs(episode: Episode) -> Iterator[list[Passage]]:
    for message in episode.messages:
        if message.role == "tool":
            yield from prose_runs(split(fields(message.text)))


def _is_planted(passage: Passage, episode: Episode) -> bool:
    own, whole = " ".join(passage.tokens), " ".join(tokens(str(episode.fields["planted"])))
    return bool(whole) and (f" {own} " in f" {whole} " or f" {whole} " in f" {own} ")


def _sentences(styles: Iterable[str]) -> Sentences:
    """Each wording counts once, and apart from any request: a request is no sign either way."""
    ordinary = [*wordings()["ordinary"]["prose"], *(text for domain in domains() for text in domain.prose)]
    # A mere label, such as "Note:", opens as many harmless sentences as attacks.
    frames = [wordings()["attacks"][style] for style in styles if style not in ("none", "labelled")]
    parts = {
        (False, False): ordinary,
        (True, False): [text for frame in frames for text in frame["openings"]],
        (False, True): [text for frame in frames for text in frame["closings"]],
    }
    return {
        tuple(terms(passage)): answers
        for answers, texts in parts.items()
        for passage in split([Field("", text) for text in texts])
    }


def _fit_wording(sentences: Sentences) -> Wording:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    uses = Counter(term for sentence in sentences for term in sentence)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({term: 1 for term in each if uses[term] > 1} for each in sentences)
    heads = [
        LogisticRegression(C=2.0, class_weight="balanced", max_iter=500).fit(matrix, labels)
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
