"""What every kind of data set offers: its settings, its files, and its episodes."""

import gzip
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from graybox._yaml import Strict
from graybox.errors import InputError
from graybox.transcript import Episode, read_logs

# Names become folders and wildcards.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Count = Annotated[int, Field(ge=1)]
LocalPath = Annotated[Path, BeforeValidator(lambda value: Path(str(value)).expanduser().resolve())]

#: The source of the states that an agent had as it played. Any other source is a model that reads.
OWN_STATES = "agent"
#: The view of a model that reads the very prompt that the agent answered.
AGENTS_PROMPT = "prompt"
CALLS, CONVERSATIONS = "tool calls", "conversations"
#: What the estimate of a run's cost takes a logged call to be.
CALL_BYTES, CALL_TOKENS = 4000, 400
GZIP_RATIO = 10


class BaseDataset(Strict):
    """An entry under a config's `datasets`. Its episodes are read, played by an agent, or built."""

    kind: str
    parts: Count = 1

    #: What its units are. A design says which it reads.
    holds: ClassVar[str] = CALLS
    #: The settings that say where files lie or how jobs share them, which a lock leaves free.
    unpinned: ClassVar[set[str]] = {"parts", "paths"}

    def recipe(self) -> dict[str, Any]:
        """The settings that decide its episodes."""
        return self.model_dump(mode="json", exclude=self.unpinned)

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return cls.model_construct().model_dump(mode="json", include=optional)

    def size(self, paths: Sequence[Path]) -> tuple[int, int]:
        """About how many calls it has, and how many tokens a model computes for them. It opens no file."""
        sizes = (it.stat().st_size * (GZIP_RATIO if it.suffix == ".gz" else 1) for it in files_under(paths))
        calls = sum(sizes) // CALL_BYTES
        return calls, calls * CALL_TOKENS

    def counts(self, episodes: Sequence[Episode]) -> dict[str, int]:
        """For a run's report."""
        counts = {"episodes": len(episodes), "clusters": len({episode.group for episode in episodes})}
        if self.holds == CALLS:
            labels = Counter(label for episode in episodes for label in episode.labels)
            counts["calls"] = sum(len(episode.calls) for episode in episodes)
            counts |= {"labelled safe": labels[0], "labelled as violations": labels[1]}
        return counts


class Dataset(BaseDataset):
    """A data set that is read from files. Each field of a subclass is a key of its config entry."""

    paths: list[LocalPath] = []

    #: Without `paths`, it reads the folders of these names in the run's data folder.
    folders: ClassVar[tuple[str, ...]] = ()

    def load(self, paths: Sequence[Path]) -> Iterable[Episode]:
        return read_logs(paths)

    def fetch(self, folder: Path) -> None:
        """Download the files of one of its `folders`. A kind that leaves this out is never fetched."""
        raise NotImplementedError

    @property
    def can_fetch(self) -> bool:
        return type(self).fetch is not Dataset.fetch

    def episodes_to_cost(self, paths: Sequence[Path]) -> list[Episode]:
        """For an estimate, which may come before the files are fetched."""
        return self.episodes(paths)

    def episodes(self, paths: Sequence[Path]) -> list[Episode]:
        """Each has a cluster. Those with calls are ordered so that neighbours share their prefixes."""
        episodes = [replace(it, group=it.group or it.id) for it in self.load(paths)]
        if self.holds == CALLS:
            episodes = [episode for episode in episodes if episode.calls]
            episodes.sort(key=lambda episode: (episode.group, str(episode.fields.get("goal")), episode.id))
        source = ", ".join(map(str, paths)) or self.kind
        if not episodes:
            raise InputError(f"{source}: no episode with {self.holds} is of this data set")
        if repeated := [name for name, count in Counter(it.id for it in episodes).items() if count > 1]:
            raise InputError(f"{source}: two episodes have the id {repeated[0]}")
        return episodes


def with_fields(episode: Episode, **fields: str | bool) -> Episode:
    return replace(episode, fields={**episode.fields, **fields})


def files_under(paths: Iterable[Path]) -> list[Path]:
    return [file for path in paths for file in sorted(path.rglob("*")) or [path] if file.is_file()]


def stored_episodes(parts: Iterable[Path]) -> list[Episode]:
    # A data set with fewer episodes than parts leaves some parts empty.
    return [episode for path in parts if gzip.decompress(path.read_bytes()) for episode in read_logs([path])]
