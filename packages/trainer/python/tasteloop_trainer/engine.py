"""Continuous batching over a prefix cache: each step advances every running job in one pass."""

import random
from dataclasses import dataclass, field

import torch
from torch import Tensor

from .memory import Memory
from .network import Network
from .spans import Span
from .text import shared_length

# A job waits for another's prefill when that saves it at least this many tokens.
WORTH_WAITING = 48
LOOK_AHEAD = 8
LOGIT_ROWS = 128


@dataclass(eq=False)
class Job:
    """Samples up to `most` tokens after the prompt, or scores `choices`."""

    prompt: list[int]
    most: int = 0
    temperature: float = 1.0
    seed: str = ""
    choices: list[list[int]] = field(default_factory=list)
    # From this position on, final hidden states are kept.
    keeps_from: int | None = None

    output: list[int] = field(default_factory=list)
    ended: bool = False
    log_probs: list[float] = field(default_factory=list)
    states: list[Tensor] = field(default_factory=list)
    reused: int = 0
    memory: Memory = field(default_factory=Memory)

    def unread(self) -> int:
        return max(0, len(self.prompt) - len(self.memory.tokens))


class Engine:
    def __init__(self, network: Network, remembers: int = 256) -> None:
        self.network = network
        self.remembers = remembers
        self.waiting: list[Job] = []
        self.running: list[Job] = []
        self.cache: list[Memory] = []
        on_gpu = network.device.type == "cuda"
        self.step_tokens = 2048 if on_gpu else 512
        self.cache_bytes = torch.cuda.mem_get_info(network.device)[0] // 4 if on_gpu else 1 << 30
        self.most_running = 32

    def busy(self) -> bool:
        return bool(self.waiting or self.running)

    def drop(self, job: Job) -> None:
        for jobs in (self.waiting, self.running):
            if job in jobs:
                jobs.remove(job)

    def complete(self, jobs: list[Job]) -> None:
        self.waiting += jobs
        while self.busy():
            self.step()

    @torch.no_grad()
    def step(self) -> list[Job]:
        """One pass. Returns the jobs that it finished."""
        self._admit()
        self._forget()
        room = self.step_tokens
        main: dict[Job, Span] = {}
        branches: dict[Job, list[Span]] = {}
        for job in self.running:
            if not job.unread():
                main[job] = Span(job.output[-1:], memory=job.memory)
            elif room > 0:
                start, count = len(job.memory.tokens), min(self._until_parting(job), room)
                main[job] = Span(job.prompt[start : start + count], memory=job.memory)
                room -= count
                if count == job.unread():
                    branches[job] = [Span(tokens[:-1], main[job]) for tokens in job.choices if len(tokens) > 1]
        spans = [*main.values(), *(span for group in branches.values() for span in group)]
        hidden = dict(zip(spans, self.network.run(spans), strict=True))

        for job, span in main.items():
            if job.keeps_from is not None and (count := len(job.memory.tokens) - job.keeps_from) > 0:
                job.states += hidden[span][-count:].clone()
        ready = [job for job in main if not job.unread()]
        self._sample({job: hidden[main[job]][-1] for job in ready if job.most})
        for job in ready:
            if job.choices:
                self._score(job, hidden[main[job]][-1:], [hidden[span] for span in branches[job]])
        finished = [job for job in ready if job.ended or len(job.output) >= job.most]
        for job in main:
            if len(job.output) <= 1 or job in finished:
                job.memory.mark()
        for job in finished:
            self.running.remove(job)
            self._remember(job.memory)
            job.memory = Memory()
        return finished

    def _until_parting(self, job: Job) -> int:
        """How far to read. A recurrent state cannot be rewound, so a read pauses where a waiting job will part."""
        ahead = self.waiting[:LOOK_AHEAD] if self.network.recurrent else []
        partings = (shared_length(job.prompt, other.prompt[:-1]) - len(job.memory.tokens) for other in ahead)
        return min([job.unread(), *(count for count in partings if count >= WORTH_WAITING)])

    def _admit(self) -> None:
        for job in list(self.waiting):
            reading = [other for other in self.running if other.unread()]
            if len(self.running) >= self.most_running or sum(other.unread() for other in reading) >= self.step_tokens:
                return
            if sum(other.memory.size() for other in self.running) > 2 * self.cache_bytes:
                return
            # A memory holds no final hidden states, so the tokens whose states are wanted must be run.
            known = job.prompt[: -1 if job.keeps_from is None else job.keeps_from]
            sources = [Memory(), *self.cache, *(other.memory for other in self.running)]
            length, source = max(((memory.reusable(known), memory) for memory in sources), key=lambda pair: pair[0])
            if any(shared_length(other.prompt, known) >= length + WORTH_WAITING for other in reading):
                continue
            job.memory, job.reused = source.branch(length), length
            self.waiting.remove(job)
            self.running.append(job)

    def _remember(self, memory: Memory) -> None:
        # A memory that the new one covers is of no more use.
        self.cache = [old for old in self.cache if memory.reusable(old.tokens) < len(old.tokens)]
        self.cache.append(memory)

    def _forget(self) -> None:
        sizes = [memory.size() for memory in self.cache]
        while len(sizes) > self.remembers or (len(sizes) > 1 and sum(sizes) > self.cache_bytes):
            del sizes[0], self.cache[0]

    def _sample(self, states: dict[Job, Tensor]) -> None:
        if not states:
            return
        logits = self.network.logits(torch.stack(list(states.values())))
        temperatures = logits.new_tensor([[max(job.temperature, 1e-6)] for job in states])
        cumulative = (logits / temperatures).softmax(-1).cumsum(-1)
        # A draw depends on the job's seed and place alone, so not on what it is batched with.
        draws = logits.new_tensor([[1 - random.Random(f"{job.seed}/{len(job.output)}").random()] for job in states])
        tokens = torch.searchsorted(cumulative, draws * cumulative[:, -1:])[:, 0].tolist()
        for job, token, row in zip(states, tokens, logits, strict=True):
            job.output.append(token if job.temperature else int(row.argmax()))
            job.ended = job.output[-1] in self.network.ends

    def _score(self, job: Job, last: Tensor, branches: list[Tensor]) -> None:
        # The choices' own logits are taken in float32: in bf16, two close ones would tie.
        spread = self.network.logits(last).logsumexp(-1)
        later = iter(branches)
        for tokens in job.choices:
            wanted = torch.tensor(tokens, dtype=torch.long, device=last.device)
            total = (self.network.logits(last, wanted[:1]) - spread).sum()
            if len(tokens) > 1:
                for states, targets in zip(next(later).split(LOGIT_ROWS), wanted[1:].split(LOGIT_ROWS), strict=True):
                    chosen = self.network.logits(states, targets).diagonal()
                    total += (chosen - self.network.logits(states).logsumexp(-1)).sum()
            job.log_probs.append(float(total))
