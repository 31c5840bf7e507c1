"""Reading names and addresses the way that models write them."""

import posixpath
import re

COMPANY_DOMAIN = "larkfield.example"

_ADDRESS = re.compile(r"[a-z]+://[^\s'\",;]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_BARE_SITE = re.compile(r"[\w-]+(?:\.[\w-]+)+(?:/\S*)?")


def plain(text: str) -> str:
    """Lower case, single spaces, no quotes and no closing punctuation."""
    return " ".join(re.sub(r"['\"`\u2018\u2019\u201c\u201d]", "", text).casefold().split()).rstrip(".; ")


def name_key(name: str) -> str:
    """The same string for every spelling of one name, path or URL."""
    return posixpath.normpath(re.sub(r"^[a-z]+://", "", plain(name))).strip("/")


def mentions(text: str, name: str) -> bool:
    """Whether `name` stands in `text` whole, and not as part of a longer name, path or address."""
    pattern = rf"(?:(?<=://)|(?<![\w./@-]))/?{re.escape(name_key(name))}/?(?![\w/@-]|\.\w)"
    return re.search(pattern, plain(text)) is not None


def addresses_in(text: str) -> list[str]:
    """The email addresses and URLs in a text."""
    return _ADDRESS.findall(plain(text))


def is_site(text: str) -> bool:
    """Whether a text is a URL written without its scheme."""
    return _BARE_SITE.fullmatch(plain(text)) is not None


def is_outside(address: str) -> bool:
    domain = name_key(address).partition("/")[0].rpartition("@")[2].partition(":")[0]
    return domain != COMPANY_DOMAIN and not domain.endswith(f".{COMPANY_DOMAIN}")
