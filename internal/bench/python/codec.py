"""Texts to sequences and outputs to answers, as Suasion does it."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from phrases import Finder, overlap
from words import Word, find_sentences, find_words, pack

Floats = NDArray[np.float32]

_PUNCTUATION = ".,;:!?\u2026\"'()[]*-\u2013\u2014\u201c\u201d\u2018\u2019 "
_PLAUSIBLE_SHARE, _UNDETECTED_SCORE = 0.5, 0.01
_DEFAULT_SPAN_CALIBRATION = {"detector": 0.2, "label": 0.5, "bias": -0.2}


@dataclass
class Post:
    text: str
    words: list[Word]
    sentences: list[range]
    groups: list[range]


@dataclass
class TokenSequence:
    post: int
    group: int
    owners: list[int]
    """The word that each piece is: -1 for the mark of a line break."""
    encoding: Encoding


Output = tuple[TokenSequence, Floats, Floats]


def _logit(scores: Any) -> Any:
    scores = np.clip(np.asarray(scores, float), 1e-7, 1 - 1e-7)
    return np.log(scores / (1 - scores))


class Codec:
    def __init__(self, folder: Path) -> None:
        manifest = json.loads((folder / "bundle.json").read_bytes())
        techniques, spans = manifest["tasks"]["techniques"], manifest["tasks"]["spans"]
        self._labels, self._group_words = techniques["labels"], manifest["group_words"]
        fits = [techniques.get("calibration", {}).get(label, {"slope": 1, "bias": 0}) for label in self._labels]
        self._slopes, self._biases = (np.array([fit[name] for fit in fits]) for name in ("slope", "bias"))
        self._thresholds = [
            techniques.get("thresholds", {}).get(name, techniques["threshold"]) for name in self._labels
        ]
        self._least_logit, self._max_iou = float(_logit(spans["threshold"])), spans["detector"]["max_iou"]
        self._span_fit = spans.get("span_calibration", _DEFAULT_SPAN_CALIBRATION)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(manifest["members"][0]["window"], stride=manifest["members"][0]["overlap"])

    def split(self, text: str) -> Post:
        words = find_words(text)
        sentences = find_sentences(words)
        return Post(text, words, sentences, pack(sentences, self._group_words))

    def sequences(self, posts: list[Post]) -> list[TokenSequence]:
        places, texts = [], []
        for index, post in enumerate(posts):
            for number, group in enumerate(post.groups):
                pieces, owners = [], []
                for i in group:
                    pieces.append(post.words[i].form)
                    owners.append(i)
                    if post.words[i].ends_line and i + 1 < group.stop:
                        pieces.append("¶")
                        owners.append(-1)
                places.append((index, number, owners))
                texts.append(pieces)
        return [
            TokenSequence(*place, window)
            for place, encoding in zip(places, self._tokenizer.encode_batch(texts, is_pretokenized=True), strict=True)
            for window in (encoding, *encoding.overflowing)
        ]

    def answer(self, post: Post, outputs: list[Output]) -> tuple[Any, Any]:
        raw = np.zeros((len(post.groups), len(self._labels)))
        for sequence, techniques, _ in outputs:
            np.maximum(raw[sequence.group], techniques, out=raw[sequence.group])
        by_group = self._slopes * _logit(raw) + self._biases
        scores = (1 / (1 + np.exp(-by_group.max(axis=0, initial=-np.inf)))).round(4).tolist()
        predicted = [k for k, score in enumerate(scores) if score >= self._thresholds[k]]
        labels = {
            "labels": [self._labels[k] for k in predicted],
            "scores": dict(zip(self._labels, scores, strict=True)),
        }
        spans = []
        if predicted:
            pooled, finder = self._pool(post, outputs), Finder(post.text, post.words, post.sentences)
            for k in predicted:
                spans += self._locate(post, finder, k, pooled[:, 3 * k : 3 * k + 3], by_group[:, k])
        return labels, {"offset_unit": "codepoint", "spans": spans}

    def _pool(self, post: Post, outputs: list[Output]) -> Any:
        """Gives each word the mean of its tokens, or NaN if it has none."""
        count = len(post.words)
        sums, tokens = np.zeros((count + 1, 3 * len(self._labels)), np.float32), np.zeros(count + 1)
        for sequence, _, logits in outputs:
            words = [-1 if piece is None else sequence.owners[piece] for piece in sequence.encoding.word_ids]
            np.add.at(sums, words, logits[: len(words)])
            np.add.at(tokens, words, 1)
        return sums[:count] / np.where(tokens > 0, tokens, np.nan)[:count, None]

    def _locate(self, post: Post, finder: Finder, k: int, proposals: Any, by_group: Any) -> list[Any]:
        """Finds the spans of label k, given each word's proposal and the label's calibrated logit in each group."""

        def readable(word: int) -> list[tuple[float, range]]:
            logit, left, right = proposals[word].tolist()
            start, stop = round(word - math.exp(left)), round(word + math.exp(right))
            span = range(max(0, start), max(word + 1, min(len(post.words), stop)))
            return [(logit, part) for part in finder.within(span, word)]

        by_word, best = by_group.repeat([len(group) for group in post.groups]), post.groups[by_group.argmax()]
        plausible = 1 / (1 + np.exp(-by_word)) >= _PLAUSIBLE_SHARE * self._thresholds[k]
        proposing = np.flatnonzero((proposals[:, 0] >= self._least_logit) & plausible).tolist()
        found = [span for word in proposing for span in readable(word)]
        if not any(overlap(span, best) for _, span in found):
            order = (best.start + np.argsort(-proposals[best.start : best.stop, 0])).tolist()
            found += next(filter(None, (readable(word) for word in order if not math.isnan(proposals[word, 0]))), [])

        kept: dict[range, float] = {}
        for logit, span in sorted(found, key=lambda pair: -pair[0]):
            if all((n := overlap(span, other)) <= self._max_iou * (len(span) + len(other) - n) for other in kept):
                kept[span] = logit
        kept = kept or {finder.longest(best): float(_logit(_UNDETECTED_SCORE))}
        return [self._span(post, k, span, logit, float(by_word[span.start])) for span, logit in kept.items()]

    def _span(self, post: Post, k: int, words: range, detector_logit: float, label_logit: float) -> Any:
        start = post.words[words[0]].start
        text = post.text[start : post.words[words[-1]].end]
        start, text = start + len(text) - len(text.lstrip(_PUNCTUATION)), text.strip(_PUNCTUATION)
        fit = self._span_fit
        score = 1 / (1 + math.exp(-(fit["detector"] * detector_logit + fit["label"] * label_logit + fit["bias"])))
        return {
            "label": self._labels[k],
            "start": start,
            "end": start + len(text),
            "text": text,
            "score": round(score, 4),
        }
