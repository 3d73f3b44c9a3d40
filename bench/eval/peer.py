"""Runs ready-made requests through Inspect AI, with its display turned off."""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import pattern
from inspect_ai.solver import generate

samples, base_url, connections, live_log = sys.argv[1:]
task = Task(dataset=json_dataset(samples), solver=generate(), scorer=pattern(r"ANSWER:\s*([AB])"))
[log] = eval(
    task,
    model="openai-api/bench/scripted",
    model_base_url=base_url,
    max_connections=int(connections),
    display="none",
    log_realtime=live_log == "true",
)
assert log.status == "success" and log.results, log.error
print(log.results.scores[0].metrics["accuracy"].value)
