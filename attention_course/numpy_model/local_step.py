"""A decoder step with local attention. Nothing in it grows with the length of the source."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from attention_course.config import ModelConfig
from attention_course.numpy_model import Array
from attention_course.numpy_model.gru import gru_cell
from attention_course.numpy_model.local import window_bounds
from attention_course.numpy_model.steps import Decoder, Memory, Step, decoder_input, readout


@dataclass(frozen=True)
class Window:
    """Where one step read, in a source of K positions."""

    centre: float
    start: int
    weights: Array  # at most (2D + 1,)
    K: int


@dataclass(frozen=True)
class LocalStep(Step):
    """Its `weights` (K,) are laid out only when they are asked for, since that costs O(K)."""

    weights: Array = field(init=False)
    window: Window
    taken: int  # how many steps, this one included

    def __getattr__(self, name: str) -> Array:
        if name != "weights":
            raise AttributeError(name)
        window = self.window
        return np.pad(window.weights, (window.start, window.K - window.start - len(window.weights)))


@dataclass(frozen=True)
class LocalDecoder:
    """A decoder in either wiring, with the three exercises that place and read its window."""

    config: ModelConfig
    decoder: Decoder
    parameters: dict[str, Array]  # W_p and v_p, for local-p
    local_m: Callable[..., tuple[Array, Array]]
    predict_centre: Callable[..., float]
    local_p: Callable[..., tuple[Array, Array]]

    def step(self, token: int, previous: Step, memory: Memory) -> LocalStep:
        decoder = self.decoder
        t = previous.taken if isinstance(previous, LocalStep) else 0
        x = decoder_input(token, previous, decoder.embedding, decoder.feed)
        if self.config.arch == "bahdanau":
            context, window = self._read(previous.state, memory, t)
            state = gru_cell(np.concatenate([x, context]), previous.state, decoder.gru)
        else:
            state = gru_cell(x, previous.state, decoder.gru)
            context, window = self._read(state, memory, t)
        attentional, logits = readout(context, state, decoder.W_c, decoder.W_o)
        return LocalStep(state, context, attentional, logits, window, t + 1)

    def _read(self, query: Array, memory: Memory, t: int) -> tuple[Array, Window]:
        K, D = len(memory.keys), self.config.window
        reading = query, memory.keys, memory.annotations, self.decoder.score
        centre: float
        if self.config.attention == "local-m":
            centre = min(t, K - 1)
            context, weights = self.local_m(*reading, t, D)
        else:
            centre = self.predict_centre(query, self.parameters["W_p"], self.parameters["v_p"], K)
            context, weights = self.local_p(*reading, centre, D)
        return context, Window(centre, window_bounds(centre, K, D)[0], weights, K)
