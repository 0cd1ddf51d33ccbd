import logging
import random
import shutil
import subprocess

import pytest
import torch
import toy
from safetensors.torch import load_file
from toy import member
from transformers import AutoConfig, AutoModel

from suasion_trainer.batches import Batch, TokenSequence, plan_epochs
from suasion_trainer.checkpoint import Checkpoint
from suasion_trainer.cli import main
from suasion_trainer.heads import new_head
from suasion_trainer.recipe import Source, Stage, Task, read_recipe, sources, stored_recipe
from suasion_trainer.schedule import plan_steps
from suasion_trainer.service import Service


@pytest.mark.parametrize(
    ("architecture", "grader"),
    [("bert", "ordinal"), ("bert", "classifier"), ("bert", "regressor"), ("t5", "label_words")],
)
def test_each_grader_learns(tmp_path, encoders, data, architecture, grader):
    def filler_alone(count, seed):  # a grader that is not shown the blank must find the filler by its word
        for example in toy.grade_examples(count, seed):
            yield example | {"clarification": {"sentence": "the ___", "fillers": list(toy.GRADES)}}

    if grader != "ordinal":
        data = tmp_path
        for name, count in [("train", 600), ("dev", 20)]:
            toy.write_lines(data / f"grades.{name}.jsonl", filler_alone(count, 1))
    members = [member(encoders[architecture], 3, "grades.train.jsonl")]
    bundle = toy.train(tmp_path, data, members, tasks=toy.graded_by(grader))
    assert toy.metrics(bundle)["plausibility"]["accuracy"] > 0.95
    assert toy.metrics(bundle)["plausibility"]["spearman"] > 0.9
    assert "| plausibility | spearman |" in (bundle / "README.md").read_text()


@pytest.mark.parametrize("architecture", ["big_bird", "longformer", "deberta", "deberta-v2"])
def test_each_long_context_architecture_learns(tmp_path, encoders, data, architecture):
    bundle = toy.train(tmp_path, data, [member(encoders[architecture], 6)])
    assert toy.metrics(bundle)["discourse"]["f1"] > 0.8


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, encoders, data, monkeypatch, caplog):
    averaged = toy.stage("text.train.jsonl", 3, average_from=1, mask_tokens=True)
    members = [{"encoder": encoders["bert"], "stages": [averaged, toy.stage("text.train.jsonl", 1)]}]
    unbroken = toy.train(tmp_path / "unbroken", data, members, precision="float32")

    save = Checkpoint.save

    def save_then_interrupt(self, step, *state):
        save(self, step, *state)
        if step == 15:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_then_interrupt)
        with pytest.raises(SystemExit, match="interrupted"):
            toy.train(tmp_path / "broken", data, members, "--checkpoint-seconds=0", precision="float32")
    with caplog.at_level(logging.INFO):
        resumed = toy.train(tmp_path / "broken", data, members, precision="float32")
    assert "resuming after step 15 of" in caplog.text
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
    toy.train(
        tmp_path / "a",
        data,
        [member(encoders["bert"])],
        f"--out={models}/text",
        share_files=True,
        terms="Research only.",
    )
    tuned_further = [member(models / "text", file="grades.train.jsonl")]
    toy.train(tmp_path / "b", data, tuned_further, f"--out={models}/grades", tasks=toy.GRADE_TASKS, share_files=True)
    assert sorted(file.suffix for file in (models / "shared").iterdir()) == [".json", ".pb"]
    assert "Research only." in (models / "grades/README.md").read_text()
    record = {"text": "the river", "clarification": {"sentence": "the ___", "fillers": ["town"]}}
    assert toy.score(models, [record]).keys() == {"techniques", "spans", "plausibility"}


def test_an_encoder_on_a_relatives_embeddings_shares_their_files(encoders, data, ensemble, tmp_path):
    relative = shutil.copytree(encoders["bert"], tmp_path / "relative")
    torch.manual_seed(1)
    AutoModel.from_config(AutoConfig.from_pretrained(relative)).save_pretrained(relative)
    members = [member(relative), member(relative, embeddings=str(ensemble))]
    own, borrowed = toy.manifest(toy.train(tmp_path, data, members))["members"]
    donor = toy.manifest(ensemble)["members"][0]
    assert own["embeddings"] != donor["embeddings"]
    assert (borrowed["embeddings"], borrowed["tokenizer"]) == (donor["embeddings"], donor["tokenizer"])


@pytest.mark.parametrize("stranger", ["roberta", "electra"])
def test_embeddings_of_another_vocabulary_or_width_are_refused(encoders, data, tmp_path, stranger):
    with pytest.raises(SystemExit, match="has another vocabulary or width"):
        toy.train(tmp_path, data, [member(encoders["bert"], embeddings=encoders[stranger])])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"layer": 1}, r"members\.1\.layer: Extra inputs"),
        ({"layers": 3}, "has only 2 layers"),
        ({"window": 512}, "reads at most 130"),
        ({"window": 32}, "overlap from 0 to half"),
        ({"encoder": "/no/such/folder"}, "cannot load the encoder /no/such/folder"),
        ({"continues": 2}, "must continue an earlier one"),
        ({"continues": 1, "lora": 2}, "of the same encoder, layers and lora"),
        ({"stages": [toy.stage("text.train.jsonl", 1, average_from=2)]}, "past the last epoch"),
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
    new_head(8, "techniques", task).loss(logits, [[0, -1]], words).backward()
    assert logits.grad.tolist() == [[0.5, 0]]

    logits = torch.zeros(1, 4, 6, requires_grad=True)
    new_head(8, "spans", task).loss(logits, [{"spans": [], "unknown": [1]}], words).backward()
    assert logits.grad.nonzero().tolist() == [[0, 1, 0], [0, 2, 0]]


def test_a_spans_positives_are_its_first_word_and_its_cheapest():
    logits = torch.zeros(1, 6, 3)
    logits[0, 3] = torch.tensor([2.0, 2.0, 2.0]).log()  # word 3 proposes exactly 1 to 5
    logits[0, 5, 0] = 9  # confident, but outside the span
    logits.requires_grad_()
    targets = [{"spans": [[0, 1, 5]], "unknown": []}]
    new_head(8, "spans", Task(labels=["x"])).loss(logits, targets, torch.arange(6)[None]).backward()
    assert (logits.grad[0, :, 0] < 0).tolist() == [False, True, False, True, False, False]


def sequences_named(name):
    line = {"line": 1, "words": []}
    return [
        TokenSequence.from_json(line | {"input_ids": [0] * n, "token_type_ids": [0] * n, "targets": {name: n}})
        for n in range(1, 41)
    ]


def test_shares_deal_every_sequence_before_repeating_and_batches_keep_the_budget():
    sources = [Source(file="thin", share=0.25), Source(file="thick", share=2)]
    stage = Stage(data=sources, epochs=4, learning_rate=1, batch_tokens=90)
    epochs = plan_epochs(stage, {source: sequences_named(source.file) for source in sources}, random.Random(0))
    batches = [sequences for epoch in epochs for sequences in epoch]
    assert all(len(sequences) * max(map(len, sequences)) <= 90 for sequences in batches)
    seen = [sequence.targets for sequences in batches for sequence in sequences]
    assert all(seen.count({"thin": n}) == 1 and seen.count({"thick": n}) == 8 for n in range(1, 41))


@pytest.mark.parametrize(("cycle", "peaks"), [("stage", [7]), ("epoch", [2, 42, 82])])
def test_the_rate_peaks_once_in_each_cycle(cycle, peaks):
    source = Source(file="one sequence a step")
    stage = Stage(data=[source], epochs=3, learning_rate=2, batch_tokens=1, cycle=cycle)
    rates = [step.learning_rate for step in plan_steps([stage], {source: sequences_named("a")}, 0)]
    assert [step for step in range(1, 119) if rates[step - 1] < rates[step] >= rates[step + 1]] == peaks
    assert max(rates) == 2
    assert 0 < rates[-1] < 0.06


def test_the_final_weights_are_the_mean_of_the_last_epochs(tmp_path, encoders, data):
    def weights(epochs, **settings):
        folder, stage = tmp_path / f"{epochs}{len(settings)}", toy.stage("text.train.jsonl", epochs, **settings)
        toy.train(folder, data, [{"encoder": encoders["bert"], "stages": [stage | {"cycle": "epoch"}]}])
        return load_file(folder / "member-1.safetensors")["discourse.token.weight"]

    torch.testing.assert_close(weights(3, average_from=2), (weights(2) + weights(3)) / 2)


def test_masking_hides_three_tenths_of_the_words_in_four_sequences_of_five():
    sequence = {
        "line": 1,
        "input_ids": [1] * 102,
        "token_type_ids": [0] * 102,
        "words": [-1, *range(100), -1],
        "targets": {},
    }
    batch = Batch([TokenSequence.from_json(sequence)] * 1000)
    torch.manual_seed(0)
    batch.mask_some(9)
    hidden = (batch.input_ids == 9).float()
    assert hidden[:, [0, -1]].sum() == 0
    assert hidden.amax(1).mean() == pytest.approx(0.8, abs=0.04)
    assert hidden.sum() / hidden.amax(1).sum() == pytest.approx(30, abs=1)


@pytest.mark.parametrize("name", ["techniques", "discourse", "plausibility"])
def test_each_starter_was_made_by_its_recipe(name):
    recipe = read_recipe(toy.ROOT / f"trainer/recipes/starter-{name}.yaml")
    stored = toy.manifest(toy.ROOT / "models/starter" / name)
    assert stored_recipe(stored).stored() == recipe.stored()
    assert stored_recipe(stored).research_only == recipe.research_only == (name != "techniques")
    assert stored["terms"].startswith(recipe.terms)
    assert set(recipe.credits) <= set(stored["credits"])


def test_every_shipped_recipe_is_valid():
    recipes = [read_recipe(path) for path in (toy.ROOT / "trainer/recipes").iterdir()]
    assert {recipe.name for recipe in recipes} == {"starter", "teacher", "full", "large", "memes", "paper"}
    for recipe in recipes:
        files = {source.file for member in recipe.members for source in sources(member)}
        assert recipe.research_only == any(not file.startswith("posts.") for file in files)
        assert ("research and evaluation only" if recipe.research_only else "no research-only data") in recipe.terms
        assert recipe.credits


@pytest.mark.parametrize(("folder", "allowance"), [("starter", 48e6), ("adapters", 24e6)])
def test_the_shipped_weights_fit_their_allowance(folder, allowance):
    sizes = [file.stat().st_size for file in (toy.ROOT / "models" / folder).rglob("*") if file.is_file()]
    assert 0 < sum(sizes) <= allowance


@pytest.mark.hub
def test_a_users_own_labels_become_a_served_bundle(tmp_path):
    rows = [f"{e['text']},{';'.join(span['label'] for span in e['spans'])}\n" for e in toy.text_examples(40, seed=6)]
    (tmp_path / "mine.csv").write_text("text,labels\n" + "".join(rows))
    program = Service.find(None).program
    subprocess.run([program, "import", "labels", tmp_path / "mine.csv", "--out", tmp_path], check=True)
    main([str(tmp_path / "mine.yaml"), "--data", str(tmp_path), "--work", str(tmp_path)])
    messages = toy.score(tmp_path / "bundle", [{"text": "the vile crook of the town"}, {"text": "the garden"}])
    assert [message["labels"] for message in messages["techniques"]] == [["Insult"], []]
