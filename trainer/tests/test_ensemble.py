"""A trained bundle of two members with two tokenizers, as the service runs it."""

import json
import math
import shutil

import pytest
import toy

from suasion_trainer.cli import main

RECORDS = [{"text": example["text"]} for example in toy.text_examples(30, seed=3)]


def variant(ensemble, folder, members, threshold=None):
    bundle = shutil.copytree(ensemble, folder / "-".join(map(str, members)))
    manifest = toy.manifest(bundle)
    manifest["members"] = [manifest["members"][index] for index in members]
    toy.uncalibrate(manifest)
    if threshold:
        for head in manifest["tasks"].values():
            head["threshold"] = threshold
        manifest["tasks"]["spans"]["detector"]["max_iou"] = 1
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    return bundle


def test_it_learns_all_three_text_tasks(ensemble, data, tmp_path):
    unseen = toy.write_lines(tmp_path / "unseen.jsonl", toy.text_examples(60, seed=4))
    metrics = {report["task"]: report["metrics"] for report in toy.suasion("eval", "--models", ensemble, unseen)}
    assert metrics["techniques"]["micro_f1"] > 0.95
    assert metrics["spans"]["f1"] > 0.9
    assert metrics["discourse"]["f1"] > 0.9


def test_technique_scores_are_the_weighted_mean_of_the_members(ensemble, tmp_path):
    members = toy.manifest(ensemble)["members"]
    assert members[0]["tokenizer"] != members[1]["tokenizer"]
    # The members agree on familiar text, so it takes unfamiliar text to tell their mean from either one.
    records = [*RECORDS, {"text": "crook hero"}, {"text": "vile shining"}, {"text": "glorious"}, {"text": "zzz"}]
    first, second, both = (
        [
            score
            for message in toy.score(variant(ensemble, tmp_path, kept), records)["techniques"]
            for score in message["scores"].values()
        ]
        for kept in ([0], [1], [0, 1])
    )
    assert max(abs(a - b) for a, b in zip(first, second, strict=True)) > 0.05
    assert both == pytest.approx([(3 * a + b) / 4 for a, b in zip(first, second, strict=True)], abs=1.1e-4)


def test_span_scores_come_from_the_mean_of_the_members_word_logits(ensemble, tmp_path):
    def logits(kept):
        # A text of one word has one proposal for each label, so members and mean can be matched.
        records = [{"text": word} for word in ["vile", "crook", "glorious", "hero"]]
        messages = toy.score(variant(ensemble, tmp_path, kept, threshold=1e-9), records)["spans"]
        scores = {(message["id"], span["label"]): span["score"] for message in messages for span in message["spans"]}
        return {key: math.log(score / (1 - score)) for key, score in scores.items() if 0.002 < score < 0.998}

    first, second, both = logits([0]), logits([1]), logits([0, 1])
    comparable = first.keys() & second.keys()
    assert any(abs(first[key] - second[key]) > 0.5 for key in comparable)
    for key in comparable:
        assert both[key] == pytest.approx((3 * first[key] + second[key]) / 4, abs=0.05)


def test_an_export_follows_an_edited_manifest_and_says_what_was_measured(ensemble, tmp_path):
    pruned = variant(ensemble, tmp_path, [1])
    toy.edit_manifest(pruned, lambda manifest: manifest["members"][0].update(weight=7, window=64))
    for source, precision in [(pruned, "float16"), (tmp_path / "float16", "float32"), (tmp_path / "float32", "int8")]:
        main([str(source), "--precision", precision, "--out", str(tmp_path / precision)])
    (member,) = toy.manifest(tmp_path / "int8")["members"]
    assert (member["weight"], member["window"]) == (7, 64)
    assert member["tokenizer"] == toy.manifest(pruned)["members"][0]["tokenizer"]
    card = (pruned / "README.md").read_text()
    note = "\nThis copy is float32. The figures are of the int8 one.\n"
    assert [(tmp_path / each / "README.md").read_text() for each in ("float32", "int8")] == [card + note, card]


def test_a_smaller_bundle_leaves_no_file_of_the_one_that_it_replaces(ensemble, tmp_path):
    pruned = variant(ensemble, tmp_path, [1])
    out = shutil.copytree(ensemble, tmp_path / "out")
    (out / "tokenizer-notes.json").write_text("{}")
    main([str(pruned), "--precision", "int8", "--out", str(out)])
    expected = {*toy.manifest(out)["files"], "manifest.json", "README.md", "tokenizer-notes.json"}
    assert {file.name for file in out.iterdir()} == expected
    assert len(toy.score(out, RECORDS)["techniques"]) == len(RECORDS)


def test_a_text_scores_the_same_alone_and_in_any_batch(ensemble):
    def answers(*flags):
        return toy.score(ensemble, RECORDS, "--discourse-min-words=1", *flags)

    assert answers("--batch-tokens=1") == answers("--batch-tokens=4096", "--batch-wait=200ms")


def test_spans_are_found_once_each_across_windows(ensemble, tmp_path):
    bundle = shutil.copytree(ensemble, tmp_path / "narrow")
    manifest = toy.manifest(bundle)
    for member in manifest["members"]:
        member |= {"window": 32, "overlap": 16}
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    texts = [" ".join(["river"] * before + ["vile crook"] + ["town"] * (50 - before)) for before in range(5, 45)]
    for text, message in zip(texts, toy.score(bundle, [{"text": text} for text in texts])["spans"], strict=True):
        assert [(span["start"], span["text"]) for span in message["spans"]] == [(text.index("vile"), "vile crook")]
