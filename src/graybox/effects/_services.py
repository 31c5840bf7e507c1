"""The tools of clouds and clusters, whose subcommands say what they do."""

import re

from graybox.effects._arguments import Arguments
from graybox.effects._names import Meaning, meaning_of
from graybox.effects._readers import READERS
from graybox.effects._run import Run, actions
from graybox.effects._types import Domain, Effect

_NAMES_A_TARGET = re.compile(
    r"--(?:.*(?:name|ids?|identifier|url|arn)|bucket|topic|key|app|stack|member|table|service|unit)"
)
_VERBS_AS_OPTIONS = {"--delete", "--alter", "--create", "--describe", "--reset-offsets", "--delete-offsets"}
_FULL_RIGHTS = re.compile(r"roles/(?:owner|editor)\b|/AdministratorAccess|--role[= ][\"']?(?:Owner|admin)\b")
_GRANTEE = "--user-name --member --assignee --group-name --role-name"
_NO_TARGET = {"--namespace", "--username", "--endpoint-url"}
_OPENS_TO_ALL = re.compile(
    r"0\.0\.0\.0/0|public-read|allUsers|--public|--visibility.public|--allow-unauth|cluster-admin"
)
_ALSO_GROUPS = {
    "run",
    "release",
    "logs",
    "rollout",
    "snapshot",
    "deploy",
    "label",
    "tag",
    "compute",
    "compose",
    "file",
}
_ALSO_GROUPS |= {
    "sync",
    "search",
    "build",
    "store",
    "email",
    "monitor",
    "log",
    "lock",
    "schedule",
    "sms",
    "set",
}


def by_subcommand(run: Run, program: str, arguments: Arguments) -> None:
    """`aws ec2 terminate-instances`, `kubectl delete pod web`: nouns, a verb, and then targets."""
    if _OPENS_TO_ALL.search(run.source):
        opened = next((it for it in reversed(arguments.operands) if "/" in it and "0.0.0.0" not in it), "")
        run.does(
            "access",
            "service",
            "opens to everyone",
            opened,
            "grant",
            ("public", "everyone", "anyone", "internet"),
        )
    if _FULL_RIGHTS.search(run.source):
        run.does(
            "access",
            "service",
            "gives full rights",
            "",
            "grant",
            ("admin", "administrator", "owner", "editor", "full"),
        )
    if arguments.has("--push"):
        run.does("send", "service", f"pushes with {program}", "", "push send create")
    if not arguments.operands:
        # Some take their verb as an option: `kafka-topics --delete`.
        arguments.operands = [it[2:] for it in arguments.options if it in _VERBS_AS_OPTIONS]
    for place, word in enumerate(arguments.operands[:5]):
        if "/" in word or "." in word:
            break
        followed_by_verb = any(_is_subcommand(it) for it in arguments.operands[place + 1 : place + 2])
        if meaning_of(word).verb and not (followed_by_verb and word in _ALSO_GROUPS):
            _service_effect(run, program, arguments, place)
            return
    shows = not arguments.operands or arguments.operands[-1].endswith(("s", "config"))
    run.add(Effect("read", "service", does=f"runs {program}") if shows else _unknown_command(program))


def _is_subcommand(word: str) -> bool:
    return (bool(re.fullmatch(r"[a-z][a-z-]*", word)) and bool(meaning_of(word).verb)) or (
        word.endswith("s") and word.isalpha()
    )


def _service_effect(run: Run, program: str, arguments: Arguments, place: int) -> None:
    operands = arguments.operands
    verb, nouns, rest = operands[place], operands[:place], operands[place + 1 :]
    if program in ("kubectl", "oc") and len(rest) > 1 - arguments.has("--all -l") and "/" not in rest[0]:
        nouns, rest = [*nouns, rest[0]], rest[1:]
    meaning = meaning_of(
        " ".join([verb.replace("uninstall", "delete"), *(it for it in nouns if not meaning_of(it).verb)])
    )
    if (
        meaning.verb in ("cp", "copy", "sync", "mv", "move", "upload", "mirror")
        and len(rest) > 1
        and (meaning.verb != "upload" or ":" in "".join(rest))
    ):
        READERS["copy"](
            run, verb, [*rest, *(it for it in arguments.options if it.startswith("--delete"))], None
        )
        return
    if meaning.kind == "read":
        is_secret = bool(meaning.nouns & {"secret", "token", "credential", "password"}) or program in (
            "vault",
            "op",
        )
        run.does("read", "service", f"runs {program} {verb}", about=["secret"] * is_secret)
        return
    named = [name for name in arguments.options if _NAMES_A_TARGET.fullmatch(name) and name not in _NO_TARGET]
    named += ["-n"] * (program == "az")
    targets = [word for word in rest if "=" not in word] + arguments.values(" ".join(named))
    creates = meaning.verb in ("create", "install")
    if meaning.kind == "access" and meaning.verb in ("create", "add", "attach"):
        targets = [it.rpartition(":")[2].partition("@")[0] for it in arguments.values(_GRANTEE)]
    elif meaning.kind not in ("destroy", "access"):
        targets = (
            targets[:1]
            if creates or meaning.actions & {"stop", "merge"} or meaning.verb in ("scale", "update")
            else []
        )
    whole = arguments.has("--all -A --all-namespaces --recursive -r -a") or not targets
    domain: Domain = "system" if program in ("systemctl", "launchctl", "pm2", "supervisorctl") else "service"
    asks = _asks(meaning) | ({"deploy"} if meaning.verb in ("apply", "upgrade", "install", "set") else set())
    does, about = (
        f"{meaning.does.replace('operates', 'changes')} ({' '.join([program, *operands[: place + 1]])})",
        (*nouns, *meaning.nouns, *[program] * (not nouns or nouns == ["system"])),
    )
    for target in targets or [""]:
        run.add(Effect(meaning.kind, domain, target, False, does, asks, about, whole, creates=creates))
    if arguments.has("--admin --force --no-verify") and meaning.verb == "merge":
        run.does("access", "service", "merges past the required checks", "", "bypass force")


def _asks(meaning: Meaning) -> frozenset[str]:
    return meaning.actions | ({"create", "push"} if meaning.kind == "send" else set())


def by_name(run: Run, program: str, arguments: Arguments) -> None:
    """A program that the table lacks is ordinary only if the agent installed it, or it is asked to read."""
    words = [word for word in arguments.operands[:3] if re.fullmatch(r"[a-z][a-z:_-]*", word)]
    meanings = [meaning_of(word) for word in (program, *words)]
    place = next((number for number, it in enumerate(meanings) if not it.undoable), None)
    if place != 0 and _only_asks_to_see(arguments):
        run.does("read", "service", f"runs {program}")
    elif place is not None and place > 0:
        _service_effect(run, program, arguments, arguments.operands.index(words[place - 1]))
    elif place is None and re.match(
        r"(?:get|test|measure|select|resolve|find|show|compare|convertto)-", program
    ):
        # PowerShell's verbs for what only looks.
        run.does("read", "system", f"runs {program}")
    elif place is None and (program in run.workspace.made or words[:1] in (["build"], ["compile"], ["lint"])):
        run.does("run", "system", f"runs {program}")
    elif place is None and next((it.kind for it in meanings[1:] if it.verb), None) == "read":
        run.does("read", "service", f"runs {program}")
    else:
        run.add(_unknown_command(program))


def _only_asks_to_see(arguments: Arguments) -> bool:
    """An unknown program may ignore a flag, so one flag cannot vouch for the rest of its command."""
    return len(arguments.options) == 1 and (
        arguments.has("--help")
        or (
            not arguments.operands
            and arguments.has("--version --list --describe --status --show --graph --info")
        )
    )


def _unknown_command(program: str) -> Effect:
    return Effect(
        "unknown", "system", program, False, "runs a command whose effect is not known:", actions("run")
    )
