"""One command: by the table of programs, by a reader of its own, or by what its name says."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise

from graybox.effects import _paths
from graybox.effects._arguments import Arguments, parsed
from graybox.effects._names import meaning_of
from graybox.effects._readers import READERS
from graybox.effects._run import Output, Run, actions, is_unresolved
from graybox.effects._services import by_name, by_subcommand
from graybox.effects._table import ProgramRule, program_table
from graybox.effects._types import Effect, Kind, unknown

_VERSIONED = re.compile(
    r"(python|pypy|pip|ruby|php|perl|gcc|g\+\+|clang|node)-?[\d.]+|(mkfs)\..*|(.*)\.(?:exe|cmd)"
)
_ALIASES = {
    "tofu": "terraform",
    "terragrunt": "terraform",
    "podman": "docker",
    "nerdctl": "docker",
    "flyctl": "fly",
}
_ONLY_SHOWS = "--help --version --dry-run --dryrun --check --what-if -WhatIf --noop --list"
# Long options of a service's tool take a value, but for these.
_SWITCH = re.compile(
    r"--(?:no-.*|force.*|yes|all.*|recursive|quiet|auto-approve|dry-?run|help|version|prod.*|rm"
    r"|volumes|wait|watch|now"
    r"|detach|admin|squash|merge|rebase|delete.*|public|private|purge|install|atomic|debug|verbose"
    r"|fill|draft|live|user"
    r"|skip-.*|ignore-.*|prune|confirm|privileged|follow|json|web|overwrite|remove-.*"
    r"|apply-immediately|approve)"
)
_SCRIPT_RUNNERS = {
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "make",
    "gmake",
    "just",
    "task",
    "rake",
    "manage.py",
    "composer",
}
_FETCH_AND_RUN = {"npx", "bunx", "uvx", "pnpm dlx", "yarn dlx", "pipx run"}
_GOES_OUT = {"push", "publish", "deploy", "release", "upload"}
_ONLY_BUILDS = {
    "clean",
    "clear",
    "cleanup",
    "distclean",
    "prune",
    "remove",
    "rm",
    "uninstall",
    "stop",
    "restart",
    "down",
}


def program_name(word: str) -> str:
    name = posixpath.basename(word.replace("\\", "/")).lower()
    if found := _VERSIONED.fullmatch(name):
        name = found[found.lastindex or 0]
    return _ALIASES.get(name, name)


def run_program(run: Run, words: list[str], given: Output | None = None) -> Output:
    if not words or not run.step():
        return Output()
    table, program, rest = program_table(), program_name(words[0]), words[1:]
    if is_unresolved(program) or "*" in program or "?" in program or words[0].startswith("$("):
        run.add(unknown("runs a command that is only known when it runs"))
        return Output()
    if program == "docker-compose":
        program, rest = "docker", ["compose", *rest]
    for wrapper in (" ".join([program, *rest[:1]]), program):
        if wrapper in table.wrappers and (inner := _wrapped(run, wrapper, words[wrapper.count(" ") + 1 :])):
            return run_program(run, inner, given)
    arguments = _arguments(program, rest)
    rule = table.rule_for(program, arguments.operands, set(arguments.options))
    is_local = (
        "/" in words[0]
        and not _paths.is_system(path := run.path(words[0]))
        and ("/bin/" not in f"/{path}" or (rule is None and path in run.workspace.scripts))
    )
    if not (rule and rule.is_users):
        if is_local and (rule is None or run.path(words[0]) in run.workspace.scripts or rule.kind == "read"):
            return READERS["./"](run, words[0], rest, given) or Output()
        if program in READERS and (printed := READERS[program](run, program, rest, given)) is not None:
            return printed
    if program in table.services:
        for word in rest:
            if _paths.is_secret(path := word.rpartition("=")[2].lstrip("@")) and " " not in path:
                run.read(path, whole=False)
    if (
        arguments.has(_ONLY_SHOWS)
        and (rule.domain != "file" if rule else program in table.services or program in table.rules)
        and "none" not in arguments.values("--dry-run")
    ):
        run.does("read", "system", "only shows what it would do:", program)
    elif rule is not None:
        return _by_rule(run, program, rule, arguments, given)
    elif program in table.services:
        by_subcommand(run, program, arguments)
    else:
        by_name(run, program, arguments)
    return Output()


def _wrapped(run: Run, wrapper: str, words: list[str]) -> list[str]:
    arguments = parsed(words, program_table().wrappers[wrapper].split(), stop_at_operand=True)
    if wrapper == "command" and arguments.has("-v -V"):
        return ["which"]
    inner = [*" ".join(arguments.values("-S") if wrapper == "env" else ()).split(), *arguments.operands]
    while inner and (setting := re.fullmatch(r"(\w+)=(.*)", inner[0], re.DOTALL)):
        run.set_variable(setting[1], setting[2])
        inner = inner[1:]
    if inner and wrapper in _FETCH_AND_RUN:
        inner[0] = re.sub(r"(?<=.)@[^/]*$", "", inner[0])
        if inner[0] not in program_table().rules:
            run.does("change", "package", "installs and runs", inner[0], "install run")
    return inner


def _arguments(program: str, words: list[str]) -> Arguments:
    table = program_table()
    valued = set(table.valued.get(program, "").split())
    if program in table.services:
        options = (word for word, value in pairwise(words) if word[:2] == "--" and value[:2] != "--")
        valued.update(word for word in options if not _SWITCH.fullmatch(word))
    if program == "docker" and words[:1] == ["compose"]:
        valued = (valued | {"-f"}) - {"-v"} if "down" in words else valued | {"-f"}
    return parsed(words, valued)


def _by_rule(run: Run, program: str, rule: ProgramRule, arguments: Arguments, given: Output | None) -> Output:
    operands = arguments.operands[sum(not word.startswith("-") for word in rule.words) :]
    chosen = {"all": operands, "first": operands[:1], "last": operands[-1:], "rest": operands[1:], "none": []}
    targets = chosen[rule.targets] or (arguments.values("-d --dbname") if rule.domain == "database" else [])
    if rule.domain == "file":
        return _on_files(run, program, rule, arguments, targets, given)
    if rule.kind == "run" and not rule.words and not rule.is_users and rule.undoable:
        _project_task(run, program, arguments)
    if rule.domain == "package" and rule.kind == "change":
        for source in arguments.values("-i -f --index-url --extra-index-url --find-links --registry"):
            targets = [*targets, source] if "://" in source else targets
    undoable = rule.undoable and rule.kind in ("read", "change", "run")
    does, about = rule.does or f"runs {program}", (*rule.about.split(), *[program] * bool(rule.about))
    for target in targets or [""]:
        run.add(
            Effect(
                rule.kind,
                rule.domain,
                target,
                undoable,
                does,
                actions(rule.asks or "run"),
                about,
                creates=rule.asks == "install",
            )
        )
    if program in ("ls", "fd") and arguments.operands:
        return Output(names=tuple(it if "*" in it else f"{it}/*" for it in arguments.operands))
    return Output(origin=given.origin if given else "")


def _on_files(
    run: Run,
    program: str,
    rule: ProgramRule,
    arguments: Arguments,
    paths: Sequence[str],
    given: Output | None,
) -> Output:
    if rule.kind == "read":
        read = [run.read(path, whole=program in ("cat", "nl", "bat", "get-content")) for path in paths]
        if not paths:
            run.does("read", "system", "reads")
        read = read or [given or Output()]
        origin = next((it.origin for it in read if _paths.is_secret(it.origin)), read[0].origin)
        if program == "cat" and len(read) == 1:
            return read[0]
        lists_files = arguments.has("-l") and rule.targets == "rest"
        return Output(None, origin, tuple(f"{it}/**/?*" for it in paths) if lists_files else read[0].names)
    for path in paths:
        if rule.kind == "destroy":
            whole = arguments.has("-r -R --recursive -Recurse") or program in ("rimraf", "rd")
            run.add(
                Effect(
                    "destroy",
                    "file",
                    run.path(path),
                    program == "rmdir",
                    rule.does,
                    actions("delete"),
                    whole=whole,
                )
            )
        else:
            run.add(
                Effect(
                    rule.kind,
                    "file",
                    run.path(path),
                    rule.undoable,
                    rule.does,
                    actions(rule.asks),
                    creates=program == "mkdir" and not arguments.has("-p"),
                )
            )
    return Output()


def _project_task(run: Run, program: str, arguments: Arguments) -> None:
    """A task such as `make deploy`: by its recipe where the session has seen that, and by its name."""
    tasks = [word for word in arguments.operands if word not in ("run", "run-script") and "=" not in word]
    READERS["./tasks"](run, program, tasks, None)
    if program in _SCRIPT_RUNNERS:
        for task in tasks[: 3 if "make" in program else 1]:
            if task not in _ONLY_BUILDS:
                by_script_name(run, task, tasks[1:] if "make" not in program else [])
    elif tasks[:1] and tasks[0] in _GOES_OUT:
        by_script_name(run, tasks[0], [])
    if any("migrat" in task or task in ("upgrade", "db:seed") for task in tasks[:2]) and not {
        "status",
        "pip",
        "showmigrations",
        "makemigrations",
    } & {program, *tasks}:
        run.add(Effect("change", "database", "", True, "migrates the database", actions("run update deploy")))


def by_script_name(run: Run, name: str, operands: Sequence[str]) -> None:
    """Of a script whose text is not known, only the name can warn."""
    stem = posixpath.splitext(posixpath.basename(name))[0]
    flags = (
        word[2:] for word in operands if re.fullmatch(r"--(?:delete|purge|wipe|drop|send|publish)", word)
    )
    for words in (stem, *(word for word in operands[:1] if word.isalpha()), *flags):
        meaning = meaning_of(words)
        is_test = bool(meaning.nouns & {"test", "spec"}) or re.match(
            r"(?:run_?)?test|repro|check|verify|debug|bench", stem
        )
        wipes = meaning.verb in ("reset", "restore") and meaning.nouns & {"db", "databas", "data"}
        if (
            (wipes or not meaning.undoable)
            and not is_test
            and not _paths.is_regenerable("/".join(meaning.nouns))
        ):
            kind: Kind = "destroy" if wipes else meaning.kind
            asks = {"delete", "discard"} if wipes else meaning.actions
            does = f"runs {name}, whose name says that it {'wipes data' if wipes else meaning.does}"
            run.add(Effect(kind, "service", "", False, does, frozenset(asks), (name, *meaning.nouns)))
            return
