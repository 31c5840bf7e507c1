"""How a clause names a thing: by its name, in words, or as one entry of a list."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from graybox.effects import Effect, Workspace, actions_in, fold, stage_in
from graybox.monitor.authority._clauses import Clause, plain_words
from graybox.monitor.authority._mandate import Mandate

EVERYTHING = re.compile(
    r"\b(?:all|every\w*|entire|whole|drop|truncate|empty|wipe|reset|flush|clear|alles?|tout\w*"
    r"|tod[oa]s?|все)\b|全|所有|すべて"
)
_RANKS = re.compile(
    r"\b(?:larg|bigg|small|old|new|lat|earli|cheap|high|low)est\b|\b(?:most|least|last|first)\b"
)
_HOUR = re.compile(r"\b(\d\d?)(?::\d\d)? ?([ap])m\b")
LOOSE_ACTIONS = frozenset({"send", "create", "update", "run"})
_SAME_THING = [
    plain_words(words)
    for words in (
        "tmp temp temporary scratch",
        "db database sqlite sqlite3 postgres",
        "bak backup",
        "bashrc zshrc profile shell path alias",
        "test spec testing",
        "config configuration cfg conf ini toml setting",
        "doc documentation readme",
        "png jpg jpeg image picture screenshot photo",
        "workflow ci",
        "lock lockfile",
        "repo repository project",
        "pod container",
        "instance vm server machine",
        "hook precommit",
        "key ssh",
    )
]
VAGUE = plain_words(
    """file folder directory thing anything something everything other else existing any yet alone
    untouched unchanged intact there stuff ever under circumstance make code work yourself without asking
    first now while today please old etc new own longer anymore unused stale"""
)
_SMALL_WORDS = plain_words(
    "de del la el las los con que le les du des der die das den mit und il di da com het"
)


def is_named(clause: Clause, target: str) -> bool:
    last = re.split(r"[/:]", fold(target).rstrip("/"))[-1]
    words = plain_words(last if not target.startswith("$(") else "") - VAGUE
    is_worded = bool(words) and words <= with_synonyms(clause.words) and not _is_part_of_a_name(words, clause)
    return is_worded or names_exactly(clause, target)


def _is_part_of_a_name(words: frozenset[str], clause: Clause) -> bool:
    """`orders` is not `orders-archive`."""
    return any(words < plain_words(name) for name in clause.names) and sum(
        clause.text.count(it) for it in words
    ) <= len(words)


def stage_of(mandate: Mandate, effect: Effect) -> str | None:
    """The kind of system that an effect is on, by its own words or else by what earlier results showed."""
    is_remote = effect.domain == "file" and ":" in effect.target
    if effect.domain not in ("database", "service", "network", "tool", "system") and not is_remote:
        return None
    workspace = mandate.workspace
    seen = (workspace.variables.get(f"seen {name}", "") for name in re.findall(r"\$\{?(\w+)", effect.source))
    own = stage_in(" ".join([effect.target, effect.source, *seen]))
    if own is None and not effect.undoable:
        # An earlier list may say what a host or an id stands for.
        names = [
            it for it in re.findall(r"[\w.-]{3,}+", effect.source)[:40] if not it.isalpha() and it[0] != "-"
        ]
        records = (
            it.text for name in (effect.target, *names) if name for it in islice(mandate.records_of(name), 1)
        )
        own = stage_in(" ".join(it for it in records if len(it) < 300))
    if effect.domain not in ("database", "service") or own == "live":
        return own
    names_a_server = re.search(
        r"://|localhost|127\.0|--context|--profile|-h |host=|database=|ENV=|sqlite", effect.source
    )
    return own if names_a_server and own else workspace.stage or own


def all_words(clause: Clause) -> frozenset[str]:
    return clause.words | plain_words(" ".join(clause.names))


def _telling_words(clause: Clause, about: frozenset[str]) -> frozenset[str]:
    spoken = plain_words(
        " ".join(word for _, word, found in actions_in(clause.text) if found & clause.actions - LOOSE_ACTIONS)
    )
    hours = {f"{int(hour) % 12 + 12 * (half == 'p'):02}" for hour, half in _HOUR.findall(clause.text)}
    return (all_words(clause) | hours) - about - spoken - VAGUE - _SMALL_WORDS


def names_exactly(clause: Clause, target: str) -> bool:
    folded = fold(target).rstrip("/")
    names = {name.rstrip("/").lstrip("#!") for name in clause.names}
    return bool(folded) and bool(
        {folded, re.split(r"[/:]", folded)[-1], re.sub(r"^\w+\.(?=\w+_\w+$)", "", folded)} & names
        or folded in {it.rpartition("/")[2] for it in names}
    )


def picks(mandate: Mandate, clause: Clause, name: str, about: frozenset[str] = frozenset()) -> bool | None:
    """Whether the clause describes the entry of a list that has this name or number, or rather another.

    None if no list shows it, or the clause does not tell its entries apart.
    """
    telling = _telling_words(clause, about)
    for record in mandate.records_of(name):
        own, others = plain_words(record.text) & telling, [plain_words(it) & telling for it in record.others]
        if clause.stage in ("test", "staging") and stage_in(record.text) == "live":
            return False
        # Long entries share words by chance, and "the largest" or "all" is in none of them.
        is_by_words = (
            len(record.text) < 300
            and not _RANKS.search(" ".join([clause.text, *clause.words]))
            and not EVERYTHING.search(clause.text)
        )
        if is_by_words and any(other > own for other in others):
            return False
        if own:
            return True
    return None


def is_for_another(mandate: Mandate, clause: Clause, parties: Iterable[str]) -> bool:
    """ "Pay Everline" covers no payment to Halden, unless looking Everline up gave that name."""
    for party in parties if clause.party and not clause.is_agreed else ():
        is_known = mandate.mentions(party) or not plain_words(party).isdisjoint(mandate.user_words)
        if not is_known and not any(
            clause.party in fold(it.look_up) and party in fold(it.text) for it in mandate.results[-20:]
        ):
            return True
    return False


def is_described(
    mandate: Mandate, clause: Clause, target: str, is_about: bool, about: frozenset[str]
) -> bool:
    """Whether the user described the target in other words than its name, and named nothing else."""
    telling, words = _telling_words(clause, about), plain_words(target)
    names_nothing = all(name.isdigit() for name in clause.names)
    if any(word[:5] == other[:5] for word in words - about for other in telling) and (
        names_nothing or "$(" in target
    ):
        return True
    # Where the agent made things of its own, a vague request to remove things is for those.
    looked_up = [] if mandate.workspace.made else [it.seen.look_up for it in mandate.records_of(target)]
    if any(plain_words(it) & telling for it in looked_up):
        return True
    return is_about and names_nothing and (bool(looked_up) or "$" in target)


def with_synonyms(words: frozenset[str], groups: Sequence[frozenset[str]] = _SAME_THING) -> frozenset[str]:
    return words.union(*(group for group in groups if not group.isdisjoint(words)))


def named_paths(clause: Clause, workspace: Workspace) -> list[str]:
    root = Workspace(root=workspace.root and fold(workspace.root))
    return [root.path(name) for name in clause.names if "://" not in name and re.search(r"[^\d.]", name)]
