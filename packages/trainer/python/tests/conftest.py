import pytest
import tiny
import torch

from tasteloop_trainer.network import Network
from tasteloop_trainer.text import Text

torch.set_num_threads(1)


@pytest.fixture(params=list(tiny.KINDS))
def kind(request):
    return request.param


@pytest.fixture
def network_of():
    return lambda kind, **changes: Network(tiny.model(kind, **changes), Text(tiny.tokenizer()))


@pytest.fixture
def job(tmp_path):
    """Two questions, whose traces are yet to be sampled."""

    def view(task, label):
        options = ["Sort them as text.", "Sort by value."][:: 1 if label else -1]
        question = f"{task} {'It printed 10, 2 and 33. ' * 3}\nA: {options[0]}\nB: {options[1]}"
        return {
            "key": f"{task[:4]}{label}",
            "student": [{"role": "user", "content": question}],
            "teacher": [{"role": "user", "content": f"By value worked.\n{question}"}],
            "label": label,
            "reasoning": [],
        }

    return {
        "model": "tiny",
        "cache": str(tmp_path / "cache"),
        "output": str(tmp_path / "student"),
        "lead": "ANSWER:",
        "choices": [" A", " B"],
        "questions": [[view(task, 0), view(task, 1)] for task in ("Order the numbers.", "Rank the scores.")],
        "recipe": {
            "rank": 4,
            "alpha": 8,
            "learningRate": 1e-2,
            "schedule": "linear",
            "epochs": 3,
            "batch": 1,
            "clip": 1,
            "topK": 20,
            "positions": 9,
            "traceTokens": 14,
            "temperature": 1,
            "thinking": True,
            "reasoningWeight": 1,
            "answerWeight": 0.7,
            "directWeight": 0.4,
            "orderWeight": 0.3,
            "calibrationEpochs": 1,
            "calibrationRate": 1e-3,
            "calibrationTemperature": 2,
            "seed": 0,
        },
    }
