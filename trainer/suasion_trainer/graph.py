"""Builds ONNX graphs out of a network's named parameters, and reads the parameters back.

Each parameter is stored under its PyTorch name, so a bundle is also the checkpoint.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from .recipe import Precision

MICROSOFT = "com.microsoft"
_OPSET, _IR_VERSION = 18, 9
_PARAMETER, _TRANSPOSED, _SCALE = "parameter/", "/transposed", "/scale"

# Products of 8-bit weights can saturate on x86 processors without VNNI; those of 7-bit weights cannot.
_WEIGHT_LIMIT = 63
_INT8_LIMIT = 127


def quantise_rows(matrix: NDArray[Any], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float16]]:
    """Gives integers within ±limit and a scale for each row.

    Scales are rounded to float16 first, so quantising what was read back changes nothing.
    """
    scales = np.maximum(np.abs(matrix).max(axis=1) / limit, np.finfo(np.float16).tiny).astype(np.float16)
    integers = np.rint(matrix / scales[:, None].astype(np.float32)).clip(-limit, limit)
    return integers.astype(np.int8), scales


class Graph:
    """A graph under construction. Values are referred to by their names."""

    def __init__(self, parameters: Mapping[str, Tensor], precision: Precision) -> None:
        self._parameters = {name: value.detach().float().cpu().numpy() for name, value in parameters.items()}
        self._int8 = precision == "int8"
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: dict[str, TensorProto] = {}
        self._inputs: dict[str, onnx.ValueInfoProto] = {}
        self._outputs: list[onnx.ValueInfoProto] = []
        self._quantised: dict[str, tuple[str, str]] = {}
        self._embedding_table: list[str] = []

    def input(self, name: str) -> str:
        self._inputs[name] = helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", "width"])
        return name

    def output(self, name: str, value: str, shape: Sequence[str | int]) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def op(self, kind: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], name=output, domain=domain, **attributes))
        return output

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        return self._store(f"constant_{len(self._initializers)}", np.array(value, dtype=dtype))

    def axes(self, *axes: int) -> str:
        return self.constant(axes, np.int64)

    def to_float(self, value: str) -> str:
        return self.op("Cast", value, to=TensorProto.FLOAT)

    def masked_mean(self, hidden: str, mask: str) -> str:
        """The mean, for each row, of the tokens that an input of zeros and ones selects."""
        weights = self.op("Unsqueeze", self.to_float(mask), self.axes(1))
        mean = self.op("Div", self.op("MatMul", weights, hidden), self.op("ReduceSum", weights, self.axes(-1)))
        return self.op("Squeeze", mean, self.axes(1))

    def parameter(self, name: str, *, compact: bool = False) -> str:
        """A float parameter. In an int8 graph, a compact one is stored as float16."""
        if compact and self._int8:
            return self.to_float(self._store(_PARAMETER + name, self._parameters[name].astype(np.float16)))
        return self._store(_PARAMETER + name, self._parameters[name])

    def look_up(self, name: str, ids: str) -> str:
        """Rows of the embedding table, which `finish` keeps in a file of its own."""
        key = _PARAMETER + name
        if not self._int8:
            self._embedding_table = [self.parameter(name)]
            return self.op("Gather", key, ids)
        integers, scales = quantise_rows(self._parameters[name], _INT8_LIMIT)
        self._embedding_table = [self._store(key, integers), self._store(key + _SCALE, scales[:, None])]
        return self.op("Mul", *(self.to_float(self.op("Gather", part, ids)) for part in self._embedding_table))

    def linear(self, x: str, layer: str, *, exact: bool = False) -> str:
        return self.op("Add", self.product(x, layer, exact=exact), self.parameter(f"{layer}.bias"))

    def product(self, x: str, layer: str, *, exact: bool = False) -> str:
        """A linear layer without its bias. An exact one stays float32 in an int8 graph."""
        if exact or not self._int8:
            return self.op("MatMul", x, self.weight(layer, exact=True))
        integers, scales = self._quantise_weight(layer)
        activations, token_scales = self._quantise_tokens(x)
        product = self.op(
            "MatMulIntegerToFloat",
            activations,
            integers,
            self._store("one", np.array(1, np.float32)),
            scales,
            "zero_point",
            domain=MICROSOFT,
        )
        return self.op("Mul", product, token_scales)

    def weight(self, layer: str, *, exact: bool = False) -> str:
        """A linear layer's matrix as float32, for MatMul."""
        if exact or not self._int8:
            return self._store(f"{_PARAMETER}{layer}.weight{_TRANSPOSED}", self._parameters[f"{layer}.weight"].T)
        integers, scales = self._quantise_weight(layer)
        return self.op("Mul", self.to_float(integers), scales)

    def _quantise_weight(self, layer: str) -> tuple[str, str]:
        key = f"{_PARAMETER}{layer}.weight{_TRANSPOSED}"
        integers, scales = quantise_rows(self._parameters[f"{layer}.weight"], _WEIGHT_LIMIT)
        return self._store(key, integers.T), self.to_float(self._store(key + _SCALE, scales))

    def _quantise_tokens(self, x: str) -> tuple[str, str]:
        """One scale for each token. The usual one for the whole batch would make a score depend on its neighbours."""
        if x not in self._quantised:
            largest = self.op("ReduceMax", self.op("Abs", x), self.axes(-1))
            scales = self.op("Max", self.op("Mul", largest, self.constant(1 / _INT8_LIMIT)), self.constant(1e-12))
            one = self._store("one", np.array(1, np.float32))
            zero_point = self._store("zero_point", np.array(128, np.uint8))
            self._quantised[x] = self.op("QuantizeLinear", self.op("Div", x, scales), one, zero_point), scales
        return self._quantised[x]

    def _store(self, name: str, value: NDArray[Any]) -> str:
        self._initializers[name] = numpy_helper.from_array(value, name)
        return name

    def finish(self, metadata: dict[str, str]) -> tuple[bytes, bytes]:
        """Gives the graph's file in two parts: all but the embedding table, and the table.

        Protocol buffers merge when joined, so the two together are an ordinary ONNX file.
        """
        rest = [tensor for name, tensor in self._initializers.items() if name not in self._embedding_table]
        graph = helper.make_graph(self._nodes, "suasion", list(self._inputs.values()), self._outputs, rest)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="suasion-train")
        helper.set_model_props(model, metadata)
        table = onnx.GraphProto(initializer=[self._initializers[name] for name in self._embedding_table])
        return model.SerializeToString(), onnx.ModelProto(graph=table).SerializeToString()


def read_graph(content: bytes) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Gives a graph's parameters as float32, and its metadata."""
    model = onnx.load_model_from_string(content)
    stored = {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
    parameters = {}
    for key, array in stored.items():
        if key.startswith(_PARAMETER) and not key.endswith(_SCALE):
            value = array.astype(np.float32) * stored.get(key + _SCALE, np.float32(1))
            name = key.removeprefix(_PARAMETER).removesuffix(_TRANSPOSED)
            parameters[name] = torch.tensor(value.T if key.endswith(_TRANSPOSED) else value).contiguous()
    return parameters, {entry.key: entry.value for entry in model.metadata_props}
