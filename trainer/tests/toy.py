"""A made-up language with tasks that a tiny encoder learns in seconds, and ways to run the two programs on it."""

import json
import random
import subprocess
from pathlib import Path

import yaml

from suasion_trainer.cli import main
from suasion_trainer.service import Service

ROOT = Path(__file__).parents[2]
PLAIN = "the river town bread window garden morning letter train market stone field".split()  # noqa: SIM905
MARKED = {"Insult": "vile crook", "Praise": "glorious shining hero"}
TEXT_TASKS = {
    "techniques": {"labels": list(MARKED)},
    "spans": {"labels": list(MARKED), "max_iou": 0},
    "discourse": {"labels": list(MARKED)},
}
GRADE_TASKS = {"plausibility": {"labels": ["STONE", "LETTER", "BREAD"]}}
ENCODERS = [
    "bert",
    "electra",
    "roberta",
    "xlm-roberta",
    "big_bird",
    "longformer",
    "mpnet",
    "deberta",
    "deberta-v2",
    "modernbert",
]
GRADES = {"stone": ("STONE", 1), "letter": ("LETTER", 3), "bread": ("BREAD", 5)}


def plain_words(rng, most=6):
    return " ".join(rng.choices(PLAIN, k=rng.randint(1, most)))


def text_examples(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        text, spans = plain_words(rng), []
        for label in rng.sample(list(MARKED), rng.randint(0, 2)):
            spans.append({"label": label, "start": len(text) + 1, "end": len(text) + 1 + len(MARKED[label])})
            text += f" {MARKED[label]} {plain_words(rng)}"
        yield {"text": text, "spans": spans, "discourse": spans}


def grade_examples(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        sentence = f"{plain_words(rng)} ___ {plain_words(rng)}"
        yield {
            "clarification": {"title": plain_words(rng), "sentence": sentence, "fillers": list(GRADES)},
            "grades": [{"label": label, "score": score} for label, score in GRADES.values()],
        }


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def suasion(*arguments):
    done = subprocess.run([Service.find(None).program, *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def score(bundle, records, *flags):
    """Gives the messages for the records, by task."""
    by_task = {}
    for message in suasion("score", "--models", bundle, *flags, write_lines(bundle.parent / "input.jsonl", records)):
        by_task.setdefault(message["task"], []).append(message)
    return by_task


def graded_by(grader):
    return {"plausibility": GRADE_TASKS["plausibility"] | {"grader": grader}}


def stage(file, epochs, source=None, **settings):
    data = [{"file": file, **(source or {})}]
    return {"data": data, "epochs": epochs, "learning_rate": 0.003, "batch_tokens": 512, **settings}


def member(encoder, epochs=1, file="text.train.jsonl", **settings):
    return {"encoder": str(encoder), "stages": [stage(file, epochs)], **settings}


def metrics(bundle):
    return manifest(bundle)["quality"]["metrics"]


def write_recipe(folder, members, tasks=TEXT_TASKS, **settings):
    validation = "grades.dev.jsonl" if "plausibility" in tasks else "text.dev.jsonl"
    recipe = {"name": "toy", "tasks": tasks, "members": members, "validation": validation, **settings}
    folder.mkdir(exist_ok=True)
    (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    return folder / "recipe.yaml"


def train(folder, data, members, *flags, **settings):
    """Runs suasion-train, and gives the bundle."""
    main([str(write_recipe(folder, members, **settings)), "--data", str(data), "--work", str(folder), *flags])
    return folder / "bundle"


def edit_manifest(bundle, edit):
    content = manifest(bundle)
    edit(content)
    (bundle / "manifest.json").write_text(json.dumps(content))


def uncalibrate(content):
    """Makes a manifest's scores the model's own."""
    for head in content["tasks"].values():
        head.pop("calibration", None)
        head.pop("thresholds", None)
    if "spans" in content["tasks"]:
        content["tasks"]["spans"]["span_calibration"] = {"detector": 1, "label": 0, "bias": 0}


def manifest(bundle):
    return json.loads((bundle / "manifest.json").read_text())
