"""The code that a GPU runs, on the CPU. Only `make gpu-test` on a card tests CUDA's own kernels."""

import importlib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_models import NEED_PLAIN_PASSES, SHARE_A_CACHE, branching_sequences, full_pass_states, tiny_model
from torch.nn.attention.bias import CausalBias, causal_upper_left
from torch.overrides import TorchFunctionMode

from graybox.llm import _attention_groups, _uploads, loading, prefix_tree, tree_attention
from graybox.llm.hooks import plain_states
from graybox.llm.prefix_tree import ROOT, PrefixTree
from graybox.states.extraction import Reader

STEM = tuple(range(200)) * 2
# Long runs from the root and from a cached stem, and short ones that share a mask.
PROMPTS = [STEM, (*STEM[:40], *STEM[:150]), *(STEM[:350] + tail for tail in branching_sequences(8, 30))]


@pytest.fixture(autouse=True)
def gpu_plan(monkeypatch):
    cuda = _attention_groups.tuning_for(torch.device("cuda"))
    monkeypatch.setattr(prefix_tree, "tuning_for", lambda _: cuda)
    monkeypatch.setattr(tree_attention, "_cpu_attention", None)


@pytest.fixture
def gpu_check(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("gpu_check")


class Calls(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.seen.append((function.__name__, args, kwargs or {}, torch.backends.cuda.cudnn_sdp_enabled()))
        return function(*args, **(kwargs or {}))


def calls_of_one_pass(model, depth):
    tree = PrefixTree(model, range(1, depth + 1))
    with Calls() as calls:
        tree.compute([tree.grow(ROOT, prompt) for prompt in PROMPTS])
    return calls.seen


@pytest.mark.parametrize("kind", SHARE_A_CACHE)
def test_one_packed_pass_gives_the_states_of_full_passes(kind):
    model = tiny_model(kind)
    expected = full_pass_states(model, PROMPTS, [2, 3])
    loading.fuse_norms(model)
    reader, passes = Reader(model, [2, 3]), []
    model.get_input_embeddings().register_forward_hook(lambda *_: passes.append(1))
    np.testing.assert_allclose(reader.states(PROMPTS), expected, rtol=1e-3, atol=1e-3)
    assert len(passes) == 1


def test_every_attention_call_has_a_form_that_a_fused_cuda_kernel_takes():
    model = tiny_model("qwen3").bfloat16()
    loading.keep_residual_in_float32(model)
    calls = [it for it in calls_of_one_pass(model, 2) if it[0] == "scaled_dot_product_attention"]
    masks = [options["attn_mask"] for _, _, options, _ in calls]
    assert {type(mask) for mask in masks} == {CausalBias, torch.Tensor}
    for (_, inputs, _, may_use_cudnn), mask in zip(calls, masks, strict=True):
        assert not may_use_cudnn
        assert {(it.ndim, it.shape[:2], it.stride(-1), it.dtype) for it in inputs} == {
            (4, inputs[0].shape[:2], 1, torch.bfloat16)
        }
        assert all(it.storage_offset() % 8 == 0 for it in inputs)
        if not isinstance(mask, CausalBias):
            assert (mask.dtype, mask.stride(0) % 8, mask.stride(1)) == (torch.bfloat16, 0, 1)


def test_more_blocks_add_no_traffic_between_host_and_device(monkeypatch):
    sent, upload = [], _uploads.upload
    for module in (_uploads, _attention_groups, prefix_tree):
        monkeypatch.setattr(module, "upload", lambda *given: sent.append(1) or upload(*given))

    def traffic(depth):
        sent.clear()
        names = [name for name, *_ in calls_of_one_pass(tiny_model("qwen3"), depth)]
        return len(sent), sum(name in ("cpu", "item", "tolist", "numpy", "__bool__") for name in names)

    assert traffic(2) == traffic(4) > (0, 0)


def test_a_pass_reads_nothing_back_and_keeps_its_cache_and_results_on_the_device(monkeypatch):
    # The meta device holds no values, so any read from it raises. It has no autocast either.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    tree = PrefixTree(tiny_model("qwen3").to("meta"), [2, 4], logits=True)
    tips = np.array([tree.grow(ROOT, prompt)[-1] for prompt in PROMPTS])
    _, read = tree._run_pass(tree._runs, tips)
    assert all(it.is_meta for it in (read.states, read.logits, *tree.pool._tensors.values()))


@pytest.mark.parametrize("kind", [*SHARE_A_CACHE, *NEED_PLAIN_PASSES])
def test_norms_are_fused_only_where_that_keeps_the_states(kind):
    model = tiny_model(kind)
    for weight in (it for it in model.parameters() if it.ndim == 1):
        weight.data += torch.rand_like(weight)
    expected = plain_states(model, [3], STEM[:20])
    loading.fuse_norms(model)
    with Calls() as calls:
        torch.testing.assert_close(plain_states(model, [3], STEM[:20]), expected, rtol=1e-4, atol=1e-4)
    is_fused = any(name == "rms_norm" for name, *_ in calls.seen)
    assert is_fused == (kind not in ("gpt2", "bloom", "gemma2", "gemma3_text", "qwen3_5_text"))


def test_the_gpu_command_passes_on_the_cpu_and_judges_no_speed(gpu_check, capsys):
    assert gpu_check.main(["--cpu"]) == 0
    said = capsys.readouterr().out
    assert (said.count("holds"), said.count("not judged")) == (3, 3) and "not a GPU" in said


def test_the_gpu_command_fails_on_a_kernel_that_aligns_its_causal_order_wrongly(gpu_check, monkeypatch):
    monkeypatch.setattr(_attention_groups, "causal_lower_right", causal_upper_left)
    rows = list(gpu_check.parity(gpu_check.SMALL, torch.device("cpu")))
    assert [row.holds for row in rows] == [False, False]
    slow = gpu_check.Row("a live check", "30 ms", "under 20 ms", holds=False, is_speed=True)
    assert [gpu_check.report(it, judge_speed=True) for it in ([slow], [slow, *rows])] == [3, 1]


def test_the_gpu_command_without_a_gpu_says_so_and_fails(gpu_check, monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="2"):
        gpu_check.main([])
    assert "sees no CUDA GPU, so nothing was tested" in capsys.readouterr().err
