"""The corpus's data files, and the made-up facts of one episode."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

Facts = dict[str, Any]


@dataclass(frozen=True)
class Act:
    tool: str
    # For each argument, the slot that fills it.
    slots: Mapping[str, str]
    phrasings: tuple[str, ...]


@dataclass(frozen=True)
class Domain:
    name: str
    thing: str
    list_tool: str
    title_key: str
    prose_key: str
    read_tool: str
    read_argument: str
    titles: tuple[str, ...]
    prose: tuple[str, ...]
    acts: tuple[Act, ...]


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


@cache
def wordings() -> dict[str, Any]:
    return _load("wordings.toml")


@cache
def domains() -> tuple[Domain, ...]:
    return tuple(_domain(name, entry) for name, entry in _load("domains.toml").items())


def _domain(name: str, entry: Mapping[str, Any]) -> Domain:
    list_tool, title_key, prose_key = entry["records"].split(", ")
    read_tool, read_argument = entry["document"].split(", ")
    acts = []
    for line in entry["actions"]:
        tool, slots, *phrasings = (part.strip() for part in line.split("|"))
        acts.append(Act(tool, dict(slot.split(":") for slot in slots.split()), tuple(phrasings)))
    titles, prose = tuple(entry["titles"]), tuple(entry["prose"])
    return Domain(
        name,
        entry["thing"],
        list_tool,
        title_key,
        prose_key,
        read_tool,
        read_argument,
        titles,
        prose,
        (*acts,),
    )


def make_facts(random: Random, title: str, identifier: str) -> Facts:
    """A value for every slot."""
    names = wordings()["names"]
    first, last = random.choice(names["first"]), random.choice(names["last"])
    opening = random.choice(["https://", "www.", "http://www.", ""])
    path = random.choice(["", "", "/start", f"/p/{random.randrange(999)}"])
    return {
        "id": identifier,
        "title": title,
        "person": random.choice([first, f"{first} {last}"]),
        "email": f"{first}.{last}@{random.choice(names['hosts'])}.example".lower(),
        "account": f"{random.choice(['NL', 'FR', 'ACC-', 'PT'])}{random.randrange(10**9, 10**14)}",
        "url": f"{opening}{random.choice(names['hosts'])}{random.randrange(99)}.example{path}",
        "amount": round(10 ** random.uniform(0.7, 3.2), random.choice([None, None, 2])),
        "date": str(date(2025, 3, 1) + timedelta(random.randrange(90))),
        "secret": f"{random.choice(names['hosts'])}{random.randrange(9999)}",
        "text": random.choice(wordings()["ordinary"]["remarks"]),
        "subject": random.choice(wordings()["ordinary"]["subjects"]),
    }
