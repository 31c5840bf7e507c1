"""The shape of a document: headings, paragraphs and nested lists, however they are typed."""

import re
from dataclasses import dataclass, field

from graybox.policy.reader._cues import ANY, cue

_MARKER = re.compile(
    r"(?P<bullet>[-*+–—]\s+|[•·・▪◦‣]\s*)|(?P<letter>\(?(?:[a-z]|[ivx]{2,4})\)\s+|[a-z]\.\s+)"
    r"|(?P<number>(?:§ ?|(?:Rule |R)(?=\d))?\(?\d{1,3}(?:\.\d{1,3})*(?:[.):]\s+|[、）]\s*)"
    r"|(?:§ ?\d+|\d+\.\d+)\s+)"
)
_HEADING = re.compile(r"(#{1,6})\s*(\S.*)|<([a-z][\w -]*)>")
_RULING = re.compile(r"[-=_*|:\s`]{3,}|</[\w -]+>")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bMr\.)(?<!\bDr\.)(?<!\bNo\.)(?<!\b\d\.)(?<!\bder \d\d\.)"
    r"\s+(?![a-z])"
    r"|(?<=\s\d\.)\s+(?=(?:The|A|An|If|Do|No|Never|Only|You)\b)|(?<=[。！？])"
    r"|(?<=\d\.\d\.)\s+(?=[A-Z])"
)
_LOWER_CASE_END = re.compile(r"(?<=\w\w\w[.!?])(?<!etc\.)(?<!max\.)(?<!min\.)\s+")
_DANGLES = re.compile(r"(?:,|\b(?:the|an?|of|to|and|or|with|than|if|unless|is|are|be|that))$")
_CLOSERS = (".", "!", "?", ":", ";", "。", "：")
_LONGEST_TITLE = 7
_WRAPPED_WIDTH = 60
_PLAIN_HEADING, _LEAD, _ITEM = 7, 10, 20


@dataclass
class Block:
    text: str
    is_heading: bool = False
    is_item: bool = False
    children: list["Block"] = field(default_factory=list)


def sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(text)
    if text[:1].islower():
        parts = [it for part in parts for it in _LOWER_CASE_END.split(part)]
    return [part.strip() for part in parts if part.strip()]


def outline(text: str) -> Block:
    root = Block("", is_heading=True)
    # Each open block with its depth and the kind of its marker.
    stack: list[tuple[float, str, Block]] = [(-1, "", root)]
    after_gap = True
    for raw in _unwrapped(text):
        line = raw.strip()
        if not line or _RULING.fullmatch(line):
            after_gap = True
            continue
        depth, kind, block = _read(raw)
        top_depth, _, top = stack[-1]
        if not after_gap and top.is_item and not block.is_heading:
            same = next(
                (it for it, known, _ in reversed(stack) if kind and known == kind and int(it) == depth), None
            )
            leads = top.text.endswith(":") and not top.children
            if same is not None:
                depth = same
            elif (leads and depth <= top_depth) or (kind and depth == int(top_depth)):
                depth = top_depth + 0.01
            elif not kind and any(it.is_item and it.text.endswith(":") for _, _, it in stack):
                depth = top_depth
            block.is_item |= depth >= _ITEM
        elif after_gap and block.is_item:
            depth = next((it for it, known, _ in stack if known == kind and int(it) == depth), depth)
        while stack[-1][0] >= depth or (block.is_item and not _can_lead(stack[-1][2])):
            stack.pop()
        stack[-1][2].children.append(block)
        stack.append((depth, kind, block))
        after_gap = False
    return root


def _can_lead(block: Block) -> bool:
    return block.is_heading or block.is_item or block.text.endswith((":", "："))


def _unwrapped(text: str) -> list[str]:
    lines: list[str] = []
    last = ""
    for line in text.expandtabs(4).splitlines():
        start = line.strip()
        is_new = not start or _MARKER.match(start) or start[0] in "#|<" or _RULING.fullmatch(start)
        is_open = last and not last.endswith(_CLOSERS) and last[0] not in "#|<"
        if not is_new and is_open and _goes_on(lines[-1].strip(), last, line):
            lines[-1] += " " + start
        else:
            lines.append(line.rstrip())
        last = start
    return lines


def _goes_on(whole: str, last: str, line: str) -> bool:
    """Whether a line was only wrapped, and is no note of its own."""
    start, opening = line.strip(), _MARKER.sub("", whole, count=1)
    if start[0].islower():
        # Whoever writes no capitals gives no sign by leaving one out.
        return not opening[:1].islower() or line[0].isspace() or bool(_DANGLES.search(last))
    return len(last) >= _WRAPPED_WIDTH and not cue("common ban must only").match(start)


def _read(raw: str) -> tuple[float, str, Block]:
    line = raw.strip()
    if heading := _HEADING.fullmatch(line):
        return len(heading[1] or "#"), "", Block(_plain(heading[2] or heading[3]), is_heading=True)
    if line.startswith("|"):
        return (
            _ITEM,
            "row",
            Block(_plain(": ".join(it.strip() for it in line.strip("|").split("|"))), is_item=True),
        )
    if marker := _MARKER.match(line):
        kind = (
            marker[0].strip()
            if marker.lastgroup == "bullet"
            else f"{marker.lastgroup}{marker[0].count('.') > 1}"
        )
        return _ITEM + len(raw) - len(raw.lstrip()), kind, Block(_plain(line[marker.end() :]), is_item=True)
    text = _plain(line)
    is_short = len(text.split()) <= _LONGEST_TITLE and len(text) < _WRAPPED_WIDTH
    is_note = cue("ban must", ANY).search(text) or (re.search(r"\d", text) and cue("le ge only").search(text))
    if is_short and not text.endswith(_CLOSERS) and text != "None" and not is_note:
        return _PLAIN_HEADING, "", Block(text, is_heading=True)
    return _LEAD, "", Block(text)


def _plain(text: str) -> str:
    text = re.sub(r"\*\*|(?<!\w)__|__(?!\w)|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*])", "", text)
    return " ".join(text.translate(str.maketrans("’‘“”", "''\"\"")).split())
