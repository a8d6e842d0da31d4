"""Make all the shipped models again, with the results and examples that the lessons show of them.

It takes some hours on a CPU. Run it again to go on after the last finished run.
"""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import click

from attention_course import paths
from attention_course.checkpoint import DESCRIPTION, Checkpoint, load_checkpoint, save_checkpoint
from attention_course.errors import CourseError
from attention_course.measures.held_out import held_out_scores
from attention_course.measures.joined_inputs import STORED
from attention_course.torch_model.loading import load_model
from attention_course.training.run import STATE_FILE
from recipes.corpora import Corpora
from recipes.second_run import train_on, varied_pairs
from recipes.settings import SHIPPED, Settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def train(chosen: Settings, corpora: Corpora, work: Path, device: str) -> Checkpoint:
    """Do whichever of a model's two runs the work folder does not hold yet."""
    first, second = (work / run / chosen.name for run in ("first", "second"))
    if not (first / DESCRIPTION).is_file() or "scores" not in load_checkpoint(first).about:
        corpus = corpora.french if chosen.direction == "fr-en" else corpora.italian
        words = [*chosen.first_run(str(corpus.resolve())), "--device", device]
        words += ["--resume"] if (first / STATE_FILE).is_file() else []
        first.parent.mkdir(parents=True, exist_ok=True)
        if subprocess.call([sys.executable, "-m", "attention_course", *words], cwd=first.parent):
            raise CourseError(f"The first run of {chosen.name} did not finish.")
    if not (second / DESCRIPTION).is_file():
        pairs = varied_pairs(corpora, chosen.direction)
        save_checkpoint(train_on(load_checkpoint(first), pairs, chosen.second_run, device), second)
    return load_checkpoint(second)


def described(stored: Checkpoint, chosen: Settings, corpora: Corpora) -> Checkpoint:
    """Score a model as it is stored, on the CPU, and say how it was made."""
    model, splits = load_model(stored), corpora.splits[chosen.direction]
    command = f"python -m recipes --italian {corpora.italian.name} --french {corpora.french.name}"
    about = stored.about | {
        "languages": dict(zip(("source", "target"), chosen.direction.split("-"), strict=True)),
        "commands": [stored.about["commands"][0], command],
        "scores": {
            part: held_out_scores(model, stored.tokenizer, getattr(splits, part))
            for part in ("dev", "test")
        },
    }
    return replace(stored, about=about)


def remake_results(italian: Path, links: Path | None) -> None:
    def run(*words: str | Path) -> bytes:
        return subprocess.check_output([sys.executable, "-m", *words])

    STORED.write_bytes(run("attention_course", "by-length", "--corpus", italian))
    run("recipes.examples")
    stored = STORED.with_name("xl-wa-en-it.json")
    if links:
        credit = json.loads(stored.read_bytes())["credit"]
        run("attention_course", "links", links, "--save", stored, "--credit", credit)
    else:
        click.echo(f"{stored.name} is still of the earlier models. Run this again with --links.")


@click.command(help=__doc__)
@click.option("--italian", type=FILE, required=True, help="English-Italian pairs.")
@click.option("--french", type=FILE, required=True, help="English-French pairs.")
@click.option("--links", type=FILE, help="XL-WA's English-Italian dev file, for lesson 06.")
@click.option("--work", type=FOLDER, default="build/recipes", show_default=True)
@click.option("--device", default="cpu", show_default=True)
def main(italian: Path, french: Path, links: Path | None, work: Path, device: str) -> None:
    corpora = Corpora(italian, french)
    try:
        trained = {chosen: train(chosen, corpora, work, device) for chosen in SHIPPED}
        for chosen, stored in trained.items():
            shipped = described(stored, chosen, corpora)
            save_checkpoint(shipped, paths.MODELS / chosen.name)
            click.echo(f"{chosen.name}: {shipped.about['scores']}")
    except CourseError as error:
        raise click.ClickException(str(error)) from error
    remake_results(italian, links)


if __name__ == "__main__":
    main()
