"""The corpus of posts, and the augmentations for them."""

import json
import lzma
import random

import pytest
import torch
import toy

from suasion_trainer import corpus
from suasion_trainer.augment import augment
from suasion_trainer.errors import TrainerError
from suasion_trainer.recipe import Augment

LOADED = corpus.parse_markup("Sack the {NC|vile crook} {SL|#Resign}")
HARMLESS = [{"text": text, "spans": []} for text in ("Lovely weather #sunday", "Trains leave hourly.")]


def covered(example):
    return [example["text"][span["start"] : span["end"]] for span in example["spans"]]


def copies(method):
    return augment([LOADED, *HARMLESS], Augment(copies=30, methods=[method]), 0, torch.device("cpu"))[:30]


@pytest.mark.parametrize("method", ["hashtag", "bury"])
def test_added_text_is_harmless_and_spans_stay_on_their_words(method):
    changed = copies(method)
    assert len({copy["text"] for copy in changed}) > 5
    for copy in changed:
        assert covered(copy) == ["vile crook", "#Resign"]
        assert copy["text"].count("crook") == copy["text"].count("#Resign") == 1


def test_a_disguised_word_stays_in_its_span():
    hidden = {covered(copy)[0] for copy in copies("disguise")}
    assert len(hidden) > 5
    assert all(span[0] == "v" and span.split()[1][0] == "c" for span in hidden)


def test_a_splice_has_no_labels_of_its_own():
    assert all(copy.keys() == {"text"} and copy["text"].startswith("Sack") for copy in copies("splice"))


def test_markup_nests_and_placeholders_move_the_spans():
    example = corpus.parse_markup("{SM|[NAME] is {LL|robbing} [NAME]}\\n{NC|crooked [NAME]}")
    filled = corpus.fill_placeholders(example, ["Al"], random.Random(1))
    assert filled["text"] == "Al is robbing Al\ncrooked Al"
    assert covered(filled) == ["robbing", "Al is robbing Al", "crooked Al"]


@pytest.mark.parametrize("line", ["{NC|open", "closed}", "{XX|unknown}"])
def test_bad_markup_is_named(line):
    with pytest.raises(TrainerError, match=line.strip("{}|XNC")):
        corpus.parse_markup(line)


@pytest.fixture
def collection(tmp_path):
    for name in ("random.train", "mined.train", "random.dev"):
        labelled = [{"id": f"goemotions:{n:x}", "text": f"{name} {n}", "spans": []} for n in range(20)]
        toy.write_lines(tmp_path / f"{name}.jsonl", labelled)
    posts = [{"id": f"source:{n:x}", "text": f"unlabelled {n}"} for n in range(50)]
    (tmp_path / "unlabelled.jsonl.xz").write_bytes(lzma.compress("\n".join(map(json.dumps, posts)).encode()))
    return tmp_path


def test_the_command_works_from_any_folder_and_names_a_missing_file(collection, monkeypatch):
    monkeypatch.chdir(collection)
    corpus.main(["."])
    assert len((collection / "data/posts.dev.jsonl").read_text().splitlines()) == 20
    with pytest.raises(SystemExit, match="No such file or directory: 'elsewhere/unlabelled"):
        corpus.main(["elsewhere"])


def test_no_post_is_in_two_splits_and_every_technique_has_written_examples(collection):
    files = corpus.build(collection, toy.ROOT / "trainer/posts")
    assert files.pop("posts.everyday") == [{"text": e["text"]} for e in files["posts.random"] + files["posts.mined"]]
    texts = [example["text"] for examples in files.values() for example in examples]
    assert len(set(texts)) == len(texts)
    assert len(files["posts.benchmark"]) == 5
    assert {span["label"] for e in files["posts.written"] for span in e["spans"]} == set(corpus.TECHNIQUES.values())
