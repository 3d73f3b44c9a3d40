"""The losses of one question. A term that each view has is the mean over the two."""

from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, kl_div, smooth_l1_loss

from .job import TrainingJob, View
from .network import Network
from .text import shared_length
from .traces import TeacherCache
from .tree import Answer, run_tree

# Logits are made for this many (position, token) pairs at a time.
CHUNK = {"cpu": 1 << 21, "cuda": 1 << 25}


def forward_kl(student_logits: Tensor, teacher_logits: Tensor) -> Tensor:
    return kl_div(student_logits.log_softmax(-1), teacher_logits.log_softmax(-1), reduction="sum", log_target=True)


def kl_and_gradient(student: Tensor, teacher: Tensor, top: int | Literal["all"]) -> tuple[Tensor, Tensor]:
    """KL(teacher || student) summed over rows of logits, and its gradient by the student's. Overwrites both.

    With a number for `top`, it is over the student's top tokens and one bucket for the rest.
    """
    if top == "all" or top >= student.shape[-1]:
        student, teacher = student.log_softmax(-1), teacher.log_softmax(-1)
        return kl_div(student, teacher, reduction="sum", log_target=True), student.exp_().sub_(teacher.exp_())
    chosen = student.topk(top, sorted=False).indices

    def buckets(logits: Tensor) -> tuple[Tensor, Tensor]:
        # The rest is summed from its own logits: one minus the top tokens' mass would round to nothing.
        kept = logits.gather(-1, chosen)
        peak = logits.scatter_(-1, chosen, -torch.inf).amax(-1, keepdim=True)
        total = logits.sub_(peak).exp_().sum(-1, keepdim=True)
        return torch.cat([kept, peak + total.log()], -1).log_softmax(-1), total

    (ours, total), (theirs, _) = buckets(student), buckets(teacher)
    gap = ours.exp() - theirs.exp()
    gradient = student.mul_(gap[:, -1:] / total).scatter_(-1, chosen, gap[:, :-1])
    return kl_div(ours, theirs, reduction="sum", log_target=True), gradient


def reasoning_kl(network: Network, student: Tensor, teacher: Tensor, top: int | Literal["all"]) -> Tensor:
    """The mean KL between two runs of hidden states. No logits are kept: each chunk's gradient is taken at once."""
    rows = max(1, CHUNK[student.device.type] // network.head.weight.shape[0])
    total, gradients = student.new_zeros((), dtype=torch.float32), []
    for ours, theirs in zip(student.detach().split(rows), teacher.split(rows), strict=True):
        logits = network.logits(ours.requires_grad_())
        loss, gradient = kl_and_gradient(logits.detach(), network.logits(theirs), top)
        gradients += torch.autograd.grad(logits, ours, gradient)
        total += loss
    # Worth nothing itself, this term carries the gradient back into the network.
    carrier = ((student - student.detach()) * torch.cat(gradients)).sum(dtype=torch.float32)
    return (total + carrier) / len(student)


def by_option(letters: list[Tensor]) -> Tensor:
    """The two views' logits for the letters, as [view, option]. The second view shows the options in reverse."""
    return torch.stack([letters[0], letters[1].flip(0)])


class Losses:
    def __init__(self, network: Network, job: TrainingJob) -> None:
        self.network, self.recipe = network, job["recipe"]
        self.answer = Answer(network, job["lead"], job["choices"])
        self.teacher = TeacherCache(network, job)

    def _states(self, views: list[View], reasonings: list[list[int]]) -> list[tuple[Tensor, Tensor]]:
        """For each view, the states along its trace, and the state that answers with no reasoning, as evaluated."""
        prompts, replies = [], []
        for view, reasoning in zip(views, reasonings, strict=True):
            # A template may open the reply in another way when it is to hold thinking.
            traced, direct = (
                self.network.text.prompt(view["student"], mode) for mode in (self.recipe["thinking"], False)
            )
            paths = [traced + self.answer.after(reasoning), direct + self.answer.direct]
            stem = shared_length(traced, direct)
            prompts.append(traced[:stem])
            replies.append([path[stem:] for path in paths[: 1 if paths[0] == paths[1] else 2]])
        return [
            (states[0][-len(self.answer.after(reasoning)) - 1 :], states[-1][-1])
            for reasoning, states in zip(reasonings, run_tree(self.network, prompts, replies), strict=True)
        ]

    def _letters(self, state: Tensor) -> Tensor:
        return self.network.logits(state, self.answer.tokens)

    def distillation(self, views: list[View]) -> Tensor:
        recipe, terms, directs, verdicts = self.recipe, [], [], []
        states = self._states(views, [view["reasoning"] for view in views])
        for view, (traced, direct) in zip(views, states, strict=True):
            places, teacher = self.teacher.load(view)
            directs.append(self._letters(direct))
            verdicts.append(self._letters(teacher[-1]))
            terms.append(recipe["answerWeight"] * forward_kl(self._letters(traced[-1]), verdicts[-1]))
            if recipe["reasoningWeight"]:
                loss = reasoning_kl(self.network, traced[places], teacher[:-1], recipe["topK"])
                terms.append(recipe["reasoningWeight"] * loss)
        # Pooling cancels any leaning to a letter. Its gradient would drown that of the options' content.
        options = by_option(directs)
        pooled = forward_kl(options.mean(0), by_option(verdicts).mean(0))
        leaning = smooth_l1_loss(*options.diff())
        return torch.stack(terms).sum() / len(views) + recipe["directWeight"] * pooled + recipe["orderWeight"] * leaning

    def calibration(self, views: list[View], reasonings: list[list[int]]) -> Tensor:
        recipe, terms = self.recipe, []
        for view, (traced, direct) in zip(views, self._states(views, reasonings), strict=True):
            label = torch.tensor(view["label"], device=self.network.device)
            for weight, state in ((recipe["answerWeight"], traced[-1]), (recipe["directWeight"], direct)):
                terms.append(weight * cross_entropy(self._letters(state) / recipe["calibrationTemperature"], label))
        return torch.stack(terms).sum() / len(views)
