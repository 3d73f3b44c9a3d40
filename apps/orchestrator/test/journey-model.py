"""Saves a tiny model that picks whichever of A and B its prompt names more often, and so obeys a teacher's note."""

import sys

import torch
from tests.tiny import model, tokenizer

words = tokenizer()
words.add_tokens([" A", " B", " ANSWER"])
letters = words.convert_tokens_to_ids([" A", " B"])
counter = model("scaled", num_hidden_layers=1, num_key_value_heads=4, max_position_embeddings=8192)
layer = counter.model.layers[0]
with torch.no_grad():
    # The first dimension is +1 for A, -1 for B and 0 for all else. Even attention averages it over the prompt.
    for table in (counter.model.embed_tokens.weight, counter.lm_head.weight):
        table[:, 0] = table[letters] = 0
        table[letters, 0] = torch.tensor([1.0, -1.0])
    for silent in (layer.self_attn.q_proj, layer.mlp.down_proj):
        silent.weight.zero_()
    for passing in (layer.self_attn.v_proj, layer.self_attn.o_proj):
        torch.nn.init.eye_(passing.weight)
for part in (counter, words):
    part.save_pretrained(sys.argv[1])
