import logging
import random

import pytest
import torch
import toy

from suasion_trainer.checkpoint import Checkpoint
from suasion_trainer.heads import HEADS
from suasion_trainer.recipe import Stage, Task, read_recipe
from suasion_trainer.rows import Row, plan_stage


def member(encoder, epochs=1, file="text.train.jsonl", **settings):
    return {"encoder": str(encoder), "stages": [toy.stage(file, epochs)], **settings}


def test_the_grader_learns(tmp_path, encoders, data):
    bundle = toy.train(tmp_path, data, [member(encoders["bert"], 3, "grades.train.jsonl")], tasks=toy.GRADE_TASKS)
    metrics = toy.manifest(bundle)["quality"]["metrics"]["plausibility"]
    assert metrics["accuracy"] > 0.95
    assert metrics["spearman"] > 0.9
    assert "| plausibility | spearman |" in (bundle / "README.md").read_text()


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, encoders, data, monkeypatch, caplog):
    members = [{"encoder": encoders["bert"], "stages": [toy.stage("text.train.jsonl", 1)] * 2}]
    unbroken = toy.train(tmp_path / "unbroken", data, members, precision="float32")

    save = Checkpoint.save

    def save_then_interrupt(self, step, *state):
        save(self, step, *state)
        if step == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_then_interrupt)
        with pytest.raises(SystemExit, match="interrupted"):
            toy.train(tmp_path / "broken", data, members, "--checkpoint-seconds=0", precision="float32")
    with caplog.at_level(logging.INFO):
        resumed = toy.train(tmp_path / "broken", data, members, precision="float32")
    assert "resuming after step 5 of" in caplog.text
    assert toy.manifest(resumed)["files"] == toy.manifest(unbroken)["files"]


def test_a_checkpoint_of_another_recipe_is_refused_until_restart(tmp_path, encoders, data):
    toy.train(tmp_path, data, [member(encoders["bert"])])
    with pytest.raises(SystemExit, match="from another recipe"):
        toy.train(tmp_path, data, [member(encoders["bert"], layers=1)])
    bundle = toy.train(tmp_path, data, [member(encoders["bert"], layers=1)], "--restart")
    assert toy.manifest(bundle)["recipe"]["members"][0]["layers"] == 1


def test_a_bundle_is_exported_anew_without_training(tmp_path, ensemble, data):
    bundle = toy.train(tmp_path, data, [{"encoder": str(ensemble), "encoder_member": 2}], precision="float32")
    assert toy.manifest(bundle)["members"][0]["tokenizer"] == toy.manifest(ensemble)["members"][1]["tokenizer"]
    assert toy.manifest(bundle)["quality"]["metrics"]["techniques"]["micro_f1"] > 0.95


def test_bundles_tuned_from_one_encoder_share_its_files_and_terms(tmp_path, encoders, data):
    models = tmp_path / "models"
    toy.train(tmp_path / "a", data, [member(encoders["bert"])], f"--out={models}/text", share_files=True, terms="Research only.")
    tuned_further = [member(models / "text", file="grades.train.jsonl")]
    toy.train(tmp_path / "b", data, tuned_further, f"--out={models}/grades", tasks=toy.GRADE_TASKS, share_files=True)
    assert sorted(file.suffix for file in (models / "shared").iterdir()) == [".json", ".pb"]
    assert "Research only." in (models / "grades/README.md").read_text()
    record = {"text": "the river", "clarification": {"sentence": "the ___", "fillers": ["town"]}}
    assert toy.score(models, [record]).keys() == {"techniques", "spans", "plausibility"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"layer": 1}, r"members\.1\.layer: Extra inputs"),
        ({"layers": 3}, "has only 2 layers"),
        ({"window": 512}, "reads at most 130"),
        ({"window": 32}, "overlap from 0 to half"),
        ({"encoder": "/no/such/folder"}, "cannot load the encoder /no/such/folder"),
        ({"stages": []}, "has an example labelled for"),
        ({"stages": [toy.stage("typo.jsonl", 1)]}, r"typo\.jsonl: no such file"),
        ({"stages": [toy.stage("grades.train.jsonl", 1)]}, r"grades\.train\.jsonl:1: it is not labelled"),
        ({"stages": [toy.stage("text.dev.jsonl", 1)]}, "both trained on and the validation file"),
    ],
)
def test_faults_are_named_before_any_training(tmp_path, encoders, data, change, message):
    with pytest.raises(SystemExit, match=message):
        toy.train(tmp_path, data, [member(encoders["bert"]), member(encoders["bert"]) | change])
    assert not list(tmp_path.glob("*.safetensors"))


def test_unknown_labels_get_no_gradient():
    task, words = Task(labels=["told", "untold"]), torch.tensor([[-1, 0, 1, -1]])
    logits = torch.zeros(1, 2, requires_grad=True)
    HEADS["techniques"](8, task).loss(logits, [[0, -1]], words).backward()
    assert logits.grad.tolist() == [[0.5, 0]]

    logits = torch.zeros(1, 4, 6, requires_grad=True)
    HEADS["spans"](8, task).loss(logits, [{"spans": [], "unknown": [1]}], words).backward()
    assert logits.grad.nonzero().tolist() == [[0, 1, 0], [0, 2, 0]]


def test_a_spans_positives_are_its_first_word_and_its_cheapest():
    logits = torch.zeros(1, 6, 3)
    logits[0, 3] = torch.tensor([2.0, 2.0, 2.0]).log()  # word 3 proposes exactly 1 to 5
    logits[0, 5, 0] = 9  # confident, but outside the span
    logits.requires_grad_()
    targets = [{"spans": [[0, 1, 5]], "unknown": []}]
    HEADS["spans"](8, Task(labels=["x"])).loss(logits, targets, torch.arange(6)[None]).backward()
    assert (logits.grad[0, :, 0] < 0).tolist() == [False, True, False, True, False, False]


def test_shares_deal_every_row_before_repeating_and_batches_keep_the_budget():
    files = {
        name: [
            Row.from_json({"input_ids": [0] * n, "token_type_ids": [0] * n, "targets": {name: n}}) for n in range(1, 41)
        ]
        for name in ("thin", "thick")
    }
    stage = Stage(
        data=[{"file": "thin", "share": 0.25}, {"file": "thick", "share": 2}],
        epochs=4,
        learning_rate=1,
        batch_tokens=90,
    )
    batches = plan_stage(stage, files, random.Random(0))
    assert all(len(rows) * max(map(len, rows)) <= 90 for rows in batches)
    seen = [row.targets for rows in batches for row in rows]
    assert all(seen.count({"thin": n}) == 1 and seen.count({"thick": n}) == 8 for n in range(1, 41))


@pytest.mark.parametrize("name", ["techniques", "discourse", "plausibility"])
def test_each_starter_was_made_by_its_recipe(name):
    recipe = read_recipe(toy.ROOT / f"trainer/recipes/starter-{name}.yaml")
    stored = toy.manifest(toy.ROOT / "models/starter" / name)
    assert recipe.model_validate(stored["recipe"] | {"terms": stored["terms"], "credits": stored["credits"]}) == recipe


def test_the_starters_fit_their_allowance():
    assert sum(file.stat().st_size for file in (toy.ROOT / "models/starter").rglob("*") if file.is_file()) <= 45e6
