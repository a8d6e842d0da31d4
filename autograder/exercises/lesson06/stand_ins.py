"""Small functions that stand in for a translator, and a way to run a distance in PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_course.numpy_model import Array
from autograder.exercise import Draw, Fault, unpack
from autograder.exercises.torch_runs import Bench

NAN_GRADIENT = (
    "Your values are right, but where a weight is 0 their gradient is NaN, which would ruin "
    "training. Skipping those terms afterwards is too late: keep 0 out of every logarithm."
)


def draw_distribution(draw: Draw, *shape: int, tilt: float = 0.0) -> Array:
    """Two that differ in `tilt` share no entry, so |p - q| has a gradient."""
    shares = np.exp(draw(*shape) + tilt * np.sqrt(np.arange(shape[-1]) + 2))
    return shares / shares.sum(axis=-1, keepdims=True)


def run_distance(name: str) -> Callable[..., dict[str, Any]]:
    """The gradient is taken through a softmax: forms that agree on distributions then agree."""

    def run(answer: Any, p: Array, q: Array) -> dict[str, Any]:
        bench = Bench("float32")
        given = [
            bench.tensor(f"the scores behind {letter}", np.log(shares)).softmax(dim=-1)
            for letter, shares in (("p", p), ("q", q))
        ]
        results = unpack(answer(*given), name)
        bench.inspect(results)
        gradients = bench.gradients(results)
        if results[name].isfinite().all() and any(g.isnan().any() for g in gradients.values()):
            raise Fault(NAN_GRADIENT)
        return results | gradients

    return run


def _tensor(array: Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


@dataclass(frozen=True)
class FromSource:
    """Outputs (T, V) that depend on each source token, and on its position."""

    table: Array  # (tokens, T, V)

    def __call__(self, ids: list[int]) -> Tensor:
        logits = np.einsum("k,ktv->tv", 1 / np.sqrt(1 + np.arange(len(ids))), self.table[list(ids)])
        return _tensor(logits).softmax(dim=-1)


@dataclass(frozen=True)
class FromEmbeddings:
    """Log-probabilities (T,) that depend on every embedding."""

    mix: Array  # (T, K, E)

    def __call__(self, embedded: Tensor) -> Tensor:
        logits = (_tensor(self.mix) * torch.tanh(embedded + 0.5)).sum(dim=(1, 2))
        return -torch.log1p(torch.exp(logits))


@dataclass(frozen=True)
class FromWeights:
    """Outputs (..., V) for weights (..., K): each position votes for an output of its own."""

    votes: Array  # (K, V)

    def __call__(self, rows: Tensor) -> Tensor:
        return rows @ _tensor(self.votes)
