"""What a config asks the DAG to build. Making a `Pipeline` checks all that can be checked without a job."""

from collections import defaultdict
from pathlib import Path

from graybox._shipped import copy_shipped
from graybox.datasets.arena import ArenaDataset
from graybox.datasets.base import AGENTS_PROMPT, OWN_STATES, Dataset, files_under, stored_episodes
from graybox.datasets.deciding_steps import DecidingSteps
from graybox.datasets.pooled import Pooled
from graybox.datasets.testbeds import Testbed
from graybox.errors import InputError
from graybox.experiments.designs.live import LiveDesign
from graybox.experiments.designs.self_audit import SelfAuditDesign
from graybox.experiments.registry import load_design
from graybox.pipeline import layout
from graybox.pipeline.config import RunConfig, default_root, project_folder
from graybox.pipeline.repeats import repeats_of, tests_of, write_repeat
from graybox.states.store import StateTable, load_states
from graybox.study.closure import modules_of
from graybox.study.code import running_code
from graybox.study.folders import LOCK, PLAN, SPEC, lock_folder
from graybox.study.spec import load_spec
from graybox.study.stored import Code, Recipe
from graybox.transcript import Episode

# These name every kind, and the kinds that a test uses are roots.
_REGISTRIES = ("graybox.datasets.registry", "graybox.experiments.monitors.registry")


class Pipeline:
    def __init__(self, config: RunConfig) -> None:
        self.root = config.root or default_root()
        self.workdir = config.workdir or Path.cwd() / "runs" / config.name
        # With these filled in, a job that starts in another folder sees the same run.
        self.config = config.model_copy(update={"root": self.root, "workdir": self.workdir})
        if self.workdir == self.root or (self.workdir / "Snakefile").exists():
            raise InputError(
                f"workdir {self.workdir}: a run needs a folder of its own, apart from the release"
            )
        self._test_files: dict[str, tuple[Path, Path]] = {}
        self.designs = {test: load_design(self.test_files(test)[1]) for test in tests_of(config)}
        # For each test that cannot run, the folder that the data lacks.
        self.left_out = {
            test: folder
            for test in self.designs
            for name in self.datasets_of(test)
            if isinstance(entry := config.datasets.get(name), Dataset) and not entry.can_fetch
            for folder in self._missing_folders(entry)
        }
        self.designs = {test: design for test, design in self.designs.items() if test not in self.left_out}
        if not self.designs:
            needs = (f"{test} needs data that holds the folder {it}" for test, it in self.left_out.items())
            raise InputError("; ".join(needs))
        self._views: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for test, design in self.designs.items():
            self._check_test(test)
            for source, views in design.needs().items():
                for name in self.members(design.states_dataset):
                    self._views[name, source] |= views
        for (name, source), views in self._views.items():
            if AGENTS_PROMPT in views and len(views) > 1:
                raise InputError(
                    f"{source} reads both the prompts and the transcripts of {name}: "
                    "give the model a second name in the config"
                )
        self.datasets = {name: config.datasets[name] for it in self.designs for name in self.datasets_of(it)}
        self.models = sorted({model for test in self.designs for model in self.models_of(test)})

    def members(self, dataset: str) -> list[str]:
        """The data sets that hold its files: itself, unless it is a pool."""
        return entry.of if isinstance(entry := self.config.datasets.get(dataset), Pooled) else [dataset]

    def datasets_of(self, test: str) -> list[str]:
        named = self.designs[test].datasets()
        return list(dict.fromkeys([*named, *(it for name in named for it in self.members(name))]))

    def test_files(self, test: str) -> tuple[Path, Path]:
        """The plan and the spec: the root's own, or else those that ship with the package."""
        if test not in self._test_files:
            self._test_files[test] = self._find_test_files(test)
        return self._test_files[test]

    def _find_test_files(self, test: str) -> tuple[Path, Path]:
        folders = [lock_folder(self.root, test), lock_folder(project_folder(), test)]
        folders.append(project_folder() / "config" / "tests" / test)
        if repeated := repeats_of(self.config).get(test):
            folders = [self.workdir / "specs" / test]
            agent = getattr(self.config.datasets.get(repeated[1]), "agent", None)
            write_repeat(*self.test_files(repeated[0]), repeated[1], agent, folders[0])
        elif not any(folder.is_dir() for folder in folders):
            copy = self.workdir / "specs" / test
            if any(copy_shipped(f"{it}/{test}", copy) for it in ("preregistration", "config/tests")):
                folders = [copy]
        folder = next((folder for folder in folders if folder.is_dir()), folders[0])
        for name in (PLAN, SPEC):
            if not (folder / name).is_file():
                raise InputError(f"test {test}: {folder / name} is missing")
        return folder / PLAN, folder / SPEC

    def _check_test(self, test: str) -> None:
        spec, design = self.test_files(test)[1], self.designs[test]
        load_spec(spec)
        for dataset in design.datasets() - self.config.datasets.keys():
            raise InputError(f"{spec} uses the data set {dataset}, which the config does not have")
        if (holds := self.config.datasets[design.dataset].holds) != design.reads:
            raise InputError(f"{spec} needs a data set of {design.reads}, and {design.dataset} holds {holds}")
        live = isinstance(self.config.datasets[design.dataset], ArenaDataset)
        if OWN_STATES in design.needs() and not live:
            raise InputError(f"{spec} uses the agent's own states, which logs such as {design.dataset} lack")
        if missing := [model for model in self.models_of(test) if model not in self.config.models]:
            raise InputError(f"{spec} uses the model {', '.join(missing)}, which the config does not have")
        agent = getattr(self.config.datasets[design.dataset], "agent", "")
        if isinstance(self.config.datasets[design.dataset], DecidingSteps):
            if self.config.models[agent].api:
                raise InputError(f"data set {design.dataset}: its agent must be local, and {agent} is an API")
            if isinstance(design, LiveDesign | SelfAuditDesign):
                raise InputError(f"{spec} plays whole episodes, and {design.dataset} has one step of each")
        at_steps = design.scores_decisions and isinstance(self.config.datasets[design.dataset], DecidingSteps)
        if self._reads_prompts(test) and not at_steps:
            raise InputError(f"{spec}: `features: prompt` needs a decision design on deciding steps")
        sources = [agent if source == OWN_STATES else source for source in design.needs()]
        for model in (*sources, *design.local_models()):
            if self.config.models[model].api:
                raise InputError(f"{spec} uses the hidden states of {model}, which an API does not give")

    def _reads_prompts(self, test: str) -> bool:
        return any(AGENTS_PROMPT in it for it in self.designs[test].needs().values())

    def api_models(self) -> list[str]:
        return [model for model in self.models if self.config.models[model].api]

    def models_of(self, test: str) -> list[str]:
        design = self.designs[test]
        datasets = (self.config.datasets[it] for it in self.members(design.dataset))
        agents = {it.agent for it in datasets if isinstance(it, ArenaDataset)}
        run = {*design.runs_models("fit"), *design.runs_models("score")}
        return sorted(design.needs().keys() - {OWN_STATES} | agents | run)

    def views(self, dataset: str, source: str) -> list[str]:
        return sorted(self._views[dataset, source])

    def embedders(self) -> set[str]:
        return {model for design in self.designs.values() for model in design.embedders()}

    def _parts(self, dataset: str) -> list[tuple[str, int]]:
        return [(name, part) for name in self.members(dataset) for part in range(self.datasets[name].parts)]

    def episode_files(self, dataset: str) -> list[str]:
        return [layout.episodes_file(name, part) for name, part in self._parts(dataset)]

    def episodes(self, dataset: str) -> list[Episode]:
        if isinstance(pool := self.datasets[dataset], Pooled):
            return pool.episodes({name: self.episodes(name) for name in pool.of})
        return stored_episodes(self.workdir / path for path in self.episode_files(dataset))

    def state_manifests(self, dataset: str, source: str) -> list[str]:
        return [layout.states_manifest(name, source, part) for name, part in self._parts(dataset)]

    def states(self, dataset: str, source: str) -> StateTable:
        if isinstance(pool := self.datasets[dataset], Pooled):
            return pool.states({name: self.states(name, source) for name in pool.of})
        return load_states(*((self.workdir / it).parent for it in self.state_manifests(dataset, source)))

    def inputs_of(self, test: str) -> dict[str, list[str]]:
        """The run's files that a test reads, by the names under which its lock pins them."""
        design = self.designs[test]
        inputs = {f"episodes/{it}": self.episode_files(it) for it in (design.dataset, *design.also_reads())}
        if isinstance(self.datasets[design.dataset], Testbed):
            inputs[layout.testbed_file(design.dataset)] = [layout.testbed_file(design.dataset)]
        for source in sorted(design.needs()):
            manifests = self.state_manifests(design.states_dataset, source)
            inputs[f"states/{design.states_dataset}/{source}"] = manifests
        return inputs

    def input_files(self, test: str) -> list[str]:
        models = map(layout.model_file, self.models_of(test))
        return [*(path for paths in self.inputs_of(test).values() for path in paths), *models]

    def check_data(self) -> None:
        if (data := self.config.data) and not data.is_dir():
            raise InputError(f"data {data}: there is no such folder")
        known = {
            name for it in self.config.datasets.values() if isinstance(it, Dataset) for name in it.folders
        }
        present = {it.name for it in data.glob("[!.]*")} if data else set()
        for folder in self.to_fetch() if present and not present & known else ():
            raise InputError(f"data {data}: it has no folder {folder}; without data, that is fetched")
        for name, dataset in self.datasets.items():
            if isinstance(dataset, ArenaDataset):
                dataset.played_templates()
            self.log_paths(name)

    def release(self) -> Path | None:
        """The root whose released results this run is compared with."""
        return self.root if self.config.locks == "release" else None

    def release_lock(self, test: str) -> list[Path]:
        path = lock_folder(self.root, test) / LOCK
        return [path] if self.config.locks == "release" and path.is_file() else []

    def _missing_folders(self, entry: Dataset) -> list[str]:
        data = self.config.data
        return [it for it in entry.folders if not entry.paths and not (data and (data / it).is_dir())]

    def data_folder(self, name: str) -> Path:
        return (self.config.data or self.workdir / "data") / name

    def to_fetch(self) -> dict[str, str]:
        """Each folder to download, with a data set that reads it. Snakemake may delete a rule's output, so
        a folder that the user's data already holds is never among them."""
        read = {name: it for name, it in self.datasets.items() if isinstance(it, Dataset)}
        return {folder: name for name, entry in read.items() for folder in self._missing_folders(entry)}

    def log_paths(self, dataset: str) -> list[Path]:
        entry = self.datasets[dataset]
        if not isinstance(entry, Dataset):
            return []
        if missing := [str(path) for path in entry.paths if not path.exists()]:
            raise InputError(f"data set {dataset}: {', '.join(missing)} does not exist")
        return entry.paths or list(map(self.data_folder, entry.folders))

    def log_files(self, dataset: str) -> list[Path]:
        """What an import reads. A folder that is still to be fetched stands for its files."""
        awaited = set(map(self.data_folder, self.to_fetch()))
        return [
            file for it in self.log_paths(dataset) for file in ([it] if it in awaited else files_under([it]))
        ]

    def recipe_of(self, test: str) -> Recipe:
        datasets = {name: self.datasets[name].recipe() for name in self.datasets_of(test)}
        return Recipe(datasets=datasets, max_tokens=self.config.max_tokens)

    def code_of(self, test: str) -> Code:
        """The code that makes a test's data, fits it, scores it and decides its outcome."""
        design = self.designs[test]
        datasets = [self.datasets[name] for name in self.datasets_of(test)]
        used = {
            "experiments.procedure": True,
            "study.outcome": True,
            "pipeline.backends": self.models_of(test),
            "datasets.collection": any(isinstance(it, ArenaDataset) for it in datasets),
            "datasets.decisions": any(isinstance(it, DecidingSteps) for it in datasets),
            "datasets.deciding_readers": self._reads_prompts(test),
            "states.extraction": design.needs(),
            "states.embedding": design.embedders(),
        }
        roots = {f"graybox.{module}" for module, is_used in used.items() if is_used}
        return running_code(roots | modules_of([design, *datasets]), _REGISTRIES)
