"""Reads and writes a bundle's files. The `suasion` program validates the manifest and writes the model card."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .errors import TrainerError
from .network import Network
from .recipe import Member, Recipe, Task

MANIFEST = "manifest.json"
CARD = "README.md"
CONFIG_KEY = "encoder_config"
_COPY_NOTE = "\nThis copy is {}. The figures are of the {} one.\n"
_FORMAT = 1
_NORMALIZER = 1


@dataclass(frozen=True)
class Parts:
    """One member, in memory."""

    spec: Member
    pretrained: str
    network: Network
    tokenizer: bytes
    trained: bool = False
    terms: str = ""
    credits: Sequence[str] = ()
    """These two come from the bundle that it was tuned from, whose data it has learned too."""

    @cached_property
    def mask_token(self) -> int | None:
        added = json.loads(self.tokenizer)["added_tokens"]
        return next((int(token["id"]) for token in added if token["content"] in ("[MASK]", "<mask>")), None)


class StoredBundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._manifest = json.loads((folder / MANIFEST).read_bytes())
        except ValueError as error:
            raise TrainerError(f"{folder / MANIFEST} is damaged: {error}") from error
        if self._manifest.get("format") != _FORMAT:
            raise TrainerError(f"{folder} is not a bundle of format {_FORMAT}")
        if self._manifest.get("normalizer") != _NORMALIZER:
            raise TrainerError(f"{folder} was not trained with normalizer {_NORMALIZER}")
        self.terms: str = self._manifest.get("terms", "")
        self.credits: list[str] = self._manifest.get("credits", [])
        self.members: list[dict[str, Any]] = self._manifest["members"]

    def member(self, number: int) -> dict[str, Any]:
        if number > len(self.members):
            raise TrainerError(f"{self.folder} has no member {number}")
        return self.members[number - 1]

    def recipe(self) -> Recipe:
        """The recipe that it was made by."""
        return Recipe.model_validate(self._manifest["recipe"] | {"terms": self.terms, "credits": self.credits})

    def has_head(self, name: str, task: Task) -> bool:
        if name not in self._manifest["tasks"]:
            return False
        trained = Task(**self._manifest["recipe"]["tasks"][name])
        return (trained.labels, trained.grader) == (task.labels, task.grader)

    def read(self, name: str) -> bytes:
        content = (self.folder / name).read_bytes()
        if _sha256(content) != self._manifest["files"][name]:
            raise TrainerError(f"{self.folder / name} is damaged: its SHA-256 is not the one in {MANIFEST}")
        return content


def write_bundle(folder: Path, recipe: Recipe, members: Sequence[Parts], *, draft: bool = False) -> None:
    """Writes an uncalibrated bundle. A draft has no graphs, which is enough for `suasion encode`."""
    files: dict[str, str] = {}

    def write(name: str, content: bytes) -> str:
        path = folder / name
        folder.mkdir(parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        # A starting service may be reading a shared file, so none is written in place.
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)
        files[name] = _sha256(content)
        return name

    def write_by_content(stem: str, suffix: str, content: bytes) -> str:
        place = "../shared/" if recipe.share_files and not draft else ""
        return write(f"{place}{stem}-{_sha256(content)[:8]}{suffix}", content)

    entries = []
    for number, member in enumerate(members, start=1):
        entry = member.spec.model_dump(include={"weight", "window", "overlap"})
        entry |= {"encoder": member.pretrained, "precision": recipe.precision}
        entry["tokenizer"] = write_by_content("tokenizer", ".json", member.tokenizer)
        if not draft:
            metadata = {CONFIG_KEY: member.network.config.to_json_string()}
            graph, table = member.network.graph(recipe.precision).finish(metadata)
            entry["graph"] = write(f"member-{number}.onnx", graph)
            entry["embeddings"] = write_by_content("embeddings", ".pb", table)
        entries.append(entry)

    manifest = {
        "format": _FORMAT,
        "normalizer": _NORMALIZER,
        "name": recipe.name,
        "group_words": recipe.group_words,
        "terms": _join_terms([recipe.terms, *(member.terms for member in members)]),
        "credits": list(dict.fromkeys([*recipe.credits, *(line for member in members for line in member.credits)])),
        "tasks": {name: head.manifest() for name, head in members[0].network.heads.items()},
        "members": entries,
        "files": files,
        "recipe": recipe.stored(),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def _join_terms(terms: Sequence[str]) -> str:
    sentences = (sentence for text in terms for sentence in re.split(r"(?<=\.) ", text))
    return " ".join(dict.fromkeys(sentences)).strip()


def carry_calibration(manifest: Path, bundle: Path) -> None:
    """Gives a new export the thresholds and figures of that manifest, and the card that lies beside it."""
    before, now = (json.loads(path.read_bytes()) for path in (manifest, bundle / MANIFEST))
    now |= {key: before[key] for key in ("tasks", "quality") if key in before}
    (bundle / MANIFEST).write_text(json.dumps(now, indent=2), encoding="utf-8")
    card = manifest.with_name(CARD)
    if card.exists():
        measured, exported = (each["members"][0]["precision"] for each in (before, now))
        text = card.read_text(encoding="utf-8")
        if earlier := re.search(_COPY_NOTE.format(r"\w+", r"(\w+)"), text):
            text, measured = text.replace(earlier[0], ""), earlier[1]
        note = "" if measured == exported else _COPY_NOTE.format(exported, measured)
        (bundle / CARD).write_text(text + note, encoding="utf-8")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
