"""Tasks that only a recipe describes."""

import re
import subprocess

import pytest
import torch
import toy

from suasion_trainer.augment import augment
from suasion_trainer.cli import main
from suasion_trainer.gold import without_spans
from suasion_trainer.recipe import Augment
from suasion_trainer.service import Service

LABELS = list(toy.MARKED)
# "type" is also an attribute of every PyTorch module.
TASKS = {
    "tone": {"kind": "multi-label", "labels": LABELS},
    "tone-words": {"kind": "spans", "locates": "tone", "labels": LABELS, "max_iou": 0},
    "type": {"kind": "spans", "labels": LABELS},
    "severity": {"kind": "ordinal", "labels": ["mild", "grave"]},
}
STANDARD = toy.ROOT / "internal" / "testdata" / "toy"


def examples(count, seed):
    for example in toy.text_examples(count, seed):
        grade = {"label": "grave", "score": 5} if "vile" in example["text"] else {"label": "mild", "score": 1}
        spans = {"spans": example["spans"]}
        yield {"text": example["text"], "tasks": {"tone": spans, "type": spans, "severity": {"grades": [grade]}}}


@pytest.fixture(scope="module")
def own_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own-data")
    toy.write_lines(folder / "text.train.jsonl", examples(300, seed=1))
    toy.write_lines(folder / "text.dev.jsonl", examples(40, seed=2))
    return folder


@pytest.fixture(scope="module")
def own(tmp_path_factory, encoders, own_data):
    return toy.train(tmp_path_factory.mktemp("own"), own_data, [toy.member(encoders["bert"], 20)], tasks=TASKS)


def assert_learned(bundle):
    metrics = toy.metrics(bundle)
    figures = [metrics["tone"]["micro_f1"], metrics["tone-words"]["f1"], metrics["type"]["f1"]]
    assert min(*figures, metrics["severity"]["accuracy"]) > 0.9


def test_each_kind_is_learned_and_answers_in_its_own_form(own):
    assert_learned(own)
    messages = toy.score(own, [{"text": "the vile crook garden"}])
    assert messages["tone"][0]["labels"] == ["Insult"]
    for task in ("tone-words", "type"):
        assert [span["text"] for span in messages[task][0]["spans"]] == ["vile crook"]
    assert messages["severity"][0]["label"] == "grave"


def test_a_task_added_by_recipe_publishes_to_its_topic_beside_the_standard_ones(own):
    def findings(*arguments):
        command = [Service.find(None).program, *arguments, "--models", f"{STANDARD},{own}"]
        printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        return re.findall(r"^  (\S+) +(.+)$", printed, re.MULTILINE)

    # The demo runs the service on an embedded broker, and prints what it reads from each topic.
    published = findings("demo")
    scored = findings("score", "--pretty", toy.ROOT / "internal" / "demo" / "samples.jsonl")
    for task in ["techniques", *TASKS]:
        expected = [line for name, line in scored if name == task]
        assert expected
        assert [line for topic, line in published if topic == f"suasion.{task}"] == expected


def test_the_report_covers_each_kind(tmp_path, own):
    wrong = [example | {"text": example["text"].replace("vile crook", "the market")} for example in examples(20, 3)]
    page = tmp_path / "report.html"
    toy.suasion("eval", "--models", own, "--report", page, toy.write_lines(tmp_path / "wrong.jsonl", wrong))
    assert set(re.findall(r"<h2>(\S+)", page.read_text())) == set(TASKS)
    assert "grave 5.0" in page.read_text()


def test_it_is_exported_again_unchanged(tmp_path, own):
    main([str(own), "--out", str(tmp_path / "again")])
    assert toy.manifest(tmp_path / "again")["files"] == toy.manifest(own)["files"]


def test_it_teaches_another(tmp_path, encoders, own_data, own):
    toy.write_lines(own_data / "plain.jsonl", ({"text": example["text"]} for example in examples(300, seed=4)))
    student = {"encoder": encoders["bert"], "stages": [toy.stage("plain.jsonl", 20, {"teacher": str(own)})]}
    assert_learned(toy.train(tmp_path, own_data, [student], tasks=TASKS))


def test_augmenting_moves_its_spans():
    spec = Augment(copies=3, methods=("bury", "hashtag", "swap"))
    originals = [example | {"tasks": {"tone": example["tasks"]["tone"]}} for example in examples(30, seed=1)]
    spans = [
        (set(copy["text"][span["start"] : span["end"]].split()), span["label"])
        for copy in augment(originals, spec, 1, torch.device("cpu"))
        for span in copy["tasks"]["tone"]["spans"]
    ]
    assert spans
    assert all(words == set(toy.MARKED[label].split()) for words, label in spans)
    marked = {"tasks": {"tone": {"spans": [{"label": "Insult", "start": 0, "end": 4}]}}}
    assert without_spans(marked) == {"tasks": {"tone": {"labels": ["Insult"]}}}


@pytest.mark.parametrize(
    ("name", "task", "message"),
    [
        ("tone", {}, "so it needs a kind"),
        ("my.tone", {"kind": "multi-label"}, "should match pattern"),
        ("dead", {"kind": "multi-label"}, "reserved"),
        ("discourse", {"kind": "multi-label"}, "its name fixes its kind"),
        ("words", {"kind": "spans", "locates": "tone"}, "techniques_bundle must be given"),
        ("words", {"kind": "spans", "locates": "words"}, "not a multi-label task"),
        ("fit", {"kind": "multi-label", "applies_to": "fillers"}, "only an ordinal task"),
    ],
)
def test_a_wrong_task_is_named_before_any_training(tmp_path, encoders, own_data, name, task, message):
    with pytest.raises(SystemExit, match=message):
        toy.train(tmp_path, own_data, [toy.member(encoders["bert"])], tasks={name: task | {"labels": LABELS}})
    assert not list(tmp_path.glob("*.safetensors"))
