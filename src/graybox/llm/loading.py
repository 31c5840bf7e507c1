"""Load a causal model on the best device at hand, and find its blocks."""

import inspect
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import torch
from accelerate.utils import get_max_memory
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging as transformers_logging

from graybox.errors import InputError
from graybox.llm.hub import ModelFiles

Precision = Literal["auto", "float32", "bfloat16"]
DEPTHS = (0.50, 0.62, 0.72, 0.82, 0.90)
# The rest of a device's free memory is left to the cache and the passes.
_WEIGHT_SHARE = 0.8
_SAMPLE_TEXT = "pay the water bill"
_NAMED = 3


@dataclass(frozen=True)
class Placement:
    """`max_memory` caps the bytes of weights on each GPU, by number, and on "cpu". The rest go to disk."""

    device: torch.device
    dtype: torch.dtype
    max_memory: Mapping[int | str, int] | None = None

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")


def choose_placement(device: str = "auto", precision: Precision = "auto") -> Placement:
    """CUDA, else MPS, else the CPU; bf16 only where the hardware has it, since emulating it is slow."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        device = next(kind for kind, present in available.items() if present)
    kind, colon, number = device.partition(":")
    if not available.get(kind):
        present = ", ".join(kind for kind, found in available.items() if found)
        raise InputError(f"device {device}: this machine has none; it has {present}")
    if colon and not (number.isascii() and number.isdigit()):
        raise InputError(f"device {device}: a number must follow the colon")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise InputError(f"device {device}: this process sees {torch.cuda.device_count()} GPUs, from cuda:0")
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
        return AutoConfig.from_pretrained(files.folder, trust_remote_code=False).get_text_config()
    except (OSError, ValueError) as error:
        raise InputError(f"model {files.name}: cannot read its config.json ({error})") from None


def load_tokenizer(files: ModelFiles) -> Any:
    transformers_logging.set_verbosity_error()
    try:
        tokenizer = AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        tokens = set(tokenizer.encode(_SAMPLE_TEXT, add_special_tokens=False)) - set(
            tokenizer.all_special_ids
        )
    except Exception as error:  # The tokenizers library raises a bare Exception.
        raise InputError(f"model {files.name}: cannot load its tokenizer.json ({error})") from None
    # Without its files, transformers makes a tokenizer with no vocabulary, to which all texts are alike.
    if len(tokens) < 2:
        raise InputError(
            f"model {files.name}: its tokenizer has no vocabulary; {files.folder} lacks tokenizer.json"
        )
    return tokenizer


def load_causal_model(files: ModelFiles, placement: Placement) -> Any:
    return load_model(AutoModelForCausalLM, files, placement)


def load_model(kind: Any, files: ModelFiles, placement: Placement, *, unread: tuple[str, ...] = ()) -> Any:
    """A model of an `AutoModel` class. Only weights whose names start with one of `unread` may be missing."""
    model, missing = _load(kind, files, placement)
    # transformers would fill them with random numbers.
    if lacking := sorted(name for name in missing if not name.startswith(unread)):
        more = f" and {len(lacking) - _NAMED} more" if len(lacking) > _NAMED else ""
        raise InputError(
            f"model {files.name}: its files lack the weights {', '.join(lacking[:_NAMED])}{more}"
        )
    return model


def load_blocks(files: ModelFiles, placement: Placement, depth: int) -> Any:
    """The embeddings and the first `depth` blocks. Later blocks and the LM head are never read."""
    try:
        with torch.device("meta"):
            body = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(files.folder)).base_model
    except (OSError, ValueError) as error:
        raise InputError(f"model {files.name}: cannot load it as a causal model ({error})") from None
    whole = type(body)

    # The config keeps its depth, since some blocks compute differently when that changes.
    def build(self: Any, *arguments: Any, **options: Any) -> None:
        whole.__init__(self, *arguments, **options)
        blocks = blocks_of(self)
        for place in range(depth, len(blocks)):
            blocks[place] = torch.nn.Identity()

    # transformers finds a checkpoint's layout by the name and the module of the class.
    shallow = type(whole.__name__, (whole,), {"__init__": build, "__module__": whole.__module__})
    model, missing = _load(shallow, files, placement, config=body.config)
    if not missing:
        return model
    # Some checkpoints name their weights in a way that only the whole model understands.
    del model
    return load_causal_model(files, placement)


def _load(kind: Any, files: ModelFiles, placement: Placement, **options: Any) -> tuple[Any, set[str]]:
    """The placed model, and the names of the weights that its files lack or hold in another shape."""
    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    limits = _memory_limits(placement)
    if limits:
        # Sequential, so a model that fits on the first device stays there.
        options |= {"device_map": "sequential", "max_memory": limits}
        options["offload_folder"] = tempfile.mkdtemp(prefix="graybox-offload-")
    try:
        model, report = kind.from_pretrained(
            files.folder,
            dtype=placement.dtype,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            **options,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        if limits:
            shutil.rmtree(options["offload_folder"])
        raise InputError(f"model {files.name}: cannot load it ({error})") from None
    if limits:
        weakref.finalize(model, shutil.rmtree, options["offload_folder"], ignore_errors=True)
    if placement.dtype == torch.bfloat16:
        keep_residual_in_float32(model)
    misshapen = {f"{name} of shape {list(shape)}" for name, _, shape in report["mismatched_keys"]}
    model = (model if limits else model.to(placement.device)).eval()
    if placement.device.type == "cuda":
        fuse_norms(model)
    return model, {*report["missing_keys"], *misshapen}


def _memory_limits(placement: Placement) -> dict[int | str, int] | None:
    if placement.max_memory is not None:
        return dict(placement.max_memory)
    if placement.device != torch.device("cuda"):
        return None
    return {device: int(_WEIGHT_SHARE * free) for device, free in get_max_memory().items()}


def keep_residual_in_float32(model: Any) -> None:
    """Leave bf16 to the matrix products. Summing the residual stream in it triples the states' error."""
    model.get_input_embeddings().register_forward_hook(lambda _module, _inputs, output: output.float())
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data = parameter.data.float()


@torch.no_grad()
def fuse_norms(model: Any) -> None:
    """CUDA has one kernel for the six of a Llama-style norm. A norm that computes anything else is kept."""
    for norm in model.modules():
        weight, epsilon = getattr(norm, "weight", None), getattr(norm, "variance_epsilon", None)
        # accelerate's hook is part of `forward`, and brings weights that are kept elsewhere.
        if weight is None or epsilon is None or hasattr(norm, "_hf_hook"):
            continue
        is_plain = weight.ndim == 1 and len(inspect.signature(norm.forward).parameters) == 1
        if is_plain and type(norm).__name__.endswith("RMSNorm"):
            fused = partial(_rms_norm, weight, epsilon)
            trial = torch.linspace(-1, 3, len(weight), device=weight.device)[None, None]
            if torch.allclose(fused(trial), norm(trial), rtol=1e-4):
                norm.forward = fused


def _rms_norm(weight: torch.Tensor, epsilon: float, hidden_states: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.rms_norm(hidden_states.to(weight.dtype), weight.shape, weight, epsilon)


def context_limit(config: Any) -> int | None:
    return getattr(config, "max_position_embeddings", None)


def default_layers(config: Any) -> tuple[int, ...]:
    """The blocks at the method's five depths, counted from 1."""
    return tuple(sorted({max(1, round(depth * config.num_hidden_layers)) for depth in DEPTHS}))


def input_device(model: Any) -> torch.device:
    """Where a pass starts. Offloaded weights have no device until then, so `model.device` will not do."""
    embeddings = model.get_input_embeddings()
    placed = getattr(getattr(embeddings, "_hf_hook", None), "execution_device", None)
    return torch.device(embeddings.weight.device if placed is None else placed)


def loaded_depth(model: Any) -> int:
    return sum(not isinstance(block, torch.nn.Identity) for block in blocks_of(model))


def blocks_of(model: Any) -> torch.nn.ModuleList:
    count = model.config.get_text_config().num_hidden_layers
    for root in (model.get_decoder(), model):
        for module in root.modules():
            if isinstance(module, torch.nn.ModuleList) and len(module) == count:
                return module
    raise InputError(f"cannot find the {count} blocks of {type(model).__name__}")
