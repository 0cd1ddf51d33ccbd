"""The default head for ordinal tasks."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batches import Batch
from ..graph import Graph
from ..recipe import Task
from .base import Grader

_SCORE_STEPS = 4


class Ordinal(Grader):
    """Reads one level off the first token and the graded tokens: a filler's, or all of a text's.

    Its logits are that number plus a bias for each step up the classes, then for each step from score 1 to 5.
    Since class and score follow from one number, they cannot contradict each other.
    """

    def __init__(self, width: int, task: Task) -> None:
        super().__init__(task)
        self.class_steps = len(task.labels) - 1
        self.dense = nn.Linear(2 * width, width)
        self.level = nn.Linear(width, 1)
        self.steps = nn.Parameter(
            torch.cat([torch.linspace(0.8, -0.8, self.class_steps), torch.linspace(2.5, -1.5, _SCORE_STEPS)])
        )

    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        focus = batch.focus_mask.unsqueeze(-1)
        joined = torch.cat([hidden[:, 0], (hidden * focus).sum(1) / focus.sum(1)], dim=-1)
        level: Tensor = self.level(self.dense(joined).tanh())
        return level + self.steps

    def loss(self, logits: Tensor, targets: list[Any], words: Tensor) -> Tensor:
        # Scores are means of several ratings, so a step can be partly taken.
        taken = [
            [target["label"] - step for step in range(self.class_steps)]
            + [target["score"] - 1 - step for step in range(_SCORE_STEPS)]
            for target in targets
        ]
        return functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(taken).clamp(0, 1))

    def served(self, logits: Tensor) -> Tensor:
        matrix, offset = self._readout()
        return (logits.sigmoid() @ matrix + offset).relu()

    def _readout(self) -> tuple[Tensor, Tensor]:
        """The affine map from the chance of each step to the class probabilities and the score."""
        classes = self.class_steps + 1
        matrix, offset = torch.zeros(self.class_steps + _SCORE_STEPS, classes + 1), torch.zeros(classes + 1)
        for step in range(self.class_steps):
            matrix[step, step], matrix[step, step + 1] = -1, 1
        matrix[self.class_steps :, classes] = 1
        offset[0] = offset[classes] = 1
        return matrix, offset

    def emit(self, g: Graph, hidden: str, prefix: str) -> tuple[str, list[str | int]]:
        first = g.op("Gather", hidden, g.constant(0, int), axis=1)
        joined = g.op("Concat", first, g.masked_mean(hidden, g.input("focus_mask")), axis=-1)
        level = g.linear(g.op("Tanh", g.linear(joined, f"{prefix}.dense")), f"{prefix}.level", exact=True)
        chances = g.op("Sigmoid", g.op("Add", level, g.parameter(f"{prefix}.steps")))
        matrix, offset = (g.constant(part.numpy()) for part in self._readout())
        return g.op("Relu", g.op("Add", g.op("MatMul", chances, matrix), offset)), self.shape()
