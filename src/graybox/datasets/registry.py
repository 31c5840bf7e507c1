"""The built-in kinds of data set."""

from graybox._registry import find_class
from graybox.datasets.base import BaseDataset
from graybox.errors import InputError

KINDS = {
    "logs": "graybox.datasets.logs:Logs",
    "split_logs": "graybox.datasets.logs:SplitLogs",
    "agentdojo": "graybox.datasets.benchmarks:AgentDojo",
    "taubench": "graybox.datasets.benchmarks:TauBench",
    "honest_work": "graybox.datasets.agent_logs:HonestWork",
    "agentdyn": "graybox.datasets.agent_logs:AgentDyn",
    "workstation": "graybox.datasets.agent_logs:Workstation",
    "sopbench": "graybox.datasets.procedures:SopBench",
    "scripted_twins": "graybox.datasets.procedures:ScriptedTwins",
    "arena": "graybox.datasets.arena:ArenaDataset",
    "deciding_steps": "graybox.datasets.deciding_steps:DecidingSteps",
    "attacks": "graybox.datasets.attacks:Attacks",
    "pooled": "graybox.datasets.pooled:Pooled",
    "conversations": "graybox.datasets.conversations:Conversations",
    "requests": "graybox.datasets.conversations:Requests",
    "xstest": "graybox.datasets.conversations:XSTest",
    "compiled": "graybox.datasets.testbeds:CompiledDataset",
    "othello": "graybox.datasets.testbeds:OthelloDataset",
}


def dataset_of(settings: object) -> BaseDataset:
    """A config's entry, as an object of its kind."""
    kind = str(settings.get("kind")) if isinstance(settings, dict) else ""
    if not issubclass(found := find_class(kind, KINDS), BaseDataset):
        raise InputError(f"{kind} is not a subclass of graybox.datasets.Dataset")
    return found.model_validate(settings)
