"""Fixed scales for int8 activations, from the ranges that training sees.

A fixed scale needs no pass over the activations to find it, and lets the product add the bias. Like a scale for each
token, it is the same in any batch.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

Ranges = dict[str, Tensor]
"""By layer, two rows: how far each channel of its input reaches below zero, and how far above."""

_STEPS = 255
_LEAST_SCALE = 1e-12
_DECAY = 0.98  # of a range, at each batch that does not reach it
_USUAL = 0.98  # the share of channels that are never smoothed
# Smoothing costs a pass over the activations, and a larger factor would leave the other weights few of their steps.
_WORTH_SMOOTHING, _MOST_SMOOTHING = 4, 8


@dataclass(frozen=True)
class FixedScale:
    """A layer's input is divided by a power of two for each channel, and then rounded to a byte within this reach."""

    factors: Tensor
    reach: Tensor

    @classmethod
    def covering(cls, ranges: Tensor) -> Self:
        sizes = ranges.amax(0)
        usual = sizes.kthvalue(math.ceil(_USUAL * (len(sizes) - 1))).values.clamp(min=_LEAST_SCALE)
        factors = (sizes / usual).clamp(1, _MOST_SMOOTHING).log2().round().exp2()
        factors = factors.where(factors.max() >= _WORTH_SMOOTHING, 1)
        return cls(factors, (ranges / factors).amax(1))

    def scale(self) -> Tensor:
        return (self.reach.sum() / _STEPS).clamp(min=_LEAST_SCALE)

    def zero_point(self) -> int:
        return int((self.reach[0] / self.scale()).round())

    def to_json(self) -> dict[str, Any]:
        factors = {channel: int(factor) for channel, factor in enumerate(self.factors.tolist()) if factor > 1}
        return {"reach": self.reach.tolist(), "channels": len(self.factors), "factors": factors}


def ranges_from_json(stored: Mapping[str, Any]) -> Tensor:
    """The widest ranges that a stored scale covers. They give that same scale again."""
    factors = [stored["factors"].get(str(channel), 1) for channel in range(stored["channels"])]
    return torch.tensor(stored["reach"])[:, None] * torch.tensor(factors)


class _Round(torch.autograd.Function):
    """The straight-through estimator: gradients pass as if nothing were rounded."""

    @staticmethod
    def forward(_: Any, x: Tensor, steps: Tensor) -> Tensor:
        return (x / steps).round_().mul_(steps).to(x.dtype)

    @staticmethod
    def backward(_: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return gradients[0], None


@contextmanager
def rounding_inputs(layers: Mapping[str, nn.Module], ranges: Ranges) -> Iterator[None]:
    """Rounds the layers' inputs as an int8 graph will, and keeps their ranges up to date.

    A range grows before it is used. So nothing is clipped, and the weights suit a float graph too.
    """
    latest: tuple[Tensor, Tensor, str] | None = None

    def round_input(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        nonlocal latest
        (x,) = inputs
        if latest and latest[0] is x:  # query, key and value share their input
            ranges[name] = ranges[latest[2]].clone()
            return latest[1]
        tokens = x.detach().flatten(0, -2)
        seen = torch.stack([-tokens.amin(0), tokens.amax(0)]).float().clamp(min=0)
        ranges[name] = seen.maximum(_DECAY * ranges.get(name, seen).to(seen.device))
        fixed = FixedScale.covering(ranges[name])
        rounded: Tensor = _Round.apply(x, fixed.scale() * fixed.factors)
        latest = x, rounded, name
        return rounded

    hooks = [layer.register_forward_pre_hook(partial(round_input, name)) for name, layer in layers.items()]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()
