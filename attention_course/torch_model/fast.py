"""This is `Translator`'s arithmetic, rearranged to do less of it. The tests hold the two equal.

A GRU multiplies each input by a matrix. Where the input is an embedding, the product depends on
the token alone, so it is made once for each *distinct* token of a batch: about a third of them.
Nothing here asks a GPU for a value, so the processor never has to wait for one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeGuard

import torch
from torch import Tensor
from torch.nn.functional import embedding, linear

from attention_course.torch_model.attention import AdditiveAttention, Memory, batched_read
from attention_course.torch_model.decoder import DecoderStep, Step
from attention_course.torch_model.encoder import Encoder
from attention_course.torch_model.model import AnyStep, EncoderDecoder
from attention_course.torch_model.translator import Translator


def covers(model: EncoderDecoder) -> TypeGuard[Translator]:
    """It stands in for the course's own encoder and decoder step, and has no local attention."""
    kinds = type(model.encoder), type(model.decoder)
    return kinds == (Encoder, DecoderStep) and not model.config.local


@dataclass(frozen=True)
class Tokens:
    """This is a rectangle of tokens, stored as distinct[places]."""

    distinct: Tensor  # (D,)
    places: Tensor  # (B, L)

    @classmethod
    def of(cls, tokens: Tensor, device: torch.device) -> "Tokens":
        """Take the tokens on the CPU: a GPU would have to be asked how many are distinct."""
        return cls(*(send(part, device) for part in tokens.unique(return_inverse=True)))

    @classmethod
    def each(cls, tokens: Tensor) -> "Tokens":
        """Count every position as distinct, so that no shape depends on the tokens."""
        places = torch.arange(tokens.numel(), device=tokens.device)
        return cls(tokens.flatten(), places.view(tokens.shape))


def send(tensor: Tensor, device: torch.device) -> Tensor:
    """Copy from the CPU. From pinned memory, the copy joins a GPU's queue and does not wait."""
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def gru_update(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """Compute the rest of a GRU cell, once its two matrix products (..., 3S) are made."""
    size = state.shape[-1]
    a_gates, a_n = from_input.split([2 * size, size], dim=-1)
    b_gates, b_n = from_state.split([2 * size, size], dim=-1)
    reset, update = torch.sigmoid(a_gates + b_gates).chunk(2, dim=-1)
    candidate = torch.tanh(torch.addcmul(a_n, reset, b_n))
    return torch.addcmul(candidate, update, state - candidate)


def encode(model: Translator, source: Tokens, lengths: Tensor) -> tuple[Memory, Step]:
    """Do `Translator.encode`, with both directions in one loop and no packing.

    The backward GRU reads each sentence reversed in place. Padding then comes last for both
    directions, where it can change no real annotation.
    """
    W_input, W_state, b_input, b_state = zip(*model.encoder.gru.all_weights, strict=True)
    count, width = source.places.shape
    positions = torch.arange(width, device=lengths.device)
    mirror = (lengths.unsqueeze(1) - 1 - positions) % width  # (B, K); its own inverse
    orders = source.places, source.places.gather(1, mirror)

    embedded = model.dropout(model.embedding(source.distinct))
    tables = torch.cat([linear(embedded, W, b) for W, b in zip(W_input, b_input, strict=True)])
    rows = torch.stack([orders[0].T, orders[1].T + len(embedded)], dim=1)  # (K, 2, B)
    W, b = torch.stack(W_state).mT, torch.stack(b_state).unsqueeze(1)
    state = tables.new_zeros(2, count, W.shape[1])
    states = []
    for from_input in embedding(rows, tables):
        state = gru_update(from_input, torch.baddbmm(b, state, W), state)
        states.append(state)

    rightward, leftward = torch.stack(states, dim=2)  # (B, K, H / 2) each
    leftward = leftward.gather(1, mirror.unsqueeze(2).expand_as(leftward))
    last = mirror[:, :1, None].expand(-1, 1, rightward.shape[2])
    summary = torch.cat([rightward.gather(1, last)[:, 0], leftward[:, 0]], dim=-1)
    return model.begin(torch.cat([rightward, leftward], dim=-1), summary, lengths)


class Decoder:
    """This is `DecoderStep` with its input matrix cut in two: for the token, and for the rest."""

    def __init__(self, model: Translator) -> None:
        self.model, self.taught = model, model.decoder
        self.attention: Callable[[Tensor, Memory], tuple[Tensor, Tensor]] = self.taught.attention
        mixed = any(map(torch.is_autocast_enabled, ("cpu", "cuda")))  # a sigmoid would lose digits
        if type(self.attention) is AdditiveAttention and not mixed:
            self.attention = partial(_additive_read, self.attention)
        size = model.config.embedding_size
        self.W_token, self.W_rest = self.taught.cell.weight_ih.tensor_split([size], dim=1)

    def project(self, tokens: Tensor) -> Tensor:
        """Return what each token adds to the cell's gates: (D,) -> (D, 3S)."""
        embedded = self.model.dropout(self.model.embedding(tokens))
        return linear(embedded, self.W_token, self.taught.cell.bias_ih)

    def step(self, projected: Tensor, previous: Step, memory: Memory) -> Step:
        """Take one step, given `project` of the previous tokens."""
        taught, cell = self.taught, self.taught.cell
        inputs = [] if taught.feed == "none" else [getattr(previous, taught.feed)]
        if taught.arch == "bahdanau":
            context, weights = self.attention(previous.state, memory)
            inputs.append(context)
        if inputs:
            projected = torch.addmm(projected, torch.cat(inputs, dim=-1), self.W_rest.T)
        from_state = linear(previous.state, cell.weight_hh, cell.bias_hh)
        state = gru_update(projected, from_state, previous.state)
        if taught.arch != "bahdanau":
            context, weights = self.attention(state, memory)
        attentional = torch.tanh(taught.W_c(torch.cat([context, state], dim=-1)))
        return Step(state, weights, context, attentional)


def teacher_force(model: Translator, source: Tokens, lengths: Tensor, inputs: Tokens) -> Tensor:
    """Do `Translator.forward` up to the output layer: the attentional vectors (B, T, E)."""
    memory, step = encode(model, source, lengths)
    decoder = Decoder(model)
    attentional = []
    for projected in embedding(inputs.places.T, decoder.project(inputs.distinct)):
        step = decoder.step(projected, step, memory)
        attentional.append(step.attentional)
    return torch.stack(attentional, dim=1)


def stepper(model: EncoderDecoder) -> Callable[[Tensor, Any, Any], AnyStep]:
    """Prepare `Translator.advance` for a search, projecting the whole vocabulary at once."""
    if not covers(model):
        return model.advance
    decoder = Decoder(model)
    table = decoder.project(torch.arange(model.config.vocabulary_size, device=model.device))
    return lambda tokens, previous, memory: decoder.step(embedding(tokens, table), previous, memory)


def _additive_read(
    taught: AdditiveAttention, query: Tensor, memory: Memory
) -> tuple[Tensor, Tensor]:
    """A sigmoid is quicker: tanh(x) is 2 sigmoid(2x) - 1, and the softmax cancels the constant."""
    hidden = torch.add(2 * taught.W(query).unsqueeze(1), memory.keys, alpha=2).sigmoid_()
    return batched_read(2 * taught.v(hidden).squeeze(-1), memory.annotations, memory.mask)
