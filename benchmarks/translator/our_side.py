"""Our side of a task: the trainer and the search that `attention-course train` uses."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import torch

from attention_course.checkpoint import load_checkpoint, save_checkpoint
from attention_course.config import ModelConfig
from attention_course.text.tokenizer import Tokenizer
from attention_course.torch_model.search import translate_all
from attention_course.torch_model.translator import Translator
from attention_course.training.batches import encode_pairs
from attention_course.training.loop import Recipe, Trainer
from benchmarks.translator.flops import ProductCounter, product_rate
from benchmarks.translator.stopwatch import Stopwatch
from benchmarks.translator.task import COMPARED_TARGETS, SUBWORDS, Result, Task, digest


class Ours:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.recipe = Recipe(**task.settings["recipe"])
        self.tokenizer = Tokenizer(Path(task.data, SUBWORDS).read_bytes())
        sources, targets = (
            Path(task.data, f"train.{side}").read_text(encoding="utf-8").splitlines()
            for side in ("src", "trg")
        )
        self.pairs = list(zip(sources, targets, strict=True))
        torch.manual_seed(self.recipe.seed)
        self.model = Translator(ModelConfig(**task.settings["model"]))

    def trainer(self, recipe: Recipe) -> Trainer:
        return Trainer(self.model, encode_pairs(self.pairs, self.tokenizer), recipe)

    def train(self) -> Result:
        task, tokenizer, sentences = self.task, self.tokenizer, list(self.task.dev())
        targets = (tokenizer.encode(target)[:-1] for _, target in self.pairs[COMPARED_TARGETS])
        facts = {
            "parameters": sum(p.numel() for p in self.model.parameters()),
            "threads": torch.get_num_threads(),
            "subwords": digest(map(tokenizer.pieces, targets)),
        }
        torch.optim.AdamW(self.model.parameters())  # its imports, which are off JoeyNMT's clock
        # Cutting the corpus into subwords is on the clock: JoeyNMT does it as it trains.
        watch = Stopwatch(task, lambda: translate_all(self.model, tokenizer, sentences))
        trainer = self.trainer(self.recipe)
        watch.facts = facts | {"precision": str(trainer.precision.dtype)}
        for progress in trainer.run():
            if watch.lap(progress.steps, progress.tokens, last=progress.fraction >= 1):
                break
        save_checkpoint(self.model.to_checkpoint(tokenizer), Path(task.folder))
        return watch.result()

    def count_flops(self) -> Result:
        trainer = self.trainer(replace(self.recipe, steps=self.task.settings["steps"]))
        counter, own_step, in_optimizer = ProductCounter(), trainer.optimizer.step, []

        def step() -> None:
            before = counter.flops
            own_step()
            in_optimizer.append(counter.flops - before)

        with counter, patch.object(trainer.optimizer, "step", step):
            for _ in trainer.run():
                pass
        return {
            "flops_per_token": counter.flops / trainer.progress.tokens,
            "in_optimizer": sum(in_optimizer) / counter.flops,
            "machine_flops_per_second": product_rate(trainer.precision.dtype, self.task.seconds),
        }


def decode(task: Task) -> Result:
    stored = load_checkpoint(task.folder)
    model, sentences = Translator.from_checkpoint(stored), list(task.dev())
    return task.time_decoding(
        lambda size: translate_all(
            model, stored.tokenizer, sentences, batch_size=size, beam=task.beam
        )
    )


def main() -> None:
    task = Task.from_command_line()
    if task.kind == "decode":
        task.write(decode(task))
    else:
        task.write(Ours(task).count_flops() if task.kind == "flops" else Ours(task).train())


if __name__ == "__main__":
    main()
