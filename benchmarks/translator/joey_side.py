"""JoeyNMT's side of a task. It runs in JoeyNMT's environment, through its own training loop."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from joeynmt import prediction
from joeynmt.config import parse_global_args
from joeynmt.helpers import set_seed
from joeynmt.search import search
from joeynmt.training import TrainManager

from benchmarks.translator.stopwatch import Stopwatch
from benchmarks.translator.task import COMPARED_TARGETS, Result, Task, digest


class _Finished(Exception):
    """Its loop has no budget of time, so this ends it. It saves the model on the way out."""


class Joey:
    def __init__(self, task: Task) -> None:
        self.task = task
        Path(task.folder).mkdir(parents=True, exist_ok=True)
        mode = "test" if task.kind == "decode" else "train"
        config = task.settings["config"] | {"model_dir": task.folder}
        self.args = parse_global_args(config, rank=0, mode=mode)
        set_seed(self.args.seed)
        self.model, self.train_data, self.dev_data, _ = prediction.prepare(self.args, 0, mode)

    def translate_dev(self, batch_size: int = 64) -> list[str]:
        def search_within_our_limit(*, batch: Any, **options: Any) -> Any:
            # Its option is one limit for all batches, which would cost it time on short ones.
            limit = self.task.settings["length_limits"][int(batch.src_length.max())]
            return search(batch=batch, **options | {"max_output_length": limit})

        args = self.args
        testing = args.test._replace(beam_size=self.task.beam, batch_size=batch_size)
        with patch.object(prediction, "search", search_within_our_limit):
            _, _, translations, *_ = prediction.predict(
                self.model, self.dev_data, args.device, 0, args=testing, autocast=args.autocast
            )
        return list(translations)

    def train(self) -> Result:
        args, schedule = self.args, self.task.settings["schedule"]
        manager = TrainManager(
            0, self.model, args.model_dir, args.device, 0, args.num_workers, args.autocast,
            args.seed, args.train, args.test,
        )  # fmt: skip
        indices = range(len(self.train_data))[COMPARED_TARGETS]
        facts = {
            "parameters": sum(p.numel() for p in self.model.parameters()),
            "threads": torch.get_num_threads(),
            "subwords": digest(self.train_data.get_item(n, "trg") for n in indices),
        }
        own_step = manager._train_step

        def step(batch: Any) -> Any:
            if watch.lap(manager.stats.steps, manager.stats.total_tokens):
                raise _Finished
            by_step, by_fraction = schedule["by_step"], schedule["by_fraction"]
            rate = min(
                by_step[min(manager.stats.steps, len(by_step) - 1)],
                by_fraction[int(watch.fraction * len(by_fraction))],
            )
            for group in manager.optimizer.param_groups:
                group["lr"] = rate
            return own_step(batch)

        manager._train_step = step
        watch = Stopwatch(self.task, self.translate_dev)
        watch.facts = facts
        with suppress(_Finished):
            manager.train_and_validate(self.train_data, self.dev_data)
        return watch.result()


def main() -> None:
    task = Task.from_command_line()
    joey = Joey(task)
    task.write(task.time_decoding(joey.translate_dev) if task.kind == "decode" else joey.train())


if __name__ == "__main__":
    main()
