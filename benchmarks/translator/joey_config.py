"""JoeyNMT's settings: our model's sizes, and the options under which it is fast and learns fast.

It keeps its own model, loss, batching, optimiser and search. Its decoder always updates and then
looks: its "bahdanau" and "luong" name the score alone, additive and general.
"""

from pathlib import Path
from typing import Any

from attention_course.config import ModelConfig
from attention_course.text.tokenizer import length_limit
from attention_course.training.loop import Recipe
from benchmarks.translator.task import SUBWORDS

# Chosen by dev loss after equal processor time, in runs of under a minute. At size 256, batches of
# 1,000 tokens beat 2,000 (4.56 against 5.03), and our start for the embeddings beat Xavier with
# scaling (4.75). At size 128, rates of 0.005, 0.01 and 0.02 gave 4.57, 4.04 and 4.41.
BATCH_TOKENS = 1000  # with padding, which is about half: its batches are not sorted by length
LEARNING_RATE = 0.01
_NEVER = 10**9
_POINTS = 1000


def joey_settings(
    model: ModelConfig, recipe: Recipe, data: Path, batch_tokens: int, learning_rate: float
) -> dict[str, Any]:
    side = {
        "level": "bpe",
        "tokenizer_type": "sentencepiece",
        "tokenizer_cfg": {"model_file": str(data / SUBWORDS)},
        "voc_file": str(data / "vocabulary.txt"),
    }
    config = {
        "name": "benchmark",
        "use_cuda": False,
        "num_workers": 0,  # a loader's process would take a core from the matrix products
        "random_seed": recipe.seed,
        "data": {
            "train": str(data / "train"),
            "dev": str(data / "dev"),
            "src": side | {"lang": "src"},
            "trg": side | {"lang": "trg"},
        },
        "model": _model(model),
        "training": {
            "optimizer": "adamw",
            "adam_betas": [0.9, 0.98],
            "weight_decay": recipe.weight_decay,
            "clip_grad_norm": recipe.max_norm,
            "normalization": "tokens",
            "label_smoothing": 0.0,  # it would build a dense table of targets at each step
            "learning_rate": learning_rate,
            "learning_rate_min": 0.0,
            "scheduling": "warmupinversesquareroot",  # it must name one; see `_schedule`
            "batch_type": "token",  # so that one long sentence cannot blow up a batch's padding
            "batch_size": batch_tokens,
            "epochs": _NEVER,
            "logging_freq": _NEVER,
            "validation_freq": _NEVER,  # the stopwatch validates, with all references
        },
        "testing": {"batch_type": "sentence", "batch_size": 64, "beam_alpha": 1.0},
    }
    return {
        "config": config,
        "schedule": _schedule(recipe, learning_rate),
        "length_limits": [length_limit(length) for length in range(_POINTS)],
    }


def _model(model: ModelConfig) -> dict[str, Any]:
    if model.score not in ("additive", "general") or not model.attends:
        raise ValueError(f"JoeyNMT has nothing like {model.arch} with a {model.score} score.")
    # Minutes of training are a few passes at most, so dropout would only slow it down.
    layer = {
        "type": "recurrent",
        "rnn_type": "gru",
        "num_layers": 1,
        "dropout": 0.0,
        "embeddings": {"embedding_dim": model.embedding_size, "scale": False},
    }
    return {
        "tied_embeddings": True,
        "tied_softmax": model.embedding_size == model.state_size,
        "initializer": "xavier_uniform",
        "embed_initializer": "normal",
        "embed_init_weight": 0.1,
        "encoder": layer | {"hidden_size": model.annotation_size // 2, "bidirectional": True},
        "decoder": layer
        | {
            "hidden_size": model.state_size,
            "attention": "bahdanau" if model.additive else "luong",
            "input_feeding": model.cell_input_size > model.embedding_size,  # a GRU as wide as ours
            "init_hidden": "bridge",
        },
    }


def _schedule(recipe: Recipe, peak: float) -> dict[str, list[float]]:
    """Our own schedule, as tables by step and by share of the budget. The lower rate applies.

    Ending at a rate of zero is worth much in a short run, and none of JoeyNMT's schedules can:
    "plateau" and "warmupexponentialdecay" raise a TypeError, "decaying" and "exponential" move
    once an epoch, and the other two fall as an inverse square root.
    """
    scale = peak / recipe.learning_rate
    return {
        "by_step": [scale * recipe.rate_at(step, 0.0) for step in range(_POINTS)],
        "by_fraction": [scale * recipe.rate_at(_NEVER, n / _POINTS) for n in range(_POINTS)],
    }
