"""Encoded rows, and their arrangement into batches."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .recipe import Source, Stage

NO_WORD = -1
_MASKED_ROWS, _MASKED_TOKENS = 0.8, 0.3


@dataclass(frozen=True)
class Row:
    """One line of `suasion encode`."""

    input_ids: Tensor
    token_type_ids: Tensor
    words: Tensor
    focus_mask: Tensor
    targets: dict[str, Any]
    line: int

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> Self:
        length = len(line["input_ids"])
        focus = torch.zeros(length, dtype=torch.long)
        focus[slice(*line.get("focus", (0, 0)))] = 1
        words = torch.tensor(line.get("words", [NO_WORD] * length))
        ids, segments = torch.tensor(line["input_ids"]), torch.tensor(line["token_type_ids"])
        return cls(ids, segments, words, focus, line["targets"], line["line"])

    def __len__(self) -> int:
        return len(self.input_ids)


class Batch:
    """Rows padded to one width."""

    def __init__(self, rows: Sequence[Row], device: torch.device | str = "cpu") -> None:
        def pad(tensors: list[Tensor], value: int = 0) -> Tensor:
            return pad_sequence(tensors, batch_first=True, padding_value=value).to(device)

        self.rows = rows
        self.input_ids = pad([row.input_ids for row in rows])
        self.attention_mask = pad([torch.ones_like(row.input_ids) for row in rows])
        self.token_type_ids = pad([row.token_type_ids for row in rows])
        self.focus_mask = pad([row.focus_mask for row in rows])
        self.words = pad([row.words for row in rows], NO_WORD)

    def mask_some(self, mask_token: int) -> None:
        """Hides some of the words' tokens in most rows, so that a model learns from context."""
        chosen = (torch.rand(len(self.rows), 1) < _MASKED_ROWS) & (torch.rand(self.words.shape) < _MASKED_TOKENS)
        self.input_ids = self.input_ids.masked_fill(chosen.to(self.words.device) & (self.words != NO_WORD), mask_token)


def plan_epochs(stage: Stage, files: Mapping[Source, list[Row]], rng: random.Random) -> list[list[list[Row]]]:
    """Gives the batches of each epoch of a stage."""
    epochs = []
    unseen: dict[Source, list[Row]] = {source: [] for source in stage.data}
    for _ in range(stage.epochs):
        rows: list[Row] = []
        for source in stage.data:
            deck, everything = unseen[source], files[source]
            # Dealing from a shuffled deck shows every row once before any comes again.
            for _ in range(max(1, round(source.share * len(everything)))):
                if not deck:
                    deck.extend(rng.sample(everything, len(everything)))
                rows.append(deck.pop())
        epochs.append(_cut_by_length(rows, stage.batch_tokens, rng))
    return epochs


def _cut_by_length(rows: list[Row], tokens: int, rng: random.Random) -> list[list[Row]]:
    """Groups rows of about one length, with enough noise that their company changes each epoch."""
    batches: list[list[Row]] = [[]]
    width = 0
    for row in sorted(rows, key=lambda row: len(row) * rng.uniform(0.93, 1.07)):
        width = max(width, len(row))
        if batches[-1] and width * (len(batches[-1]) + 1) > tokens:
            batches.append([])
            width = len(row)
        batches[-1].append(row)
    rng.shuffle(batches)
    return batches
