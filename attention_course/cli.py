"""This is the `attention-course` command.

Each subcommand imports what it needs, so --help is quick.
"""

import io
import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

import click

from attention_course import __version__
from attention_course.config import ARCHITECTURES, ATTENTIONS, FEEDS, NORMS, SCORES, sizes
from attention_course.errors import CourseError
from attention_course.files import write_atomically
from attention_course.installation.waiting import finish_in_background, require_pytorch
from attention_course.text.corpus.options import CorpusOptions
from attention_course.text.table import SEPARATORS

PATH = click.Path(path_type=Path)
ENCODING = click.option("--encoding", help="Default: UTF-8, UTF-16 or Windows-1252, detected.")
CORPUS_OPTIONS = (
    click.option("--target-file", type=PATH, help="The translations, line by line."),
    click.option(
        "--columns", metavar="S,T", help="Source and target: numbers from 1, or headings."
    ),
    click.option("--reverse", is_flag=True, help="Swap source and target."),
    click.option("--separator", type=click.Choice(list(SEPARATORS)), help="Default: detected."),
    click.option("--quotes", type=click.Choice(["csv", "text"]), help="They wrap cells, or not."),
    click.option("--header/--no-header", default=None, help="Default: detected."),
    ENCODING,
)


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that say how to read a corpus: one for each field of `CorpusOptions`."""
    for option in reversed(CORPUS_OPTIONS):
        command = option(command)
    return command


def models_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    advice = f"May be repeated. Default: {default}."
    return click.option("--model", "models", multiple=True, metavar="NAME_OR_DIR", help=advice)


def _corpus_options(options: dict[str, Any]) -> CorpusOptions:
    return CorpusOptions(**{field.name: options[field.name] for field in fields(CorpusOptions)})


class Commands(click.Group):
    """It writes UTF-8 whatever the locale, and reports a CourseError with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except CourseError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(__version__)
def main() -> None:
    """Learn encoder-decoder attention by building a translator."""


@main.command()
@click.argument("folder", metavar="[DIR]", type=PATH, required=False)
@click.option("--no-browser", is_flag=True, help="Print the address; open no browser.")
@click.option("--port", type=click.IntRange(1, 65535), help="JupyterLab's port.")
def start(folder: Path | None, no_browser: bool, port: int | None) -> None:
    """Copy the lessons to DIR (default: my-course) and open them in JupyterLab.

    A file that you have worked in is never replaced. If its lesson has changed, the new edition
    is written beside it, with your answers carried over: see `adopt`.
    """
    from attention_course import workspace

    folder = folder or workspace.default_folder()
    added = workspace.prepare(folder)
    click.echo(f"Your work folder is {folder.resolve()} ({len(added)} new files).")
    for paragraph in workspace.upgrade(folder):
        click.echo(f"\n{paragraph}\n")
    click.echo("To stop JupyterLab, save your notebooks and press Ctrl-C here.")
    finish_in_background()
    workspace.open_lab(folder, browser=not no_browser, port=port)


@main.command()
@click.argument("lesson")
@click.argument("folder", metavar="[DIR]", type=PATH, required=False)
def adopt(lesson: str, folder: Path | None) -> None:
    """Switch to the new edition of LESSON (such as 01), with your answers carried over.

    Save and close the notebook first. Your old file is kept in `backups`.
    """
    from attention_course import workspace

    click.echo(workspace.adopt(folder or workspace.nearest_folder(), lesson))


@main.command()
@click.option("--model", default="en-it-luong", show_default=True, metavar="NAME_OR_DIR")
@click.option("--beam", type=click.IntRange(1, 100), help="Default: 1, or 5 where that loops.")
@click.option("--plot", type=PATH, help="Draw the alignments: .html, .png, .svg or .pdf.")
@ENCODING
def translate(model: str, beam: int | None, plot: Path | None, encoding: str | None) -> None:
    """Translate standard input, one sentence a line.

    Each line gives one line, blank for blank. A line of over 2,000 subwords is refused.
    """
    from attention_course.translate import translate_stream

    translate_stream(cast(io.BufferedIOBase, sys.stdin.buffer), model, beam, plot, encoding)


@main.command()
@click.option("--corpus", type=PATH, help="Sentence pairs. Default: English-Italian Tatoeba.")
@corpus_options
@click.option("--out", type=PATH, required=True, help="The folder for the model.")
@click.option("--arch", type=click.Choice(ARCHITECTURES), help="Default: luong.")
@click.option("--score", type=click.Choice(SCORES), help="Default: additive.")
@click.option("--feed", type=click.Choice(FEEDS), help="Default: the architecture's usual one.")
@click.option("--attention", type=click.Choice(ATTENTIONS), help="Default: global.")
@click.option("--window", type=click.IntRange(1), help="Local: positions each side. Default: 5.")
@click.option("--layers", type=click.IntRange(1, 100), help="Transformer: a side. Default: 3.")
@click.option("--heads", type=click.IntRange(1), help="Transformer. Default: 4.")
@click.option("--norm", type=click.Choice(NORMS), help="Transformer. Default: pre.")
@click.option("--size", type=click.IntRange(2, 4096), help="Of each vector; even. Default: 128.")
@click.option("--vocabulary-size", type=click.IntRange(10), help="At most. Default: 4000.")
@click.option("--dropout", type=click.FloatRange(0, 1, max_open=True), help="Default: 0.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="Default: 5.")
@click.option("--steps", type=click.IntRange(1), help="Stop after this many updates.")
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True), help="Default: 0.015.")
@click.option("--batch-tokens", type=click.IntRange(1), help="Target tokens. Default: 2000.")
@click.option("--joined", type=click.FloatRange(0, 1), help="Share of long inputs. Default: 0.")
@click.option("--typed", type=click.FloatRange(0, 1), help="Share typed carelessly. Default: 0.")
@click.option("--all-translations", is_flag=True, help="Not only each source's first.")
@click.option("--sampled", type=click.IntRange(0), help="Softmax sample; 0 is all. Default: 400.")
@click.option("--split-by-target", is_flag=True, help="Hold out by the target sentence.")
@click.option("--seed", type=click.IntRange(0), help="Default: 0.")
@click.option("--device", default="auto", help="cuda, mps or cpu. Default: the fastest.")
@click.option("--credit", default="", help="Who made the corpus; stored with the model.")
@click.option("--resume", is_flag=True, help="Go on with the run in --out. Budgets are totals.")
def train(**options: Any) -> None:
    """Train a translator, and score it on held-out sentences."""
    require_pytorch("Training")
    from attention_course.text.corpus.download import corpus_file, known_credit
    from attention_course.training.run import Job, run_job

    def asked(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names if options[name] is not None}

    if options["target_file"] and not options["corpus"]:
        raise CourseError("--target-file needs --corpus, the file of source sentences.")
    if options["window"] and options["attention"] in (None, "global") and not options["resume"]:
        raise CourseError("--window needs --attention local-m or --attention local-p.")
    corpus = options["corpus"] or corpus_file()
    size = options["size"]
    job = Job(
        corpus=corpus,
        out=options["out"],
        model=asked("arch", "score", "feed", "attention", "window", "dropout", "vocabulary_size")
        | asked("layers", "heads", "norm")
        | (sizes(size) if size else {}),
        recipe=asked(
            "minutes",
            "steps",
            "learning_rate",
            "batch_tokens",
            "joined",
            "typed",
            "sampled",
            "seed",
        ),
        device=options["device"],
        resume=options["resume"],
        credit=options["credit"] or known_credit(corpus),
        command=_command_line("train", options),
        corpus_options=_corpus_options(options),
        split_by_target=options["split_by_target"],
        all_translations=options["all_translations"],
    )
    run_job(job)
    click.echo(f"The model is in {job.out}.", err=True)


def _command_line(command: str, options: dict[str, Any]) -> str:
    """Return the call as it was typed, less the folders in its paths: a model may be shared."""
    words = ["attention-course", command]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif name == "header" and value is False:
            words.append("--no-header")
        elif isinstance(value, tuple):
            words += [word for one in value for word in (flag, one)]
        elif value is not None and value is not False and value not in ("", "auto"):
            words += [flag, value.name if isinstance(value, Path) else str(value)]
    return shlex.join(words)


@main.command()
@click.option("--corpus", type=PATH, help="Sentence pairs. Default: English-Italian Tatoeba.")
@models_option("en-it-luong and en-it-fixed")
def by_length(corpus: Path | None, models: tuple[str, ...]) -> None:
    """Print, as JSON, test BLEU with 95% intervals on inputs of 1 to 8 joined sentences."""
    require_pytorch("This command")
    from attention_course.measures.joined_inputs import MODELS, measure_curves
    from attention_course.text.corpus.download import corpus_file
    from attention_course.text.corpus.reader import read_corpus
    from attention_course.text.split import split_pairs

    command = _command_line("by-length", {"corpus": corpus, "model": models})
    test = split_pairs(read_corpus(corpus or corpus_file()).pairs).test
    results = {"command": command, **measure_curves(test, models or MODELS)}
    click.echo(json.dumps(results, indent=1))


@main.command()
@click.argument("file", type=PATH)
@corpus_options
def corpus(file: Path, **options: Any) -> None:
    """Print the pairs of FILE as they are read: source, a tab, target."""
    from attention_course.text.corpus.reader import read_corpus

    parsed = read_corpus(file, _corpus_options(options))
    sys.stdout.writelines(f"{source}\t{target}\n" for source, target in parsed.pairs)
    click.echo(parsed.summary(), err=True)


@main.command()
@click.argument("file", type=PATH)
@click.option("--sentences", type=PATH, help="The sentence pairs, if FILE holds the links alone.")
@click.option("--counted-from", type=click.IntRange(0, 1), default=0, help="Default: 0.")
@models_option("en-it-luong and en-it-bahdanau")
@click.option("--credit", default="", help="Who made the links; shown and saved with the figures.")
@click.option("--save", type=PATH, help="Also write the figures to this JSON file.")
@ENCODING
def links(
    file: Path,
    sentences: Path | None,
    counted_from: int,
    models: tuple[str, ...],
    credit: str,
    save: Path | None,
    encoding: str | None,
) -> None:
    """Score attention against the true word links in FILE, beside the diagonal.

    A line holds the source, the target and the links, with a tab or ||| between them. Words are
    set off by spaces. 2-3 links source word 2 to target word 3; 2?3 or 2p3 is only possible.
    """
    require_pytorch("This command")
    from attention_course.links import MODELS, describe, link_report
    from attention_course.text.corpus.word_links import read_links

    pairs = read_links(file, sentences, counted_from, encoding)
    if save and save.exists() and any(p and save.samefile(p) for p in (file, sentences)):
        raise CourseError(f"--save would write over {save}, which is an input.")
    report = {"file": file.name, "credit": credit, **link_report(pairs, models or MODELS)}
    click.echo(describe(report))
    if save:
        try:
            write_atomically(save, (json.dumps(report, indent=2) + "\n").encode())
        except OSError as error:
            raise CourseError(f"Cannot write {save}: {error.strerror}.") from error
