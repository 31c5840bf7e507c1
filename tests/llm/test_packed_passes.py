import numpy as np
import pytest
import torch
from tiny_models import SHARE_A_CACHE, branching_sequences, full_pass_states, tiny_model

from graybox.errors import InputError
from graybox.llm.loading import blocks_of
from graybox.llm.prefix_tree import ROOT, PrefixTree
from graybox.states.extraction import Reader

STEM = tuple(range(200)) * 3
# Longer than a pass and than a sliding window, with branches both early and late.
LONG = [STEM, (*STEM[:40], 1, 2), *(STEM[:550] + tail for tail in branching_sequences(8, 30))]


def assert_equal_to_full_passes(states, model, sequences, layers):
    np.testing.assert_allclose(states, full_pass_states(model, sequences, layers), rtol=1e-3, atol=1e-3)


def tokens_seen_by(module):
    seen = []
    module.register_forward_hook(
        lambda _module, inputs, _output: seen.append(inputs[0].shape[1]), prepend=True
    )
    return seen


@pytest.mark.parametrize("kind", SHARE_A_CACHE)
def test_long_shared_stems_give_the_states_of_full_passes(kind):
    model = tiny_model(kind)
    assert_equal_to_full_passes(Reader(model, [2, 3]).states(LONG), model, LONG, [2, 3])


def test_branches_fill_passes_to_the_budget_and_the_last_block_works_on_tips_alone():
    model = tiny_model("llama")
    tree = PrefixTree(model, [2])
    tree.pass_tokens = 25
    passes, last_mlp = tokens_seen_by(model.get_input_embeddings()), tokens_seen_by(blocks_of(model)[1].mlp)
    tree.compute([tree.grow(ROOT, [first] * 10) for first in range(6)])
    assert (passes, last_mlp) == ([25, 25, 10], [2, 3, 1])


@pytest.mark.parametrize("kind", ["llama", "mixtral", "gpt2"])
def test_logits_need_no_layers(kind):
    model = tiny_model(kind)
    tree = PrefixTree(model, (), logits=True)
    tips = tree.compute([tree.grow(ROOT, tokens) for tokens in LONG[:3]])
    with torch.inference_mode():
        expected = [model(torch.tensor([tokens])).logits[0, -1] for tokens in LONG[:3]]
    assert tips.states.shape == (3, 0, 32)
    torch.testing.assert_close(tips.logits, torch.stack(expected), rtol=1e-3, atol=1e-3)


def fail_beyond(model, tokens, failure):
    """Midway through a pass, when the first block has already written to the cache."""
    return blocks_of(model)[1].register_forward_pre_hook(
        lambda _block, inputs: failure() if inputs[0].shape[1] > tokens else None
    )


def exhaust_the_cpu():
    torch.empty(2**60, dtype=torch.uint8)


def exhaust_a_gpu():
    raise torch.OutOfMemoryError("CUDA out of memory")


@pytest.mark.parametrize("failure", [exhaust_the_cpu, exhaust_a_gpu])
def test_passes_shrink_when_memory_runs_out_and_give_the_same_states(failure, caplog):
    model = tiny_model("llama")
    reader = Reader(model, [3])
    with fail_beyond(model, 100, failure):
        states = reader.states(LONG)
    assert reader.tree.pass_tokens == 64 and "going on with 64" in caplog.text
    assert_equal_to_full_passes(states, model, LONG, [3])


@pytest.mark.parametrize(
    ("failure", "error", "cause"),
    [(exhaust_a_gpu, InputError, "even with one token"), (lambda: torch.empty(-1), RuntimeError, "negative")],
)
def test_a_failure_that_smaller_passes_cannot_mend_is_raised_and_leaves_nothing_behind(failure, error, cause):
    model = tiny_model("llama")
    reader = Reader(model, [3])
    budget = reader.tree.pass_tokens
    with fail_beyond(model, 0, failure), pytest.raises(error, match=cause):
        reader.states(LONG)
    assert_equal_to_full_passes(reader.states([STEM[:9]]), model, [STEM[:9]], [3])
    assert (reader.tree.tokens_computed, reader.tree.pass_tokens) == (9, budget)
