"""A text's words and sentences, as Suasion finds them, less its care for disguises, emoji and words that touch."""

import re
import unicodedata
from dataclasses import dataclass

_FIELD = re.compile(r"(\S+)(\s*)")
_ADDRESS = re.compile(
    r"""[."'(\[]*(?:https?://|www\.|@\w|/?[ur]/\w\w|\S+@\S+\.\w|[\w.-]+\.(?:com|org|net|edu|gov)\b)|https?$"""
)
_HASHTAG = re.compile(r"#(\w*[A-Za-z]\w*)(.*)")
_HASHTAG_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_ABBREVIATIONS = re.compile(r"(?i)(?:mrs?|ms|dr|prof|st|sen|rep|gov|gen|vs|e\.g|i\.e|u\.s|approx|oz|lbs?|tb?sp)\.")


@dataclass(slots=True)
class Word:
    start: int
    end: int
    form: str
    after_address: bool
    ends_line: bool = False

    def ends_sentence(self) -> bool:
        bare = self.form.strip("\"'()[]*")
        return self.ends_line or (bare.endswith((".", "!", "?")) and not _ABBREVIATIONS.fullmatch(bare))


def find_words(text: str) -> list[Word]:
    words: list[Word] = []
    plain, after_address = text.isascii(), False
    for field in _FIELD.finditer(text):
        form = field[1] if plain else unicodedata.normalize("NFKC", field[1]).translate(_QUOTES)
        if (not form.isalpha() or form.startswith("http")) and _ADDRESS.match(form):
            after_address = True
            if words and form[-1] in ".!?" and words[-1].form[-1].isalnum() and not words[-1].ends_line:
                words[-1].form += form[-1]
        else:
            if form[0] == "#" and (hashtag := _HASHTAG.match(form)):
                form = " ".join(["#", *_HASHTAG_PART.findall(hashtag[1])]) + hashtag[2]
            words.append(Word(*field.span(1), form, after_address))
            after_address = False
        if words and "\n" in field[2]:
            words[-1].ends_line = True
    return words


def find_sentences(words: list[Word]) -> list[range]:
    ends = [i + 1 for i, word in enumerate(words) if word.ends_sentence() or i + 1 == len(words)]
    return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def pack(sentences: list[range], size: int) -> list[range]:
    groups: list[range] = []
    for sentence in sentences:
        if groups and (size == 0 or sentence.stop - groups[-1].start <= size):
            groups[-1] = range(groups[-1].start, sentence.stop)
        else:
            groups.append(sentence)
    return groups
