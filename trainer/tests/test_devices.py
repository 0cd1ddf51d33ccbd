"""What a GPU needs, as far as a CPU can show it."""

import hashlib
import json
import shutil
import subprocess

import onnx
import pytest
import toy

from suasion_trainer.cli import main
from suasion_trainer.service import Service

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


def with_room_for(rows, folder):
    """The toy bundle, changed to ask for a petabyte when a batch has more rows than that."""
    bundle = shutil.copytree(toy.ROOT / "test/testdata/toy", folder)
    model = onnx.load(bundle / "member-1.onnx")
    greed = onnx.parser.parse_graph(f"""greed () => () {{
        rows = Shape<end=1>(input_ids)  room = Constant<value_ints=[{rows}]>()  none = Constant<value_ints=[0]>()
        over = Sub(rows, room)  excess = Max(over, none)  much = Constant<value_ints=[{2**48}]>()
        size = Mul(excess, much)  hoard = ConstantOfShape(size)  zero = ReduceSum(hoard)
        techniques = Add(scores, zero)
    }}""")
    next(node for node in model.graph.node if node.output == ["techniques"]).output[0] = "scores"
    model.graph.node.extend(greed.node)
    onnx.save(model, bundle / "member-1.onnx")
    digest = hashlib.sha256((bundle / "member-1.onnx").read_bytes()).hexdigest()
    toy.edit_manifest(bundle, lambda manifest: manifest["files"].update({"member-1.onnx": digest}))
    return bundle


def test_a_batch_that_does_not_fit_in_memory_is_halved_and_later_ones_are_smaller(tmp_path):
    file = toy.write_lines(tmp_path / "input.jsonl", [{"text": f"the {word}"} for word in toy.PLAIN * 10])

    def score(rows):
        flags = ["--tasks=techniques", "--workers=1", "--cache-posts=0", "--batch-wait=1s", "--batch-tokens=64"]
        command = [Service.find(None).program, "score", "--models", with_room_for(rows, tmp_path / str(rows)), *flags]
        done = subprocess.run([*command, file], capture_output=True, text=True, check=True)
        scores = [json.loads(line)["scores"] for line in done.stdout.splitlines()]
        return scores, done.stderr.count("did not fit in memory")

    roomy, warnings = score(100)
    assert (len(roomy), warnings) == (120, 0)
    tight, warnings = score(4)
    assert tight == [pytest.approx(scores, abs=1.01e-4) for scores in roomy]
    assert warnings == 3  # 16 rows and each half of them, and never again
