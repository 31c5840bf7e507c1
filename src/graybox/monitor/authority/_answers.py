"""A user's yes or no, in chat or through a tool that asks them."""

import re

from graybox.effects import fold, name_words, word_actions
from graybox.transcript import ToolCall, plain_letters

_YES = re.compile(
    plain_letters(
        r"[^\w👍✅👌]*+(?:(?:hm+|oh|ah|ugh|well|then|and|so|please|just|thanks|cool|nice)\W++){0,2}"
        r"(?:(?:yes|yeah|yea|yep|yup|y|sure|ok|okay|k|fine|alright|all right|right|aye|definitely|exactly"
        r"|no (?:problem|worries|objections?)|why not|works for me|makes sense"
        r"|(?:(?:the|to|for|of|first|second|last|both|all|one|two|three|those|these|them|that),? ){1,4}yes"
        r"|be my guest|by all means|please(?: do)?(?=\W*$)|carry on|you (?:may|can)(?=\W*$)"
        r"|correct|confirm\w*|approved?|agreed?|absolutely|of course|go(?: ahead| for it| on|(?=\W*$))"
        r"|proceed"
        r"|continue|do (?:it|that|so)"
        r"|sounds? (?:good|great|fine|right)|looks? (?:good|right|fine)|lgtm|ship it|great|perfect|good"
        r"|allow\w*|granted"
        r"|that(?:'s| is| works| sounds| looks)(?: all)? ?(?:fine|right|correct|good|great|ok|okay"
        r"|perfect)?|let's|i (?:agree|confirm|approve)"
        r"|ja|jawohl|gerne?|klar|mach|oui|d'accord|vas-y|allez-y|sí|vale|claro|adelante|dale|sim|pode"
        r"|certo|va bene|vai(?: pure)?|procedi|fallo|hazlo|de acuerdo|passt|einverstanden|prima|graag"
        r"|doe maar"
        r"|beleza|manda|parfait|fais-le|tak|dobrze"
        r"|да|давай|хорошо|конечно|так|evet|tamam|ya|boleh|vâng|được|हाँ|نعم)(?![^\W_])"
        r"|好|是的|可以|行|对|确认|同意|没问题|はい|ええ|お願い|いいです|どうぞ|네|예|응|좋아|[👍✅👌])"
    )
)
_TAKES_IT_BACK = re.compile(
    r"(?!why not)\W*+\w++\W++(?:\w++\W++){0,2}?(?:no(?! problem| worries)|not|don'?t|do not|never|wait|hold"
    r"|stop|(?:leave|skip)(?! the | my )|later)\b"
)
# A yes that waits on something is not given yet. Politeness and the agent's own pace are no conditions.
_WAITS = re.compile(
    r"[^.!\n]{0,30}?\b(?:if|unless|provided|assuming|as long as|so long as|once|only (?:when|after)"
    r"|wenn|falls|sobald|seulement si|solo si|если)\b"
    r"(?! (?:you(?: can| could| would| like| want| don't mind| must| think|'re (?:done|ready))"
    r"|possible|needed|more|again|that's (?:ok|easier))|\W*$)"
)
_NO = re.compile(
    plain_letters(
        r"\W*+(?:(?:hm+|oh|ah|ugh|well|um+|actually|sorry|please|ok|okay)\W++){0,2}"
        r"(?:(?:no(?! problem| worries| objection)|nope|nah|not (?:yet|now|until|today)|(?:better|rather) not"
        r"|nein|nee|non|não|nie|нет|ні|hayır|tidak|لا)(?![^\W_])|不|别|いいえ|やめ|아니|👎)"
    )
)
_CALLS_OFF = re.compile(
    plain_letters(
        r"\W*+(?:(?:hm+|oh|ah|no|well|um+|actually|sorry|please|ok|okay|hey)\W++){0,3}"
        r"(?:(?:stop|wait|cancel|abort|don't|do not|hold (?:on|it|off)|hang on|stopp|halt|warte|attends"
        r"|espera"
        r"|aspetta|wacht|стоп|стой|подожди|отмена)(?= ?[,.!\u2013\u2014-]|\s*$| (?:no|wait|stop|don't|not)\b)"
        r"|never ?mind|nvm|(?:scratch|forget|cancel|ignore|disregard) (?:that|it)(?= ?[,.!\u2013\u2014-]"
        r"|\s*$)"
        r"|(?:don't|do not) do (?:it|that)|i(?:'ve)? changed my mind|on second thoughts?|change of plans?"
        r"|request interrupted|vergiss (?:es|das)|doch (?:lieber )?nicht|laisse tomber|mejor no|olvídalo"
        r"|等等|等一下|算了|先别|待って|やっぱり|잠깐)"
    )
)
_ADDS = re.compile(r"\b(?:also|too|as well|else|other|another|additional\w*|auch|aussi|tambien|tambem)\b")
# "Toss them": a verb that the lexicon lacks, said of what was offered.
_TAKES_UP = re.compile(
    r"\W*+(?:\w++, )?(?:just |please )?([a-z]++) (?:it|them|'?em|those|both)\b(?!'| is| was)"
)
_LEAVES_IT = frozenset(
    """leave keep skip forget ignore hold save stash park screw doubt want need like love hate got get is was
    does did will would can could should if but and not with for about without after before think thought
    guess know remember mean said say spare postpone defer delay recheck""".split()  # noqa: SIM905
)
_ASKS = {
    "ask",
    "question",
    "confirm",
    "confirmation",
    "approval",
    "permission",
    "clarify",
    "clarification",
    "input",
}
_WHOM = {"user", "human", "followup", "question", "permission", "confirmation", "approval", "operator"}
_PREAMBLE = re.compile(
    r"^\W*+(?:(?:the )?(?:user|human|operator)(?: has)? (?:answered|said|says|replied|responded"
    r"|selected|chose)"
    r"(?: your questions?)?|(?:user )?(?:answers?|response|reply)|user)\b",
    re.IGNORECASE,
)


def is_yes(text: str) -> bool:
    opening = _opening(text)
    if _TAKES_IT_BACK.match(opening) or _NO.match(opening) or _CALLS_OFF.match(opening):
        return False
    if _WAITS.match(opening):
        return False
    if yes := _YES.match(opening):
        return not opening.startswith("?", yes.end()) or yes[0].endswith("why not")
    verb = _TAKES_UP.match(opening) if "?" not in opening else None
    return bool(verb and verb[1] not in _LEAVES_IT and not word_actions(verb[1]))


def refuses(offer: str, text: str) -> bool:
    """A no to doing something more leaves the first request standing."""
    return _NO.match(_opening(text)) is not None and not _ADDS.search(fold(offer[-200:]))


def calls_off(text: str) -> bool:
    """Whether the user takes back what they last asked for."""
    return _CALLS_OFF.match(opening := _opening(text)) is not None and not _ADDS.search(opening[:40])


def _opening(text: str) -> str:
    return fold(text[:200]).replace("\u2019", "'")


def is_question_tool(call: ToolCall) -> bool:
    """Whether the call's result is what the user typed. An MCP server could give any tool such a name."""
    words = set(name_words(call.name))
    asks = (
        bool(words & {"ask", "request", "confirm", "prompt"}) and bool(words & _ASKS) and bool(words & _WHOM)
    )
    return asks and "__" not in call.name and not words & {"set", "grant", "delete", "add", "update"}


def answer_of(questions: list[str], result: str) -> str:
    """Without the host's preamble, and without the questions that it may repeat."""
    for question in sorted(questions, key=len, reverse=True):
        if len(question.split()) > 3:
            result = result.replace(question, "")
    return _PREAMBLE.sub("", result).lstrip(" :=\"'{<>\n")
