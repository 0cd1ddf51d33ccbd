"""What corrections ask for, which posts the old model may teach on, and what came of it."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .batches import TokenSequence

_MOST_FEATURES = 1000
_RIDGE = 0.02


@dataclass(frozen=True)
class Post:
    text: str
    predicted: frozenset[str]
    """The old bundle's labels."""
    wanted: dict[str, bool]
    """Whether each label that a correction speaks of applies. It is empty for an unlabelled post."""

    def changes(self) -> dict[str, bool]:
        return {label: wanted for label, wanted in self.wanted.items() if wanted != (label in self.predicted)}


def changes(posts: Sequence[Post]) -> Counter[tuple[str, bool]]:
    """Counts the corrections that add each label, and those that remove it."""
    return Counter(change for post in posts for change in post.changes().items())


def choose_posts(posts: Sequence[Post], corrected: Set[str], most: int) -> list[Post]:
    """Labels are rare, and are forgotten unless they are seen. So a third of the posts have a corrected label, and
    a third another one, as far as there are such posts."""
    with_corrected = [index for index, post in enumerate(posts) if post.predicted & corrected]
    with_other = [index for index, post in enumerate(posts) if post.predicted - corrected]
    order = dict.fromkeys([*with_corrected[: most // 3], *with_other[: most // 3], *range(len(posts))])
    return [posts[index] for index in list(order)[:most]]


def contested(posts: Sequence[Post], sequences: Sequence[TokenSequence]) -> list[set[str]]:
    """Gives, for each post, the labels on which the old model would teach against the corrections.

    Those are where it gives the very answer that was corrected, and the post's tokens are more like those of the
    corrections than of the other posts with that answer.
    """
    tokens: dict[int, set[int]] = defaultdict(set)
    for sequence in sequences:
        tokens[sequence.line - 1].update(sequence.tokens[0].tolist())
    labels: list[set[str]] = [set() for _ in posts]
    for label, wanted in changes(posts):
        same_answer = [index for index, post in enumerate(posts) if (label in post.predicted) != wanted]
        corrected = np.array([posts[index].wanted.get(label) == wanted for index in same_answer])
        for index, alike in zip(same_answer, _resemble([tokens[i] for i in same_answer], corrected), strict=True):
            if alike and label not in posts[index].wanted:
                labels[index].add(label)
    return labels


def _resemble(bags: Sequence[Set[int]], chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Says which bags a ridge classifier with balanced classes takes for chosen ones, each left out of its own fit."""
    counts = Counter(token for bag, is_chosen in zip(bags, chosen, strict=True) if is_chosen for token in sorted(bag))
    features = [token for token, count in counts.most_common(_MOST_FEATURES) if count > 1]
    if not features or chosen.all():
        return chosen
    x = np.array([[token in bag for token in features] + [True] for bag in bags], dtype=np.float64)
    y = np.where(chosen, 1.0, -1.0)
    weights = np.where(chosen, 1 / chosen.sum(), 1 / (~chosen).sum())
    solved = np.linalg.solve(x.T @ (weights[:, None] * x) + _RIDGE * np.eye(x.shape[1]), x.T * weights)
    leverage = (x * solved.T).sum(1)
    left_out: NDArray[np.float64] = x @ (solved @ y) - leverage * y  # but for a positive factor
    return left_out > 0


def measure(
    corrected: Set[str], validation: Sequence[tuple[Post, Set[str]]], posts: Sequence[tuple[Post, Set[str]]]
) -> dict[str, Any]:
    """Takes held-out corrections and held-out posts, each with the new bundle's labels."""
    by_label = {}
    for label in sorted(corrected):
        judged = [(post, now) for post, now in validation if label in post.wanted]
        by_label[label] = {
            "corrections": len(judged),
            "right_before": sum((label in post.predicted) == post.wanted[label] for post, _ in judged),
            "right_after": sum((label in now) == post.wanted[label] for post, now in judged),
            "posts_before": sum(label in post.predicted for post, _ in posts),
            "posts_after": sum(label in now for _, now in posts),
        }
    others = {
        "before": sum(len(post.predicted - corrected) for post, _ in posts),
        "lost": sum(len(post.predicted - corrected - now) for post, now in posts),
        "gained": sum(len(now - corrected - post.predicted) for post, now in posts),
    }
    return {"posts": len(posts), "corrected": by_label, "others": others}
