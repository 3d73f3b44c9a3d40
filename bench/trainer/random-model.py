"""Saves a model's architecture with random weights: python random-model.py MODEL FOLDER [LAYERS]

Such a model hardly ever ends a reply, so both trainers get traces of the full length.
"""

import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

name, folder, *layers = sys.argv[1:]
config = AutoConfig.from_pretrained(name)
if layers:
    config.num_hidden_layers = int(layers[0])
torch.manual_seed(0)
AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
AutoTokenizer.from_pretrained(name).save_pretrained(folder)
