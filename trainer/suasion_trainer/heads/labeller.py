"""The head for multi-label tasks."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from ..batches import Batch
from ..graph import Graph
from ..recipe import Task
from .base import Head

_UNKNOWN = -1
_MASKED = -1e4


class Labeller(Head):
    """Adds a vote of the whole text to that of its most telling token, since one word can earn a label."""

    def __init__(self, width: int, task: Task) -> None:
        super().__init__(task)
        self.whole = nn.Linear(width, len(task.labels))
        self.token = nn.Linear(width, len(task.labels))
        nn.init.constant_(self.token.bias, -3.0)  # most labels are rare

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        mask = batch.attention_mask.unsqueeze(-1)
        whole: Tensor = self.whole((hidden * mask).sum(1) / mask.sum(1))
        token: Tensor = self.token(hidden) + (1 - mask) * _MASKED
        return whole + token.amax(1)

    def loss(self, logits: Tensor, targets: list[Any], words: Tensor) -> Tensor:
        truth = logits.new_tensor(targets)
        losses = functional.binary_cross_entropy_with_logits(logits, truth.clamp(min=0), reduction="none")
        return (losses * (truth != _UNKNOWN)).sum(1).mean()

    def served(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def emit(self, g: Graph, hidden: str, prefix: str) -> tuple[str, list[str | int]]:
        whole = g.linear(g.masked_mean(hidden, "attention_mask"), f"{prefix}.whole", exact=True)
        padding = g.op("Unsqueeze", g.op("Sub", g.constant(1), g.to_float("attention_mask")), g.axes(-1))
        token = g.op("Add", g.linear(hidden, f"{prefix}.token", exact=True), g.op("Mul", padding, g.constant(_MASKED)))
        logits = g.op("Add", whole, g.op("ReduceMax", token, g.axes(1), keepdims=0))
        return g.op("Sigmoid", logits), ["rows", len(self.task.labels)]

    def manifest(self) -> dict[str, Any]:
        return {"labels": self.task.labels, "threshold": 0.5}
