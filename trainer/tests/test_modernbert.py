"""What is particular to ModernBERT. test_export.py compares its graphs with PyTorch, as for every family."""

import json
import shutil

import numpy as np
import pytest
import toy
from safetensors.torch import load_file, save_file
from test_export import TOLERANCE, export, run_graph, run_network
from test_fixed_scales import files, scales

from suasion_trainer.batches import Batch
from suasion_trainer.cli import main
from suasion_trainer.errors import TrainerError
from suasion_trainer.origin import load_member
from suasion_trainer.recipe import Member
from suasion_trainer.service import Service


@pytest.mark.parametrize(
    "settings", [{"lora": 4}, {"layers": 1, "dropout": 0.05}], ids=["LoRA", "full, with only the global layer"]
)
def test_it_learns_and_is_built_again_from_its_adapter(tmp_path, encoders, data, settings):
    stages = [
        toy.stage("text.train.jsonl", 12, learning_rate=0.01),
        toy.stage("text.train.jsonl", 1, learning_rate=0.001, fixed_scales=True),
    ]
    members = [{"encoder": encoders["modernbert"], "stages": stages, **settings}]
    bundle = toy.train(tmp_path / "trained", data, members, f"--save-adapters={tmp_path}/adapters")
    assert toy.metrics(bundle)["spans"]["f1"] > 0.8
    assert scales(bundle) == {"fixed"}
    rebuilt = toy.train(tmp_path / "rebuilt", "nowhere", members, f"--from-adapters={tmp_path}/adapters")
    assert files(rebuilt) == files(bundle)
    main([str(bundle), f"--out={tmp_path}/again"])
    assert files(tmp_path / "again") == files(bundle)


def test_dropout_reaches_its_layers(encoders):
    encoder = load_member(Member(encoder=encoders["modernbert"], dropout=0.25), {}).network.encoder
    assert {encoder.embeddings.drop.p, *(layer.mlp.drop.p for layer in encoder.layers)} == {0.25}


def test_int8_survives_a_gated_channel_that_dwarfs_the_others(tmp_path, encoders, data):
    encoder = shutil.copytree(encoders["modernbert"], tmp_path / "encoder")
    weights = load_file(encoder / "model.safetensors")
    weights["layers.0.mlp.Wi.weight"][3] *= 10_000
    weights["layers.0.mlp.Wo.weight"][:, 3] = 0
    save_file(weights, encoder / "model.safetensors")
    network = export(tmp_path / "bundle", encoder, toy.TEXT_TASKS, "int8")
    batch = Batch(Service.find(None).encode(tmp_path / "bundle", data / "text.dev.jsonl"))
    errors = run_graph(tmp_path / "bundle", batch)["spans"] - run_network(network, batch)["spans"]
    assert np.abs(errors)[batch.attention_mask == 1].max() < TOLERANCE["int8"]


def test_float16_holds_a_residual_stream_beyond_its_range(tmp_path, encoders, data):
    encoder = shutil.copytree(encoders["modernbert"], tmp_path / "encoder")
    weights = load_file(encoder / "model.safetensors")
    weights["layers.0.mlp.Wi.weight"] *= 10
    weights["layers.0.mlp.Wo.weight"] *= 10_000
    save_file(weights, encoder / "model.safetensors")
    network = export(tmp_path / "bundle", encoder, toy.TEXT_TASKS, "float16")
    batch = Batch(Service.find(None).encode(tmp_path / "bundle", data / "text.dev.jsonl"))
    stream = network.encoder(batch.input_ids, batch.attention_mask, output_hidden_states=True).hidden_states[1]
    assert stream.abs().max() > np.finfo(np.float16).max
    # As outputs, the products are rounded to float16 on a CPU too.
    got = run_graph(tmp_path / "bundle", batch, "MatMul")
    assert all(np.isfinite(values).all() for values in got.values())
    errors = got["spans"] - run_network(network, batch)["spans"]
    assert np.abs(errors)[batch.attention_mask == 1].max() < TOLERANCE["float16"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mlp_bias": True}, "has no biases"),
        ({"hidden_activation": "silu"}, "uses GELU"),
        ({"rope_scaling": {"rope_type": "linear", "factor": 2.0}}, "has unscaled rotary positions"),
        ({"max_position_embeddings": 64}, "reads at most 64"),
    ],
)
def test_a_variant_that_cannot_be_exported_is_refused_before_training(tmp_path, encoders, change, message):
    config = shutil.copytree(encoders["modernbert"], tmp_path / "encoder") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(TrainerError, match=message):
        load_member(Member(encoder=str(config.parent)), {})
