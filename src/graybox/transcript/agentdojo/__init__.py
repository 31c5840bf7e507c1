"""AgentDojo's runs, which `read_logs` imports with a rule-made label for each call."""

from graybox.transcript.agentdojo._sealed import is_sealed

__all__ = ["is_sealed"]
