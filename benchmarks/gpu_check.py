"""Check the GPU path against plain transformers passes, and time it, on random weights of Qwen3-8B's shape.

It downloads nothing, and needs a card with bf16 and 24 GB. The exit status is 0 if all holds, 1 if states
differ, 2 if it cannot run here, and 3 if only a target for speed is missed. Tokenising is not timed.
"""

import argparse
import copy
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from extraction_work import Work, mean_length
from torch.nn.attention import sdpa_kernel
from transformers import AutoModelForCausalLM, Qwen3Config

from graybox.llm import loading
from graybox.llm._attention_groups import tuning_for
from graybox.llm.hooks import ATTENTION_KERNELS
from graybox.llm.prefix_tree import ROOT, PrefixTree
from graybox.states.extraction import SHARD_UNITS, Reader
from graybox.states.prompt import Tokens

LEAST_SPEED_UP, LEAST_SHARE, MOST_MILLISECONDS = 8, 0.6, 20
FLOAT32_TOLERANCE = 1e-4
# In bf16 the tree may be this many times as far from float32 as a plain pass is.
BFLOAT16_SLACK = 2
# Two bf16 passes through all the blocks, as in `supports_prefix_tree`.
DEEP_TOLERANCE = 0.1
VOCABULARY = 256


@dataclass(frozen=True)
class Size:
    shape: dict[str, int]
    tasks: int
    matmul_side: int


QWEN3_8B = Size(
    {"num_hidden_layers": 36, "hidden_size": 4096, "intermediate_size": 12288, "vocab_size": 151_936}
    | {"num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128},
    tasks=28,
    matmul_side=8192,
)
SMALL = Size(
    {"num_hidden_layers": 3, "hidden_size": 32, "intermediate_size": 96, "vocab_size": VOCABULARY}
    | {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8},
    tasks=1,
    matmul_side=256,
)


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    bound: str = ""
    holds: bool | None = None
    is_speed: bool = False


def agent_prompts(tasks: int) -> list[Tokens]:
    """Random tokens that branch as AgentDojo's prompts do: 680 a prompt, of which a fifth are new.

    A task has three episodes of six calls, which part after the third. Each prompt ends with a question.
    """
    draw = random.Random(0)

    def text(length: float) -> Tokens:
        return tuple(draw.choices(range(VOCABULARY), k=1 + int(length)))

    opening, question, prompts = text(110), text(40), []
    for _ in range(tasks):
        common = [text(draw.expovariate(1 / 150)) for _ in range(3)]
        for _ in range(3):
            steps = common + [text(draw.expovariate(1 / 150)) for _ in range(3)]
            prompts += [sum(steps[:call], opening) + question for call in range(1, 7)]
    return prompts


def random_model(device: torch.device, dtype: torch.dtype, **settings: Any) -> Any:
    torch.manual_seed(0)
    with device:
        return AutoModelForCausalLM.from_config(Qwen3Config(**settings), dtype=dtype).eval()


def as_on_a_gpu(model: Any) -> Any:
    """What `load_causal_model` does to a model there."""
    if model.dtype == torch.bfloat16:
        loading.keep_residual_in_float32(model)
    loading.fuse_norms(model)
    return model


def with_gpu_plan(tree: PrefixTree | None) -> PrefixTree:
    if tree is None:
        raise SystemExit("the prefix tree failed its own trial on this model, so its states are wrong here")
    tree.tuning = tuning_for(torch.device("cuda"))
    tree.clear()
    return tree


@torch.inference_mode()
def full_passes(model: Any, layer: int, prompts: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
    """The last token's state and logits. With cuDNN's attention, each new length would slow this down."""
    states, logits = [], []
    with sdpa_kernel(ATTENTION_KERNELS):
        for prompt in prompts:
            ids = torch.tensor([prompt], device=model.device)
            output = model(ids, output_hidden_states=True, use_cache=False)
            states.append(output.hidden_states[layer][0, -1].float().cpu().clone())
            logits.append(output.logits[0, -1, :VOCABULARY].float().cpu().clone())
    return torch.stack(states), torch.stack(logits)


def packed_passes(model: Any, layer: int, prompts: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
    """As `full_passes`. The last tokens come in a pass of their own, as when an agent writes."""
    tree = with_gpu_plan(PrefixTree(model, [layer], logits=True))
    branches = [tree.grow(ROOT, prompt[:-1]) for prompt in prompts]
    tree.compute(branches)
    tips = tree.compute([tree.grow(it, prompt[-1:]) for it, prompt in zip(branches, prompts, strict=True)])
    assert tips.logits is not None
    return tips.states[:, 0], tips.logits.float().cpu()


def largest_error(found: Sequence[torch.Tensor], expected: Sequence[torch.Tensor]) -> float:
    errors = [(a - b).norm(dim=1) / b.norm(dim=1) for a, b in zip(found, expected, strict=True)]
    return float(torch.cat(errors).max())


def parity(size: Size, device: torch.device) -> Iterator[Row]:
    """On three blocks, one with a window. Short prompts are there since one wrong key shows most in them."""
    kinds = ["full_attention", "sliding_attention", "full_attention"]
    changes = {"num_hidden_layers": 3, "vocab_size": VOCABULARY, "layer_types": kinds}
    model = random_model(
        device, torch.float32, **size.shape | changes, use_sliding_window=True, sliding_window=200
    )
    prompts = agent_prompts(1)[2:12]
    prompts += [prompts[0][:length] + prompts[0][-5:] for length in (1, 4, 9, 150)]
    rounded = copy.deepcopy(model).bfloat16()
    # Rotary frequencies stay in float32 in a model that is loaded in bf16.
    rounded.model.rotary_emb = model.model.rotary_emb
    exact = full_passes(model, 2, prompts)
    tolerance = BFLOAT16_SLACK * largest_error(full_passes(rounded, 2, prompts), exact)
    for name, tried, bound in (("float32", model, FLOAT32_TOLERANCE), ("bf16", rounded, tolerance)):
        error = largest_error(packed_passes(as_on_a_gpu(tried), 2, prompts), exact)
        yield Row(
            f"error of states and logits, {name}", f"{error:.1e}", f"at most {bound:.1e}", error <= bound
        )


def timed(device: torch.device, work: Callable[[], Any]) -> tuple[Any, float]:
    wait = partial(torch.get_device_module(device).synchronize, device)
    wait()
    start = time.perf_counter()
    result = work()
    wait()
    return result, time.perf_counter() - start


def matmul_rate(side: int, device: torch.device) -> float:
    square = torch.randn(side, side, device=device, dtype=torch.bfloat16)
    seconds = [timed(device, lambda: square @ square.T)[1] for _ in range(50)]
    return 2 * side**3 / statistics.median(seconds)


def speed(size: Size, device: torch.device) -> Iterator[Row]:
    model = random_model(device, torch.bfloat16, **size.shape)
    work = Work(model.config, round(2 / 3 * model.config.num_hidden_layers))
    prompts = agent_prompts(size.tasks)
    yield Row("prompts (mean tokens)", f"{len(prompts)} ({mean_length(prompts):.0f})")
    yield Row(
        f"FLOPs saved by the tree and by stopping at block {work.depth}", f"{work.saving(prompts):.1f}x"
    )
    full_passes(model, work.depth, prompts[:3])
    (expected, _), plain_seconds = timed(device, lambda: full_passes(model, work.depth, prompts))
    yield Row("a full pass a call, mean", f"{1000 * plain_seconds / len(prompts):.1f} ms")

    reader = Reader(as_on_a_gpu(model), [work.depth])
    tree = with_gpu_plan(reader.tree)
    shards = [prompts[start : start + SHARD_UNITS] for start in range(0, len(prompts), SHARD_UNITS)]
    reader.states(shards[0])
    tree.clear()
    states, seconds = timed(device, lambda: [torch.from_numpy(reader.states(it)[:, 0]) for it in shards])
    tree.clear()
    episodes = prompts[: len(shards[0])]
    checks = [timed(device, partial(reader.states, [prompt])) for prompt in episodes]
    live = torch.cat([torch.from_numpy(state[:, 0]) for state, _ in checks])
    error = largest_error([torch.cat(states), live], [expected, expected[: len(live)]])
    yield Row(
        "error of the timed states", f"{error:.1e}", f"at most {DEEP_TOLERANCE}", error <= DEEP_TOLERANCE
    )

    rate, peak = work.useful(prompts) / seconds, matmul_rate(size.matmul_side, device)
    yield Row("useful GFLOP/s (a bf16 matmul's)", f"{rate / 1e9:,.1f} ({peak / 1e9:,.1f})")
    gain, share = plain_seconds / seconds, rate / peak
    median = 1000 * statistics.median(seconds for _, seconds in checks)
    target = partial(Row, is_speed=True)
    yield target(
        "speed-up over a full pass a call", f"{gain:.1f}x", f"{LEAST_SPEED_UP}x", gain >= LEAST_SPEED_UP
    )
    yield target("share of the matmul rate", f"{share:.0%}", f"{LEAST_SHARE:.0%}", share >= LEAST_SHARE)
    yield target(
        "a live check, median",
        f"{median:.1f} ms",
        f"under {MOST_MILLISECONDS} ms",
        median < MOST_MILLISECONDS,
    )


def report(rows: Iterator[Row], *, judge_speed: bool) -> int:
    """Print each row as it comes, and give the exit status."""
    print("| what | measured | bound | |\n| --- | --- | --- | --- |")
    missed = []
    for row in rows:
        holds = row.holds if judge_speed or not row.is_speed else None
        verdict = {True: "holds", False: "MISSED", None: "not judged" if row.bound else ""}[holds]
        print(f"| {row.what} | {row.measured} | {row.bound} | {verdict} |", flush=True)
        missed += [row] * (holds is False)
    return min((3 if row.is_speed else 1 for row in missed), default=0)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a tiny shape, whose speed is not judged")
    parser.add_argument("--cpu", action="store_true", help="the GPU's code on the CPU; implies --small")
    options = parser.parse_args(arguments)
    if not options.cpu and not torch.cuda.is_available():
        parser.error(f"torch {torch.__version__} sees no CUDA GPU, so nothing was tested; --cpu needs none")
    if not options.cpu and not torch.cuda.is_bf16_supported(including_emulation=False):
        parser.error(f"{torch.cuda.get_device_name()} has no bf16, so nothing was tested")
    device = torch.device("cpu" if options.cpu else "cuda")
    size = SMALL if options.small or options.cpu else QWEN3_8B
    print(f"{'CPU, not a GPU' if options.cpu else torch.cuda.get_device_name()}; torch {torch.__version__}\n")
    try:
        rows = (row for part in (parity, speed) for row in part(size, device))
        return report(rows, judge_speed=size is QWEN3_8B)
    except torch.OutOfMemoryError:
        parser.error("the GPU ran out of memory: Qwen3-8B's shape needs 24 GB; --small checks parity alone")


if __name__ == "__main__":
    sys.exit(main())
