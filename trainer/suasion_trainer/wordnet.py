"""Synonyms from WordNet's database files."""

import functools
import os
from pathlib import Path

from .errors import TrainerError

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")


def load_synonyms() -> dict[str, list[str]]:
    return _read(Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")))


@functools.cache
def _read(folder: Path) -> dict[str, list[str]]:
    """Takes each word's commonest sense as each part of speech, since the rare ones change the meaning."""
    if not (folder / "index.noun").is_file():
        raise TrainerError(f"no WordNet in {folder}: install it (Debian: wordnet-base), or set WNSEARCHDIR")
    synonyms: dict[str, dict[str, None]] = {}
    for part in _PARTS_OF_SPEECH:
        synsets = {
            fields[0]: fields[4 : 4 + 2 * int(fields[3], 16) : 2] for fields in _entries(folder / f"data.{part}")
        }
        for word, _, senses, *rest in _entries(folder / f"index.{part}"):
            # An adjective may carry its position, as in "galore(ip)".
            others = (other.partition("(")[0] for other in synsets[rest[-int(senses)]])
            usable = (other for other in others if other != word and other.isalpha() and other.islower())
            synonyms.setdefault(word, {}).update(dict.fromkeys(usable))
    return {word: list(others) for word, others in synonyms.items() if others}


def _entries(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="latin-1").splitlines() if not line.startswith(" ")]
