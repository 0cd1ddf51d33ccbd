"""Learning without forgetting: a network is held to its own earlier outputs, except where it is corrected."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from .batches import Batch, TokenSequence
from .corrections import Post
from .network import Network, Outputs

_SEQUENCES_PER_PASS = 16
_SEQUENCES_PER_POST = 2
"""Of an unlabelled post, so that a few long ones do not take all the time."""
_KEEP_WEIGHT = 4.0
"""Of an old score, against a correction."""
_OTHER_HEADS_WEIGHT = 0.2


@dataclass(frozen=True)
class Distillation:
    """The targets are raw outputs, and not a bundle's published scores, so the old calibration stays true."""

    network: Network
    task: str

    def teach(
        self,
        posts: Sequence[Post],
        sequences: Sequence[TokenSequence],
        silent: Sequence[Set[str]],
        device: torch.device,
    ) -> list[TokenSequence]:
        """Gives the sequences their targets, before any training. silent has each post's labels that get none."""
        by_post: dict[int, list[TokenSequence]] = defaultdict(list)
        for sequence in sequences:
            if posts[sequence.line - 1].wanted or len(by_post[sequence.line - 1]) < _SEQUENCES_PER_POST:
                by_post[sequence.line - 1].append(replace(sequence, targets={}))
        kept = [sequence for own in by_post.values() for sequence in own]
        self._record_outputs(kept, device)
        for index, own in by_post.items():
            self._correct(own, posts[index], silent[index])
        return kept

    @torch.no_grad()
    def _record_outputs(self, sequences: Sequence[TokenSequence], device: torch.device) -> None:
        self.network.to(device).eval()
        by_length = sorted(sequences, key=len)
        for start in range(0, len(by_length), _SEQUENCES_PER_PASS):
            some = by_length[start : start + _SEQUENCES_PER_PASS]
            for name, logits in self.network(Batch(some, device)).logits.items():
                for sequence, own in zip(some, logits, strict=True):
                    sequence.targets[name] = own[: len(sequence)] if own.dim() == 2 else own

    def _correct(self, sequences: Sequence[TokenSequence], post: Post, silent: Set[str]) -> None:
        """Turns the task's logits into a row of probabilities and a row of weights."""
        labels = self.network.heads[self.task].task.labels
        scores = torch.stack([sequence.targets[self.task] for sequence in sequences]).sigmoid()
        weights = torch.full_like(scores, _KEEP_WEIGHT)
        weights[:, [labels.index(label) for label in silent]] = 0
        for label, wanted in post.changes().items():
            k = labels.index(label)
            # A text's score is the highest of its sequences', so one must rise, and all must fall.
            rows = scores[:, k].argmax() if wanted else slice(None)
            weights[:, k] = 0
            scores[rows, k], weights[rows, k] = float(wanted), 1
        for sequence, *rows_of_targets in zip(sequences, scores, weights, strict=True):
            sequence.targets[self.task] = torch.stack(rows_of_targets)

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        losses = []
        for name, logits in outputs.logits.items():
            targets = [sequence.targets[name] for sequence in batch.sequences]
            if name == self.task:
                scores, weights = torch.stack(targets).unbind(1)
                total = functional.binary_cross_entropy_with_logits(logits, scores, weights, reduction="sum")
                losses.append(total / len(targets))
            else:
                losses.append(_OTHER_HEADS_WEIGHT * functional.mse_loss(batch.unpadded(logits), torch.cat(targets)))
        return torch.stack(losses).sum()
