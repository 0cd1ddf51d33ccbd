"""Builds ONNX graphs out of a network's named parameters, and reads the parameters back.

Each parameter is stored under its PyTorch name, so a bundle is also the checkpoint.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from .ranges import FixedScale, Ranges, ranges_from_json
from .recipe import Precision

MICROSOFT = "com.microsoft"
# Attention and scales by token need 23. CUDA's kernels lag behind new opsets, and what it lacks runs on the CPU.
_CPU_OPSET, _CUDA_OPSET, _IR_VERSION = 23, 18, 11
_PARAMETER, _TRANSPOSED, _SCALE = "parameter/", "/transposed", "/scale"
_SMOOTHING_KEY, _FIXED_KEY = "smoothing", "fixed_scales"

# Products of 8-bit weights can saturate on x86 processors without VNNI; those of 7-bit weights cannot.
WEIGHT_LIMIT = 63
_INT8_LIMIT = 127
# An activation's output is hardly ever below zero, so it gets most of a byte's steps for the rest.
_ACTIVATED_ZERO, _ACTIVATED_LOWEST = 31, 0.17


def quantise_rows(matrix: NDArray[Any], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float16]]:
    """Gives integers within ±limit and a scale for each row.

    Scales are rounded to float16 first, so quantising what was read back changes nothing.
    """
    scales = np.maximum(np.abs(matrix).max(axis=1) / limit, np.finfo(np.float16).tiny).astype(np.float16)
    integers = np.rint(matrix / scales[:, None].astype(np.float32)).clip(-limit, limit)
    return integers.astype(np.int8), scales


class Graph:
    """A graph under construction. Values are referred to by their names."""

    def __init__(
        self,
        parameters: Mapping[str, Tensor],
        precision: Precision,
        smoothing: Mapping[str, Tensor],
        ranges: Ranges | None = None,
    ) -> None:
        """smoothing has, by layer, what to divide its inputs by before they are rounded to int8.

        A layer in ranges gets a fixed scale, with smoothing of its own.
        """
        self._fixed = {layer: FixedScale.covering(each.cpu()) for layer, each in (ranges or {}).items()}
        smoothing = {**smoothing, **{layer: fixed.factors for layer, fixed in self._fixed.items()}}
        self._smoothing = {layer: factors.numpy() for layer, factors in smoothing.items() if factors.max() > 1}
        self.for_cuda = precision == "float16"
        self._parameters = {name: value.detach().float().cpu().numpy() for name, value in parameters.items()}
        self._precision = precision
        self._float: type = np.float32
        self._nodes: dict[bytes, onnx.NodeProto] = {}
        self._initializers: dict[str, TensorProto] = {}
        self._inputs: dict[str, onnx.ValueInfoProto] = {}
        self._outputs: list[onnx.ValueInfoProto] = []
        self._embedding_table: list[str] = []
        self._functions: dict[str, onnx.FunctionProto] = {}

    @contextmanager
    def in_own_floats(self) -> Iterator[None]:
        """In a float16 graph, what is added inside is float16. All else is float32."""
        self._float = np.float16 if self.for_cuda else np.float32
        yield
        self._float = np.float32

    def input(self, name: str, kind: int = TensorProto.INT64, shape: Sequence[str] = ("rows", "width")) -> str:
        self._inputs[name] = helper.make_tensor_value_info(name, kind, shape)
        return name

    def define(self, function: onnx.FunctionProto) -> str:
        """Adds an operator of the file's own, and gives its name."""
        self._functions[function.name] = function
        return str(function.name)

    def output(self, name: str, value: str, shape: Sequence[str | int]) -> None:
        self._nodes[name.encode()] = helper.make_node("Identity", [value], [name])
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def op(self, kind: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        """Adds an operator, unless the same one is there already."""
        return self.results(1, kind, *inputs, domain=domain, **attributes)[0]

    def results(self, count: int, kind: str, *inputs: str, domain: str = "", **attributes: Any) -> list[str]:
        """Like `op`, for an operator with that many outputs."""
        node = helper.make_node(kind, inputs, [], domain=domain, **attributes)
        key = node.SerializeToString()
        if key not in self._nodes:
            name = f"{kind}_{len(self._nodes)}"
            node.output.extend([name, *(f"{name}_{index}" for index in range(1, count))])
            self._nodes[key] = node
        return list(self._nodes[key].output)

    def split(self, x: str, parts: int) -> list[str]:
        """Cuts the last axis into equal parts."""
        return self.results(parts, "Split", x, axis=-1, num_outputs=parts)

    def constant(self, value: Any, dtype: type | None = None) -> str:
        array: NDArray[Any] = np.array(value, dtype=dtype or self._float)
        digest = hashlib.sha256(numpy_helper.from_array(array).SerializeToString())
        return self._store(f"constant_{digest.hexdigest()[:12]}", array)

    def axes(self, *axes: int) -> str:
        return self.constant(axes, np.int64)

    def to_float(self, value: str) -> str:
        return self.op("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(self._float)))

    def masked_mean(self, hidden: str, mask: str) -> str:
        """The mean, for each sequence, of the tokens that an input of zeros and ones selects."""
        weights = self.op("Unsqueeze", self.to_float(mask), self.axes(1))
        mean = self.op("Div", self.op("MatMul", weights, hidden), self.op("ReduceSum", weights, self.axes(-1)))
        return self.op("Squeeze", mean, self.axes(1))

    def parameter(self, name: str, *, compact: bool = False) -> str:
        """A float parameter. In an int8 graph, a compact one is stored as float16."""
        if compact and self._precision == "int8":
            return self.to_float(self._store(_PARAMETER + name, self._parameters[name].astype(np.float16)))
        return self._store(_PARAMETER + name, self._parameters[name].astype(self._float))

    def look_up(self, name: str, ids: str) -> str:
        """Rows of the embedding table, which `finish` keeps in a file of its own. It is int8 in a float16 graph too."""
        key = _PARAMETER + name
        if self._precision == "float32":
            self._embedding_table = [self.parameter(name)]
            return self.op("Gather", key, ids)
        integers, scales = quantise_rows(self._parameters[name], _INT8_LIMIT)
        self._embedding_table = [self._store(key, integers), self._store(key + _SCALE, scales[:, None])]
        return self.op("Mul", *(self.to_float(self.op("Gather", part, ids)) for part in self._embedding_table))

    def has_fixed_scale(self, layer: str) -> bool:
        return self._precision == "int8" and layer in self._fixed

    def linear(self, x: str, layer: str, *, exact: bool = False, activated: bool = False) -> str:
        if self.has_fixed_scale(layer) and not exact:
            return self._fixed_product(x, layer, self.parameter(f"{layer}.bias"))
        return self.op("Add", self.product(x, layer, exact=exact, activated=activated), self.parameter(f"{layer}.bias"))

    def product(self, x: str, layer: str, *, exact: bool = False, activated: bool = False) -> str:
        """A linear layer without its bias. An exact one is never int8. activated says that x is from GELU or ReLU."""
        if exact or self._precision != "int8":
            return self.op("MatMul", x, self.weight(layer, exact=True))
        if self.has_fixed_scale(layer):
            return self._fixed_product(x, layer)
        if activated:  # its large channels change with the text
            self._smoothing.pop(layer, None)
        x = self._smooth(x, layer)
        integers, scales = self._quantise_weight(layer)
        zero = _ACTIVATED_ZERO if activated else _INT8_LIMIT + 1
        token_scales = self._token_scales(x, activated=activated)
        zeros = self.op("Expand", self.constant(zero, np.uint8), self.op("Shape", token_scales))
        width = self._parameters[f"{layer}.weight"].shape[1]
        tokens = self.op("QuantizeLinear", x, token_scales, zeros, axis=-1, block_size=width)
        operands = tokens, integers, self.constant(1), scales, self.constant(zero, np.uint8)
        return self.op("Mul", self.op("MatMulIntegerToFloat", *operands, domain=MICROSOFT), token_scales)

    def weight(self, layer: str, *, exact: bool = False) -> str:
        """A linear layer's matrix as floats, for MatMul."""
        if exact or self._precision != "int8":
            floats: NDArray[Any] = self._parameters[f"{layer}.weight"].T.astype(self._float)
            return self._store(f"{_PARAMETER}{layer}.weight{_TRANSPOSED}", floats)
        integers, scales = self._quantise_weight(layer)
        matrix = self.op("Mul", self.to_float(integers), scales)
        if layer in self._smoothing:
            return self.op("Div", matrix, self.constant(self._smoothing[layer][:, None]))
        return matrix

    def _fixed_product(self, x: str, layer: str, bias: str = "") -> str:
        fixed = self._fixed[layer]
        scale, zero = self.constant(float(fixed.scale())), self.constant(fixed.zero_point(), np.uint8)
        tokens = self.op("QuantizeLinear", self._smooth(x, layer), scale, zero)
        integers, scales = self._quantise_weight(layer)
        return self.op("MatMulIntegerToFloat", tokens, integers, scale, scales, zero, "", bias, domain=MICROSOFT)

    def _smooth(self, x: str, layer: str) -> str:
        return self.op("Mul", x, self.constant(1 / self._smoothing[layer])) if layer in self._smoothing else x

    def _quantise_weight(self, layer: str) -> tuple[str, str]:
        key = f"{_PARAMETER}{layer}.weight{_TRANSPOSED}"
        integers, scales = quantise_rows(
            self._parameters[f"{layer}.weight"] * self._smoothing.get(layer, 1), WEIGHT_LIMIT
        )
        return self._store(key, integers.T), self.to_float(self._store(key + _SCALE, scales))

    def _token_scales(self, x: str, *, activated: bool) -> str:
        """One scale for each token. The usual one for the whole batch would make a score depend on its neighbours."""
        if activated:
            steps, least = 255 - _ACTIVATED_ZERO, _ACTIVATED_LOWEST / _ACTIVATED_ZERO
        else:
            x, steps, least = self.op("Abs", x), _INT8_LIMIT, 1e-12
        scales = self.op("Mul", self.op("ReduceMax", x, self.axes(-1)), self.constant(1 / steps))
        return self.op("Clip", scales, self.constant(least))

    def _store(self, name: str, value: NDArray[Any]) -> str:
        self._initializers[name] = numpy_helper.from_array(value, name)
        return name

    def finish(self, metadata: dict[str, str]) -> tuple[bytes, bytes]:
        """Gives the graph's file in two parts: all but the embedding table, and the table.

        Protocol buffers merge when joined, so the two together are an ordinary ONNX file.
        """
        rest = [tensor for name, tensor in self._initializers.items() if name not in self._embedding_table]
        graph = helper.make_graph(
            list(self._nodes.values()), "suasion", list(self._inputs.values()), self._outputs, rest
        )
        opsets = [
            helper.make_opsetid("", _CUDA_OPSET if self.for_cuda else _CPU_OPSET),
            helper.make_opsetid(MICROSOFT, 1),
            *(helper.make_opsetid(domain, 1) for domain in sorted({f.domain for f in self._functions.values()})),
        ]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="suasion-train")
        model.functions.extend(self._functions.values())
        if self._precision == "int8":
            used = (
                layer
                for layer in self._smoothing
                if f"{_PARAMETER}{layer}.weight{_TRANSPOSED}{_SCALE}" in self._initializers
            )
            smoothing = {layer: self._smoothing[layer].astype(int).tolist() for layer in used}
            metadata = metadata | {_SMOOTHING_KEY: _compact_json(smoothing)}
        if self._fixed:  # a float graph keeps them for an export to int8
            metadata = metadata | {_FIXED_KEY: _compact_json({k: fixed.to_json() for k, fixed in self._fixed.items()})}
        helper.set_model_props(model, metadata)
        table = onnx.GraphProto(initializer=[self._initializers[name] for name in self._embedding_table])
        return model.SerializeToString(), onnx.ModelProto(graph=table).SerializeToString()


def _compact_json(value: Mapping[str, Any]) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


def stored_ranges(metadata: Mapping[str, str]) -> Ranges:
    return {layer: ranges_from_json(each) for layer, each in json.loads(metadata.get(_FIXED_KEY, "{}")).items()}


def read_graph(content: bytes) -> tuple[dict[str, Tensor], dict[str, Tensor] | None, dict[str, str]]:
    """Gives a graph's parameters as float32, its smoothing if it is int8, and its metadata."""
    model = onnx.load_model_from_string(content)
    stored = {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
    parameters = {}
    for key, array in stored.items():
        if key.startswith(_PARAMETER) and not key.endswith(_SCALE):
            value = array.astype(np.float32) * stored.get(key + _SCALE, np.float32(1))
            name = key.removeprefix(_PARAMETER).removesuffix(_TRANSPOSED)
            parameters[name] = torch.tensor(value.T if key.endswith(_TRANSPOSED) else value).contiguous()
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if _SMOOTHING_KEY not in metadata:
        return parameters, None, metadata
    smoothing = {layer: torch.tensor(each).float() for layer, each in json.loads(metadata[_SMOOTHING_KEY]).items()}
    for layer, factors in smoothing.items():
        parameters[f"{layer}.weight"] /= factors
    return parameters, smoothing, metadata
