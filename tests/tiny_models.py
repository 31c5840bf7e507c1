"""Small random models of several architectures."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

_COMMON = {"vocab_size": 258, "hidden_size": 32, "num_hidden_layers": 4, "initializer_range": 0.2}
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


CHAT_TEMPLATE = (
    "{% if tools %}{{ tools | map(attribute='function.name') | join(' ') }}{% endif %}"
    "{% for m in messages %}<turn>{{ m.role }}:{{ m.content }}"
    "{% for c in m.tool_calls or [] %}{{ c.function | tojson }}{% endfor %}<end>{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant:{% endif %}"
)


def byte_tokenizer(chat_template=CHAT_TEMPLATE):
    """A token a byte, so that lengths in tests are easy to reckon."""
    vocabulary = {byte: place for place, byte in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    core = Tokenizer(models.BPE(vocabulary, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(["<turn>", "<end>"])
    return PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>", chat_template=chat_template)


def save_tiny_model(folder):
    tiny_model("llama", max_position_embeddings=1024).save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    return folder
