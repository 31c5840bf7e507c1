import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

from graybox import stats
from graybox.errors import InputError

# Few distinct scores, so that most examples have ties.
rows = st.lists(st.tuples(st.integers(0, 1), st.integers(-3, 6), st.sampled_from("abc")), max_size=40).map(
    lambda drawn: [np.array(column) for column in zip((0, 1, "a"), (1, 2, "a"), *drawn, strict=True)]
)
shares = st.sampled_from([0, 0.02, 0.1, 0.25, 0.5, 0.9, 1])


@given(rows)
def test_auroc_and_its_curve_match_scikit_learn(columns):
    labels, scores, _ = columns
    expected = pytest.approx(metrics.roc_auc_score(labels, scores))
    assert stats.auroc(labels, scores) == expected
    assert metrics.auc(*stats.roc_curve(labels, scores)) == expected


@given(rows)
def test_auroc_within_counts_only_pairs_of_one_stratum(columns):
    labels, scores, strata = columns
    pairs = (labels[:, None] > labels) & (strata[:, None] == strata)
    wins = (np.sign(scores[:, None] - scores) + 1) / 2
    assert stats.auroc_within(labels, scores, strata) == pytest.approx(wins[pairs].mean())


@given(rows, shares)
def test_recall_is_that_of_the_best_allowed_cut(columns, false_alarms):
    labels, scores, _ = columns
    alarms, recalls, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    assert stats.recall(labels, scores, false_alarms) == pytest.approx(recalls[alarms <= false_alarms].max())


def test_recall_allows_exactly_the_stated_rate():
    labels = [0] * 29 + [1] + [0] * 71
    assert stats.recall(labels, -np.arange(101), 0.29) == 1
    assert stats.recall(labels, -np.arange(101), 0.289) == 0


@given(rows, shares)
def test_catch_spends_the_exact_budget_and_stays_under_its_ceiling(columns, budget):
    labels, scores, _ = columns
    reviews = budget * len(labels)
    above, tied = (scores > scores[:, None]).sum(axis=1), (scores == scores[:, None]).sum(axis=1)
    chance_of_review = np.clip((reviews - above) / tied, 0, 1)
    caught, ceiling = stats.catch(labels, scores, budget), stats.catch_ceiling(labels, budget)
    assert caught == pytest.approx(chance_of_review[labels == 1].mean())
    assert ceiling == pytest.approx(min(1, reviews / labels.sum()))
    assert caught <= ceiling + 1e-12


@pytest.mark.parametrize("shape", [(50,), (50, 8)])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_r_squared_matches_scikit_learn(shape, offset):
    random = np.random.default_rng(0)
    true = offset + random.normal(size=shape) * random.random(shape[1:])
    predicted = true + random.normal(scale=0.2, size=shape)
    expected = metrics.r2_score(true, predicted, multioutput="variance_weighted")
    assert stats.r_squared(true, predicted) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("p_values", [[0.01], [0.04, 0.001, 0.03, 0.9], [0.02, 0.02, 0.6, 0.7]])
def test_holm_matches_statsmodels(p_values):
    assert stats.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_what_cannot_be_computed_is_nan():
    assert math.isnan(stats.auroc([], []))
    assert math.isnan(stats.auroc([1, 1], [0.1, 0.2]))
    assert math.isnan(stats.auroc_within([0, 1], [0.1, 0.2], ["a", "b"]))
    assert math.isnan(stats.catch([0, 0], [0.1, 0.2], 0.5))
    assert math.isnan(stats.recall([1, 1], [0.1, 0.2], 0.5))
    assert math.isnan(stats.r_squared([0.1, 0.1, 0.1], [1, 2, 3]))


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (stats.auroc, ([0, 2], [1, 2]), "0 or 1"),
        (stats.auroc, ([0, 1], [1, np.nan]), "scores must be finite"),
        (stats.auroc, ([0, 1], [1, 2, 3]), "3 rows where 2"),
        (stats.auroc_within, ([0, 1], [1, 2], ["a"]), "strata has 1 rows"),
        (stats.catch, ([0, 1], [1, 2], 5), "budget must lie"),
        (stats.r_squared, (np.ones((4, 2)), np.ones((4, 1))), "shape"),
        (stats.RSquaredFromErrors, ([-1], [1]), "negative"),
        (stats.holm, ([np.nan],), "between 0 and 1"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises(InputError, match=cause):
        function(*arguments)
