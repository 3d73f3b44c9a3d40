"""One training run, on one process or on one for each GPU."""

import queue
import sys
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list

from .channel import Message, Send, UserError
from .hub import locate
from .job import read_job
from .network import Network, load
from .training import teach, train


def join(model: str, send: Send) -> tuple[Network, Send]:
    """Loads the model on this process's device. Only the first process reports."""
    # One process may sample for hours after another has finished its share.
    ranks = PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(days=1))
    report: Send = send if ranks.is_main_process else lambda _: None
    with ranks.main_process_first():
        folder = locate(model, lambda message: report({"progress": {"message": message}}))
    return load(folder, ranks.device if ranks.device.type == "cuda" else torch.device("cpu")), report


def peak_bytes() -> int:
    """The most memory that this process has held on its device."""
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated()
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def run_alone(path: Path, send: Send) -> None:
    job = read_job(path)
    if Path(job["output"]).exists():
        raise UserError(f"{job['output']} already exists. Remove it, or change `output` in the job file.")
    network, report = join(job["model"], send)
    report({"result": train(network, job, report)})


def answer_requests(model: str, inbox: queue.SimpleQueue[Message], send: Send) -> None:
    network, report = join(model, send)
    loaded = peak_bytes()
    handlers: dict[str, Callable[[Message], object]] = {
        "describe": lambda _: {"parameters": network.model.num_parameters(), "limit": network.limit},
        "memory": lambda _: peak_bytes() - loaded,
        "count": lambda request: [len(network.text.prompt(turns)) for turns in request["prompts"]],
        "teach": lambda request: teach(network, read_job(Path(request["job"])), report),
        "train": lambda request: train(network, read_job(Path(request["job"])), report),
    }
    while True:
        [request] = broadcast_object_list([inbox.get() if PartialState().is_main_process else None])
        report({"id": request["id"], "result": handlers[request["kind"]](request)})
