"""Encoded sequences, and their arrangement into batches."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from .recipe import Source, Stage

NO_WORD = -1
_MASKED_SEQUENCES, _MASKED_TOKENS = 0.8, 0.3


@dataclass(frozen=True, slots=True)
class TokenSequence:
    """One line of `suasion encode`."""

    tokens: NDArray[np.int32]
    """Each token's id, segment and word. One array is several times quicker to load than a tensor for each."""
    focus: slice
    targets: dict[str, Any]
    line: int

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> Self:
        ids = line["input_ids"]
        tokens = np.array([ids, line["token_type_ids"], line.get("words") or [NO_WORD] * len(ids)], dtype=np.int32)
        return cls(tokens, slice(*line.get("focus", (0, 0))), line["targets"], line["line"])

    def __len__(self) -> int:
        return int(self.tokens.shape[1])


class Batch:
    """Sequences padded to one width."""

    def __init__(self, sequences: Sequence[TokenSequence], device: torch.device | str = "cpu") -> None:
        padded = np.zeros((5, len(sequences), max(map(len, sequences))), dtype=np.int64)
        _, _, words, attention, focus = padded
        words[:] = NO_WORD
        for index, sequence in enumerate(sequences):
            padded[:3, index, : len(sequence)] = sequence.tokens
            attention[index, : len(sequence)] = focus[index, sequence.focus] = 1
        self.sequences = sequences
        tensors = torch.from_numpy(padded).to(device)
        self.input_ids, self.token_type_ids, self.words, self.attention_mask, self.focus_mask = tensors

    def unpadded(self, values: torch.Tensor) -> torch.Tensor:
        """Gives the rows of real tokens, from values for each token. Values for each sequence are only flattened."""
        return values[self.attention_mask.bool()] if values.dim() == 3 else values.flatten()

    def mask_some(self, mask_token: int) -> None:
        """Hides some of the words' tokens in most sequences, so that a model learns from context."""
        masked = torch.rand(len(self.sequences), 1) < _MASKED_SEQUENCES
        chosen = masked & (torch.rand(self.words.shape) < _MASKED_TOKENS)
        self.input_ids = self.input_ids.masked_fill(chosen.to(self.words.device) & (self.words != NO_WORD), mask_token)


def plan_epochs(
    stage: Stage, files: Mapping[Source, list[TokenSequence]], rng: random.Random
) -> list[list[list[TokenSequence]]]:
    """Gives the batches of each epoch of a stage."""
    epochs = []
    unseen: dict[Source, list[TokenSequence]] = {source: [] for source in stage.data}
    for _ in range(stage.epochs):
        sequences: list[TokenSequence] = []
        for source in stage.data:
            deck, everything = unseen[source], files[source]
            # Dealing from a shuffled deck shows every sequence once before any comes again.
            for _ in range(max(1, round(source.share * len(everything)))):
                if not deck:
                    deck.extend(rng.sample(everything, len(everything)))
                sequences.append(deck.pop())
        epochs.append(_cut_by_length(sequences, stage.batch_tokens, rng))
    return epochs


def _cut_by_length(sequences: list[TokenSequence], tokens: int, rng: random.Random) -> list[list[TokenSequence]]:
    """Groups sequences of about one length, with enough noise that the batches differ from epoch to epoch."""
    batches: list[list[TokenSequence]] = [[]]
    width = 0
    for sequence in sorted(sequences, key=lambda sequence: len(sequence) * rng.uniform(0.93, 1.07)):
        width = max(width, len(sequence))
        if batches[-1] and width * (len(batches[-1]) + 1) > tokens:
            batches.append([])
            width = len(sequence)
        batches[-1].append(sequence)
    rng.shuffle(batches)
    return batches
