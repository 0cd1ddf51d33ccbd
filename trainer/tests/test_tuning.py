"""`suasion import labels` with --tune and --task, through to the bundle."""

import json
import random
import subprocess

import numpy as np
import pytest
import toy

from suasion_trainer.batches import TokenSequence
from suasion_trainer.cli import main
from suasion_trainer.corrections import Post, choose_posts, contested
from suasion_trainer.service import Service


def import_labels(file, *flags):
    command = [Service.find(None).program, "import", "labels", file, "--out", file.parent / "data", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def train(folder, *flags):
    main([str(folder / "data" / "mine.yaml"), "--data", str(folder / "data"), "--work", str(folder), *flags])


def insults(count, seed, after):
    rng = random.Random(seed)
    words = [word for word in toy.PLAIN if word != "market"]
    return [f"{' '.join(rng.choices(words, k=rng.randint(1, 5)))} vile crook {after}" for _ in range(count)]


def write_inputs(folder, corrections):
    (folder / "mine.csv").write_text("text,add,remove\n" + "".join(f"{row}\n" for row in corrections))
    texts = [example["text"] for example in toy.text_examples(400, seed=7)] + insults(30, 8, "market")
    posts = ({"name": f"t1_{k}", "body": text} for k, text in enumerate(texts))
    return folder / "mine.csv", "--posts", toy.write_lines(folder / "reddit.jsonl", posts), "--preset=reddit"


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def old(tmp_path_factory, encoders, data):
    """A set of two bundles that share files, as the starter's do."""
    folder = tmp_path_factory.mktemp("old")
    shared = {"share_files": True, "terms": "Be kind.", "credits": ["Toy data."], "research_only": True}
    for name, tasks, epochs in [("techniques", ["techniques", "spans"], 20), ("discourse", ["discourse"], 1)]:
        members, own = [toy.member(encoders["bert"], epochs)], {task: toy.TEXT_TASKS[task] for task in tasks}
        toy.train(folder / name, data, members, "--out", str(folder / "models" / name), tasks=own, **shared)
    return folder / "models"


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, old):
    """Its policy is that an insult in a market does not count. The old model says otherwise on many of the posts."""
    folder, before = tmp_path_factory.mktemp("tuned"), files_of(old)
    inputs = write_inputs(folder, [f"{text},,Insult" for text in insults(150, 1, "market")])
    done = import_labels(*inputs, "--tune", old, "--languages=any")
    assert done.returncode == 0, done.stderr
    with (folder / "data" / "mine.yaml").open("a") as recipe:
        recipe.write("epochs: 12\nlearning_rate: 0.005\n")  # a tiny encoder needs larger steps
    train(folder)
    assert files_of(old) == before
    return folder


def share_with(label, models, texts):
    messages = toy.score(models, [{"text": text} for text in texts], "--languages=any")["techniques"]
    return np.mean([label in message["labels"] for message in messages])


def test_the_corrected_label_moves_only_on_posts_like_the_corrections(old, tuned):
    assert share_with("Insult", old, insults(40, 2, "market")) > 0.9
    assert share_with("Insult", tuned / "set", insults(40, 2, "market")) < 0.1
    assert share_with("Insult", tuned / "set", insults(40, 3, "garden")) > 0.9


def test_other_labels_and_their_spans_are_kept(old, tuned):
    def praise(models):
        messages = toy.score(models, [{"text": e["text"]} for e in toy.text_examples(100, seed=9)], "--languages=any")
        return {(m["id"], s["text"]) for m in messages["spans"] for s in m["spans"] if s["label"] == "Praise"}

    before = praise(old)
    assert len(before) > 30
    assert len(before ^ praise(tuned / "set")) <= 2


def test_it_keeps_thresholds_and_terms_and_takes_the_old_bundles_place(old, tuned):
    before, now = toy.manifest(old / "techniques"), toy.manifest(tuned / "bundle")
    assert all(now[key] == before[key] for key in ("tasks", "terms", "credits", "research_only"))
    assert (now["name"], "quality" in now) == ("mine", False)
    assert "held-out corrections" in (tuned / "bundle" / "README.md").read_text()
    messages = toy.score(tuned / "set", [{"text": "the vile crook"}], "--discourse-min-words=1", "--languages=any")
    names = {task: each[0]["model"].split("@")[0] for task, each in messages.items()}
    assert names == {"techniques": "mine", "spans": "mine", "discourse": "toy"}


def test_it_can_be_exported_again(tmp_path, tuned):
    main([str(tuned / "bundle"), "--out", str(tmp_path / "again")])
    assert toy.manifest(tmp_path / "again")["files"] == toy.manifest(tuned / "bundle")["files"]


@pytest.mark.parametrize("inside", ["", "techniques", "discourse"])
def test_the_old_models_are_never_overwritten(old, tuned, inside):
    with pytest.raises(SystemExit, match="which is tuned"):
        train(tuned, "--out", str(old / inside))


def test_corrections_that_change_nothing_are_refused(tmp_path, old):
    inputs = write_inputs(tmp_path, [f"{text},Insult," for text in insults(40, 1, "garden")])
    assert import_labels(*inputs, "--tune", old, "--languages=any").returncode == 0
    with pytest.raises(SystemExit, match="already agrees"):
        train(tmp_path)


def test_the_import_refuses_what_would_train_the_wrong_thing(tmp_path, old):
    file, *posts = write_inputs(tmp_path, [f"{text},,Insult" for text in insults(40, 1, "market")])
    assert "--tune needs --posts" in import_labels(file, "--tune", old).stderr
    assert "see --preset" in import_labels(file, "--tune", old, *posts[:2]).stderr
    assert "no multi-label task" in import_labels(file, "--tune", old, *posts, "--task=spans").stderr
    assert not (tmp_path / "data").exists()
    assert import_labels(file, "--tune", old, *posts, "--languages=any").returncode == 0
    file.write_text("text,labels\n" + "".join(f"{text},spam\n" for text in insults(40, 1, "market")))
    assert "is from an earlier import" in import_labels(file).stderr


def test_the_old_model_is_silent_only_where_it_would_repeat_a_corrected_answer():
    rng, said = random.Random(1), frozenset({"Insult", "Praise"})
    corrections = [(Post("", said, {"Insult": False}), 1)] * 50
    alike, unlike = [(Post("", said, {}), 1)] * 20, [(Post("", said, {}), 2)] * 60
    posts, keywords = zip(*corrections, *alike, *unlike, (Post("", frozenset(), {}), 1), strict=True)
    sequences = [
        TokenSequence(np.array([[keyword, *rng.sample(range(3, 60), 5)]]), slice(0), {}, line)
        for line, keyword in enumerate(keywords, start=1)
    ]
    silent = contested(posts, sequences)
    assert silent[:70] == [set()] * 50 + [{"Insult"}] * 20
    assert sum(map(bool, silent[70:-1])) <= 12  # the other words are random, so a few resemble by chance
    assert not silent[-1]


def test_posts_with_labels_are_chosen_first():
    posts = [Post("", frozenset(labels), {}) for labels in [[]] * 100 + [["Praise"]] * 20 + [["Insult"]] * 3]
    chosen = [sorted(post.predicted) for post in choose_posts(posts, {"Insult"}, 30)]
    assert chosen == [["Insult"]] * 3 + [["Praise"]] * 10 + [[]] * 17


def test_a_task_of_ones_own_runs_beside_the_old_models(tmp_path, encoders, old):
    examples = ({"text": each["text"], "spans": each["spans"]} for each in toy.text_examples(300, seed=1))
    done = import_labels(toy.write_lines(tmp_path / "mine.jsonl", examples), "--task=tone")
    assert done.returncode == 0, done.stderr
    recipe = tmp_path / "data" / "mine.yaml"
    tiny = recipe.read_text().replace("sentence-transformers/all-MiniLM-L6-v2", json.dumps(encoders["bert"]))
    recipe.write_text(tiny.replace("0.0001", "0.003"))
    train(tmp_path)
    messages = toy.score(tmp_path / "bundle", [{"text": "the vile crook garden"}], "--models", old)
    assert messages["tone"][0]["labels"] == messages["techniques"][0]["labels"] == ["Insult"]
    assert [span["text"] for span in messages["tone-spans"][0]["spans"]] == ["vile crook"]
