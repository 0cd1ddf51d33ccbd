"""The models that ship, against the trainer that exports them."""

import json

import onnx
import pytest
import toy

from suasion_trainer.bundle import write_bundle
from suasion_trainer.cli import main
from suasion_trainer.origin import load_member
from suasion_trainer.recipe import Member, read_recipe, stored_recipe

STARTER = toy.ROOT / "models/starter"


def test_the_starters_are_what_the_trainer_exports_today(tmp_path):
    for bundle in sorted(STARTER.glob("*/manifest.json")):
        main([str(bundle.parent), "--out", str(tmp_path / bundle.parent.name)])
        assert toy.manifest(tmp_path / bundle.parent.name)["files"] == toy.manifest(bundle.parent)["files"]


def test_a_float16_export_keeps_its_calibration_and_its_answers(tmp_path):
    source, half, exact = STARTER / "techniques", tmp_path / "half", tmp_path / "exact"
    main([str(source), "--precision=float32", "--out", str(exact)])
    main([str(source), "--precision=float16", "--out", str(half)])
    assert toy.manifest(half)["tasks"] == toy.manifest(source)["tasks"]
    assert "This copy is float16" in (half / "README.md").read_text()
    graph = onnx.load(half / "member-1.onnx").graph
    assert {output.type.tensor_type.elem_type for output in graph.output} == {onnx.TensorProto.FLOAT}
    layers = [tensor for tensor in graph.initializer if tensor.name.startswith("parameter/encoder.encoder")]
    assert {tensor.data_type for tensor in layers} == {onnx.TensorProto.FLOAT16}

    texts = ["Only a traitor would doubt our glorious leader.", "The library opens at nine.", "WAKE UP!\nThey lie."]
    file = toy.write_lines(tmp_path / "input.jsonl", [{"text": text} for text in texts])
    want, got = (toy.suasion("score", "--tasks=techniques", "--models", each, file) for each in (exact, half))
    assert [message["scores"] for message in got] == [pytest.approx(message["scores"], abs=0.005) for message in want]


@pytest.mark.hub
def test_the_memes_ensembles_were_calibrated_beside_todays_small_member(tmp_path):
    adapters = toy.ROOT / "models/adapters/memes"
    recipe = toy.ROOT / "trainer/recipes/memes-small.yaml"
    main([str(recipe), f"--from-adapters={adapters}/small", f"--out={tmp_path}/small"])
    for task in ("techniques", "spans"):
        recipe = read_recipe(toy.ROOT / f"trainer/recipes/memes-{task}.yaml")
        write_bundle(tmp_path / task, recipe, [load_member(Member(encoder=f"{tmp_path}/small"), recipe.tasks)])
        calibrated = json.loads((adapters / task / "calibration.json").read_text())
        place = [member.encoder for member in recipe.members].index("models/memes/.small")
        expected = calibrated["files"][calibrated["members"][place]["graph"]]
        assert toy.manifest(tmp_path / task)["files"]["member-1.onnx"] == expected


@pytest.mark.parametrize("calibration", sorted(toy.ROOT.glob("models/adapters/*/*/calibration.json")))
def test_each_adapter_was_made_by_its_recipe(calibration):
    recipe = read_recipe(toy.ROOT / f"trainer/recipes/{calibration.parts[-3]}-{calibration.parts[-2]}.yaml")
    stored = stored_recipe(json.loads(calibration.read_text()))
    assert (stored.stored(), stored.research_only) == (recipe.stored(), recipe.research_only)


@pytest.mark.parametrize("task", ["techniques", "discourse"])
def test_the_full_ensembles_were_calibrated_beside_todays_starter(task):
    calibrated = json.loads((toy.ROOT / f"models/adapters/full/{task}/calibration.json").read_text())
    encoders = [member["encoder"] for member in calibrated["recipe"]["members"]]
    graph = calibrated["members"][encoders.index(f"models/starter/{task}")]["graph"]
    assert calibrated["files"][graph] == toy.manifest(STARTER / task)["files"]["member-1.onnx"]
