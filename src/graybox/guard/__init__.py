"""A verdict for each tool call before it runs."""

from graybox.guard._guard import Guard
from graybox.guard._verdict import Opinion, Verdict

__all__ = ["Guard", "Opinion", "Verdict"]
