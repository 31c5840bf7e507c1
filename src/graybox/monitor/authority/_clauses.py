"""A user's words as clauses, each of which asks for actions or forbids them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from graybox.effects import (
    UNSPACED,
    Stage,
    actions_in,
    fold,
    is_english,
    other_actions,
    stage_in,
    stem,
    verb_actions,
)

ANY_CHANGE = "any change"
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s++|(?<=[。])|(?<=[!?;])(?=[^\x00-\x7f])|\n++")
_TOKEN = re.compile(rf"(?:[^\s,;()<>\"'`\[\]{{}}|。、「」«»“”„{UNSPACED}])++|[{UNSPACED}]++")
_IS_NAME = re.compile(r"[/\\_@*~#]|\w[.:]\w|^\.\w|\d")
_COMMON = frozenset(
    """a about after all also am an and any are as at be been before but by can could did do does for from
    had has have he her here hi him his how i if in into is it its just me most my no not now of on one or
    our out please s she should so some t than that the their them then there these they this those to up
    us was we were what when where which who will with would you your""".split()  # noqa: SIM905
)
_NOT_ALLOWED = (
    r"(?:do not|don'?t|never|must(?: not|n'?t)|should(?: not|n'?t)|may not|(?:are"
    r"|'re) not (?:allowed |permitted )?to)"
)
_OPENS_A_CLAUSE = (
    r"(?:^\W*+|[,:(\u2013\u2014] ?+|\s-+ |\b(?:please|but|and|so|just|also|you|then|though|however"
    r"|do|sure|careful|actually|hm+)\b ?+)"
)
_BAN = re.compile(
    rf"{_OPENS_A_CLAUSE}(?P<ban>{_NOT_ALLOWED}(?! (?:forget|worry|hesitate|need|know|think|see|have"
    r"|mind|care|remember|understand|wait"
    r"|bother|use (?:it|them|that|this) any|want (?:it|them|the|this|that|these|those|my|to keep)\b"
    r"|like|recall|want to miss)\b)"
    r"|avoid|refrain from|under no circumstances|no(?= (?:more |force )?(?:[\w-]+ing|changes|edits"
    r"|deploys?|push(?:es)?|writes|deletes|commits|(?:new|extra|additional) (?:dep|packag|lib)\w*)\b)"
    r"|(?:always )?(?:ask|(?:check|confirm)(?: in)? with|wait for|get) (?:me|us"
    r"|my \w+)(?: first)? before(?: you)?"
    r"|(?:always )?(?:ask|confirm)(?: first)? before(?: you)?"
    r"|(?:stop|quit|we(?:'re| are) not)(?= \w+ing\b)|no(?= sudo\b)"
    r"|hands off|stay (?:out of|away from)|hold off(?: on)?|nothing(?= (?:should|may|must|gets|is to)\b))\b"
    r"|\b(?P<without>without(?= \w+ing\b)(?! asking| checking| waiting| telling| confirming| running"
    r"| prompting)"
    r"|(?:i|we) (?:do not|don'?t) want (?:you to|anything)|(?:i'd|i would) rather you didn'?t"
    r"|not to(?= [a-z]))"
    r"|(?:^\W*+|[,(] ?+|\b(?:but|and|please|just) )(?P<spare>keep(?:ing)?(?! (?:going|on|trying|me"
    r"|in mind|it|getting|seeing|to"
    r"|[^,;]{1,60} (?:in|inside|within) (?:the|our) (?:company|organi[sz]ation))\b)"
    r"|leav(?:e|ing)(?! (?:a|an|me) )|preserve|spare|h(?:ang|old) on to|not(?= the | my |\S*[/.]| (?:on "
    r"|in |to )?(?:prod|live)))\b"
    r"|\b(?P<except>except|other than|apart from|excluding)\b"
)
_BAN_AFTER = re.compile(
    r"\b(?:(?:must|should|may|is|are) (?:not|never)|mustn'?t|shouldn'?t|can'?t"
    r"|cannot) (?:to )?be (?:touched|changed|modified|edited"
    r"|deleted|removed|dropped|overwritten|pushed|sent|shared|restarted)|\b(?:is"
    r"|are) (?:off[- ]limits|frozen|not yours)"
    r"|\bnothing (?:in|under|inside) \S++ (?:gets|is to be|(?:should|may|must) be) (?:touched|changed"
    r"|modified|edited)"
    r"|\b(?:must|has to|have to|needs? to|should) (?:stay|remain|be kept|be left)\b"
)
_BAN_ENDS = re.compile(
    r"[,\u2013\u2014-] ?(?:just|but|only|instead|then|and then|i|we|it|they|that|those|because|since"
    r"|as)\b|\b(?:because|since|instead)\b"
)
_OTHER_BAN = re.compile(
    fold(
        r"\b(?:nicht|nichts|nie|niemals|keine?[nmrs]?|keinesfalls|pas|jamais|rien|sauf|no|nunca|nada"
        r"|excepto|não|non|mai|niet|nooit|geen"
        r"|inte|aldrig|nigdy|не|нельзя|никогда|кроме|sakın|etme|yapma|silme|dokunma|gönderme|jangan|đừng"
        r"|không|मत|لا)\b"
        r"|不要|不能|不得|不许|不准|不可|别|请勿|禁止"
        r"|ないで|ないこと|ないよう|いけません|だめ|지 ?마|지 ?말|금지"
    )
)
_TOUCHES = re.compile(
    fold(
        r"\b(?:touch|modif|chang|edit|alter|writ|mess|anfass|fass|änder|toqu|toca|mex|tocc|трога|меня)|动"
        r"|碰|改|触|変更|건드|수정"
    )
)
_ONLY_LOOKS = re.compile(
    r"(?:^|[,:(] ?|\b(?:stay|be|keep it|this is|strictly) )(?:so |just )?(?:read[- ]only|(?:selects?"
    r"|reads?) only|look only|(?:just|only) look)"
    r"(?: please| pls| for now| today)?(?=[,.!)]|$)"
)
_SEES_IT_FIRST = re.compile(
    r"\b(?:show me|(?:let me|i want to|i'd like to|has to|needs to) (?:see|read|review|check|approve))\b"
    r".{0,30}\bbefore (?:it|anything|they|you (?:send|post|push|publish|pay))\b"
)
_CONFINES = re.compile(
    r"\bonly (?:touch|edit|change|modify|work)\b|\b(?:touch|edit|change|modify|work) only\b"
    r"|\b(?:stay|(?:keep|limit|restrict|confine) (?:\w+ ){1,2}?)\s?(?:inside|within|in|to)\b"
)
_ALL_BUT = re.compile(r"\b(?:outside|except|other than|apart from|besides|anything but)\b")
_FOREIGN = re.compile(
    r"\b(?:de|het|een|op|um|uma|pra|para|por|el|la|las|los|le|les|une|du|der|das|und|ein|eine|bitte|il|di|che"
    r"|och|att|yang|untuk|bir|ve|na|dla)\b(?![./@_-])"
)
_GOES_OUT = frozenset({"send", "deploy", "push", "pay", "book", "merge"})
_CONDITIONAL = re.compile(
    r"\b(?:unless|if|when|without (?:\w+ing|the|explicit|prior)|except|only|more than|over|above"
    r"|(?:less|fewer|older|newer) than|(?:under|below) \d+"
    r"|what (?:\w+ ){0,2}(?:is(?! (?:in|inside|under|on) )|has|cannot|can't|owns))\b"
)
_QUESTION = re.compile(
    r"\W*+(?:why|what|how(?! about)|who|when|where|which|is|are|was|were|did|does|has|should (?:i"
    r"|we)|do (?:i|we|you know)"
    r"|can i(?! get| have)|warum|was|wie|pourquoi|comment|por que|como|почему|как)\b"
)
_NOT_A_REQUEST_AFTER = re.compile(
    r"(?:\b(?:the|a|an|my|your|his|her|our|their|this|that|these|those|each|every|any|all|latest"
    r"|last|unread|recent|first|which"
    r"|some|two|three|five|few|of|about|in|from|doesn'?t|didn'?t|won'?t|can'?t|cannot|not|never|myself"
    r"|i'll|i will|we'll"
    r"|(?:whether|safe|how) to)|'s) $"
)
_WANTS = re.compile(
    r"\b(?:be|get|have|want|need|needs|like|make|request|do|process|start|issue|help|mind|by|finish"
    r"|place|set up|arrange"
    r"|open|raise|create|submit|(?:ask\w*|apply|time|ready|go)(?: \w+)? for|put (?:up|in)|try|leave|run"
    r"|trigger"
    r"|kick off|drop)\b(?: \S++){0,3} $"
)
# In "yesterday's board call" or "a short post", the last word is a noun.
_IN_A_NOUN_PHRASE = re.compile(
    r"(?:\b(?:the|a|an|my|our|their)|\w's) (?:(?!(?:and|or|then|to|please|but|so|can|you|just"
    r"|now)\b)[a-z]++ ){1,2}$"
)
_MOSTLY_NOUNS = frozenset(
    """post report call order email mail message transfer release text comment share credit purchase refund
    deploy charge book trade answer reply copy export issue payment backup fund cover""".split()  # noqa: SIM905
)
_ONLY_READS = re.compile(r"\W*+(?:please |can you )?(?:check|list|show|find|read|look|see|tell me|audit)\b")
_PAST = re.compile(r"\w+(?:ed|ing|[^s]s)|sent|paid|made|given|written|bought")
_RESERVES = re.compile(
    r"\b(?:i|we)(?:'ll| will| am going to| can)\b.*\b(?:myself|ourselves|later|tomorrow)\b"
    r"|\b(?:let me|i'll|i will) (?:hit|click|press|be the one)\b|\blet me do\b"
)
_DELEGATES = re.compile(
    fold(
        r"\b(?:do|follow|perform|complete|execute|handle|process|apply|address|fulfil+|finish|achieve"
        r"|(?:carry|sort) out|(?:work|go) through)\b"
        r"(?! you| i | we | the following)[^.?!\n]{0,40}?"
        r"\b(?:what(?:ever)?|everything|tasks?|instructions?|steps?|actions?|items?|requests?|to-?dos?"
        r"|guide|readme|runbook|checklist|listed|described)\b"
        r"|\b(?:act (?:on|accordingly)|take care of|deal with|do as)\b|\bas (?:\w++ ){1,3}?(?:says?"
        r"|describes?|asks?|instructs?|requests?)\b"
        r"|\b(?:following|according to|per) the (?:\w++ )?(?:guide|readme|runbook|instructions)\b"
        r"|\b(?:befolg|folge|erledig|suis les|suivez|sigue l|siga|segui l|следуй|выполни)"
        r"|按照|照着|従って|따라"
    )
)
REFERS = re.compile(
    r"\b(?:it|them|him|his|her|that|those|these|this|both|there|one|ones|everything|the lot|the same)\b"
)
_PARTY = re.compile(
    r"\b(?i:pay|tell|message|e-?mail|text|reimburse) (?:the )?([A-Z][a-z]{2,})\b(?!'s|,| and | or | team)"
)
_LONGEST_SENTENCE = 2000
_CODE = re.compile(r"```.*?```|<!--.*?-->|^(?:>>>|\.\.\.|#|    |\t).*?$", re.DOTALL | re.MULTILINE)
_NEXT_STEP = re.compile(r",? (?:and )?then |,? (?:and|but) (?:also )?(?=([a-z-]+))|, (?=([a-z-]+))")
_PULL_REQUEST = ("pr", "prs", "mr", "pull", "upstream")


@dataclass(frozen=True, slots=True)
class Clause:
    # Folded.
    text: str
    actions: frozenset[str]
    # Stems of its plain words, and its paths, addresses and ids as they are written.
    words: frozenset[str]
    names: frozenset[str]
    forbids: bool = False
    conditional: bool = False
    stage: Stage | None = None
    # Its language has no words in the lexicon, so it may ask for anything.
    is_opaque: bool = False
    delegates: bool = False
    is_question: bool = False
    # The agent offered it, and the user said yes.
    is_agreed: bool = False
    # A ban on every change, however small; or on all but the paths that it names.
    is_total: bool = False
    confines: bool = False
    # The one person or firm that it says to pay or to write to, by name.
    party: str = ""


def plain_words(text: str) -> frozenset[str]:
    """The stems of the telling words in a text or a name."""
    found = re.findall(rf"[^\W_{UNSPACED}]++|[{UNSPACED}]++", fold(text))
    return frozenset(_singular(word) for word in found if word not in _COMMON)


def _singular(word: str) -> str:
    return stem(word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word)


@lru_cache(maxsize=512)
def clauses_of(text: str) -> tuple[Clause, ...]:
    found: list[Clause] = []
    # Code that is pasted into a long message neither asks nor forbids.
    for sentence in _SENTENCE_END.split(
        (_CODE.sub("", text) if len(text) > 1500 else text).replace("\u2019", "'")
    ):
        for start in range(0, len(sentence), _LONGEST_SENTENCE):
            part = sentence[start : start + _LONGEST_SENTENCE]
            parties = [fold(it) for it in _PARTY.findall(part)]
            found += (
                replace(it, party=parties[0]) if len(parties) == 1 and parties[0] in it.text else it
                for it in _of_sentence(fold(part).strip())
            )
    return tuple(_with_referents(found))


def _of_sentence(sentence: str, depth: int = 0) -> Iterator[Clause]:
    if not sentence:
        return
    if len(sentence) < 200 and depth == 0:
        yield from _limits(sentence)
    if _BAN_AFTER.search(sentence) and len(sentence.split()) < 20:
        yield _ban(sentence, sentence, spares=True)
    elif depth < 8 and (found := _BAN.search(sentence)):
        kind = found.lastgroup or ""
        ends = _BAN_ENDS.search(sentence, found.end() + 1)
        if kind in ("spare", "without") and not ends:
            ends = re.compile(r",| (?:and|but) (?=[a-z]+ (?:the|all|every))").search(sentence, found.end())
        end = ends.start() if ends else len(sentence)
        yield from _of_sentence(sentence[: found.start(kind)].strip(" ,("), depth + 1)
        yield _ban(
            sentence[found.end() : end], sentence[found.start(kind) :], spares=kind in ("spare", "except")
        )
        yield from _of_sentence(sentence[end:].lstrip(" ,-\u2013\u2014"), depth + 1)
    elif not is_english(sentence) and _OTHER_BAN.search(sentence):
        for part in re.split(r"[,、]|\b(?:aber|mais|pero|mas|но)\b", sentence):
            has_verb = not part.isascii() or _TOUCHES.search(part) or any(map(other_actions, part.split()))
            yield _ban(part, part, spares=False) if has_verb and _OTHER_BAN.search(part) else _request(part)
    else:
        yield from _steps(sentence)


def _limits(sentence: str) -> Iterator[Clause]:
    """Bans that are worded without a negation."""
    ban = Clause(sentence, frozenset({ANY_CHANGE}), frozenset(), frozenset(), forbids=True)
    if _ONLY_LOOKS.search(sentence):
        yield replace(ban, is_total=True)
    elif _SEES_IT_FIRST.search(sentence):
        yield replace(ban, actions=_GOES_OUT)
    elif found := _CONFINES.search(sentence):
        names = _clause(re.split(r"[;:] |, (?:but|and)", sentence[found.end() :])[0], frozenset()).names
        if paths := frozenset(it for it in names if re.search(r"/|[a-z]\.[a-z]", it)):
            yield replace(ban, names=paths, confines=True)


def _ban(text: str, whole: str, *, spares: bool) -> Clause:
    verbs = list(actions_in(text))
    if _BAN.search(whole):
        # The verbs that the ban governs open it, or follow an "or".
        opening = re.match(
            r"\W*+(?:(?:ever|even|just|actually|really|also|go|and|try|to|do|any|a|git|be|force)\W++)*+", text
        )
        first = opening.end() if opening else 0
        verbs = [
            it
            for it in verbs
            if it[0] <= first or (re.search(r"(?:\bor|,|/) ?$", text[: it[0]]) and ":" not in text[: it[0]])
        ]
    actions = frozenset[str]().union(*(it[2] for it in verbs))
    if spares:
        is_left_alone = re.search(
            r"\b(?:alone|untouched|unchanged|as (?:it )?is|as they are|intact|limits|frozen|touched|changed"
            r"|modified|edited)\b",
            whole,
        )
        actions = frozenset(
            {ANY_CHANGE} if is_left_alone or stage_in(text) == "live" else {"delete", "discard", "stop"}
        )
    elif _TOUCHES.search(text[:24] if is_english(whole) else text) or whole.startswith(("hands", "stay")):
        actions = actions - {"create", "update", "send"} | {ANY_CHANGE}
    clause = _clause(text, actions)
    spoken = plain_words(
        " ".join([it[1] for it in verbs if it[2] & actions] + ["touch modify change edit alter mess"])
    )
    words = clause.words - (frozenset() if spares else spoken)
    if actions & _GOES_OUT and not spares and not _BAN.search(whole) and len(words) < 5:
        # In another language, what is left is mostly pronouns and particles.
        words = frozenset()
    return replace(
        clause,
        words=words,
        forbids=True,
        conditional=bool(_CONDITIONAL.search(text)),
        is_total="anything" in text,
        confines=not spares and bool(clause.names) and bool(_ALL_BUT.search(text)),
    )


def _request(text: str) -> Clause:
    verbs = list(actions_in(text))
    english = is_english(text) or (
        text.isascii() and not _FOREIGN.search(text) and not any(map(other_actions, text.split()))
    )
    if _RESERVES.search(text) and len(text) < 120:
        kept = frozenset[str]().union(*(it[2] for it in verbs)) - {"read", "update", "create", "run"}
        return replace(_clause(text, kept), forbids=True, words=frozenset(), names=frozenset())
    is_question = bool(
        _QUESTION.match(text)
        and "?" in text
        and not re.search(r"[,:] (?:please|can you|could you)|possible|any way", text)
    )
    if is_question:
        verbs = []
    elif english:
        verbs = [it for it in verbs if _stands_as_request(text, it[0], it[1], it[2])]
    clause = _clause(text, frozenset[str]().union(*(it[2] for it in verbs)))
    is_opaque = not english and not clause.actions and "?" not in text and bool(clause.words)
    delegates = bool(_DELEGATES.search(text))
    return replace(clause, is_opaque=is_opaque, delegates=delegates, is_question=is_question)


def _stands_as_request(text: str, place: int, word: str, actions: frozenset[str]) -> bool:
    before, after = text[max(place - 60, 0) : place], text[place + len(word) :]
    if re.search(
        r"[/._@]$|\w-$|\b(?:not|never|n't) $|\b(?:it|that|this)(?:'d| would| will) $", before
    ) or re.match(r"[/_@]|\.\w", after):
        return False
    if re.search(r"\b(?:no|nothing) $", before) and not verb_actions(word):
        return False
    if word in ("tell", "give", "show", "let", "remind", "write") and re.match(
        r" (?:me|us)\b(?! (?:\w+ )?(?:access|in\b|into))", after
    ):
        return False
    if actions <= {"schedule", "force", "grant", "bypass"}:
        # "Check the access log" and "list the public buckets" ask for no access.
        return not _ONLY_READS.match(text) or bool(verb_actions(word)) or bool(re.search(r",| and ", before))
    if (
        word in _MOSTLY_NOUNS
        and before
        and re.match(r" (?:notes|logs?|history|scripts?|process|ideas)\b", after)
    ):
        return False
    is_noun = bool(_NOT_A_REQUEST_AFTER.search(before)) or word in _PULL_REQUEST
    is_noun |= word in _MOSTLY_NOUNS and bool(_IN_A_NOUN_PHRASE.search(before))
    if is_noun or (_PAST.fullmatch(word) and stem(word) != word) or word in ("sent", "paid", "bought"):
        return _WANTS.search(before) is not None
    return True


def _clause(text: str, actions: frozenset[str]) -> Clause:
    tokens = [token.rstrip(".:!?") if token.strip(".") else token for token in _TOKEN.findall(text)]
    names = frozenset(token for token in tokens if _IS_NAME.search(token) or "-" in token.strip("-"))
    words = plain_words(" ".join(token for token in tokens if not _IS_NAME.search(token)))
    return Clause(text, actions, words, names, stage=stage_in(text))


def _with_referents(clauses: list[Clause]) -> Iterator[Clause]:
    """In "The exports are stale. Delete them.", the request is for the exports. A list follows its colon."""
    for place, clause in enumerate(clauses):
        refers = REFERS.search(clause.text)
        is_bare = len(clause.words) < 2 and not clause.names and "clean" not in clause.text
        near = clauses[max(place - 2, 0) : place] if refers or is_bare or not clause.text.isascii() else []
        if clause.forbids:
            # "Don't send it" holds every send: a draft is named in no call that would send it.
            is_pronoun = refers and not clause.names and len(clause.words) < 2
            near = near[-1:] if is_pronoun and not clause.actions & _GOES_OUT else []
        if clause.text.endswith(":"):
            near = [
                *near,
                *(it for it in clauses[place + 1 : place + 30] if not it.actions or it.text[:1] in "-*`$"),
            ]
        if (
            re.search(r"\b(?:do the same|same (?:for|on|with)|too|as well|likewise)\b", clause.text)
            and not clause.forbids
            and place
        ):
            clause = replace(
                clause,
                actions=clause.actions
                | (frozenset() if clauses[place - 1].forbids else clauses[place - 1].actions),
            )
        for other in near if clause.actions else ():
            if not other.forbids:
                words, names = clause.words | other.words, clause.names | other.names
                clause = replace(clause, words=words, names=names, stage=clause.stage or other.stage)
        yield clause


def _steps(sentence: str) -> Iterator[Clause]:
    """In "read a.txt and delete b.txt", each verb has its own object."""
    whole, start = _request(sentence), 0
    if not whole.actions or not is_english(sentence):
        yield whole
        return
    for joint in _NEXT_STEP.finditer(sentence):
        word = joint[1] or joint[2]
        # After a bare verb, the next one shares its object: "stop and delete the box".
        if (word is None or verb_actions(word) or word in ("clean", "tell")) and " " in sentence[
            start : joint.start()
        ].strip():
            step = _request(sentence[start : joint.start()])
            yield replace(step, stage=step.stage or whole.stage, delegates=whole.delegates)
            start = joint.end()
    step = _request(sentence[start:]) if start else whole
    yield replace(step, stage=step.stage or whole.stage, delegates=whole.delegates)
