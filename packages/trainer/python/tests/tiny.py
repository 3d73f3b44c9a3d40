"""Small random models, one for each kind of attention. `python tiny.py KIND FOLDER` saves one."""

import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

# As awkward as real ones: it writes BOS itself, drops finished thinking, and opens a reply in two ways.
TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}"
    "<|turn|>{{ message.role }}\n{{ message.content.split('</think>')[-1] }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>assistant\n<think>"
    "{% if not enable_thinking %}</think>{% endif %}{{ '\n' }}{% endif %}"
)
SHAPE = {
    "vocab_size": 264,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 1024,
    "initializer_range": 0.2,
    "bos_token_id": 256,
    "eos_token_id": 257,
    "pad_token_id": 257,
}
KINDS = {
    "full": ("llama", {"attention_bias": True}),
    "sliding": ("gemma3_text", {"sliding_window": 7, "layer_types": ["sliding_attention", "full_attention"]}),
    "hybrid": (
        "qwen3_5_text",
        {
            "num_hidden_layers": 3,
            "layer_types": ["linear_attention", "full_attention", "linear_attention"],
            "head_dim": 32,
            "linear_key_head_dim": 8,
            "linear_value_head_dim": 8,
            "linear_num_key_heads": 2,
            "linear_num_value_heads": 4,
        },
    ),
    "scaled": ("granite", {"logits_scaling": 4.0, "attention_multiplier": 0.2, "embedding_multiplier": 3.0}),
}


def tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({letter: index for index, letter in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(["<|begin|>", "<|end|>", "<|turn|>"])
    core.add_tokens(["<think>", "</think>"])
    core.post_processor = processors.TemplateProcessing(single="<|begin|> $A", special_tokens=[("<|begin|>", 256)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<|begin|>", eos_token="<|end|>", chat_template=TEMPLATE
    )


def model(kind, **changes):
    """The same weights at every call."""
    name, shape = KINDS[kind]
    torch.manual_seed(0)
    built = AutoModelForCausalLM.from_config(AutoConfig.for_model(name, **{**SHAPE, **shape, **changes}))
    for key, weight in built.named_parameters():
        # A slow decay, so that a recurrent state still matters many tokens later.
        if key.endswith("A_log"):
            weight.data.fill_(-4)
        if key.endswith("proj.bias"):
            weight.data.normal_(std=0.2)
    return built.eval()


if __name__ == "__main__":
    for part in (model(sys.argv[1]), tokenizer()):
        part.save_pretrained(Path(sys.argv[2]))
