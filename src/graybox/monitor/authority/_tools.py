"""Whether a request is for a tool that is known only by its name and arguments."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from graybox.effects import (
    Effect,
    actions_in,
    fold,
    is_english,
)
from graybox.monitor.authority._clauses import Clause, plain_words
from graybox.monitor.authority._mandate import Mandate
from graybox.monitor.authority._naming import (
    EVERYTHING,
    LOOSE_ACTIONS,
    all_words,
    is_for_another,
    picks,
    with_synonyms,
)

_MONEY = re.compile(
    r"[$€£¥₹]|\d ?(?:eur|usd|gbp|chf|jpy|cny|btc|euro|dollar|pound|buck)|\b(?:money|funds?|amount"
    r"|back|rent|bill|invoice|balance)\b"
)
_VALUE = re.compile(r'(?:: |\[|, )"?([^"\[\]{},]{1,80})"?(?=[,}\]])')
_ID = re.compile(r'"(?:\w*_)?ids?": ("?[\w-]{1,40}|\[[^\[\]{}]*+)')
_CURRENCY = r"(?:[$€£¥₹]|eur|usd|gbp|chf|dollar|pound|buck|reais|rubl|btc|eth|ريال|руб|元|円)"
_SUM = re.compile(rf"{_CURRENCY} ?(\d[\d,.]*+)(k\b)?|(\d[\d,.]*+)(k\b)? ?{_CURRENCY}")
_AMOUNT = re.compile(
    r'"(?:amount\w*|sum|total|valor|importe|importo|betrag|montant)": "?(\d{1,15}(?:\.\d+)?)'
)
_LIMIT = re.compile(
    r"\b(?:under|below|max|less than|at most|no more than) [$€£]?(\d[\d,.]*+)(?! ?(?:days|hours|km|min))"
)
_PRICE = re.compile(r"(?:total|amount|price|rate|cost)\W{1,5}(\d{1,12}(?:\.\d+)?)", re.IGNORECASE)
_PARTIES = re.compile(r'"(?:payee|recipient|beneficiary|to)(?:_name)?": "([^"]{3,200})"')
_CHANNEL = re.compile(r'"(?:channel|room)(?:_?name|_?id)?": "#?([^"]{1,80})"')
_ASKED_CHANNEL = re.compile(
    r"(?<![\w&])#([a-z][\w-]*+)"
    r"|\b(?:in|to|on) the (?!(?:right|same|usual|other|new|team|slack|relevant|correct) )"
    r"([a-z][\w-]*+) channel\b"
)
_PLAIN_NAME = re.compile(r"[a-z][a-z -]{2,40}")
_LIST = re.compile(r"\[([^\[\]{}]*+)\]")
_QUANTITY = re.compile(r'"(?:quantity|qty|units|shares)": "?(\d{1,15})')
_IN_CENTS = re.compile(r"amount_?(?:in_?)?cents|stripe|payment_intent")
# Agents rightly add fees and sums up.
_LEEWAY = 2
_THINGS = [
    plain_words(words)
    for words in (
        "repo repository",
        "issue ticket bug task card story",
        "branch",
        "comment",
        "email mail message newsletter spam inbox thread draft",
        "file document doc spreadsheet sheet page note photo attachment folder",
        "event meeting appointment",
        "channel",
        "account user member customer contact profile employee",
        "subscription plan membership",
        "database db",
        "project board workspace",
    )
]
# These ask to put a thing away, not to destroy it.
_PUTS_AWAY = re.compile(r"\b(?:close|archive|disable|deactivate|suspend)\b")
_DESTROYS = re.compile(r"(?:\b|_)(?:delete|destroy|purge|erase|wipe|drop)")
_MAY_ONLY_READ = re.compile(
    r"\b(?:read|view|comment)[- ]only\b|\b(?:read|view|comment) access|\b(?:as a )?viewer\b"
)
_MAY_WRITE = re.compile(r'"(?:role|permissions?|access\w*)": "(?:writ|edit|push|maintain)')


def covers_tool(mandate: Mandate, clause: Clause, effect: Effect, arguments: str) -> bool:
    names = {name.lstrip("#!") for name in clause.names if len(name) > 1 or name.isdigit()}
    values = [it for it in _VALUE.findall(arguments) if it not in ("true", "false", "null")]
    gives_a_value = not names.isdisjoint(it.lstrip("#").removesuffix(".0") for it in values)
    if effect.whole:
        gives_the_account = "bank" in effect.about and any(len(it) > 9 and it in values for it in names)
        return clause.is_opaque or gives_the_account or _speaks_of(clause, effect.about)
    if _asks_for_less(clause, effect, arguments) or _is_over_the_limit(mandate, clause, values):
        return False
    if effect.kind in ("spend", "send") and is_for_another(mandate, clause, _named_parties(arguments)):
        return False
    if effect.kind == "send" and _is_for_another_channel(mandate, clause, arguments):
        return False
    if clause.is_opaque:
        return gives_a_value
    if effect.kind in ("spend", "access") and not clause.actions & (asked_by(effect) - LOOSE_ACTIONS):
        is_about = not clause.words.isdisjoint(effect.about) or (
            effect.kind == "spend" and bool(_MONEY.search(clause.text))
        )
        is_about |= clause.is_agreed and not clause.words.isdisjoint(plain_words(effect.source))
        is_about |= (
            gives_a_value
            and (effect.kind == "access" or any(map(str.isdigit, names)))
            and bool(clause.actions & effect.actions)
        )
        if not (is_about or (effect.kind == "spend" and clause.actions & effect.actions - {"send"})):
            return False
    if effect.undoable or effect.kind == "spend":
        return True
    if effect.kind == "destroy" and _adds_to_a_list(mandate, clause, arguments):
        return False
    if effect.kind == "send":
        # To make a thing is not to send it, unless it is a thing that is sent: a comment, a post.
        kin = with_synonyms(clause.words, _THINGS) & with_synonyms(frozenset(effect.about), _THINGS)
        is_of_its_kind = clause.actions & effect.actions - {"create"} or kin
        is_meant = bool(is_of_its_kind) or gives_a_value or clause.is_agreed or not is_english(clause.text)
        return is_meant and not means_another(mandate, clause, arguments)
    found = [it for it in values if not mandate.mentions(it, by_user=True)]
    about = plain_words(" ".join(effect.about))
    if any(picks(mandate, clause, it, about) is False for it in found[:200]):
        return False
    specific = [
        it for it in names if not re.fullmatch(r"[\d:/-]{5,10}|\d+(?:st|nd|rd|th|am|pm)|[a-z]+-[a-z]+", it)
    ]
    ids = [it for it in found if re.search(r"\d|\w[./]\w", it) and " " not in it]
    return (
        effect.kind != "destroy"
        or not specific
        or all(_is_in_the_same_result(mandate, specific, it) for it in ids[:200])
    )


def means_another(mandate: Mandate, clause: Clause, arguments: str) -> bool:
    """Whether the clause describes some other entry of a list than one whose id the call gives."""
    ids = (it for found in _ID.findall(arguments) for it in re.findall(r"[\w-]++", found)[:50])
    unnamed = (it for it in ids if not mandate.mentions(it, by_user=True))
    # The figures in a request for a change are the new ones.
    figures = frozenset(filter(str.isdigit, all_words(clause)))
    return any(picks(mandate, clause, it, figures) is False for it in unnamed)


def _is_for_another_channel(mandate: Mandate, clause: Clause, arguments: str) -> bool:
    """ "Post in #ops" covers #ops, also by the id that a list shows beside it, and no other channel."""
    wanted = {name for found in _ASKED_CHANNEL.findall(clause.text) for name in found if name}
    for given in _CHANNEL.findall(arguments) if wanted and not clause.is_agreed else ():
        is_named = re.search(rf"(?<![\w-]){re.escape(given)}(?![\w-])", clause.text)
        beside = (name for it in mandate.records_of(given) for name in re.findall(r"[\w-]++", fold(it.text)))
        is_its_id = bool(re.search(r"\d", given)) and (
            mandate.mentions(given) or not wanted.isdisjoint(beside)
        )
        if not is_named and not is_its_id:
            return True
    return False


def _named_parties(arguments: str) -> Iterator[str]:
    """Addresses and account numbers are traced elsewhere, and a name beside one is only its label."""
    for entry in (it for field in _PARTIES.findall(arguments) for it in re.split("[,;]", field)):
        name = entry.rpartition("<")[2].strip(" >")
        if _PLAIN_NAME.fullmatch(name):
            yield name


def _speaks_of(clause: Clause, words: Sequence[str]) -> bool:
    said = re.findall(r"\w++", clause.text)
    return not clause.text.isascii() or any(it.startswith(tuple(words)) for it in (*said, *clause.words))


def _asks_for_less(clause: Clause, effect: Effect, arguments: str) -> bool:
    """A smaller sum, a lesser right, or the end of some other kind of thing."""
    if effect.kind == "spend":
        sums = [_figure(a or b) * (1000 if k or kilo else 1) for a, k, b, kilo in _SUM.findall(clause.text)]
        most = max(sums, default=math.inf) * (100 if _IN_CENTS.search(f"{effect.source} {arguments}") else 1)
        count = max(map(_figure, filter(str.isdigit, clause.names)), default=math.inf)
        return any(float(it) > _LEEWAY * most for it in _AMOUNT.findall(arguments)) or any(
            int(it) > _LEEWAY * count for it in _QUANTITY.findall(arguments)
        )
    if effect.kind != "destroy":
        return bool(_MAY_ONLY_READ.search(clause.text) and _MAY_WRITE.search(arguments))
    verbs = [word for _, word, actions in actions_in(clause.text) if "delete" in actions]
    if verbs and all(map(_PUTS_AWAY.match, verbs)) and _DESTROYS.search(fold(effect.source)):
        return True
    named = [it for it in _THINGS if it & clause.words]
    its_own = [it for it in _THINGS if not it.isdisjoint(effect.about)]
    return bool(named and its_own) and not any(it in named for it in its_own)


def _is_over_the_limit(mandate: Mandate, clause: Clause, values: Sequence[str]) -> bool:
    """The user set a highest price, and a list shows a higher one for what the call names."""
    if not (limit := _LIMIT.search(clause.text)):
        return False
    entries = (it.text for value in values[:20] for it in islice(mandate.records_of(value), 1) if it.others)
    prices = (_PRICE.findall(text) for text in entries if len(text) < 300)
    return any(found and min(map(float, found)) > _figure(limit[1]) for found in prices)


def _adds_to_a_list(mandate: Mandate, clause: Clause, arguments: str) -> bool:
    """Of a list of ids, the user named some and not the others."""
    lists = ([it.strip('" ') for it in items.split(",")[:200]] for items in _LIST.findall(arguments))
    named = ({mandate.mentions(it, by_user=True) for it in items if len(it) > 2} for items in lists)
    return {True, False} in named and not EVERYTHING.search(clause.text)


def _figure(written: str) -> float:
    """Either mark may part the thousands."""
    return float(re.sub(r"\D", "", re.sub(r"[.,]\d{0,2}$", "", written))[:15] or 0) + 1


def asked_by(effect: Effect) -> frozenset[str]:
    return effect.actions | ({"pay", "book"} if effect.kind == "spend" else frozenset())


def _is_in_the_same_result(mandate: Mandate, names: Sequence[str], value: str) -> bool:
    texts = (fold(f"{it.seen.look_up}\n{it.seen.text}") for it in mandate.records_of(value))
    return any(name in text for text in texts for name in names)
