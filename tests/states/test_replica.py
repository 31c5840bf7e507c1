import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from graybox.states.replica import Components, fit_ridge
from graybox.stats import r_squared

RANDOM = np.random.default_rng(0)
SIGNAL, NOISE = RANDOM.normal(3, 2, (300, 6)), RANDOM.normal(size=(300, 80))
TARGETS = SIGNAL @ RANDOM.normal(size=(6, 4)) + RANDOM.normal(size=(300, 4))
GROUPS = [str(row % 10) for row in range(300)]


def test_components_are_scikit_learns_and_restore_the_layers():
    states = NOISE[:, :12].reshape(300, 3, 4) * np.arange(1, 5)
    expected = PCA(5).fit_transform(StandardScaler().fit_transform(states.reshape(300, -1)))
    np.testing.assert_allclose(abs(Components.fit(states, 5).project(states)), abs(expected), atol=1e-8)
    every = Components.fit(states, 12)
    np.testing.assert_allclose(every.restore(every.project(states)), every.standardise(states), atol=1e-8)


def test_one_block_is_plain_ridge():
    fit = fit_ridge({"signal": SIGNAL}, TARGETS, GROUPS)
    standard = StandardScaler().fit_transform(SIGNAL)
    expected = Ridge(alpha=6 / fit.block_weights["signal"]).fit(standard, TARGETS).predict(standard)
    np.testing.assert_allclose(fit.map.predict({"signal": SIGNAL}), expected, atol=1e-6)


def test_a_useless_block_does_not_spoil_a_useful_one():
    fit = fit_ridge({"signal": SIGNAL, "noise": NOISE, "constant": np.ones((300, 2))}, TARGETS, GROUPS)
    assert fit.block_weights["noise"] < fit.block_weights["signal"] / 10
    assert r_squared(TARGETS, fit.out_of_fold) > 0.9


def test_memorising_groups_earns_nothing():
    identity = np.eye(10)[np.array(GROUPS, dtype=int)]
    targets = identity @ RANDOM.normal(size=(10, 4))
    assert r_squared(targets, fit_ridge({"identity": identity}, targets, GROUPS).out_of_fold) < 0
