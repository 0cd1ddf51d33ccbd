"""What every head provides."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn

from ..batches import Batch
from ..graph import Graph
from ..recipe import Task


class Head(nn.Module, ABC):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task

    @abstractmethod
    def forward(self, hidden: Tensor, batch: Batch) -> Tensor:
        """Gives logits, with a first axis of sequences."""

    @abstractmethod
    def loss(self, logits: Tensor, targets: list[Any], words: Tensor) -> Tensor:
        """Takes the logits, targets and words of the sequences that are labelled for the task."""

    def served(self, logits: Tensor) -> Tensor:
        """Gives what the graph outputs for these logits."""
        return logits

    @abstractmethod
    def emit(self, g: Graph, hidden: str, prefix: str) -> tuple[str, list[str | int]]:
        """Adds `forward` and `served` to a graph, and gives the output with its shape."""

    @abstractmethod
    def manifest(self) -> dict[str, Any]:
        """Gives the task's entry in the manifest, before calibration."""


class Grader(Head):
    """A head for an ordinal task, which serves the probability of each class and then the score."""

    def shape(self) -> list[str | int]:
        return ["rows", len(self.task.labels) + 1]

    def manifest(self) -> dict[str, Any]:
        return {"labels": self.task.labels, "class_weights": [1.0] * len(self.task.labels)}
