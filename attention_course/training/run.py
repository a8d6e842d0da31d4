"""`attention-course train` goes from a corpus file to a model folder, resumably."""

import hashlib
import io
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from attention_course.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from attention_course.config import ModelConfig, sizes
from attention_course.errors import CourseError
from attention_course.files import write_atomically
from attention_course.measures.held_out import BEAM, held_out_scores
from attention_course.text.corpus.options import CorpusOptions
from attention_course.text.corpus.reader import read_corpus
from attention_course.text.split import Pair, Splits, rows, split_pairs
from attention_course.text.tokenizer import Tokenizer
from attention_course.torch_model.loading import load_model, model_class
from attention_course.training.batches import Example, encode_pairs
from attention_course.training.device import choose_device, describe_device, memory_advice
from attention_course.training.interrupts import held_interrupt
from attention_course.training.loop import Recipe, Trainer
from attention_course.training.trial import Workload

STATE_FILE = "training-state.pt"
FIRST_SAVE = ".first-save-unfinished"  # while this file is there, the folder holds no training
SAVE_EVERY = 60  # seconds
FEWEST_PAIRS = 20
DEFAULT_MINUTES = 5.0
# Twice the batch of a plain Recipe: a token takes a fifth less time, and teaches nearly as much.
DEFAULT_RECIPE = Recipe(minutes=DEFAULT_MINUTES, batch_tokens=2000, learning_rate=0.015)
DEFAULT_VOCABULARY = 4000
DEFAULT_SIZE = 128  # in a few minutes, a small model gets further than a large one
LONGEST = 250  # subwords; a pair costs memory in proportion to the product of its two lengths


@dataclass(frozen=True)
class Job:
    """This is one call of `train`.

    `model` and `recipe` hold only the settings that were asked for.
    """

    corpus: Path
    out: Path
    model: dict[str, Any]
    recipe: dict[str, Any]
    device: str = "auto"
    resume: bool = False
    credit: str = ""
    command: str = ""
    corpus_options: CorpusOptions = field(default_factory=CorpusOptions)
    split_by_target: bool = False
    all_translations: bool = False


@memory_advice("use a smaller --size or a part of the corpus")
def run_job(job: Job) -> Checkpoint:
    """Train, saving every minute and when told to stop, then score the model as it was stored."""
    state = _stored_state(job)
    recipe = _recipe(job, state)
    splits = _read(job)
    pairs = rows(splits.train) if job.all_translations else splits.training_pairs()
    fingerprint = hashlib.sha256(repr(pairs).encode()).hexdigest()
    if state and state["corpus"] != fingerprint:
        raise CourseError(
            f"The run in {job.out} began on another corpus than {job.corpus}, or read it with "
            "other flags. Its model.json has the command."
        )

    torch.manual_seed(recipe.seed)
    start = _resumed_model(job) if state else _new_model(job, pairs)
    device = choose_device(job.device, Workload(start.config, recipe.batch_tokens, taught=False))
    model = load_model(start).to(device)
    trainer = Trainer(model, _examples(pairs, start.tokenizer), recipe, tokenizer=start.tokenizer)
    about = dict(start.about)
    about["commands"] = [*about.get("commands", []), job.command]
    about.pop("scores", None)
    if state:
        trainer.load_state_dict(state["trainer"])

    def save() -> None:
        progress = trainer.progress
        about["training"] = {"steps": progress.steps, "minutes": round(progress.seconds / 60, 1)}
        about["training"] |= {"device": describe_device(device)}
        save_checkpoint(model.to_checkpoint(start.tokenizer, **about), job.out)
        buffer = io.BytesIO()
        kept = {"corpus": fingerprint, "recipe": vars(recipe), "trainer": trainer.state_dict()}
        torch.save(kept, buffer)
        write_atomically(job.out / STATE_FILE, buffer.getvalue())

    _say(f"{start.parameter_count:,} parameters; {describe_device(device)}")
    try:
        with held_interrupt(signal.SIGINT, signal.SIGTERM) as interrupted:
            job.out.mkdir(parents=True, exist_ok=True)
            if not state:
                (job.out / FIRST_SAVE).touch()
            save()  # at once, so that a folder that cannot be written costs no training time
            for left_over in [job.out / FIRST_SAVE, *job.out.glob(".*.[0-9]*.partial")]:
                left_over.unlink(missing_ok=True)
            _train(trainer, save, interrupted)
    except KeyboardInterrupt:
        raise CourseError(f"Interrupted. {job.out} is usable, and --resume goes on.") from None
    except OSError as error:
        raise CourseError(f"Cannot write the model to {job.out}: {error.strerror}.") from error
    return _score(job.out, splits, device)


def _train(trainer: Trainer, save: Callable[[], None], interrupted: threading.Event) -> None:
    saved_at = time.monotonic()
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}{postfix}", disable=None) as bar:
        for progress in trainer.run():
            speed = f"{progress.tokens_per_second:,.0f} tokens/s"
            bar.set_postfix_str(f"loss {progress.loss:.2f}, {speed}", refresh=False)
            bar.update(int(100 * progress.fraction) - bar.n)
            if interrupted.is_set():
                break
            if time.monotonic() - saved_at > SAVE_EVERY:
                save()
                saved_at = time.monotonic()
    save()


def _read(job: Job) -> Splits:
    corpus = read_corpus(job.corpus, job.corpus_options)
    splits = split_pairs(corpus.pairs, job.split_by_target)
    _say(f"{corpus.summary()}; {len(splits.train):,} to train on")
    if len(splits.train) < FEWEST_PAIRS:
        raise CourseError(
            f"{job.corpus} has {len(splits.train)} distinct sentences to train on; "
            f"at least {FEWEST_PAIRS} are needed."
        )
    return splits


def _examples(pairs: list[Pair], tokenizer: Tokenizer) -> list[Example]:
    examples = [pair for pair in encode_pairs(pairs, tokenizer) if max(map(len, pair)) <= LONGEST]
    if len(examples) < FEWEST_PAIRS:
        raise CourseError(
            f"Only {len(examples)} pairs have at most {LONGEST} subwords a side, and "
            f"{FEWEST_PAIRS} are needed. Give one sentence a row, not a paragraph."
        )
    if left_out := len(pairs) - len(examples):
        _say(f"Pairs left out for having over {LONGEST} subwords on a side: {left_out:,}")
    return examples


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _stored_state(job: Job) -> dict[str, Any]:
    path = job.out / STATE_FILE
    if (job.out / FIRST_SAVE).exists():
        _say(f"The run in {job.out} ended before its first step, so a new one begins.")
        return {}
    if not job.resume:
        if job.out.is_file() or any(job.out.glob("*")):
            raise CourseError(
                f"{job.out} exists and is not an empty folder. Choose another --out, "
                "or add --resume to go on with the run in it."
            )
        return {}
    if not path.is_file():
        raise CourseError(f"There is no run to resume: {path} does not exist.")
    try:
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
        raise CourseError(f"{path} is damaged, so this run cannot be resumed.") from error


def _recipe(job: Job, state: dict[str, Any]) -> Recipe:
    settings = dict(state["recipe"] if state else vars(DEFAULT_RECIPE))
    if job.recipe.keys() & {"minutes", "steps"}:
        settings |= {"minutes": None, "steps": None}
    recipe = Recipe(**settings | job.recipe)
    if state:
        done = state["trainer"]["progress"]
        if recipe.fraction_used(done["steps"], done["seconds"]) >= 1:
            _say(
                f"This run has had {done['steps']} steps in {done['seconds'] / 60:.1f} minutes. "
                "To train it further, give a larger total in --minutes or --steps."
            )
    return recipe


def _resumed_model(job: Job) -> Checkpoint:
    checkpoint = load_checkpoint(job.out)
    for name, asked in job.model.items():
        if name != "vocabulary_size" and asked != (stored := getattr(checkpoint.config, name)):
            raise CourseError(f"The run in {job.out} has {name} {stored}, not {asked}.")
    return checkpoint


def _new_model(job: Job, pairs: list[Pair]) -> Checkpoint:
    config = ModelConfig(
        **{"vocabulary_size": DEFAULT_VOCABULARY, **sizes(DEFAULT_SIZE), **job.model}
    )
    tokenizer = Tokenizer.train((text for pair in pairs for text in pair), config.vocabulary_size)
    return model_class(config)(replace(config, vocabulary_size=len(tokenizer))).to_checkpoint(
        tokenizer,
        data={"file": job.corpus.name, "training_pairs": len(pairs), "credit": job.credit},
        limits=describe_limits(pairs),
    )


def describe_limits(pairs: list[Pair]) -> str:
    words = int(np.percentile([len(source.split()) for source, _ in pairs], 99))
    return (
        f"A small model for teaching. 99% of its training sentences have at most {words} "
        "words: expect errors on longer ones and on other subjects. It repeats the biases of "
        "its data, and guesses gender and number where the source leaves them open."
    )


def _score(folder: Path, splits: Splits, device: torch.device) -> Checkpoint:
    stored = load_checkpoint(folder)  # rounded to float16, as its users will have it
    model, tokenizer = load_model(stored).to(device), stored.tokenizer
    scores = {}
    for name, held_out in (("dev", splits.dev), ("test", splits.test)):
        part = {text: held_out[text] for text in held_out if len(tokenizer.encode(text)) <= LONGEST}
        if not part:
            _say(
                f"No sentence of this corpus falls in the {name} part, so there is no {name} BLEU."
            )
        else:
            found = scores[name] = held_out_scores(model, tokenizer, part)
            greedy, beam, row, typed = (
                found[key]
                for key in ("bleu", *(f"{kind}bleu_beam_{BEAM}" for kind in ("", "row_", "typed_")))
            )
            _say(
                f"{name} BLEU on {len(part):,} sentences: {greedy} greedy, {beam} with a beam "
                f"({row} by rows, {typed} in lower case with no final mark)"
            )
    scored = replace(stored, about=stored.about | {"scores": scores})
    save_checkpoint(scored, folder)
    return scored
