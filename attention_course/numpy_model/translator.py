"""This module goes from a sentence to its translation, with a stored model of any architecture."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from attention_course.checkpoint import DEFAULT_MODEL, Checkpoint, load_checkpoint
from attention_course.errors import CourseError
from attention_course.numpy_model import Array, search
from attention_course.numpy_model.recurrent import LocalParts as LocalParts
from attention_course.numpy_model.recurrent import Parts as Parts
from attention_course.numpy_model.recurrent import Recurrent
from attention_course.numpy_model.recurrent import Weights as Weights
from attention_course.numpy_model.steps import Decoder, Memory, Step
from attention_course.numpy_model.transformer import Transformer
from attention_course.text.repetition import breakage
from attention_course.text.tidy import remarks, tidy
from attention_course.text.tokenizer import END, START, Tokenizer, length_limit

__all__ = ["LocalParts", "Parts", "Translation", "Translator"]

LENGTH_PENALTY = 1.0
WHOLE_SOURCE = "the whole sentence"  # all that a fixed-vector model has to look at
MOST_TOKENS = 2000  # a sentence costs O(K T), and this is already hundreds of words


@dataclass(frozen=True)
class Translation:
    """This is a translation, with where the model looked for each of its tokens."""

    text: str
    source: list[str]  # K subwords
    target: list[str]  # T subwords
    weights: Array  # (T, K)
    log_probs: Array  # (T,)
    notes: tuple[str, ...] = ()  # how the sentence was read, and what may have gone wrong


def source_tokens(sentence: str, tokenizer: Tokenizer) -> list[int]:
    """Encode a sentence, unless it is empty or too long."""
    source = tokenizer.encode(sentence)
    if source == [END]:
        raise CourseError("There is nothing to translate: the sentence is empty.")
    if len(source) > MOST_TOKENS:
        raise CourseError(
            f"This text has {len(source):,} subwords, and the limit is {MOST_TOKENS:,}. "
            "Give one sentence at a time."
        )
    return source


class Translator:
    """This is a `search.Model` with a tokenizer."""

    def __init__(self, checkpoint: Checkpoint, parts: Parts | None = None) -> None:
        self.config, self.tokenizer = checkpoint.config, checkpoint.tokenizer
        self.language = checkpoint.source_language
        self.parts = parts or Parts()
        self._network: search.Model = (
            Recurrent(checkpoint, self.parts) if self.config.recurrent else Transformer(checkpoint)
        )

    @property
    def weights(self) -> Weights:
        return self._recurrent.weights

    @property
    def decoder(self) -> Decoder:
        return self._recurrent.decoder

    @decoder.setter
    def decoder(self, decoder: Decoder) -> None:
        self._recurrent.decoder = decoder

    @property
    def _recurrent(self) -> Recurrent:
        if not isinstance(self._network, Recurrent):
            raise CourseError("This needs a recurrent model: a Transformer has no GRU or readout.")
        return self._network

    @classmethod
    def load(cls, name: str | Path = DEFAULT_MODEL, parts: Parts | None = None) -> "Translator":
        """Load a shipped model by its name, or any model by its folder."""
        return cls(load_checkpoint(name), parts)

    def encode(self, source: list[int]) -> tuple[Memory, Step]:
        """Read the source. Returns the memory and step 0."""
        return self._network.encode(source)

    def step(self, token: int, previous: Step, memory: Memory) -> Step:
        """Take one step, given the previous token."""
        return self._network.step(token, previous, memory)

    def translate(self, sentence: str, beam: int = 1, begin_with: str = "") -> Translation:
        """Tidy a sentence and translate it, or go on from the words `begin_with`."""
        if beam < 1:
            raise CourseError(f"A beam must be at least 1 wide, not {beam}.")
        read = tidy(sentence, self.tokenizer)
        source = source_tokens(read, self.tokenizer)
        prefix = self.tokenizer.encode(begin_with)[:-1]
        model, limit = _Prompted(self, prefix), length_limit(len(source))
        if beam == 1:
            rest, _ = self.parts.greedy_decode(model, source, limit)
        else:
            rest = self.parts.beam_search(model, source, beam, limit, LENGTH_PENALTY)[0].tokens
        found = self._describe(source, [*prefix, *rest])
        notes = remarks(sentence, read, self.tokenizer, self.language)
        return replace(found, notes=(*notes, *breakage(read, found.text)))

    def align(self, sentence: str, translation: str) -> Translation:
        """Force-decode a translation that you supply. Both are taken as they are."""
        source = source_tokens(sentence, self.tokenizer)
        return self._describe(source, self.tokenizer.encode(translation))

    def _describe(self, source: list[int], target: list[int]) -> Translation:
        log_probs, weights = self.parts.force_decode(self, source, target)
        pieces = self.tokenizer.pieces
        rows = pieces(source) if self.config.attends else [WHOLE_SOURCE]
        text = self.tokenizer.decode(target)
        return Translation(text, rows, pieces(target), np.asarray(weights), np.asarray(log_probs))


@dataclass(frozen=True)
class _Prompted:
    """This model has already said `prefix`, so that an unchanged search goes on from there."""

    model: Translator
    prefix: list[int]

    def encode(self, source: list[int]) -> tuple[Memory, Step]:
        memory, step = self.model.encode(source)
        for token in [START, *self.prefix][:-1]:
            step = self.model.step(token, step, memory)
        return memory, step

    def step(self, token: int, previous: Step, memory: Memory) -> Step:
        fed = self.prefix[-1] if token == START and self.prefix else token
        return self.model.step(fed, previous, memory)
