"""Read the residual stream after chosen blocks, and stop the pass once it has been read."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from graybox.llm.loading import blocks_of


class _EarlyExit(Exception):
    pass


@torch.inference_mode()
def tapped_forward(
    model: Any, layers: Sequence[int], rows: torch.Tensor, *, logits: bool, **inputs: Any
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """Run one sequence; give float32 states (row, layer, width) at `rows`, and their logits if asked.

    Hooks see each block's own output, whereas the last entry of `hidden_states` is normalised.
    """
    states: dict[int, torch.Tensor] = {}

    def tap(layer: int, _block: Any, _inputs: Any, output: Any) -> None:
        hidden = output[0] if isinstance(output, tuple | list) else output
        states[layer] = hidden[0, rows].float().cpu()
        if not logits and layer == max(layers):
            raise _EarlyExit

    blocks = blocks_of(model)
    hooks = [blocks[layer - 1].register_forward_hook(partial(tap, layer)) for layer in layers]
    scores = None
    try:
        if logits:
            inputs["logits_to_keep"] = rows
        mixed = model.get_input_embeddings().weight.dtype == torch.bfloat16
        with torch.autocast(model.device.type, torch.bfloat16, enabled=mixed):
            scores = model(use_cache=False, **inputs).logits[0]
    except _EarlyExit:
        pass
    finally:
        for hook in hooks:
            hook.remove()
    return torch.stack([states[layer] for layer in layers], dim=1), scores


def plain_states(model: Any, layers: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
    """The last token's states (layer, width) from one uncached pass."""
    ids = torch.tensor([tokens], device=model.device)
    last = torch.tensor([len(tokens) - 1], device=model.device)
    return tapped_forward(model, layers, last, logits=False, input_ids=ids)[0][0]
