"""Moves a span's edges by the rules of internal/task/phrase, which gives the reasons for them."""

from bisect import bisect_right
from itertools import pairwise

from words import Word

_NEARLY_WHOLE, _CLAUSE_WORDS = 0.7, 5
_MARKS = ".,;:!?\"'()[]-\u2013\u2014"
_LISTS = {
    "article": "a an the",
    "possessive": "my your his its our their",
    "conjunction": "and or but nor & because than",
    "subordinator": "if unless although whether whose",
    "relative": "which who whom",
    "demonstrative": "that this these those",
    "preposition": "of to in on at by for with from into onto upon about",
    "auxiliary": "am is are was were be been has have had do does did will would shall should can could might must",
    "adverb": "as when while so",
    "subject": "i he she we they i'm he's she's it's we're you're they're that's",
    "pronoun": "you it me him her them",
}
_CLASSES = {"": "punctuation"} | {word: name for name, words in _LISTS.items() for word in words.split()}
_ELLIPSIS_OPENERS = {"what", "who", "how", "where", "as", "than", "yes"}


def overlap(a: range, b: range) -> int:
    return max(0, min(a.stop, b.stop) - max(a.start, b.start))


class Finder:
    def __init__(self, text: str, words: list[Word], sentences: list[range]) -> None:
        self._text, self._words = text, words
        self._bare = [word.form.strip(_MARKS).lower() for word in words]
        self._class = [_CLASSES.get(bare, "content") for bare in self._bare]
        self._starts = [s.start for s in sentences if s.start == 0 or not self._is_pause(s.start - 1)] + [len(words)]

    def within(self, span: range, anchor: int) -> list[range]:
        parts = map(self._trim, self._between_addresses(self._align(span, anchor)))
        return [part for part in parts if len(part) >= 3 or "content" in self._class[part.start : part.stop]]

    def longest(self, sentences: range) -> range:
        return max(self.within(sentences, sentences.start) or self._between_addresses(sentences), key=len)

    def _is_pause(self, i: int) -> bool:
        word = self._words[i]
        return word.form.endswith("..") and self._words[i + 1].form[0].islower() and not word.ends_line

    def _sentence_of(self, i: int) -> range:
        following = bisect_right(self._starts, i)
        return range(self._starts[following - 1], self._starts[following])

    def _align(self, span: range, anchor: int) -> range:
        first, last = self._sentence_of(span[0]), self._sentence_of(span[-1])
        if first == last:
            return span
        start, stop, choices = first.start, last.stop, []
        if overlap(first, span) < _NEARLY_WHOLE * len(first):
            start = first.stop
            choices.append(range(span.start, start))
        if overlap(last, span) < _NEARLY_WHOLE * len(last):
            stop = last.start
            choices.append(range(stop, span.stop))
        return max([*choices, range(start, stop)], key=lambda part: 2 * overlap(part, span) + (anchor in part))

    def _between_addresses(self, span: range) -> list[range]:
        cuts = [i for i in span[1:] if self._words[i].after_address]
        return [range(start, stop) for start, stop in pairwise([span.start, *cuts, span.stop])]

    def _trim(self, span: range) -> range:
        while span and self._ends_astray(span):
            span = span[:-1]
        while span and self._starts_astray(span):
            span = span[1:]
        return span

    def _starts_astray(self, span: range) -> bool:
        first = span[0]
        match self._class[first]:
            case "article":
                whole = len(span) > 2 and self._opens_clause(first) and self._closes_clause(span[-1])
                return not (whole or len(span) >= _CLAUSE_WORDS or "auxiliary" in self._class[first : span.stop])
            case "auxiliary" | "relative":
                question = len(span) > 2 and (self._class[first + 1] == "subject" or self._bare[first + 1] == "you")
                return not question and not self._opens_clause(first)
            case "preposition":
                return not self._opens_clause(first)
            case "demonstrative" if self._bare[first] == "that" and len(span) > 1:
                return self._class[first + 1] in ("article", "possessive", "subject", "pronoun")
        return self._class[first] in ("punctuation", "conjunction")

    def _ends_astray(self, span: range) -> bool:
        last = span[-1]
        match self._class[last]:
            case "article" | "possessive" | "subordinator":
                return self._words[last].form[-1] not in ".!?" or self._words[last].form.endswith("..")
            case "auxiliary":
                after_subject = len(span) >= 3 and self._class[last - 1] in ("subject", "pronoun")
                return not (self._closes_clause(last) or (after_subject and self._bare[last - 2] in _ELLIPSIS_OPENERS))
            case "preposition" | "relative" | "demonstrative" | "adverb" | "subject":
                return not self._closes_clause(last)
        return self._class[last] in ("punctuation", "conjunction")

    def _opens_clause(self, i: int) -> bool:
        word = self._words[i]
        return self._sentence_of(i).start == i or (
            not word.after_address and (word.form[0] in _MARKS or self._words[i - 1].form[-1] in _MARKS)
        )

    def _closes_clause(self, i: int) -> bool:
        word = self._words[i]
        if word.form[-1] in _MARKS:
            return True
        if i + 1 == len(self._words):
            return not any(map(str.isalpha, self._text[word.end :].partition("\n")[0]))
        return not self._words[i + 1].after_address and (word.ends_line or self._class[i + 1] == "punctuation")
