"""Builds the example files that the recipes for posts read: `python -m suasion_trainer.corpus COLLECTION`."""

import argparse
import json
import lzma
import random
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from .errors import TrainerError
from .gold import Example

TECHNIQUES = {
    "AU": "Appeal to authority",
    "FE": "Appeal to fear/prejudice",
    "BA": "Bandwagon",
    "BW": "Black-and-white Fallacy/Dictatorship",
    "CO": "Causal Oversimplification",
    "DO": "Doubt",
    "EX": "Exaggeration/Minimisation",
    "FW": "Flag-waving",
    "GG": "Glittering generalities (Virtue)",
    "LL": "Loaded Language",
    "ST": "Misrepresentation of Someone's Position (Straw Man)",
    "NC": "Name calling/Labeling",
    "OB": "Obfuscation, Intentional vagueness, Confusion",
    "HE": "Presenting Irrelevant Data (Red Herring)",
    "RH": "Reductio ad hitlerum",
    "RE": "Repetition",
    "SL": "Slogans",
    "SM": "Smears",
    "TT": "Thought-terminating cliché",
    "WH": "Whataboutism",
}
_MARKUP = re.compile(r"\{([A-Z]{2})\||\}")
_PLACEHOLDER = re.compile(r"\[(?:NAME|RELIGION)\]")
_RELIGIONS = ("Christian", "Muslim", "Jewish", "Catholic", "Hindu", "Mormon", "Buddhist", "Sikh")
_VALIDATION_STEP = 10
_EVERYDAY_SOURCE = "goemotions:"
_FILLED_SHARE = 0.9  # the rest keep a placeholder, which some streams have too


def parse_markup(line: str) -> Example:
    """Reads `These {NC|corrupt clowns} lie`. Spans may nest, and \\n is a line break."""
    line = line.replace("\\n", "\n")
    text, rest, opened, spans = "", 0, [], []
    for mark in _MARKUP.finditer(line):
        text, rest = text + line[rest : mark.start()], mark.end()
        if mark[1] in TECHNIQUES:
            opened.append({"label": TECHNIQUES[mark[1]], "start": len(text)})
        elif opened and not mark[1]:
            spans.append(opened.pop() | {"end": len(text)})
        else:
            raise TrainerError(f"unexpected {mark[0]} in: {line}")
    if opened:
        raise TrainerError(f"a span is not closed in: {line}")
    return {"text": text + line[rest:], "spans": spans}


def fill_placeholders(example: Example, names: Sequence[str], rng: random.Random) -> Example:
    """Any name can meet any label, so that a model learns nothing from a name."""
    if rng.random() > _FILLED_SHARE:
        return example
    for mark in reversed(list(_PLACEHOLDER.finditer(example["text"]))):
        word = rng.choice(names if mark[0] == "[NAME]" else _RELIGIONS)
        example = example | {"text": example["text"][: mark.start()] + word + example["text"][mark.end() :]}
        if "spans" in example:
            example["spans"] = [_moved(span, mark, len(word)) for span in example["spans"]]
    return example


def _moved(span: Example, mark: re.Match[str], length: int) -> Example:
    growth = length - len(mark[0])
    start = span["start"] + growth if span["start"] >= mark.end() else min(span["start"], mark.start())
    end = span["end"] if span["end"] <= mark.start() else max(span["end"], mark.end()) + growth
    return span | {"start": start, "end": end}


def is_for_benchmark(post: Example) -> bool:
    """A tenth of the unlabelled posts is never trained on. An id ends in a hash."""
    return int(post["id"].rpartition(":")[2], 16) % 10 == 0


def _read(path: Path) -> Iterator[Example]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _with_spans(posts: Sequence[Example], labels: Path) -> list[Example]:
    """Gives those of the posts that the file labels."""
    spans = {each["id"]: each["spans"] for each in _read(labels)}
    return [post | {"spans": spans[post["id"]]} for post in posts if post["id"] in spans]


def build(collection: Path, own: Path) -> dict[str, list[Example]]:
    """Gives the examples by file name."""
    unlabelled = list(_read(collection / "unlabelled.jsonl.xz"))
    usable = [post for post in unlabelled if not is_for_benchmark(post)]
    mined, borderline = (_with_spans(usable, own / f"{name}.jsonl.xz") for name in ("labels", "borderline"))
    labelled = {post["id"] for post in (*mined, *borderline)}
    written = sorted((own / "written").glob("*.txt"))
    training = {
        "posts.random": list(_read(collection / "random.train.jsonl")),
        "posts.mined": [*_read(collection / "mined.train.jsonl"), *mined],
        "posts.written": [parse_markup(line) for path in written for line in path.read_text("utf-8").splitlines()],
        "posts.borderline": borderline,
        "posts.unlabelled": [post for post in usable if post["id"] not in labelled],
    }
    rng, names = random.Random(1), (own / "names.txt").read_text("utf-8").split()
    files = {name: [fill_placeholders(e, names, rng) for e in examples] for name, examples in training.items()}
    # Mined posts are left out of validation, as their label rates are not a stream's.
    validation = []
    for name in ("posts.random", "posts.written"):
        validation += files[name][::_VALIDATION_STEP]
        del files[name][::_VALIDATION_STEP]
    learned = (e for name, examples in files.items() if name != "posts.written" for e in examples)
    return files | {
        "posts.everyday": [{"text": e["text"]} for e in learned if e["id"].startswith(_EVERYDAY_SOURCE)],
        "posts.validation": validation,
        "posts.dev": list(_read(collection / "random.dev.jsonl")),
        "posts.benchmark": [post for post in unlabelled if is_for_benchmark(post)],
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Write the example files for the recipes for posts.")
    parser.add_argument("collection", type=Path, help="folder of the real posts")
    own = Path(__file__).parents[1] / "posts"
    parser.add_argument("--own", type=Path, default=own, help="folder of written posts and labels")
    parser.add_argument("--data", type=Path, default=Path("data"), help="folder to write to")
    args = parser.parse_args(argv)
    try:
        files = build(args.collection, args.own)
        args.data.mkdir(parents=True, exist_ok=True)
        for name, examples in files.items():
            (args.data / f"{name}.jsonl").write_text("".join(json.dumps(e) + "\n" for e in examples), encoding="utf-8")
            print(f"{name}: {len(examples)}")
    except (TrainerError, OSError) as error:
        sys.exit(f"corpus: {error}")


if __name__ == "__main__":
    main()
