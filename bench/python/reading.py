"""Texts to rows and outputs to answers, as Suasion does it, less its care for disguises, emoji and repetition."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

Floats = NDArray[np.float32]

_WORD = re.compile(r"(\S+)(\s*)")
_SENTENCE_END = re.compile(r"""[.!?]["'\u201d\u2019)\]*]*$""")
_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_PUNCTUATION = ".,;:!?\"'()[]\u201c\u201d\u2018\u2019"


@dataclass
class Post:
    text: str
    words: list[re.Match[str]]
    groups: list[tuple[list[str], list[int]]]
    """The pieces of each group of sentences, and the word that each is: -1 for the mark of a line break."""


class Reader:
    def __init__(self, folder: Path) -> None:
        manifest = json.loads((folder / "bundle.json").read_bytes())
        self._techniques, self._spans = manifest["tasks"]["techniques"], manifest["tasks"]["spans"]
        self._labels, self._group_words = self._techniques["labels"], manifest["group_words"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(manifest["members"][0]["window"], stride=manifest["members"][0]["overlap"])

    def split(self, text: str) -> Post:
        words = list(_WORD.finditer(text))
        ends = [i + 1 for i, word in enumerate(words) if "\n" in word[2] or _SENTENCE_END.search(word[1])]
        cuts, last = [0], 0
        for end in [*ends, len(words)]:
            if last > cuts[-1] and end > last and end - cuts[-1] > self._group_words:
                cuts.append(last)
            last = end
        groups, plain = [], text.isascii()
        for start, end in zip(cuts, [*cuts[1:], len(words)], strict=True):
            pieces, owners = [], []
            for i in range(start, end):
                pieces.append(words[i][1] if plain else unicodedata.normalize("NFKC", words[i][1]).translate(_QUOTES))
                owners.append(i)
                if "\n" in words[i][2] and i + 1 < end:
                    pieces.append("¶")
                    owners.append(-1)
            groups.append((pieces, owners))
        return Post(text, words, groups)

    def rows(self, posts: list[Post]) -> list[tuple[int, list[int], Encoding]]:
        """Gives each row with the index of its post and the owners of its pieces."""
        groups = [(index, *group) for index, post in enumerate(posts) for group in post.groups]
        encodings = self._tokenizer.encode_batch([pieces for _, pieces, _ in groups], is_pretokenized=True)
        return [
            (index, owners, window)
            for (index, _, owners), encoding in zip(groups, encodings, strict=True)
            for window in (encoding, *encoding.overflowing)
        ]

    def answer(self, post: Post, rows: list[tuple[list[int], Encoding, Floats, Floats]]) -> tuple[Any, Any]:
        highest = rows[0][2] if len(rows) == 1 else np.max([row[2] for row in rows], axis=0)
        discount = max(1, len(post.words) / self._group_words) ** self._techniques["length_penalty"]
        scores = (highest / (highest + (1 - highest) * discount)).astype(float).round(4).tolist()
        given = [k for k, score in enumerate(scores) if score >= self._techniques["threshold"]]
        techniques = {
            "labels": [self._labels[k] for k in given],
            "scores": dict(zip(self._labels, scores, strict=True)),
        }
        return techniques, {"offset_unit": "codepoint", "spans": self._detect(post, rows, given) if given else []}

    def _detect(self, post: Post, rows: list[tuple[list[int], Encoding, Floats, Floats]], given: list[int]) -> Any:
        count = len(post.words)
        sums, tokens = np.zeros((count + 1, 3 * len(self._labels)), np.float32), np.zeros(count + 1)
        for owners, encoding, _, logits in rows:
            words = [-1 if piece is None else owners[piece] for piece in encoding.word_ids]
            np.add.at(sums, words, logits[: len(words)])
            np.add.at(tokens, words, 1)
        pooled = sums[:count] / tokens[:count, None].clip(1)
        found = []
        for k in given:
            scores, taken = 1 / (1 + np.exp(-pooled[:, 3 * k])), np.zeros(count, bool)
            proposing = np.flatnonzero((scores >= self._spans["threshold"]) & (tokens[:count] > 0))
            for word in proposing[np.argsort(-scores[proposing])].tolist():
                left, right = np.exp(pooled[word, 3 * k + 1 : 3 * k + 3]).tolist()
                first, last = max(0, round(word - left)), max(word + 1, min(count, round(word + right)))
                if taken[first:last].any():
                    continue
                taken[first:last] = True
                start = post.words[first].start()
                text = post.text[start : post.words[last - 1].end(1)]
                start, text = start + len(text) - len(text.lstrip(_PUNCTUATION)), text.strip(_PUNCTUATION)
                span = {"label": self._labels[k], "start": start, "end": start + len(text), "text": text}
                found.append(span | {"score": round(float(scores[word]), 4)})
        return found
