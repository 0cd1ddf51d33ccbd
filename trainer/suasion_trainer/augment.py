"""Changed copies of examples, with their spans moved along."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from .errors import TrainerError
from .gold import Example, span_lists, with_spans, without_spans
from .posts import Padding, disguise, join, splice
from .recipe import Augment
from .translation import back_translate
from .wordnet import load_synonyms

# Shorter words are mostly function words, which WordNet knows only as abbreviations.
_REPLACEABLE = re.compile(r"(?<![\w'\u2019])[A-Za-z]{4,}(?![\w'\u2019])")


@dataclass(frozen=True)
class _Word:
    text: str
    gap: str
    spans: frozenset[tuple[str, int]]


def augment(examples: Sequence[Example], spec: Augment, seed: int, device: torch.device) -> list[Example]:
    """Gives the copies without the originals. Each is changed by one of the methods, in turn."""
    rng = random.Random(seed)
    if "refill" in spec.methods:
        return _refilled([e["clarification"] for e in examples if "clarification" in e], spec.copies, rng)
    if any("clarification" in example for example in examples):
        raise TrainerError("clarifications cannot be augmented but by refill: any change could alter a filler's grade")
    copies, to_translate = [], []
    padding = Padding(examples)
    additions: dict[str, Callable[[Example, random.Random], Example]] = {
        "hashtag": padding.add_hashtags,
        "bury": padding.bury,
        "join": lambda example, rng: join(example, examples, rng),
        "splice": lambda example, rng: splice(example, rng.choice(examples), rng),
    }
    for index, example in enumerate(examples):
        for copy in range(spec.copies):
            method = spec.methods[(index + copy) % len(spec.methods)]
            if method == "translate":
                to_translate.append(example)
                continue
            if method in additions:
                copies.append(additions[method](example, rng))
                continue
            words = _split(example)
            for _ in range(1 if method == "recase" else max(1, round(spec.rate * len(words)))):
                _EDITS[method](words, rng)
            copies.append(_join(example, words))
    if to_translate:
        torch.manual_seed(seed)
        texts = back_translate([example["text"] for example in to_translate], spec.translators, device)
        # Spans do not survive translation, so these copies teach only labels.
        copies += [
            without_spans(e) | {"text": text} for e, text in zip(to_translate, texts, strict=True) if text.strip()
        ]
    return copies


def _refilled(clarifications: Sequence[Example], copies: int, rng: random.Random) -> list[Example]:
    """Gives each sentence, ungraded, the fillers of others of its pattern."""
    fillers: defaultdict[str, list[str]] = defaultdict(list)
    for each in clarifications:
        fillers[each.get("pattern", "")] += each["fillers"]
    return [
        {"clarification": each | {"fillers": rng.sample(fillers[each.get("pattern", "")], len(each["fillers"]))}}
        for each in clarifications
        for _ in range(copies)
    ]


def _split(example: Example) -> list[_Word]:
    spans = {(field, index): span for field, each in span_lists(example).items() for index, span in enumerate(each)}
    words = []
    for word in re.finditer(r"(\S+)(\s*)", example["text"]):
        inside = (key for key, span in spans.items() if span["start"] < word.end(1) and word.start() < span["end"])
        words.append(_Word(word[1], word[2], frozenset(inside)))
    return words


def _join(example: Example, words: list[_Word]) -> Example:
    text = ""
    places: dict[tuple[str, int], dict[str, int]] = {}
    for word in words:
        for key in word.spans:
            places.setdefault(key, {"start": len(text)})["end"] = len(text) + len(word.text)
        text += word.text + (word.gap or " ")
    moved = {
        field: [span | places[field, index] for index, span in enumerate(spans) if (field, index) in places]
        for field, spans in span_lists(example).items()
    }
    return with_spans(example, moved) | {"text": text.rstrip()}


def _pick_synonym(words: list[_Word], rng: random.Random) -> tuple[int, re.Match[str], str] | None:
    synonyms = load_synonyms()
    known = [
        (place, match)
        for place, word in enumerate(words)
        if (match := _REPLACEABLE.search(word.text)) and match[0].lower() in synonyms
    ]
    if not known:
        return None
    place, match = rng.choice(known)
    synonym = rng.choice(synonyms[match[0].lower()])
    return place, match, synonym.upper() if match[0].isupper() else synonym.title() if match[0].istitle() else synonym


def _replace_with_synonym(words: list[_Word], rng: random.Random) -> None:
    if picked := _pick_synonym(words, rng):
        place, match, synonym = picked
        words[place] = replace(words[place], text=match.string[: match.start()] + synonym + match.string[match.end() :])


def _insert_synonym(words: list[_Word], rng: random.Random) -> None:
    """Beside its source, and in the same spans: elsewhere a loaded word would go unlabelled."""
    if picked := _pick_synonym(words, rng):
        place, _, synonym = picked
        words.insert(place, _Word(synonym, " ", words[place].spans))


def _swap(words: list[_Word], rng: random.Random) -> None:
    if places := [place for place in range(len(words) - 1) if words[place].spans == words[place + 1].spans]:
        place = rng.choice(places)
        first, second = words[place : place + 2]
        words[place : place + 2] = replace(first, text=second.text), replace(second, text=first.text)


def _delete(words: list[_Word], rng: random.Random) -> None:
    """Never a short span's word, which may be all that shows its label."""
    sizes = {key: sum(key in word.spans for word in words) for key in set().union(*(word.spans for word in words))}
    places = [place for place, word in enumerate(words) if all(sizes[key] > 3 for key in word.spans)]
    if places and len(words) > 3:
        place = rng.choice(places)
        gone = words.pop(place)
        if place > 0 and "\n" in gone.gap:
            words[place - 1] = replace(words[place - 1], gap=gone.gap)


def _disguise(words: list[_Word], rng: random.Random) -> None:
    """Words in spans are the likeliest to be hidden, but others are too, or any odd spelling would earn a label."""
    found = [(place, match) for place, word in enumerate(words) if (match := _REPLACEABLE.search(word.text))]
    if found:
        [(place, match)] = rng.choices(found, [3 if words[place].spans else 1 for place, _ in found])
        hidden = match.string[: match.start()] + disguise(match[0], rng) + match.string[match.end() :]
        words[place] = replace(words[place], text=hidden)


def _recase(words: list[_Word], rng: random.Random) -> None:
    """Memes shout and news does not, and a cased encoder must not learn the label from that."""
    capitals = sum(word.text.isupper() for word in words) * 2 < len(words)
    for place, word in enumerate(words):
        opens = place == 0 or words[place - 1].text.endswith((".", "!", "?"))
        text = word.text.upper() if capitals else word.text.capitalize() if opens else word.text.lower()
        words[place] = replace(word, text=text)


_EDITS: dict[str, Callable[[list[_Word], random.Random], None]] = {
    "synonym": _replace_with_synonym,
    "insert": _insert_synonym,
    "swap": _swap,
    "delete": _delete,
    "recase": _recase,
    "disguise": _disguise,
}
