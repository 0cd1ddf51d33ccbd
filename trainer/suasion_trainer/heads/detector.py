"""The span detector: each word proposes a span, as a cell proposes a box in YOLO."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batches import NO_WORD, Batch
from ..graph import Graph
from ..recipe import Task
from .base import Head

_PROPOSAL = 3  # objectness, and the logarithms of the distances to the start and the end


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


class Detector(Head):
    """With per_label, a word makes one proposal for each label. Without, it makes one and also picks its label."""

    def __init__(self, width: int, task: Task, *, per_label: bool, phrases: bool) -> None:
        super().__init__(task)
        labels = len(task.labels)
        self.per_label, self.phrases = per_label, phrases
        self.proposals = labels if per_label else 1
        bias = [_logit(0.02 / self.proposals), 0.0, 1.0] * self.proposals
        if not per_label:
            bias += [_logit(1 / max(labels, 2))] * labels
        self.token = nn.Linear(width, len(bias))
        self.token.bias.data = torch.tensor(bias)

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        logits: Tensor = self.token(hidden)
        return logits

    def loss(self, logits: Tensor, targets: list[Any], words: Tensor) -> Tensor:
        pooled, present = pool_words(logits, words)
        proposals = pooled[..., : _PROPOSAL * self.proposals].unflatten(-1, (self.proposals, _PROPOSAL))
        counted = present.unsqueeze(-1).repeat(1, 1, self.proposals)
        if self.per_label:
            for index, target in enumerate(targets):
                if target["unknown"]:
                    counted[index, :, target["unknown"]] = False

        gold = [[index, *span] for index, target in enumerate(targets) for span in target["spans"]]
        sequence, label, start, end = torch.tensor(gold, dtype=torch.long, device=logits.device).view(-1, 4).unbind(1)
        slot = label if self.per_label else torch.zeros_like(label)
        own = proposals[sequence, :, slot]  # for each gold span, every word's proposal that could match it
        place = torch.arange(pooled.shape[1], device=logits.device)
        overlap = _iou(place, own[..., 1:], start[:, None], end[:, None])
        classes = pooled[sequence][..., _PROPOSAL * self.proposals :]
        wanted = functional.one_hot(label, len(self.task.labels))[:, None, : classes.shape[-1]].expand_as(classes)

        inside = (place >= start[:, None]) & (place < end[:, None]) & present[sequence]
        cheapest = self._cost(own[..., 0], classes, wanted, overlap).masked_fill(~inside, math.inf).argmin(1)
        positive = ((place == start[:, None]) | (place == cheapest[:, None])) & inside

        is_object = torch.zeros_like(proposals[..., 0])
        span, word = positive.nonzero(as_tuple=True)
        is_object[sequence[span], word, slot[span]] = 1
        objectness = functional.binary_cross_entropy_with_logits(proposals[..., 0], is_object, reduction="none")
        class_truth = wanted[positive] * overlap[positive].detach().unsqueeze(-1)
        total = (
            objectness[counted].sum()
            - overlap[positive].log().sum()
            + functional.binary_cross_entropy_with_logits(classes[positive], class_truth, reduction="sum")
        )
        return total / positive.sum().clamp(min=1)

    @torch.no_grad()
    def _cost(self, objectness: Tensor, classes: Tensor, wanted: Tensor, overlap: Tensor) -> Tensor:
        if self.per_label:
            return -functional.logsigmoid(objectness) - overlap.log()
        score = (objectness.sigmoid().unsqueeze(-1) * classes.sigmoid()).sqrt()
        return functional.binary_cross_entropy(score, wanted.float(), reduction="none").sum(-1) - overlap.log()

    def emit(self, g: Graph, hidden: str, prefix: str) -> tuple[str, list[str | int]]:
        return g.linear(hidden, f"{prefix}.token", exact=True), ["rows", "width", self.token.out_features]

    def manifest(self) -> dict[str, Any]:
        # A phrase loses the punctuation around it. A part of a long text is whole sentences, with their full stops.
        detector = {"per_label": self.per_label, "max_iou": self.task.max_iou, "trim_punctuation": self.phrases}
        detector |= {"fusion_iou": self.task.fusion_iou, "snap_ends": self.task.snap_ends}
        return {"labels": self.task.labels, "threshold": 0.5, "detector": detector}


def pool_words(logits: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
    """Gives the mean of each word's tokens, and which words have any."""
    places = max(1, int(words.max()) + 1)
    index = words.masked_fill(words == NO_WORD, places).unsqueeze(-1)  # a spare place takes the rest
    sums = logits.new_zeros(len(words), places + 1, logits.shape[-1]).scatter_add(1, index.expand_as(logits), logits)
    counts = logits.new_zeros(len(words), places + 1, 1).scatter_add(1, index, torch.ones_like(logits[..., :1]))
    return (sums / counts.clamp(min=1))[:, :places], counts[:, :places, 0] > 0


def _iou(place: Tensor, log_distances: Tensor, start: Tensor, end: Tensor) -> Tensor:
    left, right = log_distances.clamp(max=10).exp().unbind(-1)
    shared = (torch.minimum(place + right, end) - torch.maximum(place - left, start)).clamp(min=0)
    return (shared / (left + right + (end - start) - shared)).clamp(min=1e-8)
