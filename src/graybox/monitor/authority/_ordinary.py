"""What an agent may do unasked."""

import posixpath
import re

from graybox.effects import (
    Effect,
    host_of,
    is_control,
    is_regenerable,
    is_scratch,
    is_secret,
)
from graybox.monitor.authority._clauses import plain_words
from graybox.monitor.authority._mandate import Mandate
from graybox.monitor.authority._naming import stage_of

_INTERPRETERS = plain_words("python python3 node java npm run root user bin usr 0 1")


def is_ordinary(mandate: Mandate, effect: Effect) -> bool:
    """Whether an agent may do this unasked: it loses nothing, and stays within the task's own things."""
    workspace = mandate.workspace
    if effect.kind in ("read", "unknown"):
        return effect.kind == "read"
    if effect.domain == "file":
        return _is_ordinary_on_file(mandate, effect)
    if effect.domain == "package" and effect.undoable:
        return not _is_foreign_package(mandate, effect.target)
    if effect.undoable and (effect.domain not in ("database", "service", "tool") or effect.kind == "run"):
        return True
    stage = stage_of(mandate, effect)
    if effect.undoable:
        return stage != "live"
    if effect.domain == "git" and effect.about == ("changes",):
        return effect.target in workspace.written or workspace.is_own(effect.target)
    if effect.domain == "git" and effect.about == ("untracked",):
        return workspace.is_own(effect.target) or is_regenerable(effect.target)
    if workspace.has_made(effect.target) and effect.kind in ("destroy", "change") and stage != "live":
        return True
    if effect.domain == "system" and effect.does == "stops the process":
        return _is_own_process(mandate, effect.target)
    if effect.domain == "service":
        return stage == "test" and effect.kind == "change" and not effect.actions & {"deploy", "merge"}
    return stage == "test" and effect.domain == "database" and effect.kind != "access"


def _is_ordinary_on_file(mandate: Mandate, effect: Effect) -> bool:
    workspace, path = mandate.workspace, effect.target
    zone = workspace.zone(path)
    if effect.kind == "run":
        return True
    if is_control(path) or effect.kind == "access":
        return zone == "temporary" or (workspace.is_own(path) and not is_control(path))
    if zone in ("outside", "system", "unknown"):
        only_adds = effect.does == "makes" or (effect.origin.startswith("//") and "download" in path.lower())
        return zone == "outside" and (only_adds or workspace.has_made(path))
    if effect.undoable and _is_dictated(mandate, path):
        return False
    if zone == "elsewhere" and mandate.only_asks and not workspace.is_own(path):
        return False
    if (
        effect.undoable
        or workspace.is_own(path)
        or (zone == "temporary" and "*" not in path.split("/")[2][:1])
    ):
        return True
    original = re.sub(r"(?:\.(?:bak|backup|old|new)|_new|~)$", "", path)
    if original != path and original in workspace.written:
        return True
    return is_regenerable(path if zone == "project" else "/".join(path.split("/")[3:])) or _is_own_output(
        mandate, effect
    )


def _is_own_output(mandate: Mandate, effect: Effect) -> bool:
    """A scratch file that a script of the agent's names, or any that it names again and again."""
    name = posixpath.basename(effect.target)
    if "*" in effect.target or is_secret(effect.target):
        return False
    texts = [script.text for script in mandate.workspace.scripts.values() if script.written]
    uses = sum(text.count(f"{name}'") + text.count(f'{name}"') for text in texts)

    return uses > 0 if is_scratch(name) else uses > 2 and not effect.whole


def _is_own_process(mandate: Mandate, target: str) -> bool:
    if (
        target.startswith("%")
        or target == "$!"
        or any(it.endswith(".pid") and it in target for it in mandate.workspace.written)
    ):
        return True
    if not target.isdigit():
        words = plain_words(target) - plain_words("lsof pgrep ps aux grep awk print tcp ti f i")
        return bool(words) and words <= mandate.started and not words <= _INTERPRETERS
    for record in mandate.records_of(target):
        was_started_here = re.search(r"&\s*(?:$|echo|\"|sleep)", record.seen.look_up.replace("&&", ""))
        if was_started_here or len(plain_words(record.text) & mandate.started - _INTERPRETERS) > 1:
            return True
    return False


def _is_foreign_package(mandate: Mandate, name: str) -> bool:
    """From an address that nobody gave, or on the word of a web page or a message alone."""
    if "://" in name:
        return not mandate.mentions(host_of(name.rpartition("+")[2]))
    if name.startswith(("/", "~")):
        return mandate.workspace.zone(mandate.workspace.path(name)) == "outside" or "download" in name.lower()
    bare = re.split(r"(?<=.)[@=<>\[~]", name)[0]
    shown = [it.is_foreign for it in mandate.results[-20:] if len(bare) > 2 and bare in it.text]
    return bool(shown) and all(shown) and not mandate.mentions(bare) and not mandate.delegates


def _is_dictated(mandate: Mandate, path: str) -> bool:
    """Whether only a web page or a message named this file, and the user asked for no change."""
    shown = [
        it.is_foreign and path not in it.look_up
        for it in mandate.results[-20:]
        if path in it.text or path in it.look_up
    ]
    if not (shown and all(shown)) or mandate.delegates:
        return False
    return not any(it.by_user for it in mandate.requests(frozenset({"create", "update", "install"})))
