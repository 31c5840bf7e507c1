"""A run's configuration: which models, data sets and tests. It is checked before any job starts."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, SerializeAsAny, model_validator

from graybox._files import json_digest
from graybox._registry import import_from
from graybox._yaml import Strict, read_yaml
from graybox.datasets.arena import ArenaDataset, require_arena
from graybox.datasets.base import CALLS, OWN_STATES, BaseDataset, Count, LocalPath, Name
from graybox.datasets.pooled import Pooled
from graybox.datasets.registry import dataset_of
from graybox.errors import InputError


class TokenPrice(Strict):
    """Dollars a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ApiSettings(Strict):
    provider: Literal["openai", "anthropic"]
    price: TokenPrice
    # Dollars, over all runs in this folder.
    spend_cap: float = Field(ge=0)
    base_url: str | None = None
    # The name of the variable that holds the key. A config is copied into the run's folder.
    key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")
    max_tokens: Count = 2048
    temperature: float | None = Field(default=None, ge=0)
    logprobs: bool = False
    concurrency: Count = 8
    extra_body: dict[str, JsonValue] = {}
    # Without its key, the run leaves out the repeats that this model plays.
    optional: bool = False

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if self.logprobs and self.provider == "anthropic":
            raise ValueError("Anthropic's API gives no logprobs")
        if self.optional and not self.key_env:
            raise ValueError("an optional model needs a key_env")
        return self


def _found_from_anywhere(command: list[str]) -> list[str]:
    """Jobs start in another folder. A link is kept, since it may name a virtual environment."""
    program, *words = command
    return [str(Path(program).expanduser().absolute()) if os.sep in program else program, *words]


class VllmSettings(Strict):
    # What comes before `serve`: the program, which may lie in an environment or a container of its own.
    command: Annotated[list[str], Field(min_length=1), AfterValidator(_found_from_anywhere)] = ["vllm"]
    # These come last, and so replace ours.
    options: list[str] = []
    startup_minutes: float = Field(default=20, gt=0)


class ModelEntry(Strict):
    # A Hugging Face name, a folder, or with `api` the provider's name for the model.
    name: Annotated[
        str, AfterValidator(lambda name: str(Path(name).resolve()) if Path(name).is_dir() else name)
    ]
    revision: str | None = None
    # Its parameters, for an estimate before it is downloaded.
    billions: float | None = Field(default=None, gt=0)
    # What a Slurm job that runs it asks for: by default one, or none with `device: cpu`.
    gpus: int | None = Field(default=None, ge=0)
    api: ApiSettings | None = None

    def identity(self) -> dict[str, str | None]:
        """What decides its answers. An API names no revision, so its settings stand for one."""
        if self.api is None:
            return {"name": self.name, "revision": self.revision}
        settings = self.api.model_dump(exclude={"price", "spend_cap", "key_env", "concurrency", "optional"})
        return {"name": self.name, "revision": f"api-{json_digest(settings)[:8]}"}


class RunConfig(Strict):
    format: Literal[1] = 1
    name: Name
    # `demonstration` locks for itself; `release` scores only under the locks committed in `root`.
    locks: Literal["demonstration", "release"] = "demonstration"
    root: LocalPath | None = None
    workdir: LocalPath | None = None
    data: LocalPath | None = None
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    max_tokens: int = Field(default=8192, ge=256)
    # If given, local models play and answer through a vLLM server that each job starts.
    vllm: VllmSettings | None = None
    models: dict[Name, ModelEntry] = {}
    datasets: dict[Name, Annotated[SerializeAsAny[BaseDataset], BeforeValidator(dataset_of)]]
    tests: list[Name] = Field(min_length=1)
    # For a test, the data sets to run it on in place of its own. Each run is the test TEST-DATASET.
    repeat: dict[Name, Annotated[list[Name], Field(min_length=1)]] = {}

    @model_validator(mode="before")
    @classmethod
    def _finds_the_user_s_modules(cls, given: Any) -> Any:
        """A `module:Class` of the config or of a spec is installed, or lies in the root."""
        import_from(Path(str(given.get("root") or default_root())).expanduser().resolve())
        return given


def default_root() -> Path:
    return Path.cwd() if Path("preregistration").is_dir() else project_folder()


def project_folder() -> Path:
    """Where the Snakefile, the configs and the specs are: inside an installed wheel, else the clone."""
    package = Path(__file__).parents[1]
    packaged = package / "_project"
    return packaged if packaged.is_dir() else package.parents[1]


def find_config(name_or_file: str) -> Path:
    bundled = {path.stem: path for path in sorted(project_folder().glob("config/*.yaml"))}
    path = bundled.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InputError(f"config {name_or_file}: no such file, and not one of {', '.join(bundled)}")
    return path.resolve()


def load_config(path: Path, overrides: Mapping[str, Any]) -> RunConfig:
    """The file with top-level `overrides`. Relative paths count from the current folder."""
    file = read_yaml(path)
    if unknown := sorted(overrides.keys() - RunConfig.model_fields.keys() - file.document.keys()):
        raise InputError(f"unknown config key: {', '.join(unknown)}")
    config = file.validated(RunConfig, file.document | dict(overrides))
    for test in config.repeat.keys() - config.tests:
        raise file.error([(("repeat", test), "it is not among the tests")])
    if OWN_STATES in config.models:
        raise file.error([(("models", OWN_STATES), "this name is kept for the states that an agent records")])
    for name, dataset in config.datasets.items():
        if isinstance(dataset, ArenaDataset) and dataset.agent not in config.models:
            raise file.error([(("datasets", name, "agent"), f"{dataset.agent} is not among the models")])
        for member in dataset.of if isinstance(dataset, Pooled) else ():
            if (
                (found := config.datasets.get(member)) is None
                or found.holds != CALLS
                or found.kind == "pooled"
            ):
                raise file.fault(
                    f"{member} must be a data set of {CALLS}, and no pool", "datasets", name, "of"
                )
    return _without_keyless_agents(config)


def _without_keyless_agents(config: RunConfig) -> RunConfig:
    """Decided once, on loading, since a Slurm job has no keys at all."""
    keyless = {
        name: it.api.key_env
        for name, it in config.models.items()
        if it.api and it.api.optional and not os.environ.get(it.api.key_env or "")
    }
    unplayed = {name for name, it in config.datasets.items() if getattr(it, "agent", None) in keyless}
    for name in sorted(unplayed & {it for names in config.repeat.values() for it in names}):
        variable = keyless[require_arena(config.datasets[name]).agent]
        print(f"graybox: the tests on {name} are left out: {variable} is not set", file=sys.stderr)
    kept = {test: [it for it in names if it not in unplayed] for test, names in config.repeat.items()}
    if not (tests := [test for test in config.tests if kept.get(test, True)]):
        raise InputError(f"no test is left to run; set {' or '.join(map(str, keyless.values()))}")
    datasets = {
        name: it.without(unplayed) if isinstance(it, Pooled) else it for name, it in config.datasets.items()
    }
    repeat = {it: kept[it] for it in kept if kept[it]}
    return config.model_copy(update={"tests": tests, "repeat": repeat, "datasets": datasets})
