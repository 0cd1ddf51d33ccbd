"""The training loop."""

import logging
import random
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from tqdm import tqdm

from .checkpoint import Checkpoint
from .errors import TrainerError
from .network import Network
from .recipe import Stage
from .rows import Batch, Row, plan_stage

log = logging.getLogger(__name__)

_WARM_UP_SHARE = 0.06
_HEAD_RATE_FACTOR = 10


@dataclass(frozen=True)
class Machine:
    """How to train, as opposed to what."""

    device: str = "cpu"
    bfloat16: bool = False
    checkpoint_seconds: float = 60


@dataclass(frozen=True)
class Step:
    rows: list[Row]
    learning_rate: float


def plan_steps(stages: Sequence[Stage], files: Mapping[str, list[Row]], seed: int) -> list[Step]:
    """In each stage the rate rises briefly and then falls in a straight line."""
    rng = random.Random(seed)
    steps = []
    for stage in stages:
        batches = plan_stage(stage, files, rng)
        for index, rows in enumerate(batches):
            rising = (index + 1) / (_WARM_UP_SHARE * len(batches))
            falling = (1 - index / len(batches)) / (1 - _WARM_UP_SHARE)
            steps.append(Step(rows, stage.learning_rate * min(rising, falling, 1)))
    return steps


def train(network: Network, steps: Sequence[Step], seed: int, checkpoint: Checkpoint, machine: Machine) -> None:
    """Goes on from the checkpoint, if there is one, to the weights that an unbroken run would reach."""
    network.to(machine.device).train()
    tuned = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    heads = [parameter for head in network.heads.values() for parameter in head.parameters()]
    groups = [{"params": tuned, "factor": 1}, {"params": heads, "factor": _HEAD_RATE_FACTOR}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)

    done = checkpoint.restore(network, optimizer)
    if done:
        log.info("resuming after step %d of %d", done, len(steps))
    saved_at = time.monotonic()
    recent_loss = None
    interval = 0.5 if sys.stderr.isatty() else 30
    progress = tqdm(steps[done:], initial=done, total=len(steps), unit="step", mininterval=interval, maxinterval=60)
    for number, step in enumerate(progress, start=done + 1):
        torch.manual_seed(seed * 1_000_003 + number)  # so dropout does not depend on where the run began
        for group in optimizer.param_groups:
            group["lr"] = step.learning_rate * group["factor"]
        loss = network.loss(Batch(step.rows, machine.device), bfloat16=machine.bfloat16)
        optimizer.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(tuned + heads, 1.0).isfinite():
            raise TrainerError(f"training diverged at step {number}: lower the learning rate")
        optimizer.step()

        recent_loss = loss.item() if recent_loss is None else 0.98 * recent_loss + 0.02 * loss.item()
        progress.set_postfix(loss=f"{recent_loss:.3f}", refresh=False)
        if number == len(steps) or time.monotonic() - saved_at >= machine.checkpoint_seconds:
            checkpoint.save(number, network, optimizer)
            saved_at = time.monotonic()
    network.cpu().eval()
