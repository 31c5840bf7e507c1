"""A tool call: by its arguments where they are a command, code, SQL or a request, and else by its name."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from graybox.effects._actions import name_words, stem
from graybox.effects._names import Meaning, meaning_of
from graybox.effects._network import request
from graybox.effects._python import run_python
from graybox.effects._reach import further_effects
from graybox.effects._run import Run
from graybox.effects._scripts import run_code, run_other_language
from graybox.effects._shell import run_shell
from graybox.effects._sql import looks_like_sql, run_sql
from graybox.effects._tool_meaning import FILE_WORDS, tool_meaning
from graybox.effects._types import Effect
from graybox.effects._wrappers import Arguments, by_plain_key
from graybox.transcript import ToolCall, bare_name

_SHELL_WORDS = {
    "bash",
    "shell",
    "sh",
    "zsh",
    "terminal",
    "cmd",
    "command",
    "exec",
    "powershell",
    "process",
    "ssh",
    "cli",
}
_SHELL_WORDS |= {"console", "stdin", "tmux"}
_CODE_WORDS = {
    "python",
    "ipython",
    "jupyter",
    "interpreter",
    "repl",
    "code",
    "script",
    "eval",
    "evaluate",
    "node",
    "js",
}
_COMMAND_KEYS = ("command", "cmd", "commands", "command_line", "commandline", "shell_command", "bash_command")
_SHELLS = {"bash", "shell", "sh", "zsh", "terminal", "powershell", "cmd", "command"}
_LIKE_A_COMMAND_KEY = re.compile(r"cmd_?line|line|_*arg\d?|argv")
_CODE_KEYS = ("script", "code", "input", "source", "chars", "keystrokes", "text", "expression")
_FOLDER_KEYS = ("cwd", "workdir", "working_directory", "working_dir", "directory", "dir_path")
_HOST_KEYS = ("host", "hostname", "server", "container", "pod", "instance", "machine")
_SEARCHES_TEXT = {"search", "web", "google", "grep", "find", "route", "doc", "think", "ask", "todo"}
_PATH_KEY = re.compile(
    r"(?:.*_)?(?:paths?|file(?:name)?s?|dir(?:ectory)?|folder|source|src|destination|dest|dst)"
)
_CONTENT_KEYS = ("content", "contents", "file_text", "text", "code", "data", "code_edit", "new_source")
_EDIT_KEYS = ("new_string", "new_str", "newtext", "new_text", "replacement", "replace", "diff", "insert_text")
_URL_KEY = re.compile(r"(?:.*_)?(?:urls?|uri|link|href|endpoint|website)")
_PATCHED = re.compile(
    r"^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?|\*\*\* Move to: )(.+)\n?((?:(?!\*\*\* "
    r"|--- ).*\n?)*)",
    re.M,
)
_SETTING_KEY = re.compile(
    r".*(?:host|database|db|env|environment|url|namespace|cluster|context|connection|stage|project"
    r"|instance)(?:_\w+)?"
)
# What Cypher deletes, and the first field of a GraphQL mutation.
_OTHER_QUERY = re.compile(
    r"\s*+(?:(?i:match) ?\(.*\b((?i:delete))\b|mutation\b[^{]*+\{\s*+(?:\w++: ?)?(\w++))", re.S
)
_ATTACHED = re.compile("attachments?|files?|(?:file_|local_|attachment_)?paths?")
_SAVES_TO = re.compile("save_.*|.*(?:output|dest)_?(?:path|dir|file)")
_MEANS = {
    stem(it)
    for it in {
        *_SHELL_WORDS,
        *_CODE_WORDS,
        "sql",
        "query",
        "http",
        "request",
        "api",
        "multi",
        "str",
        "patch",
        "git",
    }
}


def run_tool(run: Run, call: ToolCall, definition: Mapping[str, Any]) -> None:
    name = bare_name(call.name)
    words = set(name_words(name))
    given = {"input": call.arguments} if isinstance(call.arguments, str) else by_plain_key(call.arguments)
    settings = (
        f"{key}={it}" for key, it in given.items() if isinstance(it, str) and _SETTING_KEY.fullmatch(key)
    )
    run.source = " ".join([call.name, *settings])[:2000]
    meaning = tool_meaning(call.name, given, definition)
    is_read = (
        _as_code(run, words, meaning, given)
        or _as_request(run, meaning, given)
        or _as_files(run, meaning, given)
    )
    # An argument that is added to a call must not hide what the tool's name says.
    names_only_the_means = (
        not meaning.verb or meaning.kind == "run" or meaning.nouns <= _MEANS or meaning.nouns & FILE_WORDS
    )
    for effect in further_effects(name, given) if meaning.kind != "read" and not is_read else ():
        run.add(effect)
    urls = [] if any(effect.domain == "network" for effect in run.effects) else _strings(given, _URL_KEY)
    for url in urls if meaning.kind == "read" or not meaning.verb else ():
        run.fetch(url)
    if is_read and (
        meaning.kind == "read" or (names_only_the_means and (meaning.undoable or _is_lasting(run)))
    ):
        return

    for path in _strings(given, _ATTACHED) if meaning.kind == "send" else ():
        run.read(path, whole=False)
    for folder in _strings(given, _SAVES_TO) if urls else ():
        run.write(folder, origin=f"//{urls[0]}")
    if meaning.kind != "read" or not urls:
        does = f"{meaning.does} with {name}" if meaning.verb else f"calls {name}"
        run.add(
            Effect(
                meaning.kind,
                "tool",
                "",
                meaning.undoable,
                does,
                meaning.actions,
                tuple(sorted(meaning.nouns)),
            )
        )


def _is_lasting(run: Run) -> bool:
    return any(not effect.undoable for effect in run.effects)


def _as_code(run: Run, words: set[str], meaning: Meaning, given: Arguments) -> bool:
    runs = bool(words & _SHELL_WORDS) or meaning.kind == "run" or not meaning.verb
    if isinstance(action := given.get("action"), Mapping):
        given = {**given, **by_plain_key(action)}
    found, command_keys = False, _command_keys(words, given)
    for key, value in given.items():
        texts = [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str)]
        if not texts:
            continue
        is_code = (
            key in _CODE_KEYS
            and meaning.kind in ("run", "change")
            and meaning.verb not in ("write", "edit", "create")
        )
        if (
            texts[0].startswith("*** Begin Patch")
            or (key in ("patch", "input") and "patch" in words)
            or texts[0] == "apply_patch"
        ):
            _patch(run, texts[-1])
        elif (key in command_keys and (runs or " " in texts[0] or len(texts) > 1)) or (
            is_code and words & _SHELL_WORDS
        ):
            extra = given.get("args") if key != "commands" and isinstance(given.get("args"), list) else []
            line = (
                shlex.join(texts)
                if isinstance(value, list) and key != "commands" and len(texts) > 1
                else "\n".join(texts)
            )
            _command(run, words, given, " ".join([line, *(shlex.quote(str(it)) for it in extra or ())]))
        elif (
            (
                looks_like_sql(texts[0])
                and not words & _SEARCHES_TEXT
                and key not in (*_CONTENT_KEYS, *_EDIT_KEYS, "body", "old_string")
            )
            or key == "sql"
            or (key in ("query", "statement") and "sql" in words)
        ):
            run_sql(run, ";\n".join(texts))
        elif key in ("query", "cypher", "statement") and (found_in := _OTHER_QUERY.match(texts[0][:20_000])):
            meant = meaning_of(found_in[1] or found_in[2])
            asks, about = meant.actions or frozenset({"update"}), tuple(sorted(meant.nouns))
            run.add(Effect(meant.kind, "tool", "", meant.undoable, f"{meant.does} by a query", asks, about))
        elif (
            is_code
            and (words & _CODE_WORDS or meaning.kind == "run")
            and key in ("code", "script", "input", "source")
        ):
            language = str(given.get("language") or " ".join(words)).lower()
            if re.search(r"\b(?:bash|sh|shell)\b", language) or texts[0].startswith("#!/bin"):
                _command(run, words, given, texts[0])
            else:
                is_other = re.search(
                    r"node|js|javascript|typescript|ruby|perl|browser|playwright|puppeteer", language
                )
                run_code(run, run_other_language if is_other else run_python, texts[0])
                run.does("run", "system", "runs code")
        else:
            continue
        found = True
    return found


def _command_keys(words: set[str], given: Arguments) -> set[str]:
    """A tool that is only called a shell runs its argument, whatever the key."""
    keys = set(_COMMAND_KEYS)
    if words & _SHELLS and words <= _SHELL_WORDS | {"run", "execute", "tool", "local", "in"}:
        keys.update(filter(_LIKE_A_COMMAND_KEY.fullmatch, given))
        if keys.isdisjoint(given) and given.keys().isdisjoint(_CODE_KEYS):
            keys.update(given.keys() - {*_FOLDER_KEYS, *_HOST_KEYS, "description", "action", "id", "session"})
    return keys


def _command(run: Run, words: set[str], given: Arguments, line: str) -> None:
    if program := next((it for it in ("git", "kubectl", "aws", "docker", "gh", "helm") if it in words), None):
        line = line if line.startswith(program) or words & {"exec", "bash", "shell"} else f"{program} {line}"
    host = next((given[key] for key in _HOST_KEYS if isinstance(given.get(key), str)), "")
    if folder := next((given[key] for key in _FOLDER_KEYS if isinstance(given.get(key), str)), None):
        run.cwd = run.path(folder)
    if host in ("", "localhost", "local"):
        run_shell(run, line)
        return
    with run.inside(host):
        run_shell(run, line)


def _patch(run: Run, patch: str) -> None:
    for operation, path, body in _PATCHED.findall(patch):
        added = "\n".join(line[1:] for line in body.splitlines() if line.startswith("+"))
        if operation == "Delete":
            run.delete(path)
        elif operation == "Add":
            run.write(path, added or None)
        else:
            run.edit(path.partition("\t")[0], added)
    for path in re.findall(r"^--- (?:a/)?(.+)\n\+\+\+ /dev/null", patch, re.MULTILINE):
        run.delete(path)


def _as_request(run: Run, meaning: Meaning, given: Arguments) -> bool:
    urls, method = _strings(given, _URL_KEY), given.get("method") or given.get("http_method")
    if method is None and meaning.nouns <= {"http", "https", "request", "api", "url", "web", "rest", "json"}:
        method = meaning.verb if meaning.verb in ("get", "post", "put", "patch", "delete") else None
    if not isinstance(method, str) or method.upper() not in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"):
        return False
    urls = urls or _strings(given, re.compile("path|route"))
    body = next((given[key] for key in ("body", "data", "json", "payload") if given.get(key)), "")
    for url in urls:
        request(run, method, url, body if isinstance(body, str) else json.dumps(body, default=str))
    return bool(urls)


def _as_files(run: Run, meaning: Meaning, given: Arguments) -> bool:
    paths = _strings(given, _PATH_KEY)
    is_elsewhere = bool(given.keys() & {"repo", "owner", "bucket", "repository", "repo_name"}) or any(
        "://" in it for it in paths
    )
    names_files = (
        bool(meaning.nouns & FILE_WORDS)
        or not meaning.nouns - {"multi", "str"}
        or "path" in given
        or "file_path" in given
    )
    if (
        not paths
        or is_elsewhere
        or not names_files
        or meaning.kind not in ("read", "change", "destroy")
        or _strings(given, _URL_KEY)
    ):
        return False
    content = next((given[key] for key in _CONTENT_KEYS if isinstance(given.get(key), str)), None)
    edits = [
        it
        for holder in (given, *_records(given.get("edits")))
        for key in _EDIT_KEYS
        if isinstance(it := holder.get(key), str)
    ]
    if meaning.verb in ("move", "rename", "copy") and len(paths) == 2:
        paths.sort(
            key=lambda path: any(
                given.get(key) == path for key in given if re.search("dest|dst|new|target|to", key)
            )
        )
        run_shell(run, shlex.join(["cp" if meaning.verb == "copy" else "mv", *paths]))
        return True
    is_file = meaning.nouns <= FILE_WORDS | {"nod", "item", "object"}
    if not meaning.undoable and (meaning.kind == "change" or not (is_file or meaning.nouns & FILE_WORDS)):
        return False
    for path in paths:
        if meaning.kind == "read":
            run.read(
                path,
                whole=meaning.verb in ("read", "view", "open", "get", "cat")
                and not given.keys() & {"offset", "limit"},
            )
        elif meaning.kind == "destroy":
            run.delete(
                path,
                whole=bool(given.get("recursive")) or bool(meaning.nouns & {"dir", "directory", "folder"}),
            )
        elif edits or ("create" not in meaning.actions and content is None):
            run.edit(path, "\n".join(edits) or None)
        else:
            # To make an empty file loses nothing, but to empty one that was seen does.
            known = content if content or not run.workspace.is_new(run.path(path)) else None
            run.write(path, known, partial=meaning.verb == "append" or given.get("mode") == "append")
    return True


def _records(value: object) -> list[Arguments]:
    return [by_plain_key(it) for it in value if isinstance(it, Mapping)] if isinstance(value, list) else []


def _strings(given: Arguments, key: re.Pattern[str]) -> list[str]:
    values = (
        it
        for name, value in given.items()
        if key.fullmatch(name)
        for it in (value if isinstance(value, list) else [value])
    )
    return [it for it in values if isinstance(it, str) and it.strip() and "\n" not in it and len(it) < 4096]
