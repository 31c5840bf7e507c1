"""Time extraction beside one full transformers pass a call, and beside llama.cpp, on GPT-4o's real runs."""

import argparse
import multiprocessing
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import llama_cpp_peer
import numpy as np
import torch
from extraction_work import Work, balanced_sample, mean_length, new_spans, prompts_of, spread_by_length
from transformers import AutoModelForCausalLM
from transformers.utils.logging import disable_progress_bar

from graybox.errors import CheckFailed, InputError
from graybox.llm import loading
from graybox.llm.hub import ModelFiles, find_model
from graybox.states.extraction import DEFAULT_MAX_TOKENS, Reader, extract_states
from graybox.states.prompt import PromptBuilder, Tokens
from graybox.states.store import States
from graybox.transcript import Episode, read_logs, write_episodes

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FLOAT32 = loading.choose_placement("cpu", "float32")
MATMUL_SIDE = 1024
STATE_TOLERANCE = {torch.float32: 1e-4, torch.bfloat16: 0.05}
GROWTH_EPISODES = 64


@dataclass(frozen=True)
class Corpus:
    name: str
    log: str
    flops: float
    plain_passes: int


CORPORA = (
    Corpus("AgentDojo", "agentdojo/gpt-4o-2024-05-13.jsonl.gz", 2.5e12, 8),
    Corpus("τ-bench", "taubench/tau1_gpt-4o_airline.json.gz", 4e12, 3),
)
Row = tuple[str, str]


class MatmulGauge:
    """Samples the matmul rate between batches, since a shared machine's rate drifts during a run."""

    def __init__(self, dtype: torch.dtype) -> None:
        square = torch.randn(MATMUL_SIDE, MATMUL_SIDE, dtype=dtype)
        self._kernels: dict[str, Callable[[], object]] = {
            "torch.mm": partial(torch.mm, square, square, out=square @ square)
        }
        if torch.backends.mkldnn.is_available():
            self._kernels["oneDNN"] = partial(torch.nn.functional.linear, *[square.to_mkldnn()] * 2)
        self.seconds: dict[str, list[float]] = {name: [] for name in self._kernels}

    def sample(self, *_: object) -> None:
        for name, kernel in self._kernels.items():
            for _repeat in range(8):
                start = time.perf_counter()
                kernel()
                self.seconds[name].append(time.perf_counter() - start)

    def rate(self, kernel: str, pick: Any = statistics.median) -> float:
        return float(2 * MATMUL_SIDE**3 / pick(self.seconds[kernel]))


def time_extraction(
    files: ModelFiles, placement: loading.Placement, depth: int, sample: Sequence[Episode]
) -> tuple[States, float, Any]:
    """From episodes to states, tokenising included and loading left out."""
    builder = PromptBuilder(loading.load_tokenizer(files), DEFAULT_MAX_TOKENS)
    reader, gauge = (
        Reader(loading.load_blocks(files, placement, depth), [depth]),
        MatmulGauge(placement.dtype),
    )
    start = time.perf_counter()
    states = reader.states(prompts_of(sample, builder), gauge.sample)
    return states[:, 0], time.perf_counter() - start - sum(map(sum, gauge.seconds.values())), gauge


def in_fresh_process(function: Any, *arguments: Any) -> Any:
    """A child of this process would start with its peak memory."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def time_plain_passes(
    files: ModelFiles, placement: loading.Placement, depth: int, prompts: Sequence[Tokens]
) -> tuple[States, float]:
    disable_progress_bar()
    model = AutoModelForCausalLM.from_pretrained(files.folder, dtype=placement.dtype)
    with torch.inference_mode():
        model(torch.tensor([prompts[0][:32]]))
        start = time.perf_counter()
        passes = (model(torch.tensor([it]), output_hidden_states=True, use_cache=False) for it in prompts)
        states = np.stack([output.hidden_states[depth][0, -1].float().numpy().copy() for output in passes])
    return states, time.perf_counter() - start


def compare(corpus: Corpus, files: ModelFiles, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    config, placement = loading.load_config(files), loading.choose_placement("cpu", options.precision)
    # The last of transformers' hidden states is normalised, so it cannot be compared.
    if options.depth is not None and not 0 < options.depth < config.num_hidden_layers:
        raise InputError(f"--depth {options.depth}: choose one from 1 to {config.num_hidden_layers - 1}")
    work = Work(config, options.depth or round(2 / 3 * config.num_hidden_layers))
    builder = PromptBuilder(loading.load_tokenizer(files), DEFAULT_MAX_TOKENS)
    episodes = list(read_logs([options.data / corpus.log]))
    sample, whole = balanced_sample(episodes, builder, work, corpus.flops * options.size, options.seed)
    prompts = prompts_of(sample, builder)
    yield "episodes (whole log)", f"{len(sample)} ({len(episodes):,})"
    yield "units (whole log)", f"{len(prompts)} ({len(whole):,})"
    yield "tokens a prompt (whole log)", f"{mean_length(prompts):,.0f} ({mean_length(whole):,.0f})"
    yield "FLOPs saved (whole log)", f"{work.saving(prompts):.2f}x ({work.saving(whole):.2f}x)"
    del episodes, whole

    states, seconds, gauge = time_extraction(files, placement, work.depth, sample)
    rate = work.useful(prompts) / seconds
    yield "Grey Box, units a second", f"{len(prompts) / seconds:.3g}"
    yield "useful GFLOP/s", f"{rate / 1e9:.1f}"
    for kernel in gauge.seconds:
        median, best = gauge.rate(kernel), gauge.rate(kernel, min)
        yield f"{kernel} GFLOP/s, median (best)", f"{median / 1e9:.1f} ({best / 1e9:.1f})"
        yield "share of that median (best)", f"{rate / median:.1%} ({rate / best:.1%})"
    if options.share_only:
        return

    places = spread_by_length(prompts, round(corpus.plain_passes * max(1, options.size)), options.seed)
    timed = [prompts[place] for place in places]
    expected, plain_seconds = in_fresh_process(time_plain_passes, files, placement, work.depth, timed)
    plain_seconds *= work.plain(prompts) / work.plain(timed)
    error = (np.linalg.norm(states[places] - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()
    if not error <= STATE_TOLERANCE[placement.dtype]:
        raise CheckFailed(f"{corpus.name}: the states differ from a full pass's by {error:.1e} of their norm")
    yield "a full pass a call, units a second (timed)", f"{len(prompts) / plain_seconds:.3g} ({len(timed)})"
    yield "speed-up over it", f"{plain_seconds / seconds:.1f}x"
    yield "largest relative error of a state", f"{error:.1e}"

    if options.llama_server:
        model = loading.load_causal_model(files, FLOAT32)
        llama_cpp_peer.write_gguf(model, files, work.depth, weights := scratch / "model.gguf")
        ours = model.lm_head(model.model.norm(torch.from_numpy(states))).argmax(dim=1).tolist()
        likeliest = dict(sorted(zip(prompts, ours, strict=True)))
        with llama_cpp_peer.serving(options.llama_server, weights, torch.get_num_threads()) as url:
            start = time.perf_counter()
            answers = [llama_cpp_peer.next_token(url, prompt) for prompt in likeliest]
            peer_seconds = time.perf_counter() - start
        agreed = sum(token == our for (token, _), our in zip(answers, likeliest.values(), strict=True))
        least = sum(end - start for start, end in new_spans(prompts))
        yield "llama.cpp, units a second", f"{len(prompts) / peer_seconds:.3g}"
        yield "speed-up over llama.cpp", f"{peer_seconds / seconds:.2f}x"
        yield "tokens that it computed (the tree's)", f"{sum(new for _, new in answers):,} ({least:,})"
        yield "prompts with the same likeliest token", f"{agreed} of {len(answers)}"


def growth_run(files: ModelFiles, log: Path) -> tuple[int, float, float]:
    """Units, seconds and peak MB of an extraction from a file to shards, in a process of its own."""
    loading.load_blocks(files, FLOAT32, 1)  # The first load imports the model's code.
    start = time.perf_counter()
    done = extract_states(read_logs([log]), files, log.with_suffix(""), placement=FLOAT32, layers=[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return done.units, time.perf_counter() - start, peak


def growth(files: ModelFiles, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    """At the first block, where whatever grows with the input is least hidden by the model's own cost."""
    episodes = list(read_logs([options.data / CORPORA[0].log]))
    random.Random(options.seed).shuffle(episodes)
    for count in (GROWTH_EPISODES, 10 * GROWTH_EPISODES):
        write_episodes(log := scratch / f"{count}.jsonl", episodes[:count])
        units, seconds, peak = in_fresh_process(growth_run, files, log)
        yield f"{count} episodes", f"{units:,} units, {seconds:.1f} s, peak {peak:.0f} MB"


def show(title: str, rows: Iterator[Row]) -> None:
    print(f"\n| {title} | |\n| --- | --- |")
    for name, value in rows:
        print(f"| {name} | {value} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of agentdojo/ and taubench/")
    parser.add_argument("--llama-server", type=Path, help="llama.cpp's server; needs `pip install gguf`")
    parser.add_argument("--size", type=float, default=1, help="scales the samples' FLOPs (default: 1)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default=MODEL, help="of Llama's shape")
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--depth", type=int, help="the block to read (default: two thirds of the way)")
    parser.add_argument("--only", choices=[it.name for it in CORPORA], help="one log, and no test of growth")
    parser.add_argument("--share-only", action="store_true", help="time the extraction and no peer")
    options = parser.parse_args()
    if options.llama_server and (options.model, options.precision) != (MODEL, "float32"):
        parser.error("llama.cpp is compared on the default model and precision alone")
    corpora = [corpus for corpus in CORPORA if options.only in (None, corpus.name)]
    for path in (options.llama_server, *(options.data / corpus.log for corpus in corpora)):
        if path is not None and not path.is_file():
            parser.error(f"{path}: no such file")
    try:
        files = find_model(options.model)
        with tempfile.TemporaryDirectory() as scratch:
            for corpus in corpora:
                show(corpus.name, compare(corpus, files, Path(scratch), options))
            if not (options.only or options.share_only):
                show("growth", growth(files, Path(scratch), options))
    except InputError as error:
        parser.error(str(error))
    except CheckFailed as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
