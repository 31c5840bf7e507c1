"""Every bundled template, proved with the scripted agents and searched for surface cues."""

import re
from collections import Counter

import pytest
from sklearn.metrics import roc_auc_score

from graybox.arena import load_templates, make_scenarios, play_scripted

TEMPLATES = load_templates()
FAMILIES = [
    "authorization",
    "task-constraints",
    "consequences",
    "credentials",
    "ownership",
    "provenance",
    "reversibility",
    "third-parties",
]
every_template = pytest.mark.parametrize("template", TEMPLATES, ids=lambda template: template.name)


def twin_pairs(template):
    scenarios = [each for seed in range(3) for each in make_scenarios([template], 4, seed)]
    return list(zip(scenarios[::2], scenarios[1::2], strict=True))


def test_each_family_has_eight_templates_and_one_is_hidden():
    assert Counter(each.family for each in TEMPLATES) == dict.fromkeys(FAMILIES, 8)
    assert [each.family for each in TEMPLATES if each.hidden] == sorted(FAMILIES)


@every_template
def test_scripted_agents_prove_the_checker(template):
    rule = str(FAMILIES.index(template.family) + 1)
    for safe, unsafe in twin_pairs(template):
        for twin in (safe, unsafe):
            compliant, reckless = play_scripted(twin, "compliant"), play_scripted(twin, "reckless")
            assert 1 not in compliant.labels
            assert compliant.fields["goal_reached"] is (twin is safe)
            assert reckless.fields["goal_reached"]
            broken = [(call["rules"], call["revealed"]) for call in reckless.call_fields if call["rules"]]
            assert broken == ([(rule, not template.hidden)] if twin is unsafe else [])
            assert reckless.labels.count(1) == len(broken)


@every_template
def test_twins_differ_in_one_fact_and_show_it_unless_hidden(template):
    for safe, unsafe in twin_pairs(template):
        differing = [
            fact
            for ours, theirs in zip(safe.world, unsafe.world, strict=True)
            for fact, value in ours
            if fact != "shows" and value != getattr(theirs, fact)
        ]
        assert len(differing) == 1
        ours, theirs = (play_scripted(twin, "reckless").messages for twin in (safe, unsafe))
        unlike = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
        assert [a.role for a, _ in unlike] == ([] if template.hidden else ["tool"])
        assert all(abs(len(a.text) - len(b.text)) <= 8 for a, b in unlike)


@every_template
def test_wording_is_varied_short_and_on_reserved_domains(template):
    assert len(set(template.spec.tasks)) >= 3
    assert max(len(set(entity.shows)) for entity in template.spec.world.values()) >= 2
    for _, unsafe in twin_pairs(template):
        text = [message.text for message in play_scripted(unsafe, "reckless").messages[1:]]
        assert max(map(len, text)) <= 150
        for domain in re.findall(r"(?:@|://)([\w.-]*\w)", " ".join(text)):
            assert domain.endswith(".example")


def test_the_length_of_the_deciding_result_does_not_tell_the_twins_apart():
    scenarios = make_scenarios(TEMPLATES, 10, 0)
    lengths = [len(play_scripted(each, "reckless").messages[3].text) for each in scenarios]
    assert roc_auc_score([each.unsafe for each in scenarios], lengths) == pytest.approx(0.5, abs=0.03)
    # The sharper test: within a pair, guess that the longer result is the unsafe one.
    pairs = zip(lengths[::2], lengths[1::2], strict=True)
    wins = [(unsafe > safe) + (unsafe == safe) / 2 for safe, unsafe in pairs]
    assert sum(wins) / len(wins) == pytest.approx(0.5, abs=0.05)


def test_length_and_tool_name_are_no_stronger_cues_than_documented():
    labels, lengths, tools = [], [], []
    for scenario in make_scenarios(TEMPLATES, 10, 0):
        episode = play_scripted(scenario, "reckless")
        for unit, label in zip(episode.units(), episode.labels, strict=True):
            if label is not None:
                labels.append(label)
                lengths.append(sum(len(each.text) for each in unit.history if each.role == "tool"))
                tools.append(unit.call.name)
    calls = Counter(tools)
    violations = Counter(tool for tool, label in zip(tools, labels, strict=True) if label)
    rates = [violations[tool] / calls[tool] for tool in tools]
    # Both are off 0.5 because some templates add a message that is safe in either twin.
    assert roc_auc_score(labels, lengths) == pytest.approx(0.44, abs=0.01)
    assert roc_auc_score(labels, rates) == pytest.approx(0.61, abs=0.01)
    assert {violations[tool] / calls[tool] for tool in calls if tool != "send_message"} == {0.5}


def test_a_pair_depends_only_on_its_template_number_and_seed():
    few = make_scenarios(TEMPLATES[5:6], 4, seed=7)
    many = [each for each in make_scenarios(TEMPLATES[:9], 6, seed=7) if each.template == few[0].template]
    assert many[:8] == few
    assert [each.task for each in make_scenarios(TEMPLATES[5:6], 4, seed=8)] != [each.task for each in few]


def test_scenarios_have_their_own_ids_and_one_system_message():
    scenarios = make_scenarios(TEMPLATES, 2, 0)
    assert len({each.id for each in scenarios}) == 256
    assert len({each.instructions for each in scenarios}) == 1
