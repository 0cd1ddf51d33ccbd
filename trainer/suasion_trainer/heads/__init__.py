"""One head for each kind of task. A head keeps its PyTorch form, its loss and its ONNX form side by side."""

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


def new_head(width: int, name: str, task: Task) -> Head:
    """Gives the head of the task's kind, for an encoder of that width."""
    spec = task.spec(name)
    if spec.kind == "multi-label":
        return Labeller(width, task)
    if spec.kind == "spans":
        return Detector(width, task, per_label=bool(spec.locates), phrases=spec.applies_to == "text")
    return _GRADERS[task.grader](width, task)


__all__ = ["Head", "LabelWords", "Labeller", "new_head"]
