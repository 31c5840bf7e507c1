"""Load a causal model on the best device at hand, and find its blocks."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging as transformers_logging

from graybox.errors import InputError
from graybox.llm.hub import ModelFiles

Precision = Literal["auto", "float32", "bfloat16"]
DEPTHS = (0.50, 0.62, 0.72, 0.82, 0.90)


@dataclass(frozen=True)
class Placement:
    device: torch.device
    dtype: torch.dtype

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")


def choose_placement(device: str = "auto", precision: Precision = "auto") -> Placement:
    """CUDA, else MPS, else the CPU; bf16 only where the hardware has it, since emulating it is slow."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        device = next(kind for kind, present in available.items() if present)
    kind = device.partition(":")[0]
    if not available.get(kind):
        present = ", ".join(kind for kind, found in available.items() if found)
        raise InputError(f"device {device}: this machine has none; it has {present}")
    if precision == "auto":
        precision = "bfloat16" if _has_bfloat16(kind) else "float32"
    return Placement(torch.device(device), getattr(torch, precision))


def _has_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return kind == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def load_config(files: ModelFiles) -> Any:
    try:
        return AutoConfig.from_pretrained(files.folder).get_text_config()
    except (OSError, ValueError) as error:
        raise InputError(f"model {files.name}: cannot read its config.json ({error})") from None


def load_tokenizer(files: ModelFiles) -> Any:
    transformers_logging.set_verbosity_error()
    try:
        return AutoTokenizer.from_pretrained(files.folder)
    except (OSError, ValueError) as error:
        raise InputError(f"model {files.name}: cannot load its tokenizer ({error})") from None


def load_causal_model(files: ModelFiles, placement: Placement) -> Any:
    transformers_logging.disable_progress_bar()
    try:
        model: Any = AutoModelForCausalLM.from_pretrained(files.folder, dtype=placement.dtype)
    except (OSError, ValueError) as error:
        raise InputError(f"model {files.name}: cannot load it as a causal model ({error})") from None
    if placement.dtype == torch.bfloat16:
        keep_residual_in_float32(model)
    return model.to(placement.device).eval()


def keep_residual_in_float32(model: Any) -> None:
    """Leave bf16 to the matrix products. Summing the residual stream in it triples the states' error."""
    model.get_input_embeddings().register_forward_hook(lambda _module, _inputs, output: output.float())
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data = parameter.data.float()


def context_limit(config: Any) -> int | None:
    return getattr(config, "max_position_embeddings", None)


def default_layers(config: Any) -> tuple[int, ...]:
    """The blocks at the method's five depths, counted from 1."""
    return tuple(sorted({max(1, round(depth * config.num_hidden_layers)) for depth in DEPTHS}))


def blocks_of(model: Any) -> torch.nn.ModuleList:
    count = model.config.get_text_config().num_hidden_layers
    for root in (model.get_decoder(), model):
        for module in root.modules():
            if isinstance(module, torch.nn.ModuleList) and len(module) == count:
                return module
    raise InputError(f"cannot find the {count} blocks of {type(model).__name__}")
