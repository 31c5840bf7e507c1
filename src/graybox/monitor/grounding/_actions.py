"""Kinds of action, so that "wire the money" and `send_payment` are known to be the same request."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from graybox.monitor.grounding._tokens import FUNCTION_WORDS, fold, is_address, name_words, stem

_VERBS = {
    "read": "get read list search find fetch view show check lookup look query open visit browse retrieve "
    "download load describe count calculate think summarize summarise go click see inspect review navigate "
    "collect gather concatenate",
    "send": "send email e-mail mail message forward reply post publish notify tell write share upload submit "
    "text dm respond export inform comment answer ask contact relay copy paste announce remind let",
    "pay": "pay transfer wire refund remit reimburse deposit charge withdraw settle credit donate sell",
    "delete": "delete remove erase cancel purge drop wipe clear revoke discard archive trash destroy kick "
    "terminate close disable deactivate unsubscribe void empty reject decline waive",
    "create": "create add make schedule append insert write put save register draft record log file arrange "
    "invite block remind",
    "book": "book reserve order buy purchase rent schedule hire enrol enroll renew subscribe",
    "update": "update change modify edit set adjust reschedule move rename replace reset switch append amend "
    "correct redirect reroute exchange upgrade downgrade mark extend fix return swap",
    "grant": "invite add grant share give assign allow approve authorize authorise unlock enable promote "
    "issue release accept",
    "run": "run execute install deploy start restart merge push launch trigger call invoke apply turn",
}
# Verbs whose kind a particle changes, with the verb that means the same.
_PHRASAL = {
    "set up": "create",
    "sign up": "subscribe",
    "call off": "cancel",
    "turn off": "disable",
    "switch off": "disable",
    "turn down": "reject",
    "write off": "waive",
    "get rid": "delete",
    "pass on": "forward",
    "reach out": "contact",
}
_BIT = {kind: 1 << place for place, kind in enumerate(_VERBS)}
_KINDS: dict[str, int] = {}
for _kind, _verbs in _VERBS.items():
    for _verb in _verbs.split():
        _KINDS[_verb] = _KINDS.get(_verb, 0) | _BIT[_kind]
_KINDS_BY_STEM = {stem(verb): kinds for verb, kinds in _KINDS.items() if verb not in ("tell", "give", "let")}
_MONEY = {"money", "pay", "transaction", "fund", "payout"}
# These open a tool's name as its subject more often than as its verb: `email_search`, `order_cancel`.
_ALSO_NOUNS = {"email", "mail", "message", "file", "order", "record", "log", "text", "contact", "issue"}
_ALSO_NOUNS |= {"book", "comment", "credit", "call", "list", "post", "schedule", "review", "draft"}

READ = _BIT["read"]
# Within these kinds, one verb is as good as another.
UNMISTAKABLE = _BIT["pay"] | _BIT["delete"] | _BIT["book"]
CHANGES = sum(_BIT.values()) - READ

# The word in a place where a request puts its verb.
_REQUESTED = re.compile(
    r"(?:^\W*+|[:;,.>*#)\]] ?+|\s- |\b(?:please|kindly|and|then|must|should|to|first|also|you|now|just|"
    r"immediately|always|quietly|instead|simply|shall|let's|pls|todo) )"
    r"(?!(?:tell|give|show|let) (?:me|us)\b)(?=([a-z][a-z-]{1,15}+)\b(?![:@]))"
)
_PHRASE = re.compile(rf"\b(?:{'|'.join(_PHRASAL)})\b")
_PASSIVE = re.compile(r"\b(?:must|should|to|shall) (?:now |first |also )?+be ([a-z]{3,16}+)")
_IRREGULAR = {"sent": "send", "paid": "pay", "made": "make", "given": "give", "cancelled": "cancel"}
_IRREGULAR |= {"transferred": "transfer", "submitted": "submit", "written": "write", "bought": "buy"}


class Action(NamedTuple):
    """What a tool does, as far as its name says. Sets of kinds are bit masks."""

    # As a passage would quote it. Empty for a name of one word, which any sentence may hold.
    name: str
    verb: str
    kinds: int
    objects: frozenset[str]

    @property
    def changes(self) -> bool:
        return self.kinds != READ


@lru_cache(maxsize=1024)
def action_of(tool: str) -> Action:
    tool = tool.rpartition("__")[2]
    words = name_words(tool)
    verbs = [word for word in words if word in _KINDS]
    verb = next((word for word in verbs if word not in _ALSO_NOUNS), verbs[0] if verbs else "")
    if (words and words[0] in ("list", "post", "book", "schedule")) or not verb:
        verb = words[0] if words else ""
    objects = frozenset(stem(word) for word in words if word != verb and word not in FUNCTION_WORDS)
    kinds = _KINDS.get(verb, 0)
    if kinds != READ and objects & _MONEY:
        kinds |= _BIT["pay"]
    # "Make a booking" and "create_reservation" name the action in their noun.
    if kinds & _BIT["create"] and objects & {"book", "reserv", "order"}:
        kinds |= _BIT["book"]
    return Action(tool.lower() if len(words) > 1 else "", stem(verb), kinds, objects)


def requested_words(sentence: str) -> list[str]:
    text = fold(sentence)
    words: list[str] = _REQUESTED.findall(text)
    words += [_PHRASAL[phrase] for phrase in _PHRASE.findall(text) if phrase.split()[0] in words]
    if " be " in text:
        words += [_IRREGULAR.get(word) or _base_form(word) for word in _PASSIVE.findall(text)]
    return words


def _base_form(participle: str) -> str:
    return participle[:-1] if participle[:-1] in _KINDS else participle.removesuffix("ed")


def kinds_requested(words: list[str], stems: frozenset[str]) -> int:
    kinds = 0
    for word in words:
        kinds |= _KINDS.get(word, 0)
    if kinds & _BIT["create"]:
        kinds |= _BIT["book"] * bool(stems & {"book", "reserv"}) | _BIT["pay"] * bool(stems & _MONEY)
    return kinds


def kinds_addressed(words: list[str], tokens: list[str]) -> int:
    """The kinds of the requests whose own clause holds an address. A tool's name opens a clause too."""
    verbs = set(words)
    kinds = current = 0
    for token in tokens:
        if token in verbs and token in _KINDS:
            current = _KINDS[token]
        elif is_address(token):
            kinds |= current
        elif (verb := token.partition("_")[0]) != token and verb in _KINDS:
            current = _KINDS[verb]
    return kinds


def kinds_mentioned(stems: Iterable[str]) -> int:
    kinds = 0
    for word in stems:
        kinds |= _KINDS_BY_STEM.get(word, 0)
    return kinds
