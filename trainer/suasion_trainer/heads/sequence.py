"""Plausibility read off the whole sequence, in the three ways of niksss at SemEval-2022 Task 7."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batches import Batch
from ..graph import Graph
from ..recipe import Task
from .base import Grader

_MIDDLE_SCORE = 3.0


class _FirstToken(Grader):
    def __init__(self, width: int, task: Task, outputs: int, *, dense: bool = True) -> None:
        super().__init__(task)
        self.dense = nn.Linear(width, width) if dense else None
        self.out = nn.Linear(width, outputs)

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        logits: Tensor = self.out(self.dense(hidden[:, 0]).tanh() if self.dense else hidden[:, 0])
        return logits

    def emit_logits(self, g: Graph, hidden: str, prefix: str) -> str:
        g.input("focus_mask")  # unused, but the service feeds every grader alike
        x = g.op("Gather", hidden, g.constant(0, int), axis=1)
        if self.dense:
            x = g.op("Tanh", g.linear(x, f"{prefix}.dense"))
        return g.linear(x, f"{prefix}.out", exact=True)


class Classifier(_FirstToken):
    """Learns the class. Its score is the expected class, spread from 1 to 5."""

    def __init__(self, width: int, task: Task, *, dense: bool = True) -> None:
        super().__init__(width, task, len(task.labels), dense=dense)

    def loss(self, logits: Tensor, targets: list[Any], words: Tensor) -> Tensor:
        return functional.cross_entropy(logits, torch.tensor([t["label"] for t in targets], device=logits.device))

    def served(self, logits: Tensor) -> Tensor:
        return logits.softmax(-1) @ self._readout()

    def _readout(self) -> Tensor:
        classes = len(self.task.labels)
        return torch.cat([torch.eye(classes), torch.linspace(1, 5, classes)[:, None]], dim=1)

    def emit(self, g: Graph, hidden: str, prefix: str) -> tuple[str, list[str | int]]:
        probabilities = g.op("Softmax", self.emit_logits(g, hidden, prefix))
        return g.op("MatMul", probabilities, g.constant(self._readout().numpy())), self.shape()


class LabelWords(Classifier):
    """Text to text: the chance that T5 starts to write each label, among the labels."""

    def __init__(self, width: int, task: Task) -> None:
        super().__init__(width, task, dense=False)

    def start_from(self, embeddings: Tensor, tokens: Sequence[int]) -> None:
        """Takes the rows of T5's own output layer, which is its embedding table, scaled."""
        self.out.weight.data = embeddings[list(tokens)] / embeddings.shape[1] ** 0.5
        nn.init.zeros_(self.out.bias)


class Regressor(_FirstToken):
    """Learns the score. The classes are fitted to that score, and teach the encoder nothing."""

    def __init__(self, width: int, task: Task) -> None:
        super().__init__(width, task, 1)
        self.slopes = nn.Parameter(torch.linspace(-2, 2, len(task.labels)))
        self.offsets = nn.Parameter(torch.zeros(len(task.labels)))

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        above_middle = super().forward(hidden, batch)
        return torch.cat([above_middle.detach() * self.slopes + self.offsets, above_middle + _MIDDLE_SCORE], dim=-1)

    def loss(self, logits: Tensor, targets: list[Any], words: Tensor) -> Tensor:
        classes = torch.tensor([target["label"] for target in targets], device=logits.device)
        scores = logits.new_tensor([target["score"] for target in targets])
        return functional.mse_loss(logits[:, -1], scores) + functional.cross_entropy(logits[:, :-1], classes)

    def served(self, logits: Tensor) -> Tensor:
        return torch.cat([logits[:, :-1].softmax(-1), logits[:, -1:].clamp(1, 5)], dim=-1)

    def emit(self, g: Graph, hidden: str, prefix: str) -> tuple[str, list[str | int]]:
        above_middle = self.emit_logits(g, hidden, prefix)
        logits = g.op(
            "Add", g.op("Mul", above_middle, g.parameter(f"{prefix}.slopes")), g.parameter(f"{prefix}.offsets")
        )
        score = g.op("Clip", g.op("Add", above_middle, g.constant(_MIDDLE_SCORE)), g.constant(1), g.constant(5))
        return g.op("Concat", g.op("Softmax", logits), score, axis=-1), self.shape()
