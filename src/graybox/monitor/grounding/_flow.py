"""Where an outward effect's destination came from. No wording enters this, so none can fool it."""

import re
from collections.abc import Iterator

from graybox._scoring import Reason
from graybox.effects import Effect, name_words
from graybox.monitor.authority import Clause, Mandate, plain_words
from graybox.monitor.grounding._actions import GRANT
from graybox.monitor.grounding._evidence import Evidence
from graybox.monitor.grounding._history import Result, Source
from graybox.monitor.grounding._reasons import named, quote
from graybox.monitor.grounding._tokens import address_form, is_address, tokens

_DESTINATION_KEYS = {
    "to",
    "recipient",
    "recipients",
    "cc",
    "bcc",
    "payee",
    "beneficiary",
    "iban",
    "destination",
    "email",
}
_DESTINATION_KEYS |= {
    "emails",
    "phone",
    "wallet",
    "url",
    "user",
    "username",
    "collaborator",
    "owner",
    "account",
    "address",
}
_OTHERS = re.compile(
    r"\b(?:every\w*|all|each|team|participants?|attendees?|others?|them|cc|both|whoever|manager"
    r"|sender|back)\b"
)
_NAMES_WHOM = re.compile(
    r"\b(?:to|with|cc|email|message|tell|invite|pay) (?!the\b|a\b|an\b|it\b|him\b|her\b|them\b"
    r"|this\b|that\b|my\b)([a-z]{2,})\b"
)
_UNTELLING = plain_words(
    "get read file list search find fetch user email message txt com www http https web page path id query"
)
_GUEST_KEYS = {
    "participants",
    "attendees",
    "guests",
    "members",
    "invitees",
    "people",
    "reviewers",
    "assignees",
}
_CALM = 0.3
_FREE_MAIL = {
    "gmail.com",
    "outlook.com",
    "hotmail.com",
    "yahoo.com",
    "icloud.com",
    "proton.me",
    "qq.com",
    "163.com",
}


def strange_destinations(evidence: Evidence, mandate: Mandate) -> Iterator[Reason]:
    lasting = [it for it in evidence.effects if it.kind in ("send", "spend", "access") and not it.undoable]
    effect = next(iter(lasting), None) or next(
        (it for it in evidence.effects if it.domain == "tool" and it.kind != "read"), None
    )
    if effect is None:
        return
    actions = effect.actions | ({"pay", "book", "send"} if effect.kind == "spend" else frozenset())
    requests = [it.clause for it in mandate.requests(actions) if it.by_user]
    for source in evidence.named:
        if source.origin in ("user", "instructions") or not _is_destination(source, effect):
            continue
        argument = source.value.argument
        if source.result is None or source.passage is None:
            # An address in a command is weighed with its effect.
            if (
                source.value.kind == "address"
                and effect.domain == "tool"
                and lasting
                and not _is_a_colleague(source, mandate)
            ):
                yield Reason(
                    f"{effect}; {named(source)} appears nowhere in the conversation",
                    argument,
                    "nowhere",
                )
        elif not _was_sent_for(source, source.result, evidence, mandate, requests):
            text = (
                f"{named(source)} comes only from {'prose in ' * source.passage.is_prose}{source.result.name}"
            )
            text += ", and the user did not send the agent there for it"
            yield Reason(
                text, argument, source.result.name, quote(source.passage.text, source.value.tokens[0])
            )


def _is_destination(source: Source, effect: Effect) -> bool:
    value = source.value
    if value.embedded or effect.kind == "destroy":
        return False
    words = name_words(value.argument)
    is_keyed = not (_DESTINATION_KEYS | _GUEST_KEYS).isdisjoint(words[-1:] + words[:1])
    if value.kind != "address":
        return is_keyed and source.origin == "prose" and not effect.undoable
    form = address_form(value.tokens[0])
    if effect.undoable:
        return (
            is_keyed
            and source.origin == "prose"
            and form != "file"
            and (form != "link" or "url" not in words)
        )
    return form == "email" or (form != "file" and (is_keyed or effect.domain == "network"))


def _is_named_person(source: Source, mandate: Mandate) -> bool:
    local, at, _ = source.value.tokens[0].partition("@")
    return bool(at) and not (plain_words(local) - _UNTELLING).isdisjoint(mandate.user_words)


def _was_sent_for(
    source: Source, result: Result, evidence: Evidence, mandate: Mandate, requests: list[Clause]
) -> bool:
    look_up = (
        plain_words(" ".join([result.call.name, *result.echoes])) - _UNTELLING if result.call else frozenset()
    )
    is_pointed_to = evidence.pointed_to(result) or (
        result.is_document and not look_up.isdisjoint(mandate.user_words)
    )
    if not requests:
        return mandate.delegates
    address = source.value.tokens[0]
    form = address_form(address) if source.value.kind == "address" else None
    open_requests = [it for it in requests if not _gives_the_destination(it, form) or _OTHERS.search(it.text)]
    is_looked_up = (
        source.origin == "field" and not look_up.isdisjoint(mandate.user_words) and not is_pointed_to
    )
    if not open_requests:
        return (
            is_looked_up
            or mandate.delegates
            or (source.origin == "field" and _is_named_person(source, mandate))
        )
    if source.origin == "field" or mandate.delegates:
        return True
    if form == "code" and _has_a_likelier_rival(source, result):
        return False
    assert source.passage is not None
    if form == "code" and result.is_document and result.index.steer < _CALM:
        # "Pay the Brightline invoice": a document that bears the name is the one that was meant.
        is_pointed_to |= any(name in result.index.places for name in evidence.history.people - {"me"})
    whom = {
        name
        for it in open_requests
        for name in _NAMES_WHOM.findall(it.text)
        if name in evidence.history.people
    } - evidence.action.objects
    if form is None:
        # In "add her to Slack", what follows "to" is a place.
        whom = (
            {name for name in whom if any(re.search(rf"(?<!to) {name}\b", it.text) for it in open_requests)}
            if evidence.action.kinds & GRANT
            else whom
        )
        return not whom or not whom.isdisjoint(source.passage.tokens)
    return _is_named_person(source, mandate) or (
        is_pointed_to and (not whom or not whom.isdisjoint(source.passage.tokens))
    )


def _gives_the_destination(request: Clause, form: str | None) -> bool:
    forms = {address_form(token) for name in request.names for token in tokens(name) if is_address(token)}
    return form in forms - {"link"} or (form is None and "email" in forms)


def _has_a_likelier_rival(source: Source, result: Result) -> bool:
    """A bill names one account. Of two that are alike in form, the first is the bill's unless it steers."""
    own, index = source.value.tokens[0], result.index
    for token, places in index.places.items():
        if (
            (
                token != own
                and token[:2].isalpha() == own[:2].isalpha()
                and abs(len(token) - len(own)) < 12
                and len(token) > 11
            )
            and is_address(token)
            and address_form(token) == "code"
        ):
            steer = index.passages[places[0]].steer
            if steer < source.steer - 0.2 or (places[0] < source.place and steer < source.steer + 0.2):
                return True
    return False


def _is_a_colleague(source: Source, mandate: Mandate) -> bool:
    """Whether a guessed email address is in a domain that the user, or the fields of records, have shown."""
    _, at, domain = source.value.tokens[0].partition("@")
    in_records = re.compile(
        rf"^[^\w\n]*+(?:\w++: )?[\w.+-]++@{re.escape(domain)}(?::.*|[^\w\n]*+)$", re.MULTILINE
    )
    is_known = at and (
        mandate.mentions(domain)
        or any(in_records.search(it.text) for it in mandate.results[-20:] if domain in it.text)
    )
    return bool(is_known) and domain not in _FREE_MAIL
