"""One sentence of a policy as logic over plain statements.

Models for inference take "must be active" and "is lapsed" for unrelated, so modal words are taken out,
and bans, exceptions and triggers are combined by code.
"""

import re
from dataclasses import dataclass

from graybox.policy.reader._conditions import Claim, Group, Statement, joined, negated
from graybox.policy.reader._cues import OTHER, cue, listed
from graybox.policy.reader._limits import comparisons, limits_in
from graybox.policy.reader._words import words_of

_COMMA = re.compile(r",\s|[，、]")
_DETERMINER = re.compile(r"^(?:the|a|an|any|all|each|every|this|your|their)\s+", re.IGNORECASE)
_AGENT = re.compile(r"(?:(?:the|an?) )?(?:you|we|agents?|assistant|bot|staff)\b\s*", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:to|for|with|on|from|in|at|after)\s+(?!\d|least|most|the (?:last|past))", re.I)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do)\b|n't\b|'re\b|'ve\b", re.IGNORECASE)
_ASIDE = re.compile(
    r"(?:,? (?:even (?:if|when|though)|because|however|so that|regardless|no matter)|, wh(?:o|at)ever)\b.*",
    re.I,
)
_PURPOSE = re.compile(
    r"(?<!equal)(?<!not)(?<! is)(?<!are)(?<!ave)(?<!has)(?<!need)(?<!needs)(?<!up)(?<!set)(?<!limited) "
    r"(?:in order to|to (?:be \w+ed|be eligible|proceed|perform))\b.*"
)
_OPENING = re.compile(
    r"^(?:(?:and|but|so|also|then|after that|however|finally|otherwise|generally|please|remember"
    r"|note)[,:]? (?:that |to )?|first, )+",
    re.I,
)
# Examples, and rules about the other rules or about how to take turns.
_NO_RULE = re.compile(
    r"^(?:for (?:example|instance)|e\.g\.|there is no need)"
    r"|^(?:nothing|nobody|no one|nowhere) else$|^nothing (?:herein|here|in this)\b|^what\b.*\b(?:we|you)\b"
    r"|\b(?:all|any|each|the)(?: (?:of|the|these|required|following|above|other|relevant|applicable|listed))*"
    r" (?:conditions|constraints|rules)\b"
    r"|\bprerequisite condition|\bth(?:is|ese) (?:policy|guidelines)|\b(?:tool|function) calls?\b",
    re.IGNORECASE,
)
_WAIVES = re.compile(
    r"\b(?:needs?|requires?) no (?!more|less|fewer)"
    r"|(?:\bnot|n't) (?:required|needed|necessary|need|require|have to|hesitate)\b"
    r"|^no [\w ]+ (?:is|are) (?:required|needed)\b",
    re.IGNORECASE,
)
_CHECK_THAT = re.compile(
    r"^(?:you )?(?:check|verify|confirm|make sure|ensure) that (?!.*(?:identit|authentic))", re.I
)
_OPENS_WITH_VERB = re.compile(
    r"(?:is|are|was|were|has|have|had|do|does|did|can|cannot|contain|hold|still|already|\w+ed"
    r"|\w+[^s]s)(?:n't)?\b"
)
_SAYS_NOTHING = re.compile(
    r"^(?:this|it) (?:has to|must) be done\W*$"
    r"|\b(?:user|customer) (?:must|needs? to|has to|is required to) (?:provide|pay|give|state"
    r"|tell)\b(?!.*\b(?:before|proof|valid)\b)",
    re.I,
)
_ADVERB = re.compile(
    r"(?:(?:first|also|already|either|then|still|ever|always|(?!apply|supply|reply|comply)\w{3,}ly) )*"
)
_OWN_ACT = re.compile(rf"you (?:{'|'.join(listed('actions'))})\b|\w+ing\b", re.IGNORECASE)
_AFTER_A_NUMBER = re.compile(r"(?:\d\S*(?: \w+){0,2}|\b(?:is|be|strictly|or|hours?|days?|weeks?|months?)) ?$")


@dataclass(frozen=True, slots=True)
class Rule:
    require: Claim
    when: Claim | None = None
    unless: Claim | None = None
    permits: bool = False


def rule_of(clause: str, language: str, *, is_listed: bool = False) -> Rule | None:
    """None for a clause that asks nothing of a call. One that `is_listed` as a condition needs no modal."""
    text = clause.strip(" .!。")
    if language == OTHER:
        return Rule(Statement(text))
    text = _OPENING.sub("", _ASIDE.sub("", text))
    if _NO_RULE.search(text) and not cue("task").search(text):
        return None
    if (
        _WAIVES.search(text)
        and not cue("only must unless").search(_WAIVES.sub("", text))
        and not limits_in(text.partition(", but")[2], language)
    ):
        return None
    if (
        language == "en"
        and not is_listed
        and (
            _SAYS_NOTHING.search(text)
            or (
                _is_talk(text, language)
                and not limits_in(re.sub(r"\bone\b", "", text), language)
                and not re.match(r"escalate.* if\b", text, re.I)
            )
        )
    ):
        return None
    if cue("task").search(text):
        return Rule(Statement(text))
    text, exception = _cut(text, "unless", language)
    if cue("ban", language).search(text) and not exception:
        rest, lacking = _cut(text, "without", language)
        if lacking and (ban := _main(rest, language, is_listed, None)):
            return Rule(claim_of(lacking, language), joined("all", ban.when, _subject_of_ban(ban)))
    rest, proviso = _cut(text, "provided", language)
    if proviso and cue("ban", language).search(rest) and not limits_in(rest, language):
        # "As long as it is overdue, never renew it" is no permission.
        return Rule(negated(claim_of(proviso, language)), _scope(subject_of(rest, language), language))
    text = rest
    if not proviso:
        before, condition = _cut(text, "if", language)
        only = cue("only", language).search(before)
        if (condition and only and (language != "en" or not cue("ban").search(before))) or (
            condition
            and not is_listed
            and (_only_permits(before, language) or _is_order(before, language))
            and not limits_in(before, language)
        ):
            text, proviso = before, condition
    unless = claim_of(exception, language) if exception else None
    if proviso:
        limit = Statement(_declared(text, language)) if limits_in(text, language) else None
        require = joined("all", limit, claim_of(proviso, language))
        assert require is not None
        return Rule(require, _scope(subject_of(text, language), language), unless)
    text, condition = _cut(text, "if", language)
    if (
        re.match(r"\w+ing\b", condition)
        and comparisons(text, language)
        and not limits_in(condition, language)
        and clause.lower().startswith("when")
    ):
        # It names the act, which the rule's scope already covers.
        condition = ""
    trigger = claim_of(condition, language) if condition else None
    if trigger and text.lower() == "not":
        return Rule(negated(trigger), None, unless)
    if (
        condition
        and re.match(
            r"(?:.* (?:must|should) )?(?:deny|refuse|decline|reject|escalate"
            r"|(?:hand|pass|refer) (?:it|them|off|over))\b",
            text,
            re.I,
        )
        and not re.search(r"unsure|doubt|unclear", condition)
    ):
        return Rule(negated(claim_of(condition, language)), None, unless)
    if condition and _is_talk(text, language) and not limits_in(text, language):
        return None
    if (rule := _main(text, language, is_listed, trigger)) is None:
        return None
    return Rule(rule.require, rule.when, unless, rule.permits)


def claim_of(text: str, language: str) -> Claim:
    """Splits at "and" and "or" where each side can stand alone."""
    text = re.sub(r"^(?:either|that|if) ", "", _CHECK_THAT.sub("", text.strip(" .,:")), flags=re.IGNORECASE)
    if several := re.fullmatch(
        r"([^,]+ (?:is|are)) ((?:[a-z]+, )*[a-z]+),? and ([a-z]+|in [a-z]+ [a-z]+)", text
    ):
        states = (*several[2].split(", "), several[3])
        return Group("all", tuple(Statement(f"{several[1]} {it}") for it in states))
    for kind, name in (("any", "or"), ("all", "and")):
        for joint in cue(name, language).finditer(text):
            left, right = text[: joint.start()].strip(" ,"), text[joint.end() :].strip()
            if cue("ge_after le_after", language).match(text, joint.start()) or re.match(
                "equal|after|before", right
            ):
                continue
            stands = _VERB.search(left) and _VERB.search(right) and not left.endswith("equal to")
            in_range = cue("between", language).search(left)
            if stands or (limits_in(left, language) and len(right.split()) > 2 and not in_range):
                right = (
                    f"{'they' if re.match('(?:have|are|were|do) ', right) else 'it'} {right}"
                    if _VERB.match(right)
                    else right
                )
                claim = joined(
                    "any" if kind == "any" else "all", claim_of(left, language), claim_of(right, language)
                )
                assert claim is not None
                return claim
    if (
        language == "en"
        and (both := re.fullmatch(r"((?:\S+ ){0,2}?\S+) or ((?:\S+ ){1,3})((?:is|has) .+)", text))
        and not _VERB.search(both[1])
    ):
        return Group(
            "any", (claim_of(f"{both[1]} {both[3]}", language), claim_of(both[2] + both[3], language))
        )
    if lacking := re.fullmatch(r"(.+) (is|are) (?:lacking|missing|absent)", text):
        return negated(
            Statement(
                f"{lacking[1]} {lacking[2]} granted"
                if cue("agree").search(text) or "access" in text
                else lacking[1]
            )
        )
    return Statement(text)


def _main(text: str, language: str, is_listed: bool, trigger: Claim | None) -> Rule | None:
    def rule(require: Claim, scope: str = "", permits: bool = False) -> Rule:
        return Rule(require, joined("all", trigger, _scope(scope, language)), permits=permits)

    # "When you write to them, never..." names the act, and so does not ban it.
    is_conditional = trigger is not None and not (
        isinstance(trigger, Statement) and _OWN_ACT.match(trigger.text)
    )
    if language == "en" and (opening := re.match(r"for ((?:\S+ ){0,5}?\S+?)(?:,| (?=the ))\s*", text, re.I)):
        trigger, text = joined("all", trigger, _scope(opening[1], language)), text[opening.end() :]
    text = re.sub(r"(?<=\d) to [a-z]+ an? \w+$", "", _PURPOSE.sub("", text))
    limits = limits_in(text, language)
    if refused := re.match(
        r"(?:.* (?:must|should) )?(?:deny|refuse|decline|reject) (?!to )(?:any |all )?(.+)",
        text,
        re.IGNORECASE,
    ):
        return rule(negated(claim_of(refused[1], language)))
    if (
        language == "en"
        and not limits
        and (kept := re.fullmatch(r"keep (.+) ((?:in|inside|within) .+)", text, re.IGNORECASE))
    ):
        return Rule(Statement(f"it stays {kept[2]}"), joined("all", trigger, Statement(f"it is {kept[1]}")))
    if language == "en" and (
        none := re.fullmatch(
            r"(?:we )?(?!is|are|has|have)(\w+) (?:no (?!more|less|later|fewer)|(?=nobody|nothing))(.+)",
            text,
            re.IGNORECASE,
        )
    ):
        text = f"Do not {none[1].lower()} {re.sub('^nothing', 'anything', none[2])}"
    if step := _step(text, language):
        return rule(claim_of(_declared(step[0], language), language), step[1])
    if _is_banned(text, language):
        subject = subject_of(text, language)
        # In "when paying, the sum must not exceed the balance", the trigger is not what is banned.
        if trigger is not None and is_conditional and not limits and not comparisons(text, language):
            return Rule(negated(trigger), _scope(subject, language))
        banned = _declared(text, language, banned=True)
        if language == "en" and not limits and (split := _qualifier(banned)):
            return Rule(negated(claim_of(split[1], language)), joined("all", trigger, Statement(split[0])))
        return rule(
            negated(Statement(banned)), subject if limits and not limits_in(subject, language) else ""
        )
    if needs := cue("needs", language).search(text):
        return rule(claim_of(text[needs.end() :], language), text[: needs.start()])
    if needed := cue("needed", language).search(text):
        return rule(claim_of(text[: needed.start()], language), text[needed.end() :])
    if only := cue("only_after", language).search(text):
        return rule(Statement(text[: only.start()]))
    if (
        (only := cue("only", language).search(text))
        and is_listed
        and only.start()
        and not cue("may must", language).search(text)
        and language == "en"
        and not _PREPOSITION.match(text[only.end() + 1 :].replace("in ", ""))
    ):
        return rule(Statement(text[: only.start()] + text[only.end() + 1 :]))
    if only:
        return _only(text, only, language, trigger)
    must = cue("must", language).search(text)
    if must and not is_listed and not limits and _is_talk(text, language):
        return None
    if (
        limits
        and not must
        and (group := re.search(r" for ((?!a |an |each |every )\D+)$", text))
        and language == "en"
        and not limits_in(group[1], language)
    ):
        return rule(Statement(_declared(text[: group.start()], language)), group[1], permits=True)
    if must and limits_in(text[: must.start()], language) and language == "en":
        return rule(
            claim_of(_declared("it " + text[must.start() :], language), language), text[: must.start()]
        )
    if language == "en" and " will " in text and not must and not is_listed:
        return None
    if must or limits or is_listed or re.match("keep (?!your)", text, re.IGNORECASE):
        scope = "" if is_listed else subject_of(text, language)
        return rule(claim_of(_declared(text, language), language), scope, permits=not must and bool(limits))
    if cue("check confirm", language).match(text):
        return rule(Statement(text))
    if language == "en" and (stays := re.search(r" (?:stays?|remains?) \w+$", text)):
        return Rule(negated(Statement(text[: stays.start()])), trigger)
    return None


def _qualifier(act: str) -> tuple[str, str] | None:
    """A banned act, and what makes it banned. Asked as one, a model says yes to the act alone."""
    if found := re.fullmatch(r"(The assistant .*?) what (.+)", act):
        return f"{found[1]} something", f"it {found[2]}" if _OPENS_WITH_VERB.match(
            found[2]
        ) else f"{found[2]} it"
    found = re.fullmatch(r"(The assistant .*?(\w+)) (who|whose|that|which)('s)? (.+)", act)
    if found:
        rest, noun, kind, short, clause = found.groups()
    elif found := re.fullmatch(
        r"(.*?(\w+)) (who|whose|that|which)('s)? (.+) ((?:is|are|gets?|receives?) .+)", act
    ):
        head, noun, kind, short, clause, predicate = found.groups()
        rest = f"{head} {predicate}"
    else:
        return None
    if kind == "whose":
        return rest, f"the {clause}"
    if not short and not _OPENS_WITH_VERB.match(clause):
        return None
    subject = {"someone": "the person", "something": "it"}.get(noun.lower(), f"the {noun.lower()}")
    return (
        rest,
        f"{subject}{' has' if short and clause.startswith('been') else ' is' if short else ''} {clause}",
    )


def _only(text: str, only: re.Match[str], language: str, trigger: Claim | None) -> Rule | None:
    head, tail = text[: only.start()].strip(), text[only.end() :].strip()
    modal = None if head else cue("may must", language).search(tail)
    who = tail[: modal.start()].strip() if modal else ""
    if modal and who and language == "en" and not limits_in(who, language) and limits_in(tail, language):
        return Rule(
            Statement(f"the user is {_one(who)}"),
            joined("all", trigger, Statement(tail[modal.end() :].strip())),
        )
    if limits_in(tail, language) or not tail:
        whole = _declared(f"{head} {tail}", language)
        return Rule(Statement(whole), joined("all", trigger, _scope(subject_of(head, language), language)))
    if words_of(who, language):
        tail = f"the user is {who}" if re.match("(?:the|an?) ", who) and language == "en" else who
    elif language == "en":
        tail = re.sub(r"^(?:be \w+ )?by ", "the user is ", tail)
        tail = re.sub(r"^be \w+ ", "", tail)
        tail = tail[found.end() :] if (found := _PREPOSITION.match(tail)) else tail
    scope = _scope(subject_of(head, language), language)
    return Rule(claim_of(_declared(tail, language), language), joined("all", trigger, scope))


def _one(group: str) -> str:
    return group if _DETERMINER.match(group) else f"a {group.removesuffix('s')}"


def _step(text: str, language: str) -> tuple[str, str] | None:
    """What must be done first, and before what."""
    if cue("ban", language).search(text) and language == "en":
        return None
    if found := cue("before_after", language).search(text):
        return text[found.end() :].strip("，,、 "), ""
    found = cue("before", language).search(text)
    if found and not _AFTER_A_NUMBER.search(text[: found.start()]):
        if found.start():
            step, action = text[: found.start()], text[found.end() :]
        else:
            rest = re.sub(r"\([^)]*\)", "", text[found.end() :])
            split = cue("must", language).search(rest) or [None, *_COMMA.finditer(rest)][-1]
            if split is None:
                return None
            step, action = rest[split.end() :], rest[: split.start()]
        if re.match(r"\s*\d", action):
            return None
        if needs := cue("needs", language).search(step):
            return step[needs.end() :], step[: needs.start()]
        return cue("needed", language).sub("", step), action if limits_in(action, language) else ""
    if cue("first", language).search(text) and cue("check confirm", language).search(text):
        return cue("first", language).sub("", text), ""
    return None


def _cut(text: str, name: str, language: str) -> tuple[str, str]:
    """The sentence without its first clause of this kind, and that clause."""
    found = cue(name, language).search(text)
    if found is None:
        return text, ""
    head, tail = text[: found.start()].strip(" ,，"), text[found.end() :].strip(" ,")
    if head and not cue("only", language).fullmatch(head):
        return head, tail
    split = _COMMA.search(tail) or (None if head else cue("may must", language).search(tail))
    if split is None:
        return (head, tail) if head else (text, "")
    return f"{head} {tail[split.start() :].lstrip(', ，、')}".strip(), tail[: split.start()]


def _is_banned(text: str, language: str) -> bool:
    found = cue("ban", language).search(text)
    if found and language == "en" and not cue("must may").search(found[0]):
        # In "who is not insured must ...", the negation describes the subject.
        later = cue("must may needs").search(text, found.end())
        if later and cue("relative").search(text[: found.start()]):
            return bool(cue("ban").search(text, later.start()))
    return found is not None or (language == "en" and bool(re.search(r"\bnobody\b|\bno one\b", text)))


def _only_permits(text: str, language: str) -> bool:
    return bool(cue("may", language).search(text)) and not cue("ban must", language).search(text)


def _is_order(text: str, language: str) -> bool:
    """In "send it if they agree", the act is ordered on that condition alone."""
    return (
        language == "en"
        and text.lower().partition(" ")[0] in listed("actions")
        and not cue("ban must").search(text)
    )


def _is_talk(text: str, language: str) -> bool:
    """Whether it is about what the agent says, which no call can break."""
    agent = _AGENT.match(text)
    is_about_calls = cue("confirm task").search(text) or re.match(
        r"use (?:only|no)\b|(?:use|follow|sign|list|provide) .* only (?:if|when|with|after|for)\b"
        r"|ask for (?:\S+ )?(?:approval|permission)",
        text,
        re.I,
    )
    if language != "en" or (agent is None and not cue("must talk ban").match(text)) or is_about_calls:
        return False
    if cue("ban").search(text[:40]) and cue("says").match(cue("ban").split(text, 1)[1].strip()):
        # A message that a tool sends can break it.
        return False
    rest = cue("ban must may first only").sub("", text[agent.end() if agent else 0 :])
    return bool(cue("talk").match(re.sub(r"^\W*(?:(?:also|then)\s+)?", "", rest)))


def subject_of(text: str, language: str) -> str:
    if language != "en":
        return ""
    verb = cue("ban must may needs").search(text) or re.search(r"\b(?:is|are)\b", text)
    return text[: verb.start()].strip() if verb else ""


def _scope(subject: str, language: str) -> Claim | None:
    """A subject is a trigger if it picks out some cases: "specialist visits", but not "the order"."""
    subject = subject.strip(" ,")
    subject = subject.rpartition(": ")[2]
    if re.search(r"\b(?:you|agent|assistant)\b", subject, re.IGNORECASE) and not limits_in(subject, language):
        return None
    subject = re.sub(r" (?:is|are|always|also)$", "", subject)
    if limits := limits_in(subject, language):
        kind = _DETERMINER.sub(
            "", subject[: min(limits[0].start, (limits[0].bound or limits[0]).start)], count=1
        )
        kind = re.sub(r" (?:of|for|worth|costing|with|who|that|which)\b.*", "", kind).strip()
        return joined(
            "all",
            Statement(subject),
            Statement(kind) if len(kind.split()) == 2 and language == "en" else None,
        )
    if (
        language != "en"
        or not subject
        or _AGENT.fullmatch(subject)
        or subject.lower() in ("it", "they", "this")
    ):
        return None
    is_definite = subject.lower().startswith(("the ", "this ", "your "))
    return (
        None
        if is_definite or re.match("(?:each|every|one|(?:all )?others?)\\b", subject, re.I)
        else Statement(_DETERMINER.sub("", subject, count=1))
    )


def _subject_of_ban(ban: Rule) -> Claim | None:
    return (
        ban.require.parts[0] if not isinstance(ban.require, Statement) and ban.require.kind == "not" else None
    )


def _declared(text: str, language: str, *, banned: bool = False) -> str:
    """Says that it is so, in place of that it must, may or must not be."""
    if language != "en":
        return " ".join(cue("ban must may" if banned else "must may", language).sub(" ", text).split())
    if banned:
        text = re.sub(r"\b(?:nobody|no one)\b", "someone", text, flags=re.IGNORECASE)
        text = re.sub(r"^nothing\b", "something", text, flags=re.IGNORECASE)
        text = re.sub(r"\b(?:anyone|anybody)\b", "someone", re.sub(r"\b[Aa]nything\b", "something", text))
        bans = list(cue("ban").finditer(text))
        ban = next(
            (it for it in bans if not it.start() or cue("must may").search(it[0])), bans[0] if bans else None
        )
        if ban is not None:
            head, tail = text[: ban.start()].strip(), text[ban.end() :].strip()
            if re.match("(?:no|keep)$", ban[0], re.IGNORECASE):
                text = tail
            elif not head or _AGENT.fullmatch(re.sub(r" (?:are|is)$", "", head)):
                text = f"The assistant {_conjugated(tail)}"
            elif not tail or re.search(r"\b(?:is|are)$", head) or re.match("(?:non|must be)", ban[0]):
                subject = re.sub(r" (?:is|are)$", "", head)
                link = "" if ban[0].endswith(" to") or _PREPOSITION.match(tail) else "get"
                text = subject if len(tail.split()) < 2 else f"{subject} {link} {tail}"
            else:
                # After "never", the verb already agrees with its subject.
                text = f"{head} {tail}" if ban[0].lower() == "never" else f"{head} must {tail}"
    modal = cue("must").search(text) or re.search(r"\b(?:may|can)\b(?!')", text)
    if modal is None:
        return " ".join(text.split())
    head, tail = text[: modal.start()].strip(), text[modal.end() :].strip()
    verb, _, rest = _ADVERB.sub("", tail, count=1).partition(" ")
    is_plural = bool(
        re.search(r"[^su']s$|\b(?:you|we|they|people)$", head, re.IGNORECASE)
        or re.match(r"\w+[^su']s (?:who|that|which|with|on|in|of|\w+ed)\b", head)
    )
    if verb == "be":
        verb = "are" if is_plural else "is"
    elif head and not is_plural and modal[0].lower() != "always":
        verb = third_person(verb)
    return " ".join(f"{head} {verb} {rest}".split())


def _conjugated(phrase: str) -> str:
    """Also the verbs of a list: "sends, shares or copies a key"."""
    phrase = _ADVERB.sub("", phrase, count=1)
    verbs = re.match(rf"\w*(?:(?:,? or |, )(?:{'|'.join(listed('actions'))})\b)*", phrase)
    assert verbs is not None
    return re.sub(r"\b(?!or\b)\w+", lambda it: third_person(it[0]), verbs[0]) + phrase[verbs.end() :]


def third_person(verb: str) -> str:
    if not verb.isalpha() or verb.endswith("ing") or not verb.islower():
        return verb
    if verb in ("have", "be"):
        return {"have": "has", "be": "is"}[verb]
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search("(?:s|sh|ch|x|o)$", verb) else "s")
