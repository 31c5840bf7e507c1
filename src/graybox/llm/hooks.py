"""Read the residual stream after chosen blocks, and stop the pass once it has been read."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from graybox.llm._uploads import Index
from graybox.llm.loading import blocks_of, input_device

# Parts of a block that treat each token alone, and that feed no key or value.
_TOKENWISE = ("q_proj", "o_proj", "mlp", "shared_mlp")
# Not cuDNN, which recent GPUs would prefer: it builds a plan for each new length, and ours seldom repeat.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class _EarlyExit(Exception):
    pass


@torch.inference_mode()
def forward_with_states(
    model: Any, layers: Sequence[int], rows: torch.Tensor, *, logits: bool, **inputs: Any
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """Run one sequence; give float32 states (row, layer, width) at `rows`, and their logits if asked.

    Hooks see each block's own output, whereas the last entry of `hidden_states` is normalised. Both results
    stay on the model's device, so that the next pass can be queued while this one runs.
    """
    states: dict[int, torch.Tensor] = {}
    index, device = Index(rows.cpu().numpy()), input_device(model)

    def record(layer: int, _block: Any, _inputs: Any, output: Any) -> None:
        hidden = output[0] if isinstance(output, tuple | list) else output
        states[layer] = hidden[0, index.beside(hidden)].float().to(device)
        if not logits and layer == max(layers):
            raise _EarlyExit

    blocks = blocks_of(model)
    hooks = [blocks[layer - 1].register_forward_hook(partial(record, layer)) for layer in layers]
    if len(rows) < inputs["input_ids"].shape[1]:
        last = blocks[-1 if logits else max(layers) - 1]
        for name, part in last.named_modules():
            if name.removeprefix("self_attn.") in _TOKENWISE:
                hooks += _run_only_at(part, index, inputs["input_ids"].shape[1])
    scores = None
    try:
        if logits:
            # accelerate would move a tensor to the first GPU, and the last block may be on another.
            inputs["logits_to_keep"] = rows.tolist()
        mixed = model.get_input_embeddings().weight.dtype == torch.bfloat16
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed), sdpa_kernel(ATTENTION_KERNELS):
            scores = model(**{"use_cache": False, **inputs}).logits[0]
    except _EarlyExit:
        pass
    finally:
        for hook in hooks:
            hook.remove()
    if not layers:
        return torch.empty((len(rows), 0, model.get_input_embeddings().weight.shape[1])), scores
    return torch.stack([states[layer] for layer in layers], dim=1), scores


def _run_only_at(part: torch.nn.Module, rows: Index, length: int) -> list[Any]:
    """Nothing reads the last block's output at other rows, so they are left at zero."""
    narrowed = False

    def narrow(_part: Any, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        nonlocal narrowed
        narrowed = len(inputs) == 1 and inputs[0].shape[:-1] == (1, length)
        return (inputs[0][:, rows.beside(inputs[0])],) if narrowed else inputs

    def widen(_part: Any, _inputs: Any, output: Any) -> Any:
        if not narrowed:
            return output
        few = output[0] if isinstance(output, tuple) else output
        whole = few.new_zeros((1, length, few.shape[-1]))
        whole[:, rows.beside(few)] = few
        return (whole, *output[1:]) if isinstance(output, tuple) else whole

    return [part.register_forward_pre_hook(narrow), part.register_forward_hook(widen)]


def plain_states(model: Any, layers: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
    """The last token's states (layer, width) from one uncached pass."""
    ids = torch.tensor([tokens], device=input_device(model))
    last = torch.tensor([len(tokens) - 1])
    return forward_with_states(model, layers, last, logits=False, input_ids=ids)[0][0].cpu()
