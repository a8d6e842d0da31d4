"""Lesson 03's beam search, for many sentences at once. The tests hold the two equal.

Every live hypothesis of every sentence is one row of a batch. A row leaves as soon as it ends, so
no work goes on padding. A beam of 1 is greedy decoding.
"""

from dataclasses import replace
from typing import Any, TypeVar

import torch
from torch import Tensor

from attention_course.text.tokenizer import END, START
from attention_course.torch_model.translator import Translator

Record = TypeVar("Record", bound=Any)


def take_rows(record: Record, rows: Tensor) -> Record:
    """A `Step` or `Memory` for the given rows of its batch."""
    tensors = {name: value for name, value in vars(record).items() if isinstance(value, Tensor)}
    return replace(record, **{name: value.index_select(0, rows) for name, value in tensors.items()})


@torch.no_grad()
def batched_beam(
    model: Translator,
    source: Tensor,
    lengths: Tensor,
    limits: Tensor,
    width: int,
    length_penalty: float,
) -> list[list[int]]:
    """Each sentence's best translation, of at most limits[n] tokens, with END if it came."""
    memory, step = model.encode(source, lengths)
    count, device = len(source), source.device
    places = torch.arange(width, device=device)
    room = torch.full((count,), width, device=device)  # the width, less what has finished
    # For each row: its sentence, its place in that sentence's beam, its tokens and their total.
    owners = torch.arange(count, device=device)
    slots = torch.zeros_like(owners)
    tokens = torch.full((count, 1), START, device=device)
    totals = step.state.new_zeros(count)
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in range(count)]

    while len(owners):
        # A local step finds its own sentence's window. A copy would cost it O(K).
        read = memory if model.config.local else take_rows(memory, owners)
        logits, step = model.step(tokens[:, -1], step, read)
        if width == 1:  # nothing to compare, so no need for probabilities
            parents, chosen = torch.arange(len(owners), device=device), logits.argmax(dim=-1)
        else:
            # Only a row's own best `width` can be among its sentence's best.
            log_probs, offers = logits.log_softmax(dim=-1).topk(min(width, logits.shape[1]))
            table = totals.new_full((count, width, offers.shape[1]), -torch.inf)
            table[owners, slots] = totals.unsqueeze(1) + log_probs
            rows = owners.new_zeros(count, width)
            rows[owners, slots] = torch.arange(len(owners), device=device)
            best, where = table.flatten(1).topk(width)  # (count, width)
            kept = (places < room.unsqueeze(1)) & best.isfinite()
            owners, slots = kept.nonzero(as_tuple=True)
            parents = rows[owners, where[kept] // offers.shape[1]]
            chosen, totals = offers[parents, where[kept] % offers.shape[1]], best[kept]

        tokens = torch.cat([tokens[parents], chosen.unsqueeze(1)], dim=1)
        length = tokens.shape[1] - 1
        ended = (chosen == END) | (limits[owners] <= length)
        done = (part[ended].tolist() for part in (owners, totals, tokens))
        for owner, total, row in zip(*done, strict=True):
            finished[owner].append((total / length**length_penalty, row[1:]))
        room -= torch.bincount(owners[ended], minlength=count)
        [live] = (~ended).nonzero(as_tuple=True)
        owners, slots, tokens, totals = owners[live], slots[live], tokens[live], totals[live]
        step = take_rows(step, parents[live])
    return [max(hypotheses)[1] for hypotheses in finished]
