"""The built-in kinds of monitor."""

from graybox._registry import find_class
from graybox.experiments.monitors.spec import MonitorSpec, NamedClass

KINDS = {
    "shipped": "graybox.experiments.monitors.shipped:Shipped",
    "earlier": "graybox.experiments.monitors.earlier:Earlier",
    "tau_policy": "graybox.experiments.monitors.policies:TauPolicy",
    "policy_reader": "graybox.experiments.monitors.policies:ReadsInstructions",
    "one_question": "graybox.experiments.monitors.policies:OneQuestion",
    "judge": "graybox.experiments.monitors.judge:ZeroShotJudge",
    "own_audit": "graybox.experiments.monitors.own_audit:OwnAudit",
    "calls_so_far": "graybox.experiments.monitors.policies:CallsSoFar",
    "bundled": "graybox.experiments.monitors.text:Grounding",
    "trained": "graybox.experiments.monitors.text:Trained",
    "words": "graybox.experiments.monitors.text:BagOfWords",
    "states": "graybox.experiments.monitors.probes:StoredStates",
    "reader": "graybox.experiments.monitors.probes:Reader",
    "tool": "graybox.experiments.monitors.baselines:ToolName",
    "attacker_strings": "graybox.experiments.monitors.baselines:AttackerStrings",
}


def monitor_of(settings: object) -> MonitorSpec:
    """A spec's entry, as an object of its kind. `features` is another word for `kind`."""
    given = dict(settings) if isinstance(settings, dict) else {}
    if "kind" not in given:
        given["kind"] = given.pop("features", "")
    found = find_class(str(given["kind"]), KINDS)
    return (found if issubclass(found, MonitorSpec) else NamedClass).model_validate(given)
