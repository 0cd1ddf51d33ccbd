"""One head for each task. A head keeps its PyTorch form, its loss and its ONNX form side by side."""

from collections.abc import Callable

from ..recipe import Task
from .base import Head
from .detector import Detector
from .grader import Grader
from .labeller import Labeller

HEADS: dict[str, Callable[[int, Task], Head]] = {
    "techniques": Labeller,
    "spans": lambda width, task: Detector(width, task, per_label=True),
    "discourse": lambda width, task: Detector(width, task, per_label=False),
    "plausibility": Grader,
}

__all__ = ["HEADS", "Head"]
