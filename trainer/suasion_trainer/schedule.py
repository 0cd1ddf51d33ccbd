"""The plan of a member's training: every step's sequences and learning rate."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from .batches import TokenSequence, plan_epochs
from .recipe import Source, Stage

_WARM_UP_SHARE = 0.06


@dataclass(frozen=True)
class Step:
    stage: Stage
    sequences: list[TokenSequence]
    learning_rate: float
    snapshot: int = 0
    """From 1 up at the end of each epoch whose weights go into the stage's average."""
    ends_average: bool = False


def plan_steps(stages: Sequence[Stage], files: Mapping[Source, list[TokenSequence]], seed: int) -> list[Step]:
    """In each cycle the rate rises briefly and then falls in a straight line."""
    rng = random.Random(seed)
    steps: list[Step] = []
    for stage in stages:
        epochs = plan_epochs(stage, files, rng)
        cycles = [len(epoch) for epoch in epochs] if stage.cycle == "epoch" else [sum(map(len, epochs))]
        rates = iter([stage.learning_rate * _height(step, length) for length in cycles for step in range(length)])
        for number, epoch in enumerate(epochs, start=1):
            steps += [Step(stage, sequences, next(rates)) for sequences in epoch]
            if stage.average_from and number >= stage.average_from:
                snapshot = number - stage.average_from + 1
                steps[-1] = replace(steps[-1], snapshot=snapshot, ends_average=number == stage.epochs)
    return steps


def _height(step: int, steps: int) -> float:
    return min((step + 1) / (_WARM_UP_SHARE * steps), (1 - step / steps) / (1 - _WARM_UP_SHARE), 1)
