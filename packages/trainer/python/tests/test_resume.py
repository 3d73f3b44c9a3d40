from pathlib import Path

import pytest
import tiny
import torch
from peft import PeftModel
from safetensors.torch import load_file
from test_matches_plain_training import with_traces
from transformers import Qwen3_5Config, Qwen3_5ForConditionalGeneration

from tasteloop_trainer import optimise
from tasteloop_trainer.network import load
from tasteloop_trainer.spans import Span
from tasteloop_trainer.training import teach, train


def weights_of(job):
    return load_file(Path(job["output"]) / "adapter_model.safetensors")


@pytest.mark.parametrize(("label", "done"), [("Distillation", 3), ("Student's traces", 1), ("Calibration", 1)])
def test_an_interrupted_run_ends_with_the_same_adapter(label, done, network_of, job, monkeypatch):
    monkeypatch.setattr(optimise, "checkpoint_interval", lambda _: 0)
    with_traces(network_of("full"), job)
    whole = {**job, "output": job["output"] + "-whole"}
    train(network_of("full"), whole, lambda _: None)

    def interrupt(line):
        if line["progress"]["message"].startswith(label) and line["progress"]["done"] == done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(network_of("full"), job, interrupt)
    assert not Path(job["output"]).exists()
    lines = []
    train(network_of("full"), job, lines.append)
    assert len(lines) == {"Distillation": 9, "Student's traces": 5, "Calibration": 1}[label]
    torch.testing.assert_close(weights_of(job), weights_of(whole))


def test_the_teacher_works_only_on_new_questions(network_of, job):
    network, lines = network_of("full"), []
    before = teach(network, {**job, "questions": job["questions"][:1]}, lambda _: None)
    after = teach(network, job, lines.append)
    assert len(lines) == 2
    assert before.items() <= after.items()


def test_stock_peft_loads_the_adapter(kind, network_of, job):
    network = network_of(kind)
    with_traces(network, job)
    train(network, job, lambda _: None)

    tokens = list(range(40, 60))
    trained = network.logits(network.run([Span(tokens)])[0])
    loaded = PeftModel.from_pretrained(tiny.model(kind), job["output"])(torch.tensor([tokens])).logits[0]
    torch.testing.assert_close(trained, loaded, rtol=1e-3, atol=1e-3)
    assert not torch.allclose(trained, tiny.model(kind)(torch.tensor([tokens])).logits[0], atol=1e-2)


def test_an_adapter_keeps_the_names_of_a_checkpoint_with_a_vision_tower(job, tmp_path):
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
    config = Qwen3_5Config(text_config=tiny.model("hybrid").config.to_dict(), vision_config=vision)
    for part in (Qwen3_5ForConditionalGeneration(config), tiny.tokenizer()):
        part.save_pretrained(tmp_path / "model")
    network = load(tmp_path / "model", torch.device("cpu"))
    with_traces(network, job)
    train(network, job, lambda _: None)
    adapted = {name.removeprefix("base_model.model.").split(".lora_")[0] + ".weight" for name in weights_of(job)}
    assert adapted < load_file(tmp_path / "model" / "model.safetensors").keys()
    assert "model.language_model.layers.0.linear_attn.in_proj_qkv.weight" in adapted
    assert not any("visual" in name for name in adapted)
