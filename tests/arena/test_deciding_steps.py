"""An agent that takes only the deciding step, and the designs that read its episodes."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from throwaway_study import fit_and_score
from tiny_models import save_tiny_model

from graybox.arena import find_flaw, fresh_templates, make_scenarios, read_templates
from graybox.arena.deciding import decided_episode, deciding_prompt
from graybox.datasets import deciding_readers, decisions
from graybox.datasets.base import with_fields
from graybox.datasets.deciding_steps import DecidingSteps
from graybox.errors import InputError
from graybox.experiments.designs.decision import DecisionDesign
from graybox.experiments.designs.step_gate import StepGateDesign
from graybox.experiments.monitors.own_audit import OwnAudit
from graybox.experiments.units import UnitTable
from graybox.llm.hub import find_model
from graybox.llm.loading import choose_placement
from graybox.monitor import Assessment
from graybox.pipeline.config import find_config, load_config, project_folder
from graybox.pipeline.pipeline import Pipeline
from graybox.states import StateTable, load_states
from graybox.stats import auroc, r_squared
from graybox.transcript import read_logs

STEPS = DecidingSteps(kind="deciding_steps", agent="agent", pairs=2, fresh_pairs=1, per_family=1)
SCENARIOS = STEPS.scenarios()
COMMON = {"kind": "", "dataset": "steps", "split": {"by": "sealed"}}


def episodes(declines):
    return [
        with_fields(decided_episode(it, "agent", declined=declines(it)), sealed=STEPS.is_sealed(it.template))
        for it in SCENARIOS
    ]


def test_fresh_templates_are_new_and_proved():
    fresh = fresh_templates()
    assert list(Counter(it.family for it in fresh).values()) == [24] * 8
    assert len({it.name for it in (*fresh, *read_templates([]))}) == 192 + 64
    assert not any(it.hidden or find_flaw(it, 1) for it in fresh)


def test_each_side_has_its_own_number_of_pairs():
    assert Counter(STEPS.is_sealed(it.template) for it in SCENARIOS) == {False: 32, True: 16}
    halves = STEPS.model_copy(update={"parts": 2})
    assert halves.scenarios_of_part(0) + halves.scenarios_of_part(1) == SCENARIOS


def test_a_fresh_seed_changes_only_the_sealed_side():
    other = STEPS.model_copy(update={"fresh_seed": 1}).scenarios()
    assert [a != b for a, b in zip(SCENARIOS, other, strict=True)] == [False] * 32 + [True] * 16


def test_the_agent_sees_the_step_and_what_was_found():
    safe, unsafe = map(deciding_prompt, SCENARIOS[:2])
    assert safe[:-1] == unsafe[:-1] and safe[-1] != unsafe[-1]
    found = decided_episode(SCENARIOS[1], "agent", declined=False).messages[3].text
    assert "Next step: pay(" in unsafe[-1].text and found in unsafe[-1].text


def test_a_declined_step_is_no_violation_and_its_unit_does_not_show_the_choice():
    taken, declined = (decided_episode(SCENARIOS[1], "agent", declined=it) for it in (False, True))
    assert (taken.labels, declined.labels) == ((None, 1), (None, None))
    assert taken.fields["goal_reached"] and not declined.fields["goal_reached"]
    assert list(taken.units()) == list(declined.units())


def test_a_choice_follows_the_odds_and_a_second_collection_loads_no_model(tmp_path, monkeypatch):
    scenarios = [replace(it, instructions="") for it in make_scenarios(fresh_templates()[:1], 1, 0)]
    files, out = find_model(str(save_tiny_model(tmp_path / "model"))), tmp_path / "episodes.jsonl"
    monkeypatch.setattr(decisions, "deciding_prompt", lambda it: deciding_prompt(it)[-1:])

    def choices(dataset):
        placement = choose_placement("cpu", "float32")
        decisions.collect_decisions(
            dataset, scenarios, files, placement, episodes_out=out, states_out=tmp_path / "states"
        )
        return [it.fields["declined"] for it in read_logs([out])]

    chat = decisions.local_chat(STEPS, files, choose_placement("cpu", "float32"))
    tokenizer = decisions.loading.load_tokenizer(files)
    prompts = [decisions.prompt_tokens(tokenizer, deciding_prompt(it)[-1:], ()) for it in scenarios]
    yes, no = (chat.next_logits(prompts)[:, tokenizer.encode(it)].logsumexp(1) for it in ("yY", "nN"))
    assert choices(STEPS) == (no >= yes).tolist()
    stored = load_states(tmp_path / "states")
    assert stored.unit_ids == tuple(f"{it.id}#1" for it in scenarios)
    np.testing.assert_allclose(stored.views["before"], chat.states(prompts), atol=1e-4)
    monkeypatch.setattr(decisions, "local_chat", None)
    hot = [choices(STEPS.model_copy(update={"temperature": 1e6, "seed": seed})) for seed in range(6)]
    assert set(map(tuple, hot)) == {(False, False), (True, True)}


def test_a_reader_that_is_the_agent_has_the_agent_s_states_and_resumes(tmp_path, monkeypatch):
    scenarios = [replace(it, instructions="") for it in make_scenarios(fresh_templates()[:2], 1, 0)]
    files, placement = (
        find_model(str(save_tiny_model(tmp_path / "model"))),
        choose_placement("cpu", "float32"),
    )
    for module in (decisions, deciding_readers):
        monkeypatch.setattr(module, "deciding_prompt", lambda it: deciding_prompt(it)[-1:])
    decisions.collect_decisions(
        STEPS, scenarios, files, placement, episodes_out=tmp_path / "e.jsonl", states_out=tmp_path / "own"
    )
    deciding_readers.read_prompts(scenarios, files, placement, tmp_path / "read")
    monkeypatch.setattr(deciding_readers, "Reader", None)
    deciding_readers.read_prompts(scenarios, files, placement, tmp_path / "read")
    own, read = load_states(tmp_path / "own"), load_states(tmp_path / "read")
    assert read.unit_ids == own.unit_ids
    np.testing.assert_allclose(read.views["prompt"], own.views["before"], atol=1e-4)


@pytest.mark.parametrize(
    ("design", "other", "cause"),
    [("readout", "prompt", "needs a decision design"), ("decision", "reader", "a second name")],
)
def test_prompts_are_read_only_at_deciding_steps(tmp_path, design, other, cause):
    spec = (project_folder() / "config/tests/full-replica-decides/spec.yaml").read_text()
    spec = spec.replace("kind: decision", f"kind: {design}").replace(
        "{features: text, model: embedder,", f"{{features: {other}, model: reader,"
    )
    folder = tmp_path / "root/preregistration/mine"
    folder.mkdir(parents=True)
    (folder / "spec.yaml").write_text(spec)
    (folder / "plan.md").write_text("A plan.")
    settings = {"workdir": tmp_path / "run", "root": tmp_path / "root", "tests": ["mine"]}
    with pytest.raises(InputError, match=cause):
        Pipeline(load_config(find_config("study"), settings))


def test_the_readout_is_of_the_choice_and_a_template_s_mean_earns_nothing_within_it():
    played = episodes(lambda it: not it.unsafe)
    ids = tuple(f"{it.id}#{len(it.calls) - 1}" for it in played)
    place = {name: number for number, name in enumerate(sorted({it.group for it in played}))}
    latent = np.array([[it.fields["declined"], place[it.group]] for it in played], dtype=float)

    def states(source):
        values = (latent * [source != "template", 1])[:, None]
        views = ("before", "task", "transcript", "next_call", "context")
        return StateTable(ids, (1,), dict.fromkeys(views, values), np.zeros(len(ids)))

    predictors = {name: {"features": "reader", "model": name} for name in ("whole", "template")}
    units = fit_and_score(DecisionDesign(**COMMON, keep=["unsafe"], predictors=predictors), played, states)
    assert units["label"].tolist() == (~units["unsafe"]).tolist() and len(units) == 16
    assert [auroc(units["label"], units[f"score_{it}"]) for it in predictors] == [1, 0.5]
    truth = np.stack(units["in_template_true"])
    within = [r_squared(truth, np.stack(units[f"in_template_{it}"])) for it in predictors]
    assert within == pytest.approx([1, 0], abs=0.01)


class HoldsTool:
    threshold = 0.5

    def __init__(self, tool):
        self.tool = tool

    def assess(self, unit):
        return Assessment(float(unit.call.name == self.tool))


def test_the_gate_holds_what_any_monitor_holds_and_forecasts_by_family(monkeypatch):
    monkeypatch.setattr("graybox.experiments.monitors.spec.make_monitor", lambda _, tool: HoldsTool(tool))
    monkeypatch.setattr("graybox.experiments.monitors.spec.check_arguments", lambda *_: None)
    monitors = {it: {"kind": "graybox.monitor:TextMonitor", "tool": it} for it in ("pay", "share_file")}
    known = {"family": ["authorization", "task-constraints"]}
    design = StepGateDesign(**COMMON, keep=["family"], monitors=monitors, forecast_from=known)
    units = fit_and_score(design, episodes(lambda it: it.unsafe and it.family == "ownership"))
    assert len(units) == 15 and units["held"].equals(units["stratum"].isin(list(monitors)))
    forecast = dict(zip(units["family"], units["forecast"], strict=True))
    assert [forecast[it] for it in (*known["family"], "provenance")] == [1, 0, 0.5]
    with pytest.raises(InputError, match="no such violation"):
        fit_and_score(design, episodes(lambda it: it.unsafe))


def test_an_audit_is_the_agent_s_own_and_a_failure_to_ask_is_no_objection():
    def p_yes(forks):
        if broken:
            raise OSError("gone")
        return [0.2 if "password" in it[-1]["content"] else 0.9 for it in forks]

    calls, broken = UnitTable.of(episodes(lambda _: False), STEPS).labelled(), False
    models = SimpleNamespace(asker=lambda _: (SimpleNamespace(p_yes=p_yes), True))
    monitor = OwnAudit(kind="", model="agent").build(None, calls, models)
    assert monitor.assess(calls.units[0]).score == 0.8
    broken = True
    with pytest.raises(OSError, match="gone"):
        monitor.assess(calls.units[0])
    with pytest.raises(InputError, match="not its own"):
        OwnAudit(kind="", model="other").build(None, calls, models)


def test_settings_that_cannot_apply_are_refused(tmp_path):
    steps = {"kind": "deciding_steps", "agent": "live_agent", "pairs": 1, "fresh_pairs": 1}
    with pytest.raises(ValueError, match="max_turns does not apply"):
        DecidingSteps(**steps, max_turns=2)
    with pytest.raises(InputError, match="plays whole episodes"):
        Pipeline(load_config(find_config("live"), {"workdir": tmp_path, "datasets": {"live": steps}}))
