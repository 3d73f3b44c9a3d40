"""The tuned path against stock Transformers and PEFT: a whole float32 pass for each sequence, with all its logits."""

import pytest
import tiny
import torch
from peft import get_peft_model

from tasteloop_trainer import attention, losses, recompute
from tasteloop_trainer.adapter import attach_adapter
from tasteloop_trainer.losses import Losses
from tasteloop_trainer.training import teach


def with_traces(network, job):
    traces = teach(network, job, lambda _: None)
    for views in job["questions"]:
        for view in views:
            view["reasoning"] = traces[view["key"]]["reasoning"]
    return job["questions"][0]


def twins(network, kind, job):
    """The tuned model with an adapter that is not zero, and a stock model with the same weights."""
    tuned = attach_adapter(network, job["recipe"])
    for name, weight in tuned.named_parameters():
        if "lora_B" in name:
            weight.data.normal_(std=0.05)
    plain = get_peft_model(tiny.model(kind), tuned.peft_config["default"]).eval()
    plain.set_attn_implementation("eager")
    plain.load_state_dict(tuned.state_dict())
    return tuned, plain


def plain_logits(model, turns, reasoning, thinking):
    """The logits that predict each token up to the answer, and the two letters' after the lead."""
    tokenizer = tiny.tokenizer()
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, enable_thinking=thinking)["input_ids"]
    lead = "\nANSWER: " if reasoning and not tokenizer.decode(reasoning).endswith("\n") else "ANSWER: "
    tokens = prompt + reasoning + tokenizer.encode(lead, add_special_tokens=False)
    logits = model(torch.tensor([tokens]), use_cache=False).logits[0]
    return logits[len(prompt) - 1 :][:-1], logits[-1, tokenizer.convert_tokens_to_ids(["A", "B"])]


def kl(teacher, student):
    return (teacher * (teacher.log() - student.log())).sum(-1)


def plain_view(model, view, places, recipe):
    """The paper's two terms, and the log-odds of A that the student gives directly and the teacher after its trace."""
    with torch.no_grad(), model.disable_adapter():
        teacher, verdict = plain_logits(model, view["teacher"], view["reasoning"], True)
    student, answer = plain_logits(model, view["student"], view["reasoning"], True)
    _, direct = plain_logits(model, view["student"], [], False)
    teacher, student = teacher[places].softmax(-1), student[places].softmax(-1)
    if recipe["topK"] != "all":
        top = student.topk(recipe["topK"]).indices
        kept = [each.gather(-1, top) for each in (teacher, student)]
        teacher, student = (torch.cat([each, 1 - each.sum(-1, keepdim=True)], -1) for each in kept)
    loss = kl(teacher, student).mean() + recipe["answerWeight"] * kl(verdict.softmax(-1), answer.softmax(-1))
    return loss, direct[0] - direct[1], verdict[0] - verdict[1]


def plain_distillation(model, views, cache, recipe):
    terms, student, teacher = zip(
        *(plain_view(model, view, cache.load(view)[0], recipe) for view in views), strict=True
    )
    ours, theirs = ((odds[0] - odds[1]) / 2 * torch.tensor([1, -1]) for odds in (student, teacher))
    leaning = (student[0] + student[1]).abs()
    return (
        sum(terms) / 2
        + recipe["directWeight"] * kl(theirs.sigmoid(), ours.sigmoid())
        + recipe["orderWeight"] * (leaning**2 / 2 if leaning < 1 else leaning - 0.5)
    )


def assert_same_gradients(tuned, ours, plain, theirs):
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-5)
    ours.backward()
    theirs.backward()
    expected = dict(plain.named_parameters())
    trained = [(name, weight) for name, weight in tuned.named_parameters() if weight.requires_grad]
    assert len(trained) >= 28
    for name, weight in trained:
        wanted = expected[name].grad
        assert wanted.norm() > 0, name
        assert (weight.grad - wanted).norm() < 1e-3 * wanted.norm(), name


def keep(what, network, monkeypatch):
    """Sets what a pass keeps for its backward pass."""
    monkeypatch.setattr(recompute, "ACTIVATION_BYTES", 1e-3 if what == "activations" else 1e9)
    tape = {"activations": 1000, "products": 1 << 24, "some products": 1 << 18, "nothing": 0}[what]
    monkeypatch.setattr(network.model, "get_memory_footprint", lambda: 3 * tape // 2)


@pytest.mark.parametrize(
    ("top", "kept", "fused"),
    [(20, "activations", False), (20, "nothing", True), ("all", "products", False), (20, "some products", False)],
)
def test_distillation(kind, top, kept, fused, network_of, job, monkeypatch):
    monkeypatch.setitem(losses.CHUNK, "cpu", 4 * tiny.SHAPE["vocab_size"])
    monkeypatch.setitem(attention.BLOCK, "cpu", 16)
    if fused:
        monkeypatch.setattr(attention, "PLAIN_KEYS", 0)
    job["recipe"]["topK"] = top
    network = network_of(kind)
    keep(kept, network, monkeypatch)
    views = with_traces(network, job)
    tuned, plain = twins(network, kind, job)
    ours = Losses(network, job)
    theirs = plain_distillation(plain, views, ours.teacher, job["recipe"])
    assert_same_gradients(tuned, ours.distillation(views), plain, theirs)


def test_a_later_pass_does_not_spoil_the_products_of_an_earlier_one(network_of, job, monkeypatch):
    network = network_of("full")
    keep("products", network, monkeypatch)
    with_traces(network, job)
    tuned, plain = twins(network, "full", job)
    ours = Losses(network, job)
    theirs = sum(plain_distillation(plain, views, ours.teacher, job["recipe"]) for views in job["questions"])
    assert_same_gradients(tuned, sum(ours.distillation(views) for views in job["questions"]), plain, theirs)


def test_calibration(kind, network_of, job):
    network, views, reasonings = network_of(kind), job["questions"][0], [[70, 71, 72], [80]]
    tuned, plain = twins(network, kind, job)
    theirs = 0
    for view, reasoning in zip(views, reasonings, strict=True):
        for weight, tokens, thinking in ((0.7, reasoning, True), (0.4, [], False)):
            letters = plain_logits(plain, view["student"], tokens, thinking)[1]
            theirs -= weight * (letters / 2).log_softmax(-1)[view["label"]] / 2
    assert_same_gradients(tuned, Losses(network, job).calibration(views, reasonings), plain, theirs)


def test_bf16_gradients_point_the_same_way(kind, network_of, job):
    network = network_of(kind)
    for weight in network.model.parameters():
        weight.data = weight.data.bfloat16()
    views = with_traces(network, job)
    tuned, plain = twins(network, kind, job)
    ours = Losses(network, job)
    ours.distillation(views).backward()
    plain_distillation(plain, views, ours.teacher, job["recipe"]).backward()
    gradients = [
        torch.cat([w.grad.flatten() for w in model.parameters() if w.requires_grad]) for model in (tuned, plain)
    ]
    assert torch.cosine_similarity(*gradients, dim=0) > 0.97


def test_equal_contexts_give_no_kl_under_an_awkward_template(kind, network_of, job):
    job["recipe"].update(directWeight=0, orderWeight=0)
    for view in job["questions"][0]:
        view["teacher"] = view["student"]
    network = network_of(kind)
    with_traces(network, job)
    attach_adapter(network, job["recipe"])
    equal, privileged = (Losses(network, job).distillation(views).item() for views in job["questions"])
    assert abs(equal) < 1e-6 < 1e-4 < privileged


def test_a_job_without_its_cache_has_the_same_loss(kind, network_of, job, tmp_path):
    network = network_of(kind)
    views = with_traces(network, job)
    moved = Losses(network, {**job, "cache": str(tmp_path / "empty")})
    moved.teacher.restore(views)
    torch.testing.assert_close(moved.distillation(views), Losses(network, job).distillation(views))


def test_a_confident_student_has_a_finite_tail():
    student, teacher = torch.tensor([[90.0, 0, -1, -2]]), torch.tensor([[0.0, 0, 0, 0]])
    loss, gradient = losses.kl_and_gradient(student, teacher, 2)
    assert 60 < loss < 70
    assert gradient.isfinite().all()
