"""Episodes, units and the importers that read them from logs."""

from graybox.transcript._types import Episode, Message, ToolCall, Unit

__all__ = ["Episode", "Message", "ToolCall", "Unit"]
