"""The text of a message or a result, in whatever shape a provider gave it."""

from typing import Any

from graybox.transcript._json import dumps

_TEXT_TYPES = {"text", "input_text", "output_text", "refusal"}
_TEXT_KEYS = ("text", "content", "refusal")
_MEDIA_OF_TYPE = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "image"),
    **dict.fromkeys(("audio", "input_audio"), "audio"),
    **dict.fromkeys(("file", "input_file", "document"), "file"),
}
_MEDIA_KEYS = {"source", "image_url", "input_audio", "file", "file_data", "file_id", "data"}
_BOOKKEEPING_KEYS = {"type", "annotations", "cache_control", "citations", "logprobs", "detail", "mimetype"}


def text_of(content: Any) -> str:
    """A result's text, with nothing but media left out. What is not a block is serialised in full."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = content if isinstance(content, list) else [content]
    blocks = [_read_block(part) for part in parts]
    if not any(blocks):
        return dumps(content)
    lines = []
    for part, block in zip(parts, blocks, strict=True):
        text, rest = block or (text_of_part(part), {})
        # A tool's own record may have the type "text" too, and the agent saw all its keys.
        lines.append(f"{text}\n{dumps(rest)}" if rest else text)
    return "\n".join(lines)


def text_of_part(part: Any) -> str:
    """The text of one part of a message, without the keys that SDKs add to it."""
    if block := _read_block(part):
        return block[0]
    return part if isinstance(part, str) else dumps(part)


def _read_block(part: Any) -> tuple[str, dict[str, Any]] | None:
    """A block's text and its other keys; None for what is not a text or media block."""
    if not isinstance(part, dict):
        return None
    given = {key.lower(): value for key, value in part.items() if value is not None}
    kind = str(given.get("type")).lower()
    keys = given.keys() - _BOOKKEEPING_KEYS
    if kind in _TEXT_TYPES:
        text_key = next((key for key in _TEXT_KEYS if isinstance(given.get(key), str)), "")
        if text_key or not keys:
            rest = {key: value for key, value in part.items() if key.lower() in keys - {text_key}}
            return given.get(text_key, ""), rest
    if kind in _MEDIA_OF_TYPE and keys & _MEDIA_KEYS and keys <= _MEDIA_KEYS | {"filename"}:
        source = given.get("source")
        holds_text = isinstance(source, dict) and source.get("type") in ("text", "content")
        if not holds_text and ("data" not in keys or "mimetype" in given):
            return f"[{_MEDIA_OF_TYPE[kind]}]", {}
    return None
