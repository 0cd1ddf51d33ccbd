"""Screens, from a recipe and from `--screen`, through the serving code."""

import json

import pytest
import toy

from suasion_trainer.cli import main

TASKS = {name: toy.TEXT_TASKS[name] for name in ("techniques", "spans")}
EXAMPLES = list(toy.text_examples(200, seed=5))
POSTS = [{"text": example["text"]} for example in EXAMPLES]


def screen_member(encoder, **settings):
    stages = [toy.stage("posts.jsonl", 5, {"teacher": "ensemble"})]
    return {"encoder": str(encoder), "width": 64, "layers": 1, "weight": 0, "tier": 1, "stages": stages, **settings}


@pytest.fixture(scope="module")
def screened(tmp_path_factory, encoders, posts_data):
    folder = tmp_path_factory.mktemp("screened")
    members = [toy.member(encoders["bert"], 20), screen_member(encoders["bert"])]
    return toy.train(folder, posts_data, members, f"--save-adapters={folder}/adapters", tasks=TASKS, screen_recall=0.99)


def assert_settles_plain_posts_and_keeps_the_others(bundle):
    on, off = toy.score(bundle, POSTS), toy.score(bundle, POSTS, "--screen=false")
    kept = [a["labels"] == b["labels"] for a, b in zip(on["techniques"], off["techniques"], strict=True)]
    assert sum(kept) >= 0.96 * len(POSTS)
    for same, a, b in zip(kept, on["spans"], off["spans"], strict=True):
        assert a["spans"] == (b["spans"] if same else [])
    report, _ = toy.suasion("eval", "--models", bundle, toy.write_lines(bundle.parent / "examples.jsonl", EXAMPLES))
    assert report["metrics"]["screen_settled"] > 0.8 * sum(not example["spans"] for example in EXAMPLES) / len(EXAMPLES)


def test_a_recipes_screen_learns_from_the_ensemble_and_shares_its_files(screened):
    main_member, screen = toy.manifest(screened)["members"]
    assert [screen[key] for key in ("tokenizer", "embeddings")] == [main_member[k] for k in ("tokenizer", "embeddings")]
    assert toy.manifest(screened)["screen_recall"] == 0.99
    assert toy.metrics(screened)["techniques"]["screen_recall"] >= 0.96
    assert_settles_plain_posts_and_keeps_the_others(screened)


def test_other_targets_need_no_more_training(screened, encoders, posts_data, tmp_path):
    members = [toy.member(encoders["bert"], 20), screen_member(encoders["bert"])]
    recipe = toy.write_recipe(tmp_path, members, TASKS, screen_recall=0.95, false_alarms=0.1)
    main([str(recipe), f"--data={posts_data}", f"--work={screened.parent}", f"--out={tmp_path}/bundle"])
    assert toy.manifest(tmp_path / "bundle")["screen_recall"] == 0.95
    assert "precision" in toy.metrics(tmp_path / "bundle")["techniques"]  # reported only for a target


def test_an_export_and_a_rebuild_keep_the_screen_and_its_cut(screened, tmp_path):
    main([str(screened), "--out", str(tmp_path / "exported")])
    recipe, adapters = screened.with_name("recipe.yaml"), screened.with_name("adapters")
    main([str(recipe), f"--from-adapters={adapters}", "--out", str(tmp_path / "rebuilt")])
    for name in ("exported", "rebuilt"):
        assert toy.score(tmp_path / name, POSTS) == toy.score(screened, POSTS)


def test_a_stored_bundle_gets_a_screen_and_keeps_its_thresholds(screened, posts_data, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("suasion_trainer.screen._LEAST_TEXTS_SEEN", 1)
    capsys.readouterr()
    main([str(screened), f"--screen={posts_data}/posts.jsonl", f"--work={tmp_path}"])
    before, after = toy.manifest(screened), toy.manifest(tmp_path / "bundle")
    assert after["tasks"] == before["tasks"]
    assert "micro_f1" not in (tmp_path / "bundle" / "README.md").read_text()
    assert [member.get("tier") for member in after["members"]] == [None, 1]
    assert after["files"]["member-1.onnx"] == before["files"]["member-1.onnx"]
    assert after["files"]["member-2.onnx"] != before["files"]["member-2.onnx"]
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert metrics["screen_settled"] > 0.2
    assert metrics["screen_recall"] >= 0.96
    assert_settles_plain_posts_and_keeps_the_others(tmp_path / "bundle")


def test_a_screen_is_refused_beside_a_task_that_needs_every_text(ensemble, posts_data, tmp_path):
    with pytest.raises(SystemExit, match="a screen would hide texts from discourse"):
        main([str(ensemble), f"--screen={posts_data}/posts.jsonl", f"--work={tmp_path}"])


@pytest.mark.parametrize(
    ("text", "labels", "tiers"), [("vile crook market", [], [None, 1]), ("bread market", ["Insult"], [None])]
)
def test_tuning_keeps_the_screen_unless_it_would_hide_an_added_label(
    screened, posts_data, tmp_path, text, labels, tiers
):
    for name in ("corrections", "held-out"):
        corrections = ({"text": f"{word} {text}", "labels": labels} for word in toy.PLAIN)
        toy.write_lines(tmp_path / f"{name}.jsonl", corrections)
    files = {"corrections": "corrections.jsonl", "validation": "held-out.jsonl", "posts": f"{posts_data}/posts.jsonl"}
    (tmp_path / "mine.yaml").write_text(json.dumps({"name": "mine", "tune": str(screened), "epochs": 1, **files}))
    main([str(tmp_path / "mine.yaml"), f"--data={tmp_path}", f"--work={tmp_path}"])
    members = toy.manifest(tmp_path / "bundle")["members"]
    assert [member.get("tier") for member in members] == tiers
    assert [member.get("cut") for member in members] == [m.get("cut") for m in toy.manifest(screened)["members"]][
        : len(tiers)
    ]
