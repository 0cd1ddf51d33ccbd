"""Activation scales that training fixes, from the stage to every form of the bundle."""

import onnx
import pytest
import torch
import toy
from safetensors.torch import load_file
from test_export import TOLERANCE, run_graph, run_network

from suasion_trainer.batches import Batch
from suasion_trainer.bundle import write_bundle
from suasion_trainer.checkpoint import Checkpoint
from suasion_trainer.cli import main
from suasion_trainer.origin import load_member
from suasion_trainer.ranges import rounding_inputs
from suasion_trainer.recipe import Member, Recipe
from suasion_trainer.service import Service

RECORDS = [{"text": example["text"]} for example in toy.text_examples(20, seed=3)]
NETWORKS = [
    *(
        ({"encoder": name}, toy.TEXT_TASKS)
        for name in ("bert", "longformer", "mpnet", "deberta", "deberta-v2", "modernbert")
    ),
    (toy.member("bert", width=64, layers=2), toy.TEXT_TASKS),
    ({"encoder": "t5"}, toy.graded_by("label_words")),
]


def members(encoder):
    last = toy.stage("text.train.jsonl", 2, learning_rate=0.001, average_from=1, fixed_scales=True)
    return [{"encoder": encoder, "stages": [toy.stage("text.train.jsonl", 12), last]}]


def scales(bundle):
    """Gives the kinds of activation scale in a bundle's graph."""
    nodes = [node for node in onnx.load(bundle / "member-1.onnx").graph.node if node.op_type == "QuantizeLinear"]
    return {"by token" if node.attribute else "fixed" for node in nodes}


def files(bundle):
    return toy.manifest(bundle)["files"]


def labels(bundle):
    return [message["labels"] for message in toy.score(bundle, RECORDS)["techniques"]]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoders, data):
    folder = tmp_path_factory.mktemp("fixed")
    return toy.train(folder, data, members(encoders["bert"]), f"--save-adapters={folder}/adapters")


def test_a_last_stage_fixes_the_scales_of_weights_trained_without_them(trained):
    assert scales(trained) == {"fixed"}
    assert toy.metrics(trained)["spans"]["f1"] > 0.8


@pytest.mark.parametrize("precision", TOLERANCE)
def test_an_export_in_any_precision_keeps_the_answers_and_the_scales(trained, tmp_path, precision):
    main([str(trained), f"--precision={precision}", f"--out={tmp_path}/copy"])
    assert labels(tmp_path / "copy") == labels(trained)
    main([f"{tmp_path}/copy", "--precision=int8", f"--out={tmp_path}/back"])
    assert scales(tmp_path / "back") == {"fixed"}
    if precision != "float16":  # which rounds the weights
        assert files(tmp_path / "back") == files(trained)


def test_adapters_keep_the_scales(trained, encoders, tmp_path):
    rebuilt = toy.train(tmp_path, "nowhere", members(encoders["bert"]), f"--from-adapters={trained.parent}/adapters")
    assert files(rebuilt) == files(trained)


def test_further_training_with_lora_moves_the_scales_along(trained, data, tmp_path):
    further = [toy.member(trained, lora=4)]
    bundle = toy.train(tmp_path / "tuned", data, further, f"--save-adapters={tmp_path}/adapters", "--bfloat16")
    assert scales(bundle) == {"fixed"}
    assert toy.metrics(bundle)["spans"]["f1"] > 0.8
    before, after = (load_file(each.parent / "member-1.safetensors") for each in (trained, bundle))
    name = "ranges/encoder.encoder.layer.1.output.dense"
    assert before[name].max() != after[name].max()
    assert files(toy.train(tmp_path / "rebuilt", "nowhere", further, f"--from-adapters={tmp_path}/adapters")) == files(
        bundle
    )


def test_an_interrupted_run_resumes_to_the_same_scales(tmp_path, encoders, data, monkeypatch):
    stage = toy.stage("text.train.jsonl", 2, average_from=1, fixed_scales=True)
    recipe = [{"encoder": encoders["bert"], "stages": [stage]}]
    save = Checkpoint.save

    def save_then_interrupt(self, step, network, optimizer, average):
        save(self, step, network, optimizer, average)
        if average:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_then_interrupt)
        with pytest.raises(SystemExit, match="interrupted"):
            toy.train(tmp_path / "broken", data, recipe, "--checkpoint-seconds=0")
    assert files(toy.train(tmp_path / "broken", data, recipe)) == files(toy.train(tmp_path / "unbroken", data, recipe))


def test_rounding_spares_the_usual_channels_and_passes_gradients():
    layer, ranges = torch.nn.Identity(), {}
    x = torch.rand(50, 100, generator=torch.Generator().manual_seed(0))
    x[:, 3] *= 8
    x.requires_grad_()
    with rounding_inputs({"layer": layer}, ranges):
        rounded = layer(x)
    errors = (rounded - x).abs().amax(0) * 255
    assert errors[3] > 2
    assert 0.3 < errors[4:].max() < 0.51
    rounded.sum().backward()
    assert x.grad.eq(1).all()
    assert layer(x) is x


@pytest.mark.parametrize(("spec", "tasks"), NETWORKS)
def test_the_graph_agrees_with_pytorch_in_any_batch_and_reads_back(tmp_path, encoders, data, spec, tasks):
    spec = Member(**spec | {"encoder": encoders[spec["encoder"]]})
    recipe = Recipe(name="toy", tasks=tasks, members=[spec], validation="-")
    torch.manual_seed(0)
    member = load_member(spec, recipe.tasks)
    network = member.network.eval()
    for parameter in network.parameters():  # fresh biases are all zero, which would hide a missing one
        parameter.data += 0.05 * torch.randn_like(parameter)
    norm = next(weight for name, weight in network.named_parameters() if "norm" in name.lower())
    norm.data[3] = 6  # a channel that needs smoothing
    write_bundle(tmp_path, recipe, [member], draft=True)
    file = data / f"{'grades' if 'plausibility' in tasks else 'text'}.dev.jsonl"
    sequences = list({len(sequence): sequence for sequence in Service.find(None).encode(tmp_path, file)}.values())
    batch = Batch(sequences)
    with network.with_fixed_scales():
        network(batch)
    write_bundle(tmp_path, recipe, [member])
    assert scales(tmp_path) == {"fixed"}

    together = run_graph(tmp_path, batch, "Attention")
    for name, expected in run_network(network, batch).items():
        real = batch.attention_mask.numpy() == 1 if expected.ndim == 3 else slice(None)
        assert abs(together[name] - expected)[real].max() < TOLERANCE["int8"], name
    if torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):  # only with these are sequences padded
        for index, sequence in enumerate(sequences):
            for name, (alone,) in run_graph(tmp_path, Batch([sequence]), "Attention").items():
                assert abs(together[name][index][: len(alone)] - alone).max() <= (1e-5 if name in tasks else 0), name

    write_bundle(tmp_path / "again", recipe, [load_member(Member(encoder=str(tmp_path)), recipe.tasks)])
    assert files(tmp_path / "again") == files(tmp_path)
