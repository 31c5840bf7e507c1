"""Small random models of several architectures."""

import torch
from transformers import AutoConfig, AutoModelForCausalLM

_COMMON = {"vocab_size": 200, "hidden_size": 32, "num_hidden_layers": 4, "initializer_range": 0.2}
_ATTENTION = {"intermediate_size": 48, "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8}
_WINDOWS = {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"] * 2}

SHARE_A_CACHE = {
    "llama": _ATTENTION,
    "qwen3": _ATTENTION,
    "gemma3_text": _ATTENTION | _WINDOWS,
    "mistral": _ATTENTION | {"sliding_window": 16},
    "mixtral": _ATTENTION | {"num_local_experts": 4, "num_experts_per_tok": 2},
    "gpt2": {"num_attention_heads": 4},
}
NEED_PLAIN_PASSES = {
    "gemma2": _ATTENTION | _WINDOWS,
    "bloom": {"num_attention_heads": 4},
    "mamba": {"state_size": 4},
}


def tiny_model(kind, **changes):
    torch.manual_seed(0)
    settings = _COMMON | (SHARE_A_CACHE | NEED_PLAIN_PASSES)[kind] | changes
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **settings)).eval()
