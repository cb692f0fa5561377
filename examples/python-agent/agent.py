"""An agent loop whose every step goes through skillgate.

Usage: SKILLGATE_URL=... SKILLGATE_TOKEN=... python3 agent.py PROJECT
"""

import os
import subprocess
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gate import Gate

MAX_STEPS = 20


@dataclass(frozen=True)
class Run:
    """The model wants to run a shell command."""

    command: str


@dataclass(frozen=True)
class Answer:
    """The model wants to finish."""

    text: str


# A model gets what happened since its last step, and gives the next one.
Model = Callable[[str], Run | Answer]


def run_tool(gate: Gate, project: Path, command: str) -> str:
    """Run a command if the gate lets it, and give what the model should see."""
    call = {"call": str(uuid.uuid4()), "tool": {"kind": "shell", "name": "bash", "command": command}}
    before = gate.send("tool.before", call)
    if before.stops:
        return f"Not run. {before.feedback}"
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=project,
        env={name: value for name, value in os.environ.items() if name != "SKILLGATE_TOKEN"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    after = gate.send("tool.after", {**call, "result": {"ok": done.returncode == 0, "output": done.stdout}})
    return "\n".join(filter(None, [before.feedback, done.stdout.rstrip(), after.feedback]))


def work(model: Model, gate: Gate, project: Path, task: str) -> str | None:
    """Give the model's answer, or None if the gate accepted none."""
    opening = [gate.send("session.start").feedback, gate.send("prompt", {"text": task}).feedback, task]
    seen = "\n".join(filter(None, opening))
    try:
        for _ in range(MAX_STEPS):
            step = model(seen)
            if isinstance(step, Run):
                seen = run_tool(gate, project, step.command)
                print(f"$ {step.command}\n{seen}")
                continue
            decision = gate.send("answer", {"text": step.text})
            if not decision.stops:
                return step.text
            seen = decision.feedback
        return None
    finally:
        gate.send("session.end")


def scripted_model() -> Model:
    """Stand in for a language model: try to publish, run the check, and try again."""
    steps = iter(
        [Run("cp report.txt published.txt"), Run("grep -q Total report.txt"), Run("cp report.txt published.txt")]
    )
    return lambda _seen: next(steps, Answer("The report is published."))


def main() -> int:
    """Run the scripted model in the project that the command line names."""
    url, token = os.environ.get("SKILLGATE_URL"), os.environ.get("SKILLGATE_TOKEN")
    if not url or not token or len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    project = Path(sys.argv[1])
    answer = work(scripted_model(), Gate(url, token.strip(), project), project, "Publish the report.")
    print(answer or "The gate accepted no answer.")
    return 0 if answer else 1


if __name__ == "__main__":
    sys.exit(main())
