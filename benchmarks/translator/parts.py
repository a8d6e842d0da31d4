"""The benchmark's parts. Each side runs in a process of its own, one after the other."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import click

from attention_course.config import ModelConfig, sizes
from attention_course.training.run import DEFAULT_RECIPE
from benchmarks.processes import COURSE, measured
from benchmarks.translator.joey_config import joey_settings
from benchmarks.translator.task import Result, Task, write_json

Results = Iterator[tuple[str, Result]]
SIDES = ("ours", "joey")
WIRINGS = {
    "bahdanau": {"arch": "bahdanau", "score": "additive", "feed": "none"},
    "luong": {"arch": "luong", "score": "general", "feed": "attentional"},
}
BEAMS = (1, 5)
ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Plan:
    """The flags, and the lengths of the measurements."""

    threads: int
    goal: float
    our_minutes: float
    joey_minutes: float
    joey_batch_tokens: int
    joey_learning_rate: float
    train_minutes: float
    size: int
    speed_seconds: float = 25.0
    warm_up: float = 5.0
    checks: int = 25  # of dev BLEU, in a whole budget
    batch_sizes: tuple[int, ...] = (32, 64, 128, 256)
    counted_steps: int = 50
    product_seconds: float = 3.0

    def quick(self) -> "Plan":
        short = replace(self, our_minutes=0.05, joey_minutes=0.05, train_minutes=0.02, checks=2)
        short = replace(short, speed_seconds=1.0, warm_up=0.2, product_seconds=0.1)
        return replace(short, batch_sizes=(64,), counted_steps=2)

    @property
    def variables(self) -> dict[str, str]:
        threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(self.threads))
        return threads | {"PYTHONPATH": str(ROOT)}


@dataclass(frozen=True)
class Comparison:
    plan: Plan
    folder: Path  # holds "data"
    vocabulary_size: int
    joey_python: Path | None

    def speed(self) -> Results:
        plan = self.plan
        for name, wiring in WIRINGS.items():
            yield from self._train(f"speed/{name}", wiring, "speed", [plan.speed_seconds] * 2)

    def race(self) -> Results:
        """To the goal with the wiring that `train` has by default, and then decoding."""
        plan = self.plan
        yield from self._train("race", {}, "race", [60 * plan.our_minutes, 60 * plan.joey_minutes])
        for beam in BEAMS:
            for side in SIDES:
                task = self._task("decode", side, {}, f"race/{side}")
                task = replace(task, beam=beam, batch_sizes=plan.batch_sizes)
                yield self._run(f"decode/{beam}/{side}", task)

    def flops(self) -> Results:
        for name, wiring in WIRINGS.items():
            task = self._task("flops", "ours", wiring, f"flops/{name}", self.plan.product_seconds)
            task.settings["steps"] = self.plan.counted_steps
            yield self._run(f"flops/{name}/ours", task)

    def _train(self, name: str, wiring: Result, kind: str, budgets: list[float]) -> Results:
        found = []
        for side, seconds in zip(SIDES, budgets, strict=True):
            key = f"{name}/{side}"
            found.append(self._run(key, self._task(kind, side, wiring, key, seconds)))
            yield found[-1]
        for fact in ("subwords", "threads"):
            if found[0][1][fact] != found[1][1][fact]:
                raise click.ClickException(f"In {name} the two sides had different {fact}.")

    def _task(self, kind: str, side: str, wiring: Result, name: str, seconds: float = 0) -> Task:
        plan, data = self.plan, self.folder / "data"
        model = ModelConfig(self.vocabulary_size, **sizes(plan.size) | wiring)
        # JoeyNMT's additive score is always as wide as its state, so ours is widened to match.
        model = replace(model, attention_size=model.state_size)
        # Outside the race the stopwatch ends the run, and the schedule must not end it sooner.
        recipe = replace(DEFAULT_RECIPE, minutes=seconds / 60 if kind == "race" else 60)
        settings: dict[str, Any] = {"model": asdict(model), "recipe": asdict(recipe)}
        if side == "joey":
            tuned = plan.joey_batch_tokens, plan.joey_learning_rate
            settings = joey_settings(model, recipe, data, *tuned)
        folder = str(self.folder / name)
        return Task(
            kind, str(data), folder, "", settings, seconds, plan.warm_up, plan.goal, plan.checks
        )

    def _run(self, key: str, task: Task) -> tuple[str, Result]:
        click.echo(f"Measuring {key}.", err=True)
        stem = self.folder / key.replace("/", "-")
        output, order = stem.with_suffix(".json"), stem.with_suffix(".task.json")
        write_json(order, asdict(replace(task, output=str(output))))
        joey = key.endswith("joey")
        python = str(self.joey_python if joey else sys.executable)
        module = f"benchmarks.translator.{'joey' if joey else 'our'}_side"
        measured([python, "-m", module, order], stem.with_suffix(".log"), self.plan.variables)
        settings = task.settings["config"] if joey else task.settings
        return key, json.loads(output.read_bytes()) | {"settings": settings}


def train_command(plan: Plan, corpus: Path, folder: Path) -> Results:
    """The command as a user types it. This is the only part that sees the test sentences."""
    click.echo("Measuring train.", err=True)
    out, minutes = folder / "trained", str(plan.train_minutes)
    command = [*COURSE, "train", "--corpus", str(corpus), "--out", str(out), "--minutes", minutes]
    usage = measured([*command, "--device", "cpu"], folder / "train.log", plan.variables)
    about = json.loads((out / "model.json").read_bytes())
    yield "train", asdict(usage) | {name: about[name] for name in ("scores", "training", "config")}
