"""τ-bench and τ²-bench runs, which `read_logs` imports with a rule-made label for each write."""

from graybox.transcript.taubench._split import side

__all__ = ["side"]
