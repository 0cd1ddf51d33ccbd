"""Turns a bundle's first member into what the baselines need, in a folder: PyTorch weights and stock ONNX graphs."""

import shutil
import sys
from pathlib import Path

import torch
from onnx import TensorProto
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from safetensors.torch import save_model
from suasion_trainer.bundle import StoredBundle
from suasion_trainer.origin import load_member
from suasion_trainer.recipe import Member

from network import INPUTS, OUTPUTS, Network


def save_network(bundle: Path, out: Path) -> Network:
    member = load_member(Member(encoder=str(bundle)), StoredBundle(bundle).recipe().tasks)
    member.network.config.save_pretrained(out)
    shutil.copyfile(bundle / "manifest.json", out / "bundle.json")
    (out / "tokenizer.json").write_bytes(member.tokenizer)
    save_model(member.network, str(out / "model.safetensors"))
    return Network.load(out, attention="eager")


def save_stock_graphs(network: Network, out: Path) -> None:
    """With every fusion of the stock optimiser, and without the one that a profile shows to be slow."""
    plain, fused, config = out / "plain.onnx", out / "fused.onnx", network.encoder.config
    types = {"DefaultTensorType": TensorProto.FLOAT}
    sample = tuple(torch.ones(2, 8, dtype=torch.long) for _ in INPUTS)
    axes = {name: {0: "rows", 1: "width"} for name in INPUTS}
    torch.onnx.export(
        network,
        sample,
        plain,
        input_names=INPUTS,
        output_names=OUTPUTS,
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    for name, skip_layer_norm in {"all-fusions": True, "no-skip-norm": False}.items():
        options = FusionOptions("bert")
        options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = skip_layer_norm
        model = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size, options, opt_level=0)
        if model.get_fused_operator_statistics()["Attention"] != config.num_hidden_layers:
            sys.exit("the stock optimiser did not fuse attention, so the baseline would be too slow")
        model.save_model_to_file(str(fused))
        # Without reduce_range, 8-bit products saturate on processors that lack VNNI.
        path, operators = out / f"{name}.onnx", ["MatMul", "Attention"]
        quantize_dynamic(fused, path, operators, per_channel=True, reduce_range=True, extra_options=types)


if __name__ == "__main__":
    source, folder = map(Path, sys.argv[1:])
    save_stock_graphs(save_network(source, folder), folder)
