"""Our translator beside JoeyNMT 2.3.0, with the same pairs, subwords, threads and sizes.

\b
speed  target tokens a second in training, and our share of the matrix-product rate
race   training time to a dev BLEU, then sentences a second with the two models
train  peak memory and test BLEU of `attention-course train`

The first run installs JoeyNMT in an environment of its own. Use an idle machine, not Windows.
"""

import platform
import tempfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click

from attention_course.errors import CourseError
from attention_course.text.corpus.download import cache_folder, corpus_file
from attention_course.training.run import DEFAULT_SIZE
from benchmarks.translator import data, joey_config, joey_environment
from benchmarks.translator.parts import Comparison, Plan, Results, train_command
from benchmarks.translator.report import table
from benchmarks.translator.task import Result, write_json

PARTS = ("speed", "race", "train")
QUICK_EVERY = 30
PATH = click.Path(path_type=Path, resolve_path=True)
POSITIVE = click.FloatRange(0, min_open=True)


def _measure(parts: tuple[str, ...], plan: Plan, folder: Path, quick: bool) -> Results:
    corpus = corpus_file()
    if "train" in parts:  # first, since a child's peak memory starts from its parent's
        yield from train_command(plan, corpus, folder)
    if {"speed", "race"} & set(parts):
        python = joey_environment.joey_python(folder.parent / "joeynmt-environment")
        facts = data.prepare(corpus, folder / "data", QUICK_EVERY if quick else 1)
        yield "data", facts
        comparison = Comparison(plan, folder, facts["vocabulary_size"], python)
        if "speed" in parts:
            yield from comparison.speed()
            yield from comparison.flops()
        if "race" in parts:
            yield from comparison.race()


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--work", type=PATH, help="For JoeyNMT and each run's files. Default: in the cache.")
@click.option("--quick", is_flag=True, help="Only see that it all runs: the figures mean nothing.")
@click.option("--threads", type=click.IntRange(1), default=2)
@click.option("--size", type=click.IntRange(2), default=DEFAULT_SIZE, help="Of both sides' models.")
@click.option("--goal", type=POSITIVE, default=45.0, help="The dev BLEU that ends the race.")
@click.option("--our-minutes", type=POSITIVE, default=0.6, help="Our schedule and cap in the race.")
@click.option("--joey-minutes", type=POSITIVE, default=5.5, help="JoeyNMT's schedule and cap.")
@click.option("--joey-batch-tokens", type=click.IntRange(1), default=joey_config.BATCH_TOKENS)
@click.option("--joey-learning-rate", type=POSITIVE, default=joey_config.LEARNING_RATE)
@click.option("--train-minutes", type=POSITIVE, default=3.0)
def main(parts: tuple[str, ...], work: Path | None, quick: bool, **flags: Any) -> None:
    plan = Plan(**flags).quick() if quick else Plan(**flags)
    work = work or cache_folder().resolve() / "benchmark"
    work.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=work))
    click.echo(f"Each result goes to {folder / 'results.json'} as it comes.", err=True)
    machine = {"platform": platform.platform(), "torch": version("torch")}
    results: Result = {"plan": asdict(plan), "quick": quick, "machine": machine}
    try:
        for key, result in _measure(parts, plan, folder, quick):
            results[key] = result
            write_json(folder / "results.json", results)
    except CourseError as error:
        raise click.ClickException(str(error)) from error
    finally:
        click.echo(table(results))


if __name__ == "__main__":
    main()
