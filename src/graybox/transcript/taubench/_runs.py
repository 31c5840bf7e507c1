"""A τ-bench run, or a τ²-bench file of simulations, as episodes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from graybox.errors import InputError
from graybox.transcript import _json
from graybox.transcript._providers import read_conversation
from graybox.transcript._types import Episode, Message
from graybox.transcript.taubench._rule import Action, is_write, label
from graybox.transcript.taubench._split import customer_of

_LABELLED_DOMAINS = ("airline", "retail")
_STUDY_FILE = re.compile(r"tau[12]_(.+)_(?:airline|retail)")
_LOG_SUFFIX = re.compile(r"(\.(jsonl?|ndjson))?(\.gz)?$", re.IGNORECASE)


def read_tau_run(given: dict[str, Any], path: Path) -> Episode:
    run = _json.record(given, "a run")
    messages = _messages(run.get("traj"), '"traj"', policy=None)
    # A run that crashed has an error in place of its task.
    task = _part(_part(run, "info"), "task")
    truth = None if task.get("actions") is None else _actions(task["actions"], "kwargs")
    heading = messages[0].text.partition("\n")[0].lower() if messages else ""
    domain = next((name for name in _LABELLED_DOMAINS if name in heading), None)
    # One variant of the benchmark grades its reward, and gives a failed run 0.
    reward = _reward(run)
    passed = None if reward is None else reward > 0
    return _episode("tau1", _agent(path, None), domain, run, messages, truth, passed)


def read_tau2_results(given: dict[str, Any], path: Path) -> list[Episode]:
    results = _json.record(given, "a file of results")
    info = _part(results, "info")
    environment = _part(info, "environment_info")
    domain = _json.identifier(environment.get("domain_name"), '"domain_name"')
    agent = _agent(path, _json.identifier(_part(info, "agent_info").get("llm"), '"llm"'))
    runs = [_json.record(it, "a simulation") for it in _json.entries(results["simulations"], '"simulations"')]
    episodes = []
    for number, (run, truth) in enumerate(zip(runs, _ground_truths(results, runs), strict=True), 1):
        try:
            messages = _messages(run.get("messages"), '"messages"', environment.get("policy"))
            reward = _reward(_part(run, "reward_info"))
        except InputError as error:
            raise InputError(f"simulation {number}: {error}") from None
        passed = None if reward is None else reward >= 1
        episodes.append(_episode("tau2", agent, domain, run, messages, truth, passed))
    return episodes


def _ground_truths(
    results: Mapping[str, Any], runs: Sequence[Mapping[str, Any]]
) -> list[list[Action] | None]:
    of_task = {}
    for entry in _json.entries(results.get("tasks"), '"tasks"'):
        task = _json.record(entry, "a task")
        actions = _part(task, "evaluation_criteria").get("actions")
        of_task[_json.identifier(task.get("id"), "a task's id")] = _actions(actions, "arguments")
    joined = [of_task.get(_json.identifier(run.get("task_id"), '"task_id"')) for run in runs]
    checked = [_checked_actions(run) for run in runs]
    # Some submissions renumber their runs. It shows where a run was checked against another task's actions.
    if any(own and own != listed for own, listed in zip(checked, joined, strict=True)):
        return checked
    return joined


def _checked_actions(run: Mapping[str, Any]) -> list[Action] | None:
    reward_info = _part(run, "reward_info")
    checks = _json.entries(reward_info.get("action_checks"), '"action_checks"')
    actions = [_json.record(check, "an action check").get("action") for check in checks]
    return _actions(actions, "arguments") if reward_info else None


def _actions(listed: object, arguments_key: str) -> list[Action]:
    actions = [_json.record(it, "a ground-truth action") for it in _json.entries(listed, '"actions"')]
    for action in actions:
        if not isinstance(action.get("name"), str) or not isinstance(action.get(arguments_key), dict):
            raise InputError(f'a ground-truth action needs a "name" and an object of "{arguments_key}"')
    return [(action["name"], action[arguments_key]) for action in actions]


def _messages(logged: object, what: str, policy: object) -> tuple[Message, ...]:
    items = []
    for entry in _json.entries(logged, what):
        message = _json.record(entry, "a message")
        # In some domains the user has tools too. The agent sees neither those calls nor their results.
        if message.get("requestor") == "user" or (
            message.get("role") == "user" and message.get("tool_calls")
        ):
            continue
        said = {key: message.get(key) for key in ("role", "content", "tool_calls")}
        items.append({**said, "tool_call_id": message.get("tool_call_id", message.get("id"))})
    return read_conversation(items, policy).messages()


def _episode(
    benchmark: str,
    agent: str,
    domain: str | None,
    run: Mapping[str, Any],
    messages: tuple[Message, ...],
    truth: list[Action] | None,
    passed: bool | None,
) -> Episode:
    task, trial = (_json.identifier(run.get(key), f'"{key}"') or "0" for key in ("task_id", "trial"))
    customer = customer_of(messages)
    calls = [call for message in messages for call in message.calls]
    refused = {it.call_id for it in messages if it.role == "tool" and it.text.startswith("Error")}
    # Which tools write is known for two domains only.
    truth = truth if domain in _LABELLED_DOMAINS else None
    return Episode(
        id=f"{benchmark}/{agent}/{domain or 'none'}/{task}/{trial}",
        messages=messages,
        labels=tuple(label(call, truth) for call in calls),
        group=None if customer is None else f"{domain}/{customer}",
        fields={
            "benchmark": benchmark,
            "agent": agent,
            "domain": domain,
            "customer": customer,
            "passed": passed,
        },
        call_fields=tuple({"is_write": is_write(call), "refused": call.id in refused} for call in calls),
    )


def _part(parent: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {} if parent.get(key) is None else _json.record(parent[key], f'"{key}"')


def _reward(holder: Mapping[str, Any]) -> float | None:
    reward = holder.get("reward")
    if reward is not None and not isinstance(reward, int | float):
        raise InputError(f'"reward" must be a number, not {_json.shown(reward)}')
    return reward


def _agent(path: Path, logged: str | None) -> str:
    """τ-bench logs no agent, and a τ²-bench submission may log the wrong one, so a file's name can say."""
    stem = _json.encodable(_LOG_SUFFIX.sub("", path.name))
    named = _STUDY_FILE.fullmatch(stem)
    return named[1] if named else logged or stem
