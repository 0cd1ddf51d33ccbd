"""Reads and writes a bundle's files. The `suasion` program validates the manifest and writes the model card."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .errors import TrainerError
from .network import Network
from .recipe import Member, Recipe, Task, stored_recipe

MANIFEST = "manifest.json"
CARD = "README.md"
CONFIG_KEY = "encoder_config"
_COPY_NOTE = "\nThis copy is {}. The figures are of the {} one.\n"
_FORMAT = 2
_NORMALIZER = 2
_SHAPE = {"weight", "tier", "window", "overlap"}
_MEMBER_FILE = re.compile(r"member-\d+\.onnx|tokenizer-[0-9a-f]{8}\.json|embeddings-[0-9a-f]{8}\.pb")


@dataclass(frozen=True)
class Parts:
    """One member, in memory."""

    spec: Member
    pretrained: str
    network: Network
    tokenizer: bytes
    trained: bool = False
    learned_from: Sequence[Recipe] = ()
    """The recipes of the bundles that it was tuned from or taught by. Their terms hold for it too."""

    @cached_property
    def mask_token(self) -> int | None:
        added = json.loads(self.tokenizer)["added_tokens"]
        return next((int(token["id"]) for token in added if token["content"] in ("[MASK]", "<mask>")), None)


def without_screens(members: Iterable[Parts]) -> list[Parts]:
    """Gives the ensemble alone."""
    return [replace(m, spec=m.spec.model_copy(update={"tier": None})) for m in members if m.spec.weight]


class StoredBundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._manifest = json.loads((folder / MANIFEST).read_bytes())
        except ValueError as error:
            raise TrainerError(f"{folder / MANIFEST} is damaged: {error}") from error
        if self._manifest.get("format") not in range(1, _FORMAT + 1):
            raise TrainerError(f"{folder} is not a bundle of format {_FORMAT} or earlier")
        if self._manifest.get("normalizer") not in range(1, _NORMALIZER + 1):
            raise TrainerError(f"{folder} was not trained with normalizer {_NORMALIZER} or an earlier one")
        self.members: list[dict[str, Any]] = self._manifest["members"]

    def member(self, number: int) -> dict[str, Any]:
        if number > len(self.members):
            raise TrainerError(f"{self.folder} has no member {number}")
        return self.members[number - 1]

    def recipe(self) -> Recipe:
        """The recipe that it was made by."""
        return stored_recipe(self._manifest)

    def digest(self) -> str:
        """Identifies its weights."""
        return _sha256(json.dumps(self._manifest["files"], sort_keys=True).encode())

    def serves_any(self, tasks: Iterable[str]) -> bool:
        return any(task in self._manifest["tasks"] for task in tasks)

    def has_head(self, name: str, task: Task) -> bool:
        if name not in self._manifest["tasks"]:
            return False
        trained = Task(**self._manifest["recipe"]["tasks"][name])
        return (trained.labels, trained.grader, trained.spec(name)) == (task.labels, task.grader, task.spec(name))

    def read(self, name: str) -> bytes:
        content = (self.folder / name).read_bytes()
        if _sha256(content) != self._manifest["files"][name]:
            raise TrainerError(f"{self.folder / name} is damaged: its SHA-256 is not the one in {MANIFEST}")
        return content


def bundles_in(models: Path) -> list[StoredBundle]:
    """Takes a bundle or a set of them."""
    if (models / MANIFEST).is_file():
        return [StoredBundle(models)]
    return [StoredBundle(manifest.parent) for manifest in sorted(models.glob(f"[!.]*/{MANIFEST}"))]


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
        entry = member.spec.model_dump(include={"window", "overlap"} if draft else _SHAPE, exclude_none=True)
        entry.setdefault("weight", 1)
        entry |= {"encoder": member.pretrained, "precision": recipe.precision}
        entry["tokenizer"] = write_by_content("tokenizer", ".json", member.tokenizer)
        if not draft:
            metadata = {CONFIG_KEY: member.network.config.to_json_string()}
            graph, table = member.network.graph(recipe.precision).finish(metadata)
            entry["graph"] = write(f"member-{number}.onnx", graph)
            entry["embeddings"] = write_by_content("embeddings", ".pb", table)
        entries.append(entry)

    origins = [recipe, *(origin for member in members for origin in member.learned_from)]
    manifest = {
        "format": _FORMAT,
        "normalizer": _NORMALIZER,
        "name": recipe.name,
        "group_words": recipe.group_words,
        "research_only": any(origin.research_only for origin in origins),
        "terms": _join_terms([origin.terms for origin in origins]),
        "credits": list(dict.fromkeys(line for origin in origins for line in origin.credits)),
        "tasks": {name: head.task.stated_spec() | head.manifest() for name, head in members[0].network.heads.items()},
        "members": entries,
        "files": files,
        "recipe": recipe.stored(),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def move_bundle(source: Path, folder: Path) -> None:
    """Replaces any bundle in the folder. Its members' files go too, as they may be large or under other terms."""
    folder.mkdir(exist_ok=True)
    names = sorted((file.name for file in source.iterdir()), key=lambda name: name == MANIFEST)
    for name in names:
        (source / name).replace(folder / name)
    source.rmdir()
    for file in folder.iterdir():
        if file.name not in names and _MEMBER_FILE.fullmatch(file.name):
            file.unlink()


def _join_terms(terms: Sequence[str]) -> str:
    sentences = (sentence for text in terms for sentence in re.split(r"(?<=\.) ", text))
    return " ".join(dict.fromkeys(sentences)).strip()


def carry_calibration(manifest: Path, bundle: Path) -> None:
    """Gives a new export the thresholds, cuts, figures and terms of that manifest, and the card that lies beside it."""
    before, now = (json.loads(path.read_bytes()) for path in (manifest, bundle / MANIFEST))
    now |= {key: before[key] for key in ("tasks", "quality", "screen_recall") if key in before}
    cuts = {member["tier"]: member["cut"] for member in before["members"] if "cut" in member}
    for member in now["members"]:
        if member.get("tier") in cuts:
            member["cut"] = cuts[member["tier"]]
    now |= stored_recipe(before).model_dump(include={"research_only", "terms", "credits"})
    if before["format"] == 1:  # as the service migrates it
        for head in now["tasks"].values():
            head.pop("length_penalty", None)
        now.get("quality", {})["digest"] = ""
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
