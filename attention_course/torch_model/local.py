"""Local attention for a batch. Nothing in a step's forward pass grows with the source's length."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from attention_course.config import ModelConfig
from attention_course.torch_model.attention import Memory
from attention_course.torch_model.decoder import Step
from attention_course.torch_model.windows import monotonic_windows


@dataclass(frozen=True)
class LocalStep(Step):
    """Its `weights` (B, K) are laid out only when they are asked for, since that costs O(K)."""

    weights: Tensor = field(init=False)
    positions: Tensor  # (B, 2D + 1); one that does not exist is moved into the sentence
    window_weights: Tensor  # (B, 2D + 1); 0 where the position was moved
    lengths: Tensor  # (B,): summing the mask at each step would cost O(K)
    taken: Tensor  # (B,): how many steps, this one included
    width: int  # K, with the padding

    def __getattr__(self, name: str) -> Tensor:
        if name != "weights":
            raise AttributeError(name)
        zeros = self.window_weights.new_zeros(len(self.lengths), self.width)
        return zeros.scatter_add(1, self.positions, self.window_weights)

    @classmethod
    def first(cls, step: Step, lengths: Tensor) -> "LocalStep":
        """Step 0, with an empty window."""
        vectors = step.state, step.context, step.attentional
        empty = lengths.new_zeros(len(lengths), 0), step.weights[:, :0]
        return cls(*vectors, *empty, lengths, torch.zeros_like(lengths), step.weights.shape[1])

    def next(self, decoder: nn.Module, embedded: Tensor, memory: Memory) -> "LocalStep":
        """Run a `DecoderStep` whose attention is a `LocalAttention`."""
        placed = _Placed(memory.annotations, memory.keys, memory.mask, self.lengths, self.taken)
        step = decoder(embedded, self, placed)
        positions, weights = step.weights  # the decoder hands on whatever its attention gave
        vectors = step.state, step.context, step.attentional
        return LocalStep(*vectors, positions, weights, self.lengths, self.taken + 1, self.width)


@dataclass(frozen=True)
class _Placed(Memory):
    """The memory, and what it takes to place a window in it."""

    lengths: Tensor
    t: Tensor


class LocalAttention(nn.Module):
    """Cuts a window out of the memory, and lets an ordinary attention module read that."""

    def __init__(
        self,
        config: ModelConfig,
        within: Any,
        predicted_windows: Callable[..., tuple[Tensor, Tensor, Tensor]],
    ) -> None:
        super().__init__()
        self.within, self.D = within, config.window
        self.predicted_windows = predicted_windows
        self.predictive = config.attention == "local-p"
        if self.predictive:
            self.W_p = nn.Linear(config.state_size, config.attention_size, bias=False)
            self.v_p = nn.Linear(config.attention_size, 1, bias=False)

    def project(self, annotations: Tensor) -> Tensor:
        return self.within.project(annotations)

    def forward(self, query: Tensor, memory: _Placed) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Returns the context (B, H), and the window's positions and weights."""
        if self.predictive:
            W_p, v_p = self.W_p.weight, self.v_p.weight[0]
            # bfloat16 has 8 bits, too few for a position with a fraction in a long sentence.
            with torch.autocast(query.device.type, enabled=False):
                positions, real, gaussian = self.predicted_windows(
                    query.to(W_p.dtype), memory.lengths, W_p, v_p, self.D
                )
        else:
            positions, real = monotonic_windows(memory.t, memory.lengths, self.D)
        positions = positions.long().clamp(0, memory.mask.shape[1] - 1)
        annotations, keys = (_rows(part, positions) for part in (memory.annotations, memory.keys))
        context, weights = self.within(query, Memory(annotations, keys, real))
        if self.predictive:
            weights = weights * gaussian
            context = (weights.unsqueeze(1) @ annotations).squeeze(1)
        return context, (positions, weights)


def _rows(table: Tensor, positions: Tensor) -> Tensor:
    """From (B, K, N), the rows at positions (B, W): (B, W, N)."""
    return table.gather(1, positions.unsqueeze(-1).expand(-1, -1, table.shape[-1]))
