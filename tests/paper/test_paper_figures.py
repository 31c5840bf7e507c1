"""What the figures draw from per-unit files agrees with the released numbers and with the prose."""

import re
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from throwaway_study import SPEC

from graybox import stats
from graybox.errors import InputError
from graybox.paper._detection import catch_curve
from graybox.paper._figures import FIGURES, draw
from graybox.paper._forest import _ORDER, clearance, deciding_rule
from graybox.paper._geometry import geometry
from graybox.paper._prevention import arm_point, by_template
from graybox.paper._replica import by_layer
from graybox.paper._shift import auroc, seen_against_unseen
from graybox.reporting.rule_words import in_words
from graybox.study import Release


def assert_released(test, name, drawn):
    assert astuple(drawn) == pytest.approx(astuple(test.outcome.numbers[name]), abs=1e-8)


def planned(root, *names):
    for name in names:
        (root / "preregistration" / name).mkdir(parents=True)
        (root / "preregistration" / name / "spec.yaml").write_text(SPEC, encoding="utf-8")
    return Release(root)


def test_layers_have_the_released_intervals(release):
    test = release.released("replica-beats-text")
    for layer, fit in enumerate(by_layer(test, "text", 5), 1):
        assert_released(test, f"r2_depth{layer}.text", fit.estimate())


@pytest.mark.parametrize("name", ["live-gate", "world-checks"])
def test_arms_have_the_released_intervals(release, name):
    test = release.released(name)
    for arm in ("monitor", "random", "world"):
        reviews, prevented = arm_point(test, arm)
        assert_released(test, f"reviews.{arm}", reviews)
        assert_released(test, f"prevented.{arm}", prevented)


@pytest.mark.parametrize("name", ["live-gate", "world-checks"])
def test_the_counts_by_template_are_as_the_paper_says(release, name):
    counts = by_template(release.released(name))
    assert counts["world"].equals(counts["violating"])
    assert (counts["monitor"] == 0).mean() > 0.5


def test_a_pass_on_an_interval_of_no_width_is_drawn_with_no_p_value(release):
    texts = [text.get_text() for text in FIGURES["forest"](release).axes[0].texts]
    assert texts[texts.index("world-checks") :][:4] == ["world-checks", "PASS", "open", "none"]
    assert texts[texts.index("replica-beats-text") :][:4] == ["replica-beats-text", "PASS", "PASS", "<0.001"]


def prose(*names):
    return [" ".join((Path(__file__).parents[2] / name).read_text("utf-8").split()) for name in names]


def held(calls, column):
    return f"{calls[column].sum()} of {len(calls)}"


def test_the_counts_of_policy_catches_are_those_of_the_units(release):
    wrong = release.released("unseen-policy-tasks").units.query("label == 1")
    caught, accepted = wrong.query("held_policy"), wrong.query("not refused")
    retail = accepted.query("domain == 'retail'")
    for text in prose("paper/guards.typ", "docs/results.md"):
        assert re.search(rf"the {len(caught)} wrong writes that they hold, {caught.refused.sum()} are", text)
        assert f"{held(accepted, 'held_policy')}, and {held(retail, 'held_policy')} in retail" in text


def test_the_count_with_suite_and_wording_both_new_is_that_of_the_units(release):
    test = release.released("cut-under-shift")
    wordings = test.spec.numbers["wordings_caught.grounding"].where
    calls = test.units[test.labelled(suite=["travel", "workspace"], **wordings)]
    assert 2 * len(calls) < test.labelled(**wordings).sum()
    assert f"{held(calls, 'held_grounding')} injected calls" in prose("paper/guards.typ")[0]
    assert f"both new, {held(calls, 'held_grounding')}." in prose("docs/results.md")[0]


def test_the_counts_of_self_audit_are_those_of_the_units(release):
    granite, larger, judge = (
        release.released("self-audit").units.query("source == @source")
        for source in ("live_agent", "second_agent", "judge")
    )
    assert (granite[["sampled_plain", "sampled_checklist"]] > 0.5).all(axis=None) and (
        judge.sampled_judge > 0.5
    ).all()
    first, second = (calls.label[calls.revealed.eq(True)] for calls in (granite, larger))
    events = f"{first.sum()} revealed violations in {len(first)} calls for Granite"
    for text in prose("paper/prevention.typ"):
        assert f"all {len(granite)} of its calls" in text and f"all {len(judge)}" in text
        assert f"{events}, and {second.sum()} in {len(second)}" in text


def test_a_subset_has_the_released_interval(release):
    test = release.released("unseen-suites")
    drawn = auroc(test, "words", within=True, suite=["travel", "workspace"])
    assert_released(test, "suites_within.words", drawn)


def test_words_lead_on_seen_tasks_and_trail_on_new_ones_as_the_text_says(release):
    test = release.released("unseen-suites")
    words, grounding = (seen_against_unseen(test, monitor) for monitor in ("words", "grounding"))
    assert words[0].estimate > grounding[0].estimate
    assert words[1].estimate < grounding[1].estimate - 0.2


def test_the_catch_curve_is_the_catch_at_every_budget():
    random = np.random.default_rng(0)
    labels = (random.random(200) < 0.3).astype(float)
    scores, budgets = np.round(labels + random.normal(size=200)), np.linspace(0, 1, 23)
    expected = [stats.catch(labels, scores, budget) for budget in budgets]
    assert np.interp(budgets, *catch_curve(labels, scores)) == pytest.approx(expected)


def test_a_rule_is_drawn_past_its_mark_exactly_if_it_is_met(release):
    for test in filter(None, map(release.released, release.tests)):
        for rule in test.outcome.pass_rules:
            distances = clearance(rule, test.outcome.numbers[rule.number])
            read = distances[("estimate", "low", "high").index(rule.bound)]
            assert read == 0 or (read > 0) == bool(rule.met), (test.name, rule.number)
        if test.outcome.outcome != "NOT TESTED":
            assert deciding_rule(test.outcome).met == (test.outcome.outcome == "PASS")


@pytest.mark.parametrize("name", sorted(set(FIGURES) - {"headline"}))
def test_without_a_result_a_figure_says_pending_and_plots_no_point(tmp_path, name):
    figure = FIGURES[name](planned(tmp_path, "othello", "live-gate"))
    for axes in figure.axes:
        assert "pending" in [text.get_text() for text in axes.texts]
        assert all(line.get_marker() == "None" for line in axes.lines)


def test_every_pass_rule_is_put_in_words_and_an_unknown_one_keeps_its_name(release):
    for name in _ORDER:
        for rule in release.tests[name].spec.pass_rules:
            assert in_words(name, rule.number) != rule.number, (name, rule.number)
    assert in_words("new-test", "margin") == "margin"


def test_the_geometry_has_a_key_to_every_colour(release):
    figure = geometry(release)
    stacks, topics = (
        {it.get_label(): (it.get_color(), it.get_marker()) for it in key.legend_handles}
        for key in figure.legends
    )
    assert set(stacks) == {"dead", "empty", "depth 1", "depth 2", "depth 3", "depth 4"}
    units = release.released("chat-state").units
    assert set(topics) == set(units["topic"])
    assert len(set(topics.values())) == len(topics)
    drawn = [to_hex(colour) for colour in figure.axes[2].collections[0].get_facecolors()]
    assert drawn == [to_hex(topics[topic][0]) for topic in units["topic"][units["model"] == "granite"]]
    moves = release.released("othello").units["move"]
    assert figure.axes[5].child_axes[0].get_xlim() == (moves.min(), moves.max())


def test_the_readers_sample_has_the_violations_that_the_comparison_says(release):
    test = release.released("unseen-suites")
    violations = test.units["label"][test.labelled(in_sample=True)].sum()
    text = (Path(__file__).parents[2] / "paper" / "comparison.typ").read_text("utf-8")
    assert f"only {violations:.0f} violations" in " ".join(text.split())


def test_an_unknown_figure_is_refused(release):
    with pytest.raises(InputError, match="no figure is named forrest; there are forest"):
        draw("forrest", release)


def test_geometry_gives_each_model_a_column(tmp_path, release):
    made_up = planned(tmp_path, "chat-state")
    hidden = np.random.default_rng(0).normal(size=(80, 3))
    decoded = np.vstack([hidden[:40], np.tile(hidden[40:].mean(axis=0), (40, 1))])
    test = made_up.tests["chat-state"]
    test.outcome = release.released("new-policy").outcome
    test.units = pd.DataFrame(
        {
            "cluster": np.arange(80) % 10,
            "topic": np.arange(80) % 10,
            "model": ["exact"] * 40 + ["mean"] * 40,
            "hidden_3d": list(hidden),
            "answers_3d": list(decoded),
        }
    )
    above, below = np.reshape(geometry(made_up).axes, (2, 4))
    assert above[3].get_title().startswith("mean")
    assert np.allclose(above[3].collections[0].get_offsets(), hidden[40:, :2])
    assert np.allclose(below[3].collections[0].get_offsets(), decoded[40:, :2])
    assert below[2].get_xlabel() == "R² 1.00 [1.00, 1.00]"
    assert below[3].get_xlabel().startswith("R² 0.00")
