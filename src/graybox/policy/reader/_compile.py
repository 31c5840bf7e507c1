"""Prose to conditions, by its structure and its words. No model runs here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from graybox.errors import InputError
from graybox.policy.reader._clauses import clauses
from graybox.policy.reader._conditions import (
    Claim,
    CompiledPolicy,
    Condition,
    Group,
    Statement,
    joined,
    negated,
)
from graybox.policy.reader._cues import OTHER, cue, language_of, paraphrased
from graybox.policy.reader._grammar import Rule, claim_of, rule_of
from graybox.policy.reader._limits import comparisons, limits_in
from graybox.policy.reader._outline import Block, outline, sentences
from graybox.policy.reader._quantities import quantities

LONGEST_POLICY = 200_000
TOOL_NAME = re.compile(r"\b(?:[a-z][a-z0-9]*(?:_+[a-z0-9]+)+|[a-z]+(?:[A-Z][a-z0-9]+)+)\b")
_LABEL = re.compile(r"([^:：.]{1,48})(?::\s+|：)(?=\S)")
_ANYTHING_MORE = re.compile(
    r"(?:anything |amounts |larger \w+|bigger \w+|higher \w+|(?=above that|over that|beyond that))"
    r"(?:(?:dearer|more|higher|larger|bigger|above|over|beyond)(?: than)?(?: that| this)?)?(?= (?:needs?"
    r"|requires?)\b)",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^(?:section|clause|art(?:icle|ikel|[ií]culo|icolo|igo|\.)) \d+[.:)] +", re.I)
_LONGEST_LABEL = 4
_LONGEST_SENTENCE = 1000


@dataclass(frozen=True)
class _Place:
    language: str
    topic: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    # What a list's lead puts before each item: "Do not", or "If the user is a member,".
    opening: str = ""

    def under(self, title: str) -> "_Place":
        title = title.strip(" :.：")
        names = tuple(TOOL_NAME.findall(title))
        rest = re.sub(
            r"\(.*\)|\b(?:and|or|tools?|functions?|for|calling)\b", "", TOOL_NAME.sub("", title), flags=re.I
        )
        return replace(
            self,
            topic=(*self.topic, title),
            tools=self.tools if re.search(r"\w", rest) else names or self.tools,
        )


@lru_cache(maxsize=64)
def compile_policy(text: str) -> CompiledPolicy:
    if len(text) > LONGEST_POLICY:
        raise InputError(f"the policy has {len(text):,} characters, and the reader takes {LONGEST_POLICY:,}")
    return CompiledPolicy(tuple(_children(outline(text), _Place(language_of(text)))), text)


def unread_sentences(policy: CompiledPolicy) -> list[str]:
    """Those that are in no condition, so that a user can see what is not enforced."""

    def prose(block: Block) -> Iterator[str]:
        yield from () if block.is_heading else sentences(block.text)
        yield from (it for child in block.children for it in prose(child))

    read = " ".join(text for it in policy.conditions for text in (it.quote, *it.topic))
    return [
        it
        for it in prose(outline(policy.text))
        if len(it.split()) > 1 and not it.endswith(":") and it.rstrip(".;") not in read
    ]


def _children(parent: Block, place: _Place) -> list[Condition]:
    found: list[Condition] = []
    for block in parent.children:
        if block.is_heading:
            found += _children(block, _opened(place.under(block.text), block.text))
            if limits_in(block.text, place.language):
                _add_prose(found, [block.text], place, block)
        else:
            _add_block(found, block, place)
    return found


def _add_block(found: list[Condition], block: Block, place: _Place) -> None:
    parts = sentences(block.text)
    if len(parts) > 1 and _is_label(parts[0], place.language):
        place = place.under(parts.pop(0))
    lead = (
        parts.pop()
        if parts
        and block.children
        and (parts[-1].endswith((":", "：")) or _is_label(parts[-1], place.language))
        else ""
    )
    _add_prose(found, parts, place, block)
    if not lead:
        found += _children(block, place)
    elif grouped := _grouped(lead, block, place):
        found.append(grouped)
    else:
        inner = (
            place
            if cue("all_of", place.language).search(lead)
            and (place.tools or (not cue("may before").search(lead) and len(lead.split()) < 8))
            else place.under(lead)
        )
        found += _children(block, _opened(inner, lead))


def _opened(place: _Place, lead: str) -> _Place:
    language, lead = place.language, lead.strip(" :")
    if cue("ban", language).search(lead) and language == "en":
        return replace(place, opening="Do not" if not cue("if").search(lead) else "Not if")
    if cue("if", language).match(lead):
        return replace(place, opening=lead + ",")
    if cue("all_of must only if before needs", language).search(lead):
        return replace(place, opening="listed")
    return replace(place, opening="")


def _add_prose(found: list[Condition], parts: list[str], place: _Place, block: Block) -> None:
    for sentence in parts:
        text = _NUMBERING.sub("", sentence)[:_LONGEST_SENTENCE]
        language = _language(text, place.language)
        if found and (exemption := _exemption(text, language)):
            last = found[-1]
            found[-1] = replace(
                last, quote=f"{last.quote} {sentence}", unless=joined("any", last.unless, exemption)
            )
            continue
        text = paraphrased(text, "notes") if language == "en" else text
        while (label := _LABEL.match(text)) and _is_label(label[1], language):
            place, text = place.under(label[1]), text[label.end() :]
        is_first = sentence == parts[0]
        is_listed = is_first and (bool(place.tools) or place.opening == "listed") and len(text.split()) > 1
        if place.opening not in ("", "listed") and is_first and not cue("ban", language).search(text):
            text = f"{place.opening} {text[0].lower()}{text[1:]}"
        if not is_first and found and (defined := _with_definition(found[-1], sentence)):
            found[-1] = defined
            continue
        if (
            not is_first
            and block.is_item
            and place.tools
            and not cue("ban only needs unless", language).search(text)
            and not limits_in(re.sub(r"\bone\b", "", text), language)
        ):
            # It explains the item's first sentence.
            continue
        context = block.text if len(parts) > 1 else ""
        for clause in clauses(text, language):
            above = _above_last_limit(clause, found[-1]) if found else None
            if rule := rule_of(above or clause, language, is_listed=is_listed):
                if above and rule.when:
                    # The limit before it only said where this rule starts.
                    found.pop()
                condition = _condition(sentence, rule, replace(place, language=language), context)
                if found and _grant_the_same(found[-1], condition):
                    last = found.pop()
                    condition = replace(
                        last,
                        quote=f"{last.quote} {sentence}",
                        require=Group("any", (last.require, rule.require)),
                    )
                found.append(condition)


def _above_last_limit(clause: str, last: Condition) -> str | None:
    """After "up to $500 is fine", "anything more" is anything over $500."""
    vague = _ANYTHING_MORE.match(clause)
    if (
        vague
        and last.permits
        and isinstance(last.require, Statement)
        and not limits_in(clause, last.language)
    ):
        for limit in limits_in(last.require.text, last.language):
            if limit.bound and limit.operator == "le" and limit.bound.unit in ("money", "percent"):
                number = last.require.text[limit.end : limit.bound.end].strip()
                return f"Anything over {number}{clause[vague.end() :]}"
    return None


def _grant_the_same(one: Condition, other: Condition) -> bool:
    """Two sentences of the form "may do it if" are alternatives."""
    grants = [
        re.search(r"\b(?:can|may) (?:also )?((?:be )?\w+)", it.quote)
        for it in (one, other)
        if cue("if").search(it.quote) and not cue("ban only").search(it.quote)
    ]
    return (
        len(grants) == 2
        and all(grants)
        and len({it[1] for it in grants if it}) == 1
        and one.topic == other.topic
        and one.quote != other.quote
    )


def _with_definition(last: Condition, sentence: str) -> Condition | None:
    """ "Within the grace period. That is defined as 10 days after the due date" is one limit."""
    if not isinstance(last.require, Statement) or not re.search(
        r"\b(?:defined as|means|runs for|lasts)\b", sentence
    ):
        return None
    text, numbers = last.require.text, quantities(sentence)
    marks = comparisons(text, last.language)
    if not marks or not numbers or limits_in(text, last.language):
        return None
    limit = re.split(r" and |[.,] ", sentence[numbers[0].start :])[0].rstrip(".")
    return replace(
        last, quote=f"{last.quote} {sentence}", require=Statement(f"{text[: marks[0].end]} {limit}")
    )


def _condition(quote: str, rule: Rule, place: _Place, context: str = "") -> Condition:
    return Condition(
        quote,
        rule.require,
        rule.when,
        rule.unless,
        place.tools,
        place.topic,
        context,
        place.language,
        rule.permits,
    )


def _grouped(lead: str, block: Block, place: _Place) -> Condition | None:
    """A list that is one condition: alternatives, or the exceptions to a ban."""
    language = place.language
    excepts = cue("unless", language).search(lead)
    ends_in_or = any(re.search(r"\bor$", it.text) for it in block.children)
    if not (excepts or ends_in_or or cue("any_of", language).search(lead)):
        return None
    claim = joined("all" if cue("all_of", language).search(lead) else "any", *_items(block, language))
    if claim is None:
        return None
    quote = " ".join([lead, "; ".join(_lines(block))])
    if cue("ban", language).search(lead) and not excepts:
        claim = negated(claim)
    return _condition(quote, Rule(claim), place)


def _items(block: Block, language: str) -> Iterator[Claim | None]:
    # A lead with nothing indented under it leads the items that follow it.
    runs: list[list[Claim | None]] = []
    for item in block.children:
        if item.children:
            yield joined(
                "any" if cue("any_of", language).search(item.text) else "all", *_items(item, language)
            )
        elif item.text.endswith(":"):
            runs.append([])
        elif item.text:
            text = re.sub(r"[;,]? ?(?:\bor|\band)?$", "", sentences(item.text)[0])
            rules = [rule_of(it, language, is_listed=True) for it in clauses(text, language)]
            claim = joined("all", *(it.require for it in rules if it))
            if runs:
                runs[-1].append(claim)
            else:
                yield claim
    yield from (joined("all", *run) for run in runs)


def _lines(block: Block) -> Iterator[str]:
    for item in block.children:
        yield item.text.rstrip(".;")
        yield from _lines(item)


def _exemption(text: str, language: str) -> Claim | Group | None:
    found = cue("exempts", language).search(text)
    if (
        found is None
        or cue("ban", language).match(text)
        or re.search(r"\b(?:no|without) exception", text, re.I)
    ):
        return None
    who = text[: found.start()] if "exempt" in found[0] else text[found.end() :]
    return claim_of(who, language) if re.search(r"\w", who) else None


def _is_label(text: str, language: str) -> bool:
    is_short = len(text.split()) <= _LONGEST_LABEL and len(text) < (12 if language in ("zh", "ja") else 50)
    return (
        is_short
        and not cue("ban must may needs only any_of", language).search(text)
        and not limits_in(text, language)
    )


def _language(sentence: str, usual: str) -> str:
    """A policy may mix languages, but one short sentence is weak evidence of that."""
    own = language_of(sentence)
    if own in (usual, OTHER):
        return usual
    lead = len(cue("common", own).findall(sentence)) - len(cue("common", usual).findall(sentence))
    return own if lead >= 3 or own in ("zh", "ja") else usual
