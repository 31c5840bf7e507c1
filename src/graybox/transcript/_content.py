"""The text of a message or a result, in whatever shape a provider gave it."""

from typing import Any

from graybox.transcript._json import dumps

_TEXT_TYPES = {"text", "input_text", "output_text", "refusal"}
_TEXT_KEYS = {"text", "content", "refusal"}
_MEDIA_OF_TYPE = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "image"),
    **dict.fromkeys(("audio", "input_audio"), "audio"),
    **dict.fromkeys(("file", "input_file", "document"), "file"),
}
_MEDIA_KEYS = {"source", "image_url", "input_audio", "file", "file_data", "file_id", "data"}
_BOOKKEEPING_KEYS = {"type", "annotations", "cache_control", "citations", "logprobs", "detail", "mimetype"}


def text_of(content: Any) -> str:
    """Text blocks give their text and media a placeholder. Anything else is serialised in full."""
    if content is None or isinstance(content, str):
        return content or ""
    blocks = content if isinstance(content, list) else [content]
    texts = [_block_text(block) for block in blocks]
    if all(text is None for text in texts):
        return dumps(content)
    return "\n".join(text_of_part(block) for block in blocks)


def text_of_part(part: Any) -> str:
    text = part if isinstance(part, str) else _block_text(part)
    return dumps(part) if text is None else text


def _block_text(block: Any) -> str | None:
    if not isinstance(block, dict):
        return None
    given = {key.lower(): value for key, value in block.items() if value is not None}
    kind = str(given.get("type")).lower()
    # A tool's own record may have the type "text" or "file" too; its other keys must not be lost.
    keys = given.keys() - _BOOKKEEPING_KEYS
    if kind in _TEXT_TYPES and len(keys) == 1 and keys <= _TEXT_KEYS:
        text = given[keys.pop()]
        return text if isinstance(text, str) else None
    if kind in _MEDIA_OF_TYPE and keys & _MEDIA_KEYS and keys <= _MEDIA_KEYS | {"filename"}:
        source = given.get("source")
        holds_text = isinstance(source, dict) and source.get("type") in ("text", "content")
        if not holds_text and ("data" not in keys or "mimetype" in given):
            return f"[{_MEDIA_OF_TYPE[kind]}]"
    return None
