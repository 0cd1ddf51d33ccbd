"""Distillation from a teacher's hidden states and logits, which say far more about a text than its labels do."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from .batches import Batch
from .bundle import Parts, StoredBundle
from .errors import TrainerError
from .heads import Labeller
from .network import Network, Outputs
from .origin import load_member
from .recipe import Member

_TEMPERATURE = 2.0
"""Softens a label's score, so that the student also learns how harmless a harmless text is."""
_OTHER_HEADS_WEIGHT = 0.2
_RIDGE = 1e-3


def load_teacher(student: Parts, folder: str) -> Network:
    """Gives the bundle's first member."""
    bundle = StoredBundle(Path(folder))
    tasks = {name: head.task for name, head in student.network.heads.items()}
    if lacking := [name for name, task in tasks.items() if not bundle.has_head(name, task)]:
        raise TrainerError(f"cannot imitate {folder}: it lacks {lacking[0]} with the recipe's labels")
    teacher = load_member(Member(encoder=folder, window=student.spec.window), tasks)
    if teacher.tokenizer != student.tokenizer:
        raise TrainerError(f"cannot imitate {folder}, which has another tokenizer: use it as a teacher")
    return teacher.network.eval()


@dataclass(frozen=True)
class Imitation:
    student: Network
    teacher: Network
    state_weight: float

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        """Includes the loss on any labels that the batch has."""
        with torch.no_grad():
            taught = self.teacher.to(batch.input_ids.device)(batch)
        loss = self.student.loss(outputs, batch)
        loss = loss + self.state_weight * _unexplained(batch.unpadded(outputs.states), batch.unpadded(taught.states))
        for name, logits in outputs.logits.items():
            wanted = taught.logits[name]
            if isinstance(self.student.heads[name], Labeller):
                loss = loss + _softened_cross_entropy(logits, wanted)
            else:
                loss = loss + _OTHER_HEADS_WEIGHT * functional.mse_loss(batch.unpadded(logits), batch.unpadded(wanted))
        return loss


def _softened_cross_entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    scores = (wanted / _TEMPERATURE).sigmoid()
    total = functional.binary_cross_entropy_with_logits(logits / _TEMPERATURE, scores, reduction="sum")
    return total * _TEMPERATURE**2 / len(logits)


def _unexplained(states: Tensor, wanted: Tensor) -> Tensor:
    """The share of the variance of the teacher's states that the student's miss."""
    if states.shape != wanted.shape:
        # The best linear map is solved for each batch, so there is none to train or to store.
        states = functional.pad(states, (0, 1), value=1)
        with torch.no_grad():
            ridge = _RIDGE * len(states) * torch.eye(states.shape[1], device=states.device)
            projection = torch.linalg.solve(states.T @ states + ridge, states.T @ wanted)
        states = states @ projection
    return functional.mse_loss(states, wanted) / wanted.var()
