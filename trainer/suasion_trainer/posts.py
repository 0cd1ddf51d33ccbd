"""Augmentations for posts: hashtags, bland padding, misspellings and splices."""

import random
import re
from collections.abc import Sequence

from .gold import Example, is_harmless, span_lists, with_spans

_HASHTAG = re.compile(r"(?<!\w)#[A-Za-z]\w+")
_TOPIC = re.compile(r"\b[A-Za-z]{5,12}\b")
_STAND_INS = str.maketrans("aeiost", "431057")
_MOST_PADDED_WORDS = 70
_JOINED_TRIES = 4


class Padding:
    """Draws harmless material from the examples that have no label."""

    def __init__(self, examples: Sequence[Example]) -> None:
        plain = [example["text"] for example in examples if is_harmless(example)]
        self._texts = [text for text in plain if len(text.split()) < _MOST_PADDED_WORDS // 2]
        self._hashtags = sorted({tag for text in plain for tag in _HASHTAG.findall(text)})

    def add_hashtags(self, example: Example, rng: random.Random) -> Example:
        """Adds hashtags of harmless texts, or ones made of their words."""
        tags = []
        for _ in range(rng.choice((1, 1, 2, 3)) if self._texts else 0):
            if self._hashtags and rng.random() < 0.5:
                tags.append(rng.choice(self._hashtags))
            elif topics := _TOPIC.findall(rng.choice(self._texts)):
                tags.append("#" + rng.choice((str.lower, str.title))(rng.choice(topics)))
        if rng.random() < 0.15:
            return _surround(example, "".join(f"{tag} " for tag in tags), "")
        return _surround(example, "", "".join(f" {tag}" for tag in tags))

    def bury(self, example: Example, rng: random.Random) -> Example:
        """Puts the text among harmless ones, so that a model learns that padding neither hides nor adds a label."""
        before, after = "", ""
        room = rng.randint(_MOST_PADDED_WORDS // 2, _MOST_PADDED_WORDS) - len(example["text"].split())
        for _ in range(8 if self._texts else 0):
            text = rng.choice(self._texts)
            if (words := len(text.split())) > room:
                continue
            room -= words
            if rng.random() < 0.5:
                before += text + _closing(text, rng)
            else:
                after += _closing(after or example["text"], rng) + text
        return _surround(example, before, after)


def _closing(text: str, rng: random.Random) -> str:
    return "\n" if rng.random() < 0.15 else " " if text.endswith((".", "!", "?")) else ". "


def _surround(example: Example, before: str, after: str) -> Example:
    moved = {
        field: [span | {end: span[end] + len(before) for end in ("start", "end")} for span in spans]
        for field, spans in span_lists(example).items()
    }
    return with_spans(example, moved) | {"text": before + example["text"] + after}


def splice(first: Example, second: Example, rng: random.Random) -> Example:
    """Joins the start of one text to the end of another, for a teacher to label."""
    start, end = first["text"].split(" "), second["text"].split(" ")
    return {"text": " ".join(start[: rng.randint(1, len(start))] + end[rng.randrange(len(end)) :])}


def join(example: Example, others: Sequence[Example], rng: random.Random) -> Example:
    """Puts a text among others, whatever their labels, for a teacher to label."""
    texts = [example["text"]]
    for other in rng.choices(others, k=_JOINED_TRIES):
        if sum(len(text.split()) for text in (*texts, other["text"])) <= _MOST_PADDED_WORDS:
            texts.insert(rng.randint(0, len(texts)), other["text"])
    return {"text": "".join(text + _closing(text, rng) for text in texts[:-1]) + texts[-1]}


def disguise(word: str, rng: random.Random) -> str:
    """Hides a word of four or more letters, mostly in ways that the normaliser cannot undo."""
    place = rng.randrange(1, len(word) - 1)
    head, letter, tail = word[:place], word[place], word[place + 1 :]
    return rng.choice(
        (
            f"{head}*{tail}",
            head + tail,
            head + letter * rng.randint(2, 4) + tail,
            head + tail[0] + letter + tail[1:],
            (head + tail).translate(_STAND_INS),
        )
    )
