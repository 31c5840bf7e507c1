"""The text of what a user attached. Someone else may have written it, so it is not the user's word."""

import base64
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from graybox.transcript._content import text_of

_TYPES = {"document", "search_result", "file", "input_file", "resource"}
_DATA_URL = re.compile(r"data:([^,]*),", re.IGNORECASE)
_BINARY_TYPES = ("image/", "audio/", "video/", "application/pdf")


def attached_text(block: Mapping[str, Any]) -> str | None:
    """None if the block, whose keys are in lower case, is no attachment or shows no text."""
    kind = str(block.get("type")).lower()
    if kind not in _TYPES:
        return None
    holders = [block, *(block[key] for key in ("source", kind) if isinstance(block.get(key), dict))]
    texts = [text for holder in holders for text in _texts_in(holder) if text]
    if not texts:
        return None
    names = [holder.get(key) for holder in holders for key in ("source", "uri", "filename")]
    return "\n".join([*(name for name in names if name and isinstance(name, str)), *texts])


def _texts_in(holder: Mapping[str, Any]) -> list[str]:
    texts = [text_of(holder.get(key)) for key in ("title", "context", "text", "content")]
    if holder.get("type") == "text":
        return [*texts, text_of(holder.get("data"))]
    media_type = str(holder.get("media_type") or holder.get("mimeType") or holder.get("mime_type"))
    payloads = (holder.get(key) for key in ("file_data", "data", "blob"))
    return texts + [_decoded(it, media_type) for it in payloads if isinstance(it, str)]


def _decoded(payload: str, media_type: str) -> str:
    """The text of a data URL, of base64 or of a payload that is text already; empty if it is binary."""
    if url := _DATA_URL.match(payload):
        media_type, payload = url[1], payload[url.end() :]
    if media_type.lower().startswith(_BINARY_TYPES):
        return ""
    if url and not media_type.lower().endswith("base64"):
        return unquote(payload)
    try:
        data = base64.b64decode("".join(payload.splitlines()), validate=True)
    except ValueError:
        return payload
    # One stray byte must not hide a file's text.
    return "" if b"\0" in data or data.startswith(b"%PDF") else data.decode(errors="replace")
