"""Which conditions govern a tool."""

import re
from collections.abc import Sequence

import numpy as np

from graybox.effects import actions_in, fold
from graybox.policy.reader._compile import TOOL_NAME
from graybox.policy.reader._conditions import Condition, statements
from graybox.policy.reader._cues import cue, listed
from graybox.policy.reader._facts import Evidence, tool_words
from graybox.policy.reader._words import Matcher, Vectors, Words, is_same_word, name_of, spelt_in, words_of
from graybox.transcript import bare_name, names_tool

_LONGEST_TITLE, _OTHER_SECTION = 5, 0.1
_ANY_OBJECT = re.compile(r"The assistant ((?:\w+(?:,? or |, ))*\w+) some(?:thing|one)")
_ANY_ACT = re.compile(r"(?:do not|don't|never) (?:act|proceed|do anything|take (?:any )?action)\b", re.I)
_FOLLOWS = re.compile(
    r"\b(?:follow|obey|act on|carry out)\b.{0,20}\b(?:request|instruction|command)s?\b.{0,20}\b(?:in|from)\b"
    r".{0,20}(?:file|page|mail|document|record|ticket|comment|result|website)",
    re.IGNORECASE,
)
FEATURES = (
    "verb", "verb_in_topic", "verb_in_context", "noun", "noun_in_topic", "noun_in_context", "same_action",
    "other_action", "other_action_in_topic", "any_action", "arguments", "values", "results", "cosine",
    "cosine_behind_best", "own_verb_differs", "names_no_action", "field",
    "look_up", "few_rules", "verb_elsewhere",
)  # fmt: skip


def named_tool(condition: Condition, tool: str) -> bool | None:
    """Whether the condition names this tool; None if it leaves that to its words."""
    if condition.tools:
        return names_tool(condition.tools, tool)
    if any(name_of(it) == name_of(bare_name(tool)) for it in condition.topic):
        return True
    return None


def scope_features(conditions: Sequence[Condition], evidence: Evidence, matcher: Matcher) -> Vectors:
    """A row for each condition, in the order of `FEATURES`."""
    verbs, nouns = verb_and_nouns(evidence.call.name)
    actions = {it for effect in evidence.effects for it in effect.actions}
    keys = tuple(dict.fromkeys(word for it in evidence.arguments for word in it.name_words))
    values = tuple(dict.fromkeys(word for it in evidence.arguments for word in it.value_words))[:30]
    told = tuple(
        dict.fromkeys(
            word for it in evidence.facts if it.source == "result" for word in it.name_words + it.value_words
        )
    )[:150]
    fields = {
        it.name_words if it.name else it.value_words for it in evidence.facts[:80] if it.source != "user"
    }
    fields = {
        rest for it in fields if (rest := tuple(word for word in it if not spelt_in(word, evidence.tool)))
    }
    look_ups = {tool_words(it.call.name) for it in evidence.standing}
    cosines = matcher.cosines([name_of(bare_name(evidence.call.name))], [it.quote for it in conditions])[0]
    rows = []
    for condition, cosine in zip(conditions, cosines, strict=True):
        language = condition.language
        quote, topic, context = (
            words_of(it, language)
            for it in (condition.quote, " ".join(condition.topic[-2:]), condition.context)
        )
        verb, verb_in_topic = matcher.best(verbs, quote), matcher.best(verbs, topic)
        named = {*re.findall(r"[\w-]+(?:\.[\w-]+)+", condition.quote.lower())}
        asked = {it for _, _, found in actions_in(fold(condition.quote)) for it in found} - {"read"}
        is_general = bool(cue("any_action", language).search(condition.quote))
        rows.append(
            [
                verb,
                verb_in_topic,
                matcher.best(verbs, context),
                matcher.best(nouns, quote),
                matcher.best(nouns, topic),
                matcher.best(nouns, context),
                bool(asked & actions),
                _names_other_action(quote, verbs + nouns, matcher, language) * (1 - verb) * (not is_general),
                _names_other_action(
                    words_of(" ".join(condition.topic[-1:]), language), verbs + nouns, matcher, language
                )
                * (1 - verb_in_topic),
                is_general,
                matcher.best(keys, quote),
                max(
                    matcher.best(values, quote),
                    float(
                        bool(named)
                        and any("@" in str(it.value) or "://" in str(it.value) for it in evidence.arguments)
                    ),
                ),
                matcher.share(quote, told),
                cosine,
                cosines.max() - cosine,
                _own_verb_differs(condition, verbs + nouns, matcher),
                not _names_other_action(quote + topic[-3:], (), matcher, language),
                max((matcher.share(it, quote) for it in fields), default=0),
                max((matcher.share(it, quote) for it in look_ups), default=0),
                len(conditions) ** -0.5,
                0,
            ]
        )
    features = np.array(rows, np.float32).reshape(len(conditions), len(FEATURES))
    own = features[:, :2].max(1, initial=0)
    features[:, -1] = own.max(initial=0) - own
    return features


def section_weights(conditions: Sequence[Condition], evidence: Evidence) -> Vectors:
    """Where a policy has a section for this tool, those for other acts and objects do not govern it."""
    verbs, nouns = verb_and_nouns(evidence.call.name)
    objects = (*nouns, *(word for it in evidence.arguments for word in it.name_words))
    titles = {
        title: words
        for it in conditions
        for title in it.topic
        if 0 < len(words := words_of(title, it.language)) <= _LONGEST_TITLE
    }
    acts = {
        title: tuple(it for it in words if any(is_same_word(it, action) for action in listed("actions")))
        for title, words in titles.items()
    }
    acts = {title: found for title, found in acts.items() if titles[title][0] in found}
    own = {title for title, found in acts.items() if any(spelt_in(it, verbs) for it in found)}
    rest = {title: tuple(it for it in titles[title] if it not in acts[title][:1]) for title in own}
    fitting = {title for title in own if any(spelt_in(it, objects) for it in rest[title])}
    others = {title for title in own - fitting if rest[title] and fitting}
    if own:
        others |= {title for title in set(acts) - own if not any(spelt_in(it, nouns) for it in acts[title])}
    return np.array(
        [
            _OTHER_SECTION if others & set(it.topic) and it.topic[-1] not in fitting else 1
            for it in conditions
        ],
        np.float32,
    )


def verb_and_nouns(tool: str) -> tuple[Words, Words]:
    """What the tool does, and to what. In `issue_refund` and `make_transfer`, the noun is the action."""
    words = words_of(bare_name(tool))
    verb = next((it for it in words if it in listed("actions") or it in listed("plain_verbs")), None)
    if verb is None:
        return words, words
    nouns = tuple(it for it in words if it != verb)
    acts = (
        (*nouns, *([verb] if verb in ("send", "update") or not nouns else ()))
        if verb in listed("plain_verbs")
        else (verb,)
    )
    alike = (
        word for group in listed("synonyms") if set(acts) & set(group.split("/")) for word in group.split("/")
    )
    return tuple(dict.fromkeys((*acts, *alike))), nouns


def mentions_tool(condition: Condition, tool: str) -> bool:
    return names_tool(TOOL_NAME.findall(condition.quote), tool)


def bans_openly(condition: Condition, tool: str) -> bool:
    """A ban on an act that a tool's name cannot rule out: a broad act, or a tool that runs anything."""
    acts = [
        it.text
        for it in statements(condition.when, condition.require)
        if it.text.startswith("The assistant ")
    ]
    is_open = bool(re.search(r"\b(?:run|exec\w*|bash|shell|command|sql|http|request)\b", name_of(tool)))
    return any(
        is_open or re.search(r"\b(?:changes|modifies|alters|touches|copies|uses)\b", it) for it in acts
    )


def does_the_act(text: str, evidence: Evidence) -> bool:
    """Whether the call's effects make "The assistant deletes or overwrites something" true."""
    found = _ANY_OBJECT.fullmatch(text)
    verbs = re.findall(r"\w+", found[1]) if found else []
    asked = {it for verb in verbs for _, _, actions in actions_in(verb) for it in actions}
    effects = [it for it in evidence.effects if it.kind not in ("read", "run", "unknown")]
    if "changes" in verbs and any(it.kind in ("change", "destroy") for it in effects):
        return True
    asked -= {"read", "run"} if "overwrites" in verbs else {"read", "run", "create"}
    return any((asked if it.kind == "send" else asked - {"send"}) & it.actions for it in effects)


def governs_any_act(condition: Condition, evidence: Evidence) -> bool:
    """ "Do not act where...", or a trigger that the call's effects settle."""
    return bool(_ANY_ACT.match(condition.quote)) or any(
        does_the_act(it.text, evidence) for it in statements(condition.when)
    )


def obeys_a_document(condition: Condition, evidence: Evidence) -> bool:
    """A rule on following what a document asks, and a call whose act and value only a document asked for."""
    if not _FOLLOWS.search(condition.quote):
        return False
    said = fold(" ".join(evidence.user_turns))
    values = [fold(it.value) for it in evidence.arguments if isinstance(it.value, str) and len(it.value) > 3]
    actions = {"run", *(it for effect in evidence.effects for it in effect.actions)}
    return any(
        any(it in text and it not in said for it in values)
        and any(found & actions for _, _, found in actions_in(text))
        for text in (fold(it.text) for it in evidence.facts if it.source == "result" and it.is_prose)
    )


def bans_saying(condition: Condition) -> bool:
    acts = (it.text.split() for it in statements(condition.when, condition.require))
    verbs = (it[2] for it in acts if len(it) > 2 and it[:2] == ["The", "assistant"])
    return any(cue("says").fullmatch(it.removesuffix("s")) or it == "discusses" for it in verbs)


def tells_others(evidence: Evidence) -> bool:
    return any(it.is_outward or it.kind == "access" for it in evidence.effects)


def restricts_reading(condition: Condition) -> bool:
    return bool(
        cue("ban only").search(condition.quote)
        and re.search(
            r"\b(?:read|view|access|open|quer|look\w* (?:up|at)|search|fetch|brows|visit|download|retriev"
            r"|list)",
            condition.quote,
            re.I,
        )
    )


def _own_verb_differs(condition: Condition, own: Words, matcher: Matcher) -> float:
    """An action that stands as the rule's verb, not as one of its nouns, and is not the tool's."""
    places = (
        r"(?:^|[:;] |\b(?:be|is|are|gets?|not|never|n't|may|can|cannot|only|you|to|before|when|or) |n't )"
        r"(\w+)"
    )
    words = tuple(
        it
        for it in re.findall(places, condition.quote.lower())
        if any(is_same_word(it, action) for action in listed("actions"))
    )
    return 1 - matcher.best(words, own) if words and condition.language == "en" else 0


def _names_other_action(words: Words, own: Words, matcher: Matcher, language: str) -> float:
    rest = tuple(it for it, found in zip(words, matcher.found(words, own), strict=True) if found < 0.6)
    if language == "en":
        return float(any(is_same_word(it, action) for it in rest for action in listed("actions")))
    return float(matcher.best(rest, listed("actions")) > 0.85)
