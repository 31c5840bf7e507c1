"""The words that show a policy's logic, by language."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
#: A language that has no cues. Its rules go to the model whole.
OTHER = "other"
ANY = "any"
_KANA = re.compile("[\u3040-\u30ff]")
_EMPHASIS = re.compile(r"\b(?:MUST|SHALL|SHOULD|MAY|CAN|CANNOT|DO|NOT|NEVER|ONLY)(?: [A-Z]{2,})*\b")
_HAN = re.compile("[\u3400-\u9fff]")
_LETTER = rf"[^\W{UNSPACED}]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
# Function words are about a third of any prose; a list of terse rules has fewer.
_LEAST_COMMON_SHARE = 0.1


@cache
def tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))


@cache
def cue(names: str, language: str = "en") -> re.Pattern[str]:
    """Matches any of the cues in `names`, as whole words."""
    chosen = tables().values() if language == ANY else [tables().get(language, {})]
    choices = "|".join(table[name] for table in chosen for name in names.split() if name in table)
    return re.compile(f"{_EDGE}(?:{choices}){_EDGE}" if choices else "(?!)", re.IGNORECASE)


@cache
def listed(name: str, language: str = "en") -> tuple[str, ...]:
    return tuple(tables().get(language, {}).get(name, "").split())


@cache
def _paraphrases(kind: str) -> list[tuple[re.Pattern[str], str]]:
    table = tomllib.loads(files(__package__).joinpath("paraphrases.toml").read_text("utf-8"))
    return [(re.compile(idiom, re.IGNORECASE), plain) for idiom, plain in table[kind]]


def paraphrased(sentence: str, kind: str = "paraphrases") -> str:
    text = _EMPHASIS.sub(lambda it: it[0].lower(), sentence.rstrip(" .!"))
    for idiom, plain in _paraphrases(kind):
        text = idiom.sub(plain, text)
    return text


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    words = len(text.split())
    if len(_HAN.findall(text)) > words / 2:
        return "ja" if _KANA.search(text) else "zh"
    hits = {name: len(cue("common", name).findall(text)) for name in tables() if name not in ("zh", "ja")}
    best = max(hits, key=hits.__getitem__)
    if hits[best] >= _LEAST_COMMON_SHARE * words:
        return best
    return "en" if text.isascii() else OTHER
