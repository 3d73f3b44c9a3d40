"""Runs mini-swe-agent as its own batch runner does: a thread and a container for each attempt."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.docker import DockerEnvironment
from minisweagent.models.litellm_model import LitellmModel

PLAN = json.loads(sys.argv[1])


def attempt(number: int) -> str:
    model = LitellmModel(
        model_name="openai/mini",
        model_kwargs={"api_base": PLAN["url"], "api_key": "none"},
        cost_tracking="ignore_errors",
    )
    # No login shell, no network and no wait at the end: the same container that Tasteloop gets.
    environment = DockerEnvironment(
        image=PLAN["image"],
        executable="podman",
        cwd="/app",
        interpreter=["bash", "-c"],
        run_args=["--rm", "--network=none", "--stop-timeout=0", f"--label={PLAN['label']}"],
    )
    agent = DefaultAgent(model, environment, system_template="Use bash.", instance_template="{{task}}", cost_limit=0)
    status = str(agent.run(PLAN["instruction"])["exit_status"])
    agent.save(Path(f"{number}.traj.json"))
    return status


with ThreadPoolExecutor(PLAN["concurrency"]) as pool:
    statuses = set(pool.map(attempt, range(PLAN["attempts"])))
if statuses != {"Submitted"}:
    sys.exit(f"mini-swe-agent ended with {statuses}")
