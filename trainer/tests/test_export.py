"""Exported graphs against the PyTorch networks that they came from."""

import json
import shutil
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import toy
from safetensors.torch import load_file, save_file

from suasion_trainer.batches import Batch
from suasion_trainer.bundle import write_bundle
from suasion_trainer.origin import load_member
from suasion_trainer.recipe import Member, Recipe, read_recipe
from suasion_trainer.service import Service

# The largest difference in any output: a probability, a score from 1 to 5, or a detector's logit.
TOLERANCE = {"float32": 1e-4, "float16": 0.05, "int8": 0.1}
STARTER = toy.ROOT / "models/starter"
NETWORKS = [
    *((architecture, toy.TEXT_TASKS) for architecture in toy.ENCODERS),
    *((architecture, toy.GRADE_TASKS) for architecture in ["bert", "roberta", "deberta-v2", "modernbert"]),
    ("bert", toy.graded_by("classifier")),
    ("bert", toy.graded_by("regressor")),
    ("t5", toy.graded_by("label_words")),
]


def export(folder, encoder, tasks, precision, *, shake=0.0):
    recipe = Recipe(
        name="toy", tasks=tasks, members=[Member(encoder=str(encoder))], validation="-", precision=precision
    )
    torch.manual_seed(0)
    member = load_member(recipe.members[0], recipe.tasks)
    for parameter in member.network.parameters():  # fresh biases are all zero, which would hide a missing one
        parameter.data += shake * torch.randn_like(parameter)
    write_bundle(folder, recipe, [member])
    return member.network.eval()


def packing_inputs(mask):
    """What the service derives for a float16 graph."""
    starts = torch.nn.functional.pad(mask.sum(1).cumsum(0), (1, 0))
    derived = {
        "cumulative_sequence_length": starts,
        "position_ids": mask.nonzero()[:, 1],
        "token_offset": (1 - mask).flatten().argsort(stable=True).reshape(mask.shape),
        "token_index": starts[:-1, None] + mask * torch.arange(mask.shape[1]),
    }
    return {name: values.int() for name, values in derived.items()}


def run_graph(bundle, batch, also_from=None):
    """Gives the outputs by name, with those of every operator of the type also_from."""
    (member,) = toy.manifest(bundle)["members"]
    model = onnx.load_from_string(b"".join((bundle / member[part]).read_bytes() for part in ("graph", "embeddings")))
    inner = [onnx.ValueInfoProto(name=node.output[0]) for node in model.graph.node if node.op_type == also_from]
    model.graph.output.extend(inner)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    inputs = vars(batch) | packing_inputs(batch.attention_mask)
    outputs = session.run(None, {entry.name: inputs[entry.name].numpy() for entry in session.get_inputs()})
    return {entry.name: output for entry, output in zip(session.get_outputs(), outputs, strict=True)}


@torch.no_grad()
def run_network(network, batch):
    return {name: network.heads[name].served(logits).numpy() for name, logits in network(batch).logits.items()}


@pytest.mark.parametrize("precision", TOLERANCE)
@pytest.mark.parametrize(("architecture", "tasks"), NETWORKS)
def test_graph_agrees_with_pytorch(tmp_path, encoders, data, architecture, tasks, precision):
    file = "grades" if "plausibility" in tasks else "text"
    network = export(tmp_path, encoders[architecture], tasks, precision, shake=0.05)
    batch = Batch(Service.find(None).encode(tmp_path, data / f"{file}.dev.jsonl"))
    expected, got = run_network(network, batch), run_graph(tmp_path, batch)
    assert got.keys() == tasks.keys()
    for name, values in got.items():
        real = batch.attention_mask.numpy() == 1 if values.ndim == 3 else slice(None)
        assert np.abs(values - expected[name])[real].max() < TOLERANCE[precision], name


@pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"),
    reason="only with these are sequences padded on a CPU",
)
@pytest.mark.parametrize(("architecture", "tasks"), NETWORKS)
def test_padding_does_not_move_a_rows_outputs(tmp_path, encoders, data, architecture, tasks):
    export(tmp_path, encoders[architecture], tasks, "int8", shake=0.05)
    sequences = Service.find(None).encode(
        tmp_path, data / f"{'grades' if 'plausibility' in tasks else 'text'}.dev.jsonl"
    )
    sequences = list({len(sequence): sequence for sequence in sequences}.values())
    together = run_graph(tmp_path, Batch(sequences), "Attention")
    assert len(sequences) > 3
    assert len(together) > len(tasks)
    for index, sequence in enumerate(sequences):
        for name, (alone,) in run_graph(tmp_path, Batch([sequence]), "Attention").items():
            # Before the heads, a last bit that moved could change how int8 rounds.
            assert np.abs(together[name][index][: len(alone)] - alone).max() <= (1e-5 if name in tasks else 0), name


def test_the_service_gives_pytorchs_scores_for_the_starters(tmp_path):
    texts = ["Only a traitor would doubt our glorious leader.", "The library opens at nine.", "WAKE UP!\nThey lie."]
    clarification = {"title": "How to Paint", "sentence": "Rinse ___ well.", "fillers": ["the brush", "the ceiling"]}
    examples = {
        "techniques": [{"text": text, "labels": []} for text in texts],
        "plausibility": [{"clarification": clarification, "grades": [{"label": "NEUTRAL", "score": 3}] * 2}],
    }
    raw = shutil.copytree(STARTER, tmp_path / "raw")
    toy.edit_manifest(raw / "techniques", toy.uncalibrate)
    for task, lines in examples.items():
        file = toy.write_lines(tmp_path / f"{task}.jsonl", lines)
        recipe = read_recipe(toy.ROOT / f"trainer/recipes/starter-{task}.yaml")
        network = load_member(Member(encoder=str(STARTER / task)), recipe.tasks).network.eval()
        expected = run_network(network, Batch(Service.find(None).encode(STARTER / task, file)))[task]
        messages = toy.suasion("score", "--models", raw, "--tasks", task, file)
        if task == "techniques":
            got = [[message["scores"][label] for label in recipe.tasks[task].labels] for message in messages]
        else:
            got, expected = [filler["score"] for filler in messages[0]["fillers"]], expected[:, -1]
        assert np.abs(got - expected).max() < TOLERANCE["int8"], task


@pytest.mark.parametrize("precision", TOLERANCE)
@pytest.mark.parametrize("architecture", ["roberta", "longformer", "deberta", "deberta-v2", "modernbert", "t5"])
def test_reading_back_and_exporting_again_loses_nothing(tmp_path, encoders, architecture, precision):
    tasks = toy.graded_by("label_words") if architecture == "t5" else toy.TEXT_TASKS
    export(tmp_path / "first", encoders[architecture], tasks, precision, shake=0.05)
    export(tmp_path / "second", tmp_path / "first", tasks, precision)
    assert toy.manifest(tmp_path / "second")["files"] == toy.manifest(tmp_path / "first")["files"]


def test_int8_survives_a_channel_that_dwarfs_the_others(tmp_path, encoders, data):
    encoder = shutil.copytree(encoders["roberta"], tmp_path / "encoder")
    weights = load_file(encoder / "model.safetensors")
    weights["embeddings.LayerNorm.bias"][3] = 200
    for name in ("query", "key", "value"):
        weights[f"encoder.layer.0.attention.self.{name}.weight"] *= 10
        weights[f"encoder.layer.0.attention.self.{name}.weight"][:, 3] /= 200
    weights["encoder.layer.0.attention.output.dense.bias"][3] = -200
    save_file(weights, encoder / "model.safetensors")
    network = export(tmp_path / "first", encoder, toy.TEXT_TASKS, "int8")
    batch = Batch(Service.find(None).encode(tmp_path / "first", data / "text.dev.jsonl"))
    errors = run_graph(tmp_path / "first", batch)["spans"] - run_network(network, batch)["spans"]
    assert np.abs(errors)[batch.attention_mask == 1].max() < 0.02

    export(tmp_path / "second", tmp_path / "first", toy.TEXT_TASKS, "int8")
    assert toy.manifest(tmp_path / "second")["files"] == toy.manifest(tmp_path / "first")["files"]


def test_a_graph_names_no_folder_of_the_machine_that_made_it(tmp_path, encoders):
    export(tmp_path, encoders["bert"], toy.TEXT_TASKS, "int8")
    assert encoders["bert"].encode() not in (tmp_path / "member-1.onnx").read_bytes()


@pytest.mark.parametrize("precision", TOLERANCE)
def test_a_text_that_gives_nan_fails_alone(tmp_path, encoders, precision):
    recipe = Recipe(
        name="toy",
        tasks=toy.TEXT_TASKS,
        members=[Member(encoder=encoders["bert"])],
        validation="-",
        precision=precision,
    )
    member = load_member(recipe.members[0], recipe.tasks)
    vile = json.loads(member.tokenizer)["model"]["vocab"]["vile"]
    member.network.encoder.get_input_embeddings().weight.data[vile] = torch.nan
    with np.errstate(invalid="ignore"):
        write_bundle(tmp_path, recipe, [member])

    records = toy.write_lines(tmp_path / "input.jsonl", [{"text": f"the {word}"} for word in ["town", "vile", "river"]])
    command = [Service.find(None).program, "score", "--models", tmp_path, "--tasks=techniques", "--batch-wait=1s"]
    output = subprocess.run([*command, records], capture_output=True, check=False).stdout
    assert [(line["outcome"], line.get("reason")) for line in map(json.loads, output.splitlines())] == [
        ("scored", None),
        ("failed", "inference failed: the model gave NaN or infinity"),
        ("scored", None),
    ]
