"""Puts a LoRA adapter on a network for training. PEFT owns the weights and the saved format."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import Linear
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from .job import Recipe
from .network import Network
from .spans import Span

# Activations are kept while they are smaller than both this and the weights. Otherwise they are recomputed.
KEPT_BYTES = 1 << 30
# For each token, layer and unit of width.
ACTIVATION_BYTES = 50


def lean_forward(layer: Any) -> Callable[[Tensor], Tensor]:
    """PEFT widens each input to the adapter's float32. This narrows the adapter instead, which is far smaller."""
    base, down, up = layer.base_layer, layer.lora_A["default"].weight, layer.lora_B["default"].weight
    scale = layer.scaling["default"]

    def forward(inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        # The large product comes last, so that a layer's recomputation can stop short of its final one.
        change = rows @ down.to(rows.dtype).T * scale @ up.to(rows.dtype).T
        outputs: Tensor = change.addmm_(rows, base.weight.T)
        if base.bias is not None:
            outputs += base.bias
        return outputs.view(*inputs.shape[:-1], -1)

    return forward


def recomputing_forward(layer: nn.Module, kept_tokens: int) -> Callable[..., Any]:
    plain = layer.forward

    def forward(*inputs: Any, spans: Sequence[Span], **options: Any) -> Any:
        if torch.is_grad_enabled() and sum(len(span.tokens) for span in spans) > kept_tokens:
            return checkpoint(plain, *inputs, use_reentrant=False, preserve_rng_state=False, spans=spans, **options)
        return plain(*inputs, spans=spans, **options)

    return forward


def attach_adapter(network: Network, recipe: Recipe) -> Any:
    """Adapts every attention and MLP projection of the text layers, but no router. Returns the PEFT model."""
    layers = network.body.layers
    projections = {module for module in layers.modules() if type(module) is nn.Linear}
    targets = [
        name
        for name, module in network.model.named_modules()
        if module in projections and not name.endswith(("gate", "router"))
    ]
    torch.manual_seed(recipe["seed"])
    config = LoraConfig(task_type="CAUSAL_LM", r=recipe["rank"], lora_alpha=recipe["alpha"], target_modules=targets)
    model = get_peft_model(network.model, config).eval()
    for module in layers.modules():
        if isinstance(module, Linear):
            module.forward = lean_forward(module)
    room = min(KEPT_BYTES, network.model.get_memory_footprint())
    kept_tokens = room // (ACTIVATION_BYTES * len(layers) * network.config.hidden_size)
    for layer in layers:
        layer.forward = recomputing_forward(layer, kept_tokens)
    return model
