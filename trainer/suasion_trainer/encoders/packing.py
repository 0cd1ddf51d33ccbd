"""Float16 graphs whose layers see the batch's tokens end to end, with no padding.

Such a graph has the usual padded inputs and outputs. The service derives four more inputs from the mask, so that
a GPU learns every size from the host and never stops to count.
"""

import numpy as np
import onnx
from onnx import TensorProto
from transformers import PreTrainedConfig

from ..graph import MICROSOFT, Graph

# The operator has no kernel for a CPU, so the file defines it in a domain of its own, and runs anywhere as it is.
# On a GPU the service moves each node of that domain to Microsoft's.
PORTABLE = "suasion.portable"
_ATTENTION = onnx.parser.parse_function(f"""
    <domain: "{PORTABLE}", opset_import: ["": 18, "{MICROSOFT}": 1]>
    PackedMultiHeadAttention <num_heads, scale> (qkv, key, value, bias, token_offset, cumulative, added) => (out) {{
        zero = Constant <value_int = 0> ()
        one = Constant <value_int = 1> ()
        two = Constant <value_int = 2> ()
        first = Constant <value_ints = [0]> ()
        second = Constant <value_ints = [1]> ()
        last = Constant <value_ints = [-1]> ()
        starts = Slice (cumulative, first, last)
        bounds = Shape (cumulative)
        ends = Slice (cumulative, second, bounds)
        lengths = Sub (ends, starts)

        size = Shape (token_offset)
        width = Gather (size, one)
        long_columns = Range (zero, width, one)
        columns = Cast <to = {TensorProto.INT32}> (long_columns)
        row_starts = Unsqueeze (starts, second)
        row_ends = Unsqueeze (ends, second)
        places = Add (row_starts, columns)
        is_real = Less (places, row_ends)
        sources = Where (is_real, places, row_starts)
        padded = Gather (qkv, sources)

        heads_joined = Constant <value_ints = [0, 0, -1]> ()
        q = Gather <axis = 3> (padded, zero)
        k = Gather <axis = 3> (padded, one)
        v = Gather <axis = 3> (padded, two)
        queries = Reshape (q, heads_joined)
        keys = Reshape (k, heads_joined)
        values = Reshape (v, heads_joined)
        all = {MICROSOFT}.MultiHeadAttention <num_heads: int = @num_heads, scale: float = @scale> (
            queries, keys, values, bias, lengths, added
        )

        rows_joined = Flatten <axis = 2> (all)
        offsets = Reshape (token_offset, last)
        tokens = Shape <end = 1> (qkv)
        real = Slice (offsets, first, tokens)
        out = Gather (rows_joined, real)
    }}
""")


def _token_offset(g: Graph) -> str:
    """The places in the flattened batch of all real tokens, and then of the padding."""
    return g.input("token_offset", TensorProto.INT32)


def _position_ids(g: Graph) -> str:
    """Each real token's place in its own sequence."""
    return g.input("position_ids", TensorProto.INT32, ["tokens"])


def per_token(g: Graph, name: str) -> str:
    """An input's values: for the real tokens in a float16 graph, and padded in any other."""
    if not g.for_cuda:
        return g.input(name)
    offsets = g.op("Reshape", _token_offset(g), g.axes(-1))
    real = g.op("Slice", offsets, g.axes(0), g.op("Shape", _position_ids(g)))
    return g.op("Gather", g.op("Reshape", g.input(name), g.axes(-1)), real)


def position_rows(g: Graph, rows: range) -> str:
    """Gives each real token its row of a position table, in which a sequence's tokens take those rows in turn."""
    width = g.op("Shape", g.input("input_ids"), start=1)
    # CUDA's Gather gives zeros past the end of a table. Reshape refuses a batch that is wider than the encoder reads.
    by_column = g.op("Reshape", g.op("Slice", g.constant(rows, np.int32), g.axes(0), width), width)
    return g.op("Gather", by_column, _position_ids(g))


def padded(g: Graph, x: str) -> str:
    """Lays tokens out in rows again. Padding repeats its row's first token."""
    if not g.for_cuda:
        return x
    g.input("attention_mask")  # not every head uses it, but the service feeds every graph alike
    return g.op("Gather", x, g.input("token_index", TensorProto.INT32))


def self_attend_packed(g: Graph, config: PreTrainedConfig, x: str, projections: list[str], added: str) -> str:
    """Attention of x to itself, with one product for the query, key and value."""
    heads, size = config.num_attention_heads, config.hidden_size
    # ONNX Runtime joins these constants once, when it loads the graph.
    weight = g.op("Reshape", _side_by_side(g, config, [g.weight(layer) for layer in projections]), g.axes(size, -1))
    query, _, value = (f"{layer}.bias" for layer in projections)
    # Unlike the weights, the three biases follow one another whole.
    bias = g.op("Concat", g.parameter(query), g.constant(np.zeros(size)), g.parameter(value), axis=0)
    qkv = g.op("Reshape", g.op("MatMul", x, weight), g.axes(0, heads, 3, size // heads))
    return _attend(g, qkv, bias, added, num_heads=heads)


def attend_packed(g: Graph, config: PreTrainedConfig, qkv: list[str], added: str, scale: float) -> str:
    """Attention for a query, key and value that are there already."""
    return _attend(g, _side_by_side(g, config, qkv), "", added, num_heads=config.num_attention_heads, scale=scale)


def _side_by_side(g: Graph, config: PreTrainedConfig, qkv: list[str]) -> str:
    """Joins three matrices in the operator's layout: by row, then by head, then query, key and value."""
    return g.op(
        "Concat", *(g.op("Reshape", each, g.axes(0, config.num_attention_heads, 1, -1)) for each in qkv), axis=2
    )


def _attend(g: Graph, qkv: str, bias: str, added: str, **attributes: float) -> str:
    """added goes on the scores, and has their padded shape."""
    cumulative = g.input("cumulative_sequence_length", TensorProto.INT32, ["bounds"])
    operands = qkv, "", "", bias, _token_offset(g), cumulative, added
    return g.op(g.define(_ATTENTION), *operands, domain=PORTABLE, **attributes)
