"""LoRA, members that continue others, and bundles built again from their adapters."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch
import toy
from safetensors.torch import load_file, save_file

RECORDS = [{"text": example["text"]} for example in toy.text_examples(20, seed=3)]


def two_stage(encoder):
    first = {"encoder": encoder, "lora": 4, "stages": [toy.stage("text.train.jsonl", 12, learning_rate=0.01)]}
    return [first, first | {"continues": 1, "stages": [toy.stage("text.train.jsonl", 1, learning_rate=1e-5)]}]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoders, data):
    folder = tmp_path_factory.mktemp("lora")
    toy.train(folder, data, two_stage(encoders["bert"]), f"--save-adapters={folder}/adapters", "--bfloat16")
    return folder


def test_lora_learns_and_a_member_goes_on_from_the_one_that_it_continues(trained):
    assert toy.metrics(trained / "bundle")["spans"]["f1"] > 0.8
    first, second = (load_file(trained / f"member-{number}.safetensors") for number in (1, 2))
    assert all("lora_" in name for name in first if name.startswith("encoder."))
    assert 0 < max((first[name] - second[name]).abs().max() for name in first if "/" not in name) < 0.01


def test_adapters_give_the_same_bundle_with_no_data(trained, encoders, tmp_path):
    rebuilt = toy.train(tmp_path, "nowhere", two_stage(encoders["bert"]), f"--from-adapters={trained}/adapters")
    assert toy.score(rebuilt, RECORDS) == toy.score(trained / "bundle", RECORDS)
    assert (rebuilt / "README.md").read_text() == (trained / "bundle/README.md").read_text()


def test_a_fully_tuned_member_has_an_adapter_too(encoders, data, tmp_path):
    members = [toy.member(encoders["bert"], 2)]
    bundle = toy.train(tmp_path / "trained", data, members, f"--save-adapters={tmp_path}/adapters")
    rebuilt = toy.train(tmp_path / "rebuilt", "nowhere", members, f"--from-adapters={tmp_path}/adapters")
    assert toy.manifest(rebuilt)["files"] == toy.manifest(bundle)["files"]


def test_adapters_stored_as_plain_floats_with_format_1_still_build(trained, encoders, tmp_path):
    folder = tmp_path / "adapters"
    folder.mkdir()
    for name in ("member-1.safetensors", "member-2.safetensors"):
        tuned = {key: value.half() for key, value in load_file(trained / name).items() if "/" not in key}
        save_file(tuned, folder / name)
    old = toy.manifest(trained / "bundle") | {"format": 1, "normalizer": 1}
    for section in (old, old["recipe"]):
        section["tasks"]["techniques"]["length_penalty"] = 0.5
    (folder / "calibration.json").write_text(json.dumps(old))
    rebuilt = toy.train(tmp_path, "nowhere", two_stage(encoders["bert"]), f"--from-adapters={folder}")
    got, want = ([m["labels"] for m in toy.score(b, RECORDS)["techniques"]] for b in (rebuilt, trained / "bundle"))
    assert got == want


def test_members_trained_one_at_a_time_make_the_same_bundle(trained, encoders, data, tmp_path):
    bundle = toy.train(tmp_path, data, two_stage(encoders["bert"]), "--member=2", "--bfloat16")
    assert not bundle.exists()
    finished = (tmp_path / "member-2.safetensors").stat().st_mtime_ns
    toy.train(tmp_path, data, two_stage(encoders["bert"]), f"--save-adapters={tmp_path}/adapters")
    assert (tmp_path / "member-2.safetensors").stat().st_mtime_ns == finished
    assert toy.manifest(bundle)["files"] == toy.manifest(trained / "bundle")["files"]


def test_a_student_takes_on_its_teachers_terms(trained, encoders, data, tmp_path):
    teacher = shutil.copytree(trained / "bundle", tmp_path / "teacher")
    toy.edit_manifest(teacher, lambda m: m.update(research_only=True, terms="Not for sale.", credits=["Makers."]))
    stage = toy.stage("text.train.jsonl", 1, {"teacher": str(teacher)})
    stored = toy.manifest(toy.train(tmp_path, data, [{"encoder": encoders["bert"], "stages": [stage]}], terms="Mine."))
    assert (stored["research_only"], stored["terms"], stored["credits"]) == (True, "Mine. Not for sale.", ["Makers."])


def test_adapters_also_give_a_float16_bundle(trained, encoders, tmp_path):
    flags = f"--from-adapters={trained}/adapters", "--precision=float16"
    half = toy.train(tmp_path, "nowhere", two_stage(encoders["bert"]), *flags)
    assert {member["precision"] for member in toy.manifest(half)["members"]} == {"float16"}
    got, want = ([m["labels"] for m in toy.score(each, RECORDS)["techniques"]] for each in (half, trained / "bundle"))
    assert got == want


def test_adapters_are_refused_for_another_recipe_or_encoder(encoders, data, tmp_path):
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    toy.train(tmp_path, data, [toy.member(encoder, lora=2)], f"--save-adapters={tmp_path}/adapters")
    with pytest.raises(SystemExit, match="trained by another recipe"):
        toy.train(tmp_path, data, [toy.member(encoder, lora=3)], f"--from-adapters={tmp_path}/adapters")
    weights = encoder / "model.safetensors"
    save_file({name: 2 * value for name, value in load_file(weights).items()}, weights)
    with pytest.raises(SystemExit, match="is not the model that the adapters"):
        toy.train(tmp_path, data, [toy.member(encoder, lora=2)], f"--from-adapters={tmp_path}/adapters")


@pytest.mark.parametrize("fusion_iou", [0, 0.3])
def test_a_spans_ensemble_takes_in_a_trained_bundle_of_another_tokenizer(trained, ensemble, data, tmp_path, fusion_iou):
    members = [{"encoder": str(trained / "bundle")}, {"encoder": str(ensemble), "encoder_member": 2}]
    tasks = {"spans": toy.TEXT_TASKS["spans"] | {"fusion_iou": fusion_iou}}
    techniques = shutil.copytree(ensemble, tmp_path / "techniques")
    toy.edit_manifest(techniques, lambda manifest: manifest["tasks"].pop("spans"))
    bundle = toy.train(tmp_path, data, members, tasks=tasks, techniques_bundle=str(techniques))
    assert toy.manifest(bundle)["tasks"]["spans"]["detector"].get("fusion_iou", 0) == fusion_iou
    assert toy.metrics(bundle)["spans"]["f1"] > 0.9


def test_two_processes_and_slices_reach_the_weights_of_one(tmp_path, encoders, data):
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    config = encoder / "config.json"
    config.write_text(config.read_text().replace('"hidden_dropout_prob": 0.1', '"hidden_dropout_prob": 0.0'))
    stage = toy.stage("text.train.jsonl", 1, learning_rate=1e-4, slices=2)
    tasks = {"techniques": toy.TEXT_TASKS["techniques"]}
    toy.train(tmp_path / "one", data, [{"encoder": str(encoder), "stages": [stage | {"slices": 1}]}], tasks=tasks)
    recipe = toy.write_recipe(tmp_path / "two", [{"encoder": str(encoder), "stages": [stage]}], tasks=tasks)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    trainer = ["-m", "suasion_trainer", recipe, "--data", data, "--work", tmp_path / "two"]
    on_loopback = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    done = subprocess.run([sys.executable, *launcher, *trainer], capture_output=True, text=True, env=on_loopback)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count('"task"') == 1
    one, two = (
        load_file(tmp_path / name / "member-1.safetensors")["techniques.whole.weight"] for name in ("one", "two")
    )
    torch.testing.assert_close(one, two, rtol=0, atol=1e-4)
