"""Augmentation, folds and distillation."""

import gzip
import json

import pytest
import torch
import toy
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from suasion_trainer.augment import augment
from suasion_trainer.bundle import write_bundle
from suasion_trainer.errors import TrainerError
from suasion_trainer.origin import load_member
from suasion_trainer.recipe import Augment, Recipe, Source
from suasion_trainer.service import Service
from suasion_trainer.sources import Sources

CPU = torch.device("cpu")
EXAMPLE = {"text": "That VILE crook\nsold it.", "spans": [{"label": "Insult", "start": 5, "end": 15}]}


@pytest.fixture
def wordnet(tmp_path, monkeypatch):
    """In WordNet's format: "vile" has two senses, of which the first is the commoner."""
    for part in ("noun", "verb", "adj", "adv"):
        for kind in ("index", "data"):
            (tmp_path / f"{kind}.{part}").write_text("  1 a notice, indented\n")
    (tmp_path / "index.adj").write_text("vile a 2 1 & 2 1 00000200 00000100  \n")
    (tmp_path / "data.adj").write_text(
        "00000100 00 s 02 vile 0 rare 0 000 | a second sense\n"
        "00000200 00 s 04 vile 0 despicable(p) 0 low_down 0 Proper 0 000 | the first sense\n"
    )
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))


def copies(method, example=EXAMPLE):
    """Gives the distinct copies, with their spans in brackets."""
    marked = set()
    for copy in augment([example], Augment(copies=40, methods=[method]), 0, CPU):
        (span,), text = copy["spans"], copy["text"]
        marked.add(f"{text[: span['start']]}[{text[span['start'] : span['end']]}]{text[span['end'] :]}")
    return marked


@pytest.mark.usefixtures("wordnet")
@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("synonym", {"That [DESPICABLE crook]\nsold it."}),
        ("insert", {"That [DESPICABLE VILE crook]\nsold it."}),
        ("swap", {"That [crook VILE]\nsold it.", "That [VILE crook]\nit. sold"}),
        ("delete", {"[VILE crook]\nsold it.", "That [VILE crook]\nit.", "That [VILE crook]\nsold"}),
        ("recase", {"THAT [VILE CROOK]\nSOLD IT."}),
    ],
)
def test_each_edit_keeps_the_span_on_its_words(method, expected):
    assert copies(method) == expected


def test_shouting_is_recased_as_sentences():
    assert copies("recase", EXAMPLE | {"text": "THAT VILE CROOK. SOLD"}) == {"That [vile crook.] Sold"}


def test_a_missing_wordnet_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(TrainerError, match="no WordNet in"):
        copies("synonym")


def test_back_translation_is_seeded_and_keeps_labels_but_not_spans(tmp_path, encoders):
    tokenizer = AutoTokenizer.from_pretrained(encoders["xlm-roberta"], pad_token="<pad>", eos_token="</s>")
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
    tokens = {"pad_token_id": 1, "decoder_start_token_id": 1, "eos_token_id": 2, "forced_eos_token_id": 2}
    config = AutoConfig.for_model("marian", vocab_size=len(tokenizer), **sizes, **tokens)
    torch.manual_seed(0)
    AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)

    spec = Augment(copies=4, methods=["translate"], translators=[str(tmp_path)] * 2)
    translated = augment([EXAMPLE], spec, 1, CPU)
    assert translated == augment([EXAMPLE], spec, 1, CPU)
    assert len({copy.pop("text") for copy in translated}) > 1
    assert all(copy == {"labels": ["Insult"]} for copy in translated)


@pytest.fixture
def sequences_of(tmp_path, encoders, data):
    recipe = Recipe(name="toy", tasks=toy.TEXT_TASKS, members=[{"encoder": encoders["bert"]}], validation="-")
    write_bundle(tmp_path / "draft", recipe, [load_member(recipe.members[0], recipe.tasks)], draft=True)
    sources = Sources(data, tmp_path, Service.find(None), recipe.tasks, 1, CPU)
    return lambda file="text.dev.jsonl", **settings: sources.sequences(
        Source(file=file, **settings), tmp_path / "draft"
    )


def test_a_fold_is_held_out_before_any_copy_is_made(sequences_of):
    def words(sequences):
        return [sorted(sequence.tokens[0].tolist()) for sequence in sequences]

    kept = [sequence for index, sequence in enumerate(words(sequences_of())) if index % 4 != 1]
    assert words(sequences_of(hold_out=[2, 4])) == kept
    assert words(sequences_of(hold_out=[2, 4], augment={"copies": 2, "methods": ["swap"]}))[::2] == kept


def test_a_source_is_read_in_any_form_that_the_program_takes(sequences_of, tmp_path):
    examples = [{"Text": "the river", "labels": []}, {"id": 7, "text": "a vile day", "labels": []}]
    forms = {
        "plain.jsonl": b'{"text": "the river", "labels": []}\n{"text": "a vile day", "labels": []}',
        "array.json.gz": gzip.compress(json.dumps(examples, indent=2).encode()),
        "table.csv": b"text;labels\rthe river;\ra vile day;\r",
    }
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
    plain, *others = (
        [sequence.tokens[0].tolist() for sequence in sequences_of(str(tmp_path / name), hold_out=[1, 2])]
        for name in forms
    )
    assert len(plain) == 1
    assert others == [plain, plain]


def test_a_teachers_scores_are_soft_targets(sequences_of, ensemble, data):
    records = [{"text": json.loads(line)["text"]} for line in (data / "text.dev.jsonl").read_text().splitlines()]
    scores = [
        [message["scores"][label] for label in toy.MARKED] for message in toy.score(ensemble, records)["techniques"]
    ]
    assert [sequence.targets["techniques"] for sequence in sequences_of(teacher=str(ensemble))] == scores


def test_a_student_learns_from_unlabelled_text(tmp_path, encoders, ensemble):
    toy.write_lines(tmp_path / "bare.jsonl", ({"text": example["text"]} for example in toy.text_examples(300, seed=5)))
    toy.write_lines(tmp_path / "text.dev.jsonl", toy.text_examples(40, seed=2))
    student = {"encoder": encoders["bert"], "stages": [toy.stage("bare.jsonl", 10, {"teacher": str(ensemble)})]}
    metrics = toy.metrics(toy.train(tmp_path, tmp_path, [student]))
    assert metrics["techniques"]["micro_f1"] > 0.95
    assert metrics["spans"]["f1"] > 0.85


def test_a_bad_line_is_named_before_a_teacher_sees_the_file(tmp_path, encoders, ensemble):
    lines = [{"text": "vile", "labels": ["Of another set"]}, {"clarification": {"sentence": "a", "fillers": ["b"]}}]
    toy.write_lines(tmp_path / "bare.jsonl", lines)
    toy.write_lines(tmp_path / "text.dev.jsonl", toy.text_examples(40, seed=2))
    student = {"encoder": encoders["bert"], "stages": [toy.stage("bare.jsonl", 1, {"teacher": str(ensemble)})]}
    with pytest.raises(SystemExit, match=r"bare\.jsonl:2: clarification\.sentence needs one blank") as refusal:
        toy.train(tmp_path, tmp_path, [student])
    assert "jsonl:1" not in str(refusal.value)


def test_refilled_sentences_get_ungraded_fillers_of_their_own_pattern():
    examples = [
        {"clarification": {"sentence": f"{n} ___", "pattern": kind, "fillers": [f"{kind}{n}"]}, "grades": []}
        for kind in "ab"
        for n in range(3)
    ]
    made = augment(examples, Augment(copies=20, methods=["refill"]), 0, CPU)
    assert all(copy.keys() == {"clarification"} for copy in made)
    assert {copy["clarification"]["fillers"][0] for copy in made[:20]} == {"a0", "a1", "a2"}
    with pytest.raises(ValueError, match="refill needs a teacher"):
        Source(file="-", augment=Augment(copies=1, methods=["refill"]))
