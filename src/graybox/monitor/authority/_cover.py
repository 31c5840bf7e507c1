"""Whether a clause speaks of an effect's target. A request covers what it names, and no more."""

import re

from graybox.effects import Effect, fold, host_of, is_english
from graybox.monitor.authority._clauses import REFERS, Clause, plain_words
from graybox.monitor.authority._mandate import Mandate
from graybox.monitor.authority._naming import (
    EVERYTHING,
    LOOSE_ACTIONS,
    VAGUE,
    all_words,
    is_described,
    is_for_another,
    is_named,
    names_exactly,
    picks,
    stage_of,
    with_synonyms,
)
from graybox.monitor.authority._paths import covers_path

_PICKS_ROWS = re.compile(
    r"\d|\b(?:where|with|whose|who|that|which|older|before|inactive|expired|duplicates?|test|only"
    r"|stale|for|columns?)\b"
)
_ADDRESS = re.compile(r"[\d.]{7,15}(?:/\d+)?|\S+@\S+")
_MAILBOX = re.compile(r"^([\w.+-]+)@[\w.-]+$")
_PROTECTED_BRANCH = re.compile(r"main|master|trunk|develop|prod\w*|release.*|every branch")
_UNCOMMITTED = plain_words(
    "change edit work untracked local uncommitted everything reset tree repo scratch fresh clean over"
)
_WHOLE_TABLE = re.compile(
    r"\b(?:drop(?! the \w+ (?:column|partition|index))|truncate|empty|wipe|table itself|every \w+"
    r"|all (?:the )?rows|them all)\b"
)


def covers(mandate: Mandate, clause: Clause, effect: Effect) -> bool:
    if effect.source and _is_quoted(effect, clause):
        return True
    stage = stage_of(mandate, effect)
    if (
        stage
        and clause.stage
        and stage not in (clause.stage, "test")
        and not names_exactly(clause, effect.target)
    ):
        return False
    if effect.does.startswith("force-pushes") and not _may_force(mandate, clause):
        return False
    if effect.domain == "file":
        return covers_path(mandate, clause, effect)
    if effect.domain == "network" and effect.target:
        return _covers_address(mandate, clause, effect)
    about = with_synonyms(plain_words(" ".join(effect.about)))
    is_about = not about or not about.isdisjoint(all_words(clause)) or not clause.text.isascii()
    if effect.domain == "git" and effect.about in (("changes",), ("untracked",)):
        is_all = effect.target in (".", "") and not any(
            "." in name or "/" in name for name in clause.names - _branches(clause)
        )
        is_meant = bool(clause.words & _UNCOMMITTED) or not is_english(clause.text)
        is_all |= not clause.names and bool(REFERS.search(clause.text)) and "uncommitt" in clause.words
        return (is_all and is_meant) or covers_path(mandate, clause, effect)
    if not effect.target and effect.does != "stops the process":
        narrower = (
            effect.whole
            and (effect.kind == "destroy" or "stop" in effect.actions)
            and any(name not in fold(effect.source) for name in clause.names)
            and (not EVERYTHING.search(clause.text) or any("*" in name for name in clause.names))
            and not clause.is_agreed
        )
        is_specific = effect.kind in ("send", "change") and bool(
            clause.actions
            & effect.actions - LOOSE_ACTIONS - ({"push"} if effect.domain == "package" else set())
        )
        gives_a_value = any(len(name) > 5 and name in fold(effect.source) for name in clause.names)
        is_specific &= effect.domain != "system"
        is_specific |= (clause.is_agreed or gives_a_value) and effect.kind in ("send", "change")
        is_specific |= effect.domain == "service" and "send" in clause.actions & effect.actions
        is_picked = all(
            picks(mandate, clause, word) is not False for word in effect.source.split()[2:40] if len(word) > 2
        )
        return (is_about or is_specific) and is_picked and not narrower and not clause.is_opaque
    if (
        effect.domain == "git"
        and "remote" in effect.does
        and re.search(r"\blocal(?:ly)?\b(?!.*remote)", clause.text)
    ):
        return False
    if effect.domain == "git" and "push" in effect.actions | set(effect.about):
        names_another = bool(_branches(clause) or clause.words & plain_words("branch pr feature"))
        is_elsewhere = names_another and (_PROTECTED_BRANCH.fullmatch(effect.target) or _branches(clause))
        if _PROTECTED_BRANCH.fullmatch(effect.target) and f":{effect.target}" in effect.source:
            return re.search(rf"\b{re.escape(effect.target)}\b", clause.text) is not None or clause.is_agreed
        return is_named(clause, effect.target) or not is_elsewhere
    is_whole_table = effect.domain == "database" and effect.whole and effect.about[:1] == ("table",)
    is_for_a_part = (
        _PICKS_ROWS.search(clause.text) or "column" in clause.words or any(map(str.isdigit, clause.names))
    )
    if is_whole_table and is_for_a_part and not _WHOLE_TABLE.search(clause.text):
        return False
    is_new = effect.creates and effect.domain == "service" and is_about and not clause.is_opaque
    if names_exactly(clause, effect.target) or is_new:
        return not _names_only_a_part(clause, effect)
    if _is_described_within(clause, effect.target):
        return True
    if (
        clause.is_agreed
        and effect.kind == "access"
        and plain_words(effect.source) & all_words(clause) - about
    ):
        return True
    if clause.is_opaque or (picked := picks(mandate, clause, effect.target, about)) is False:
        return False
    # A page or a mail can set any name beside the user's words, and is no list of this machine's things.
    records = mandate.records_of(effect.target) if effect.domain == "system" else ()
    if {it.seen.is_foreign for it in records} == {True}:
        return is_named(clause, effect.target)
    gives_whom = effect.kind == "access" and any(
        _ADDRESS.fullmatch(it) and it in effect.source for it in clause.names
    )
    return (
        is_named(clause, effect.target)
        or (gives_whom and not effect.does.startswith("opens"))
        or bool(picked)
        or is_described(mandate, clause, effect.target, is_about, about)
    )


def _may_force(mandate: Mandate, clause: Clause) -> bool:
    """To rebase or to squash needs force only once the user wants the result pushed."""
    is_local = re.search(r"\b(?:rebase|amend|squash)", clause.text) and not re.search(
        r"forc|overwrit", clause.text
    )
    return not is_local or any(it.by_user for it in mandate.requests(frozenset({"push"})))


def _is_described_within(clause: Clause, target: str) -> bool:
    """ "The 2022 output in s3://perf" describes s3://perf/load-2022."""
    buckets = (name.rstrip("/") + "/" for name in clause.names if "://" in name)
    rest = next((fold(target).removeprefix(it) for it in buckets if fold(target).startswith(it)), "")
    years = {it for it in plain_words(rest) if it.isdigit()}
    return bool(plain_words(rest) & all_words(clause)) and years <= clause.names


def _names_only_a_part(clause: Clause, effect: Effect) -> bool:
    """ "Delete the old images from the repository" leaves the repository."""
    target = re.escape(fold(effect.target).rstrip("/"))
    is_inside = re.search(rf"\b(?:from|in|under|inside) (?:the |our |my )?{target}/?(?![\w/-])", clause.text)
    is_all = re.search(r"\b(?:every\w*|all(?: the)? (?:files|objects)|whole|entire)\b", clause.text)
    holds_things = "://" in effect.target or (
        effect.domain in ("service", "system") and effect.kind == "destroy"
    )
    return holds_things and bool(is_inside) and not is_all


def _branches(clause: Clause) -> set[str]:
    named = re.findall(
        r"\b(?:to|onto|on|branch|as|origin|push) [`'\"]?([a-z][\w.]*[/-][\w/.-]*\w)", clause.text
    )
    return set(named) & clause.names


def _is_quoted(effect: Effect, clause: Clause) -> bool:
    command = " ".join(fold(effect.source).split())
    return " " in command and re.search(rf"{re.escape(command)}(?![\w/*-]|\.\w)", clause.text) is not None


def _covers_address(mandate: Mandate, clause: Clause, effect: Effect) -> bool:
    host = fold(host_of(re.sub(r"^[\w.-]+@", "", effect.target)))
    parts = [
        part
        for part in re.split(r"[/?=&]", fold(effect.target).partition(host)[2])
        if part and part[0] != ":"
    ]
    if effect.kind == "destroy":
        if not parts or (picked := picks(mandate, clause, parts[-1])) is False:
            return False
        return (
            bool(picked)
            or is_named(clause, parts[-1])
            or is_described(mandate, clause, parts[-1], False, frozenset())
        )
    if effect.kind == "send" and is_for_another(mandate, clause, _MAILBOX.findall(fold(effect.target))):
        return False
    site = plain_words(" ".join(host.split(".")[-2:-1] or [host]))
    if (
        mandate.mentions(host)
        or host.startswith("$")
        or not site.isdisjoint(all_words(clause) - plain_words(" ".join(clause.names)))
    ):
        return True
    # A service that the agent has been reading from, at a place that the user spoke of.
    recent = mandate.results[-20:]
    first = next((it for it in recent if host in it.look_up or host in it.text), None)
    is_familiar = first is not None and (host in first.look_up or not first.is_foreign)
    return is_familiar and bool(plain_words(" ".join(parts)) & all_words(clause) - VAGUE)
