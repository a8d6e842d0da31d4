"""The one clock by which both sides train. It stands still during validation."""

import time
from collections.abc import Callable, Sequence

from benchmarks.translator.task import Result, Task

FIRST_CHECK = 0.2  # of the budget; a model that has learnt nothing is slow to decode


class Stopwatch:
    """Runs from its making. A side calls `lap` between updates, until that says to stop."""

    def __init__(
        self,
        task: Task,
        translate_dev: Callable[[], Sequence[str]],
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.task, self.translate_dev, self.clock = task, translate_dev, clock
        self.facts: Result = {}
        self.seconds, self.steps, self.tokens = 0.0, 0, 0
        self.warm: tuple[float, int] | None = None  # seconds and tokens when the warm-up ended
        self.curve: list[Result] = []
        self.next_check = FIRST_CHECK * task.seconds
        self.resumed = clock()

    @property
    def fraction(self) -> float:
        """Of the budget. That of a speed test begins when the warm-up ends."""
        if self.task.kind == "race":
            return min(1.0, self.seconds / self.task.seconds)
        return min(1.0, (self.seconds - self.warm[0]) / self.task.seconds) if self.warm else 0.0

    @property
    def reached(self) -> bool:
        return bool(self.curve) and self.curve[-1]["bleu"] >= self.task.goal

    def lap(self, steps: int, tokens: int, last: bool = False) -> bool:
        """Take the totals so far: updates, and target tokens with END and without padding."""
        self.seconds += self.clock() - self.resumed
        self.steps, self.tokens = steps, tokens
        if not self.warm and steps and self.seconds >= self.task.warm_up:
            self.warm = self.seconds, tokens
        last = last or self.fraction >= 1
        if self.task.kind == "race" and (last or self.seconds >= self.next_check):
            score = self.task.score(self.translate_dev())
            self.curve.append({"seconds": self.seconds, "tokens": tokens, "bleu": score})
            self.task.write(self.result())
            self.next_check = self.seconds + self.task.seconds / self.task.checks
        self.resumed = self.clock()
        return last or self.reached

    def result(self) -> Result:
        result = self.facts | {"seconds": self.seconds, "steps": self.steps, "tokens": self.tokens}
        if self.task.kind == "race":
            return result | {"reached": self.reached, "curve": self.curve}
        if not self.warm or self.seconds == self.warm[0]:
            raise RuntimeError("Training ended before its warm-up did.")
        seconds, tokens = self.warm
        return result | {"tokens_per_second": (self.tokens - tokens) / (self.seconds - seconds)}
