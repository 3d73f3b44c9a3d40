"""A causal language model that runs spans."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers import AttentionInterface, AutoConfig, AutoModelForCausalLM, AutoTokenizer

from .channel import UserError
from .spans import Span, span_attention, span_recurrence
from .text import Text

AttentionInterface.register("spans", span_attention)
LAYER_TYPES = {"attention", "full_attention", "sliding_attention"}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32


class Network:
    def __init__(self, model: Any, text: Text) -> None:
        self.model = model.eval().requires_grad_(False)
        self.text = text
        self.config = model.config.get_text_config()
        self.body = model.get_decoder()
        self.head = model.get_output_embeddings()
        self.device: torch.device = model.device
        self.limit: int = self.config.max_position_embeddings
        ends = model.generation_config.eos_token_id
        self.ends: set[int] = {*(ends if isinstance(ends, list) else [ends]), text.tokenizer.eos_token_id} - {None}
        self.recurrent = False
        model.set_attn_implementation("spans")
        for index, kind in enumerate(getattr(self.config, "layer_types", None) or []):
            if mixer := getattr(self.body.layers[index], "linear_attn", None):
                mixer.forward = span_recurrence(mixer, index)
                self.recurrent = True
            elif kind not in LAYER_TYPES:
                raise UserError(
                    f"The {kind} layers of {self.config.model_type} are not supported. "
                    "Choose a model with full, sliding-window or gated delta attention."
                )

    def run(self, spans: Sequence[Span]) -> tuple[Tensor, ...]:
        """Each span's final hidden states, as [tokens, width]. Parents come before their children."""
        tokens = [token for span in spans for token in span.tokens]
        places = [place for span in spans for place in range(span.start(), span.start() + len(span.tokens))]
        hidden: Tensor = self.body(
            input_ids=torch.tensor([tokens], device=self.device),
            position_ids=torch.tensor([places], device=self.device),
            use_cache=False,
            spans=spans,
        ).last_hidden_state[0]
        for span in spans:
            if span.memory:
                span.memory.tokens += span.tokens
        return tuple(hidden.split([len(span.tokens) for span in spans]))

    def logits(self, hidden: Tensor, only: Tensor | None = None) -> Tensor:
        """In float32, for the whole vocabulary or `only` some tokens."""
        if only is None:
            logits: Tensor = self.head(hidden).float()
        else:
            bias = None if self.head.bias is None else self.head.bias[only].float()
            logits = torch.nn.functional.linear(hidden.float(), self.head.weight[only].float(), bias)
        scale = getattr(self.config, "logit_scale", 1) / getattr(self.config, "logits_scaling", 1)
        if scale != 1:
            logits = logits * scale
        cap = getattr(self.config, "final_logit_softcapping", None)
        return torch.tanh(logits / cap) * cap if cap else logits


@torch.no_grad()
def checked(model: Any, text: Text) -> Network:
    """Refuses an architecture that spans would run wrongly, by comparing with the model's own forward pass."""
    tokens = text.plain("One, two, three, four,")
    refusal = UserError(
        f"The {model.config.model_type} architecture is not supported. Choose a Llama, Qwen, Granite or Gemma 3 model."
    )
    try:
        expected = model.eval()(torch.tensor([tokens], device=model.device), use_cache=False).logits[0].float()
        network = Network(model, text)
        root = Span(tokens[:2])
        first, _, rest = network.run([root, Span(tokens[::-1], root), Span(tokens[2:], root)])
    except (TypeError, AttributeError) as error:
        raise refusal from error
    found = network.logits(torch.cat([first, rest]))
    if not (found - expected).norm() <= 0.1 * expected.norm():
        raise refusal
    return network


def load(folder: Path, device: torch.device) -> Network:
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        # The checkpoint's own class, even one that also has a vision tower: vLLM looks for an adapter under its names.
        named = AutoConfig.from_pretrained(folder).architectures or [""]
        loader = getattr(transformers, named[0], AutoModelForCausalLM)
        model = loader.from_pretrained(folder, dtype=best_dtype(device), device_map=device)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise UserError(f"{folder} could not be loaded as a chat model: {reason} Choose another model.") from error
    return checked(model, Text(tokenizer))
