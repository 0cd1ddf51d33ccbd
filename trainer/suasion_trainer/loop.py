"""The training loop."""

import logging
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import torch
from accelerate import Accelerator
from torch import Tensor, distributed, nn
from tqdm import tqdm

from .batches import Batch
from .bundle import Parts
from .checkpoint import Checkpoint
from .errors import TrainerError
from .network import Outputs
from .recipe import Stage
from .schedule import Step

log = logging.getLogger(__name__)

Loss = Callable[[Outputs, Batch], Tensor]


@dataclass(frozen=True)
class Machine:
    """How to train, as opposed to what."""

    accelerator: Accelerator
    bfloat16: bool = False
    checkpoint_seconds: float = 60


def train(
    member: Parts,
    steps: Sequence[Step],
    seed: int,
    checkpoint: Checkpoint,
    machine: Machine,
    loss_in: Callable[[Stage], Loss],
) -> None:
    """Goes on from the checkpoint, if there is one, to the weights that an unbroken run would reach."""
    network, accelerator = member.network, machine.accelerator
    network.to(accelerator.device).train()
    with network.frozen_in_bfloat16() if machine.bfloat16 else nullcontext():
        _take_steps(member, steps, seed, checkpoint, machine, loss_in)
    accelerator.free_memory()
    network.cpu().eval()


def _take_steps(
    member: Parts,
    steps: Sequence[Step],
    seed: int,
    checkpoint: Checkpoint,
    machine: Machine,
    loss_in: Callable[[Stage], Loss],
) -> None:
    network, accelerator = member.network, machine.accelerator
    encoder = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    heads = [parameter for head in network.heads.values() for parameter in head.parameters()]
    optimizer = torch.optim.AdamW([{"params": encoder}, {"params": heads}], weight_decay=0.01, fused=True)
    average: dict[str, Tensor] = {}

    done = checkpoint.restore(network, optimizer, average)
    if done:
        log.info("resuming after step %d of %d", done, len(steps))
    shared = accelerator.prepare_model(network)
    saved_at, recent_loss = time.monotonic(), None
    interval, quiet = 0.5 if sys.stderr.isatty() else 30, not accelerator.is_main_process
    progress = tqdm(steps[done:], initial=done, total=len(steps), mininterval=interval, maxinterval=60, disable=quiet)
    for number, step in enumerate(progress, start=done + 1):
        # So that dropout and masks do not depend on where the run began.
        torch.manual_seed((seed * 1_000_003 + number) * accelerator.num_processes + accelerator.process_index)
        for group, factor in zip(optimizer.param_groups, (1, step.stage.head_rate_factor), strict=True):
            group["lr"] = step.learning_rate * factor
        optimizer.zero_grad()
        # Ranges that stood still would no longer fit the weights.
        with network.with_fixed_scales() if step.stage.fixed_scales or network.ranges else nullcontext():
            loss = _backward(member, shared, step, machine, loss_in(step.stage))
        if accelerator.num_processes > 1:
            for layer in sorted(network.ranges):
                distributed.all_reduce(network.ranges[layer], distributed.ReduceOp.MAX)
        if not torch.nn.utils.clip_grad_norm_(encoder + heads, 1.0).isfinite():
            raise TrainerError(f"training diverged at step {number}: lower the learning rate")
        optimizer.step()

        if step.snapshot:
            for name, value in network.tuned().items():
                average[name] = average.get(name, value).lerp(value, 1 / step.snapshot)
        if step.ends_average:
            network.load_tuned(average)
            average.clear()

        recent_loss = loss if recent_loss is None else 0.98 * recent_loss + 0.02 * loss
        progress.set_postfix(loss=f"{recent_loss:.3f}", refresh=False)
        due = number == len(steps) or time.monotonic() - saved_at >= machine.checkpoint_seconds
        if due and accelerator.is_main_process:
            checkpoint.save(number, network, optimizer, average)
            saved_at = time.monotonic()


def _backward(member: Parts, shared: nn.Module, step: Step, machine: Machine, loss_of: Loss) -> float:
    """Runs this process's share of the step's sequences, in slices, and gives their mean loss."""
    accelerator, slices = machine.accelerator, step.stage.slices
    processes, total = accelerator.num_processes, 0.0
    for part in range(slices):
        sequences = step.sequences[part * processes + accelerator.process_index :: slices * processes]
        # A process with no sequence still has to take part in the exchange of gradients.
        batch = Batch(sequences or step.sequences[:1], accelerator.device)
        if step.stage.mask_tokens and member.mask_token is not None:
            batch.mask_some(member.mask_token)
        with nullcontext() if part == slices - 1 else accelerator.no_sync(shared):
            loss = loss_of(shared(batch, bfloat16=machine.bfloat16), batch)
            loss = loss * processes * len(sequences) / len(step.sequences)
            accelerator.backward(loss)
        total += loss.item()
    return total
