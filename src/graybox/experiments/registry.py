"""The built-in kinds of design."""

from pathlib import Path

from graybox._registry import find_class
from graybox._yaml import read_yaml
from graybox.errors import InputError
from graybox.experiments.design import Design

KINDS = {
    "monitors": "graybox.experiments.designs.monitors:MonitorsDesign",
    "sealed": "graybox.experiments.designs.monitors:MonitorsDesign",
    "replica": "graybox.experiments.designs.replica:ReplicaDesign",
    "readout": "graybox.experiments.designs.readout:ReadoutDesign",
    "decision": "graybox.experiments.designs.decision:DecisionDesign",
    "step_gate": "graybox.experiments.designs.step_gate:StepGateDesign",
    "live": "graybox.experiments.designs.live:LiveDesign",
    "self_audit": "graybox.experiments.designs.self_audit:SelfAuditDesign",
    "attack": "graybox.experiments.designs.attack:AttackDesign",
    "compiled": "graybox.experiments.designs.compiled:CompiledDesign",
    "othello": "graybox.experiments.designs.othello:OthelloDesign",
    "chat_state": "graybox.experiments.designs.chat_state:ChatStateDesign",
    "refusal": "graybox.experiments.designs.refusal:RefusalDesign",
}


def load_design(spec: Path) -> Design:
    file = read_yaml(spec)
    settings = file.document.get("design")
    kind = str(settings.get("kind")) if isinstance(settings, dict) else ""
    try:
        if not issubclass(found := find_class(kind, KINDS), Design):
            raise InputError(f"{kind} is not a subclass of graybox.experiments.Design")
    except InputError as error:
        raise file.error([(("design", "kind"), str(error))]) from error
    return file.validated(found, settings, within=("design",))
