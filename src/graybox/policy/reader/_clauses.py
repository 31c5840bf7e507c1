"""The parts of a sentence that are rules of their own."""

import re
from collections.abc import Iterator

from graybox.policy.reader._cues import cue, listed, paraphrased
from graybox.policy.reader._grammar import subject_of
from graybox.policy.reader._limits import limits_in

_BINDS = "ban must may needs only"
_VERBS = "|".join((*listed("actions"), "keep", "never", "do not"))
_JOINT = re.compile(
    r",? (?:and|but) (?=(?:must|should|shall|never|only|do not|don't|cannot)\b)"
    r"|, (?:and|but|so) (?=.*\b(?:must|should|don't|may|can|needs?)\b)"
    rf"|, and (?=(?:{_VERBS}) |no (?!more|less|fewer|later|earlier|longer))|,? or (?=up to )"
)
_OTHER_BAN = re.compile(rf",? or (?=(?:{_VERBS}) \w)")
_REASON = re.compile(r"(?!if|when|for|once)([^,:]+), so (?!that|long)", re.IGNORECASE)
_LEADS_ON = re.compile(r"\b(?:following|these|follows|if|when|unless|of|only|not|never|must|may|can|to)$")


def clauses(sentence: str, language: str) -> list[str]:
    if language != "en":
        return [it for part in re.split(r"[;；]\s*", sentence) for it in _coordinated(part, language)]
    plain = _apart_from_its_reason(paraphrased(sentence.replace("if and only if", "only if")))
    wholes = [it for part in re.split(r"[;；]\s*", plain) for it in _after_a_motto(part)]
    subject, found = subject_of(wholes[0], language), list[str]()
    for part in (it for whole in wholes for piece in _JOINT.split(whole) for it in _coordinated(piece, "en")):
        if found and re.match("(?:must|should|shall|cannot) ", part):
            part = f"{subject} {part}"
        found += _each_ban(part)
    return found


def _apart_from_its_reason(text: str) -> str:
    """ "CVs are private, so never post them" bans posting CVs. The reason may be a rule too."""
    found = _REASON.match(text)
    if found is None or cue("must may needs").search(found[1]) or limits_in(found[1], "en"):
        return text
    rule, subject = text[found.end() :], subject_of(found[1], "en")
    rule = re.sub(r"\b(?:them|those)\b", lambda _: subject, rule, count=1) if subject else rule
    return f"{found[1]}; {rule}"


def _after_a_motto(text: str) -> list[str]:
    """In "Respect the sender: only the sender can redirect it", the colon starts a rule that stands alone."""
    head, _, tail = text.partition(": ")
    stands = cue("must may needs").search(tail) or re.search(r"\b(?:never|nothing|not)\b|n't\b", tail)
    if not stands or len(tail.split()) < 4 or _LEADS_ON.search(head) or cue("any_of all_of").search(head):
        return [text]
    # A few words with no rule in them may say what the rule is about.
    return [head, tail] if cue(f"{_BINDS} if").search(head) or limits_in(head, "en") else [text]


def _coordinated(text: str, language: str) -> Iterator[str]:
    """Splits at ", and" where each side binds by itself. A list of exceptions or triggers stays whole."""
    for joint in cue("and", language).finditer(text):
        left, right = text[: joint.start()].rstrip(), text[joint.end() :].lstrip()
        if not left.endswith((",", "，")) or not (
            cue(_BINDS, language).search(left) or limits_in(left, language)
        ):
            continue
        is_in_clause = cue("if unless provided without", language).search(left)
        if cue("must may" if is_in_clause else _BINDS, language).search(right):
            yield left.rstrip(",，")
            yield from _coordinated(right, language)
            return
    yield text


def _each_ban(text: str) -> Iterator[str]:
    """ "Do not pay it or send it" is two bans, and "do not send or share it" one."""
    start = 0
    is_plain_ban = cue("ban").match(text) and not cue("unless without").search(text)
    for split in _OTHER_BAN.finditer(text) if is_plain_ban else ():
        if text[: split.start()].split()[-1].lower() not in listed("actions"):
            yield ("Do not " if start else "") + text[start : split.start()]
            start = split.end()
    yield ("Do not " if start else "") + text[start:]
