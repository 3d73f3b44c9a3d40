"""Trades time for memory in the backward pass, as little as the length of a pass allows."""

from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from .network import Network

# What is kept stays smaller than both this and the weights.
KEPT_BYTES = 1 << 30
# All of a layer's activations, for each token and unit of width.
ACTIVATION_BYTES = 50


class Tape:
    """Carries matrix products, which are most of a layer's time but a third of its activations, to its rerun.

    It is one block: kept apart, they would split the heap into holes that take as much memory again.
    """

    def __init__(self, block: Tensor) -> None:
        self.block, self.used = block, 0
        self.layers: list[deque[Tensor]] = []
        self.writing: deque[Tensor] | None = None
        self.reading: deque[Tensor] | None = None

    def rewind(self, *_: Any) -> None:
        """A new pass writes over the last one, which must then compute its products again."""
        while self.layers:
            self.layers.pop().clear()
        self.used = 0

    def has_room(self) -> bool:
        return self.used < len(self.block)

    def recorded(self, run: Callable[[Tensor], Any]) -> Callable[[Tensor], Any]:
        """The first call of the result writes its products, and the next reads them."""
        self.layers.append(products := deque[Tensor]())
        calls = count()

        def call(hidden: Tensor) -> Any:
            self.writing, self.reading = (None, products) if next(calls) else (products, None)
            try:
                return run(hidden)
            finally:
                self.writing = self.reading = None

        return call

    def product(self, compute: Callable[[], Tensor]) -> Tensor:
        if self.reading:
            return self.reading.popleft()
        product = compute()
        if self.writing is not None:
            start, self.used = self.used, self.used + product.numel()
            if self.used <= len(self.block):
                self.writing.append(self.block[start : self.used].view_as(product).copy_(product))
        return product


def recomputing_forward(layer: nn.Module, tape: Tape, kept_tokens: float) -> Callable[..., Any]:
    plain = layer.forward

    def forward(hidden: Tensor, *inputs: Any, **options: Any) -> Any:
        def run(hidden: Tensor) -> Any:
            return plain(hidden, *inputs, **options)

        if not torch.is_grad_enabled() or hidden.shape[1] <= kept_tokens:
            return run(hidden)
        if tape.has_room():
            # This kind builds no graph on its first run.
            return checkpoint(tape.recorded(run), hidden.requires_grad_(), use_reentrant=True, preserve_rng_state=False)
        # This kind ends its rerun before the layer's last product, which no gradient needs.
        return checkpoint(run, hidden, use_reentrant=False, preserve_rng_state=False)

    return forward


def recompute_layers(network: Network) -> Tape:
    """A short pass keeps everything. A longer one reruns each layer, with the products that fit on the tape."""
    layers, weight = network.body.layers, network.head.weight
    room = min(KEPT_BYTES, network.model.get_memory_footprint())
    # A third is left to the layer that is being rerun.
    tape = Tape(weight.new_empty(2 * room // 3 // weight.element_size()))
    network.body.register_forward_pre_hook(tape.rewind)
    kept_tokens = room / (ACTIVATION_BYTES * len(layers) * network.config.hidden_size)
    for layer in layers:
        layer.forward = recomputing_forward(layer, tape, kept_tokens)
    return tape
