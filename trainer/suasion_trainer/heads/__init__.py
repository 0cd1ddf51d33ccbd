"""One head for each task. A head keeps its PyTorch form, its loss and its ONNX form side by side."""

from collections.abc import Callable

from ..recipe import Task
from .base import Head
from .detector import Detector
from .labeller import Labeller
from .ordinal import Ordinal
from .sequence import Classifier, LabelWords, Regressor

_GRADERS: dict[str, Callable[[int, Task], Head]] = {
    "ordinal": Ordinal,
    "classifier": Classifier,
    "regressor": Regressor,
    "label_words": LabelWords,
}

HEADS: dict[str, Callable[[int, Task], Head]] = {
    "techniques": Labeller,
    "spans": lambda width, task: Detector(width, task, per_label=True),
    "discourse": lambda width, task: Detector(width, task, per_label=False),
    "plausibility": lambda width, task: _GRADERS[task.grader](width, task),
}

__all__ = ["HEADS", "Head", "LabelWords"]
