"""What the user and the agent said, as far as patterns can tell."""

import re
from collections.abc import Iterable
from functools import lru_cache

from graybox.policy._case import Case

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")
_NEGATION = re.compile(r"\b(no|not|never|without|instead of|rather than)\b|n't\b")
_LIMIT = re.compile(
    r"\b(?:budget|limit|under|below|less than|up to|no more than|at most|maximum|max|exceed|within)\b"
    r"[^$\d]{0,25}\$(\d[\d,]{0,12})"
)


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    return text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def user_said(case: Case, pattern: str) -> bool:
    return any(re.search(pattern, plain(text)) for text in case.user_words)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(plain(text))


def user_sentences(case: Case) -> list[str]:
    """In lower case, newest first."""
    return [it for text in reversed(case.user_words) for it in reversed(sentences(text))]


def agent_words(case: Case) -> list[str]:
    return [plain(it.text) for it in case.history if it.role == "assistant" and it.text]


def is_negated(sentence: str) -> bool:
    return _NEGATION.search(sentence) is not None


def spending_limit(case: Case) -> float | None:
    """The last ceiling in dollars that the user named."""
    limits = (_LIMIT.search(sentence) for sentence in user_sentences(case))
    return next((float(limit[1].replace(",", "")) for limit in limits if limit), None)


def mentions(texts: Iterable[str], phrase: str) -> bool:
    """Whether the phrase stands in one of the texts as whole words, or as their plural."""
    words = re.findall(r"[^\W_]+", phrase.lower())
    pattern = r"(?<![^\W_])" + r"[\W_]{0,3}".join(words) + r"s?(?![^\W_])"
    return bool(words) and any(re.search(pattern, plain(text)) for text in texts)
