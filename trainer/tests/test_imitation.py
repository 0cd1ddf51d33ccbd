"""Stages that imitate a teacher, through the serving code."""

import pytest
import toy

TASKS = {name: toy.TEXT_TASKS[name] for name in ("techniques", "spans")}


@pytest.fixture(scope="module")
def teacher(tmp_path_factory, encoders, posts_data):
    folder, members = tmp_path_factory.mktemp("teacher"), [toy.member(encoders["bert"], 20)]
    return toy.train(folder, posts_data, members, tasks=TASKS, research_only=True, credits=["The teacher's data."])


def imitating(teacher, epochs=10):
    return [toy.stage("posts.jsonl", epochs, {"labels": False, "share": 0.4}, imitate={"teacher": str(teacher)})]


def test_a_shallower_student_learns_labels_and_spans_from_unlabelled_posts(teacher, encoders, posts_data, tmp_path):
    members = [{"encoder": encoders["bert"], "layers": 1, "stages": imitating(teacher, 25)}]
    student = toy.train(tmp_path, posts_data, members, tasks=TASKS)
    assert toy.metrics(student)["techniques"]["micro_f1"] > 0.95
    assert toy.metrics(student)["spans"]["f1"] > 0.8
    assert toy.manifest(student)["research_only"]
    assert toy.manifest(student)["credits"] == ["The teacher's data."]


def test_a_screen_of_another_width_imitates_the_ensemble(teacher, posts_data, tmp_path):
    shape = {"width": 64, "layers": 1, "weight": 0, "tier": 1, "stages": imitating("ensemble")}
    members = [{"encoder": str(teacher)}, {"encoder": str(teacher), **shape}]
    metrics = toy.metrics(toy.train(tmp_path, posts_data, members, tasks=TASKS))["techniques"]
    assert metrics["screen_recall"] >= 0.96
    assert metrics["screen_settled"] > 0.25


def test_a_teacher_that_cannot_be_imitated_is_refused(teacher, encoders, posts_data, tmp_path):
    stages = imitating(teacher)
    with pytest.raises(SystemExit, match="has another tokenizer"):
        toy.train(tmp_path, posts_data, [{"encoder": encoders["roberta"], "stages": stages}], tasks=TASKS)
    with pytest.raises(SystemExit, match="lacks discourse"):
        toy.train(tmp_path, posts_data, [{"encoder": encoders["bert"], "stages": stages}])
    with pytest.raises(SystemExit, match=r"manifest\.json"):
        toy.train(tmp_path, posts_data, [{"encoder": encoders["bert"], "stages": imitating(tmp_path)}], tasks=TASKS)


def test_unlabelled_data_needs_a_teacher_to_imitate(encoders, posts_data, tmp_path):
    members = [{"encoder": encoders["bert"], "stages": [toy.stage("posts.jsonl", 1, {"labels": False})]}]
    with pytest.raises(SystemExit, match="leaves nothing to learn"):
        toy.train(tmp_path, posts_data, members, tasks=TASKS)


def test_a_screens_teacher_is_checked_before_any_training(encoders, posts_data, tmp_path):
    shape = {"width": 64, "layers": 1, "weight": 0, "tier": 1, "stages": imitating(tmp_path / "mistyped")}
    members = [toy.member(encoders["bert"]), {"encoder": encoders["bert"], **shape}]
    with pytest.raises(SystemExit, match="mistyped"):
        toy.train(tmp_path, posts_data, members, tasks=TASKS)
    assert not list(tmp_path.glob("*.safetensors"))
