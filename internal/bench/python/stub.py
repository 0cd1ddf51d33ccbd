"""Writes bundles whose graphs compute nothing, with a real bundle's tokenizer and labels, into a folder.

The sum of a sequence's token ids decides its fate, in about the shares of everyday posts. The main graph gives one
sequence in ten a technique and its spans. The screen passes on three in ten, with those among them. `stub` has both
graphs. `stub-format-1`, which every release can read, has only the main one, and so gives the same labels.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx.parser

_FLAGGED_TENTHS, _PASSED_TENTHS, _CUT = 1, 3, 0.5


def _tensor(values: list[float]) -> str:
    return f"Constant <value = float[{len(values)}] {{{', '.join(f'{value:.4f}' for value in values)}}}> ()"


def graph(labels: int, tenths: int, *, spans: bool) -> bytes:
    low = np.linspace(0.0011, 0.0123, labels).tolist()
    outputs = f"float[rows, {labels}] techniques"
    body = f"""
        last = Constant <value_ints = [-1]> ()
        ten = Constant <value_int = 10> ()
        tenths = Constant <value_int = {tenths}> ()
        low = {_tensor(low)}
        high = {_tensor([0.9876, *low[1:]])}
        tokens = Mul (input_ids, attention_mask)
        total = ReduceSum (tokens, last)
        digit = Mod (total, ten)
        chosen = Less (digit, tenths)
        techniques = Where (chosen, high, low)
    """
    if spans:
        outputs += f", float[rows, width, {3 * labels}] spans"
        body += f"""
            one = Constant <value_int = 1> ()
            none = {_tensor([-9.0] * 3 * labels)}
            raised = {_tensor([10.0] * 3 + [0.0] * (3 * labels - 3))}
            digits = Mod (input_ids, ten)
            proposes = Less (digits, one)
            share = Cast <to = 1> (proposes)
            column = Unsqueeze (share, last)
            proposals = Mul (column, raised)
            spans = Add (proposals, none)
        """
    inputs = ", ".join(f"int64[rows, width] {name}" for name in ("input_ids", "attention_mask", "token_type_ids"))
    source = f'<ir_version: 8, opset_import: ["" : 17]> stub ({inputs}) => ({outputs}) {{{body}}}'
    return bytes(onnx.parser.parse_model(source).SerializeToString())


def write(folder: Path, manifest: dict[str, Any], files: dict[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"files": digests}))


def write_stubs(bundle: Path, out: Path) -> None:
    real = json.loads((bundle / "manifest.json").read_bytes())
    first, labels = real["members"][0], real["tasks"]["techniques"]["labels"]
    head = {"labels": labels, "threshold": 0.5}
    main = {key: first[key] for key in ("precision", "window", "overlap")}
    main |= {"encoder": "none", "weight": 1, "graph": "main.onnx", "tokenizer": "tokenizer.json"}
    common = {
        "name": "stub",
        "group_words": real["group_words"],
        "tasks": {"techniques": head, "spans": head | {"detector": real["tasks"]["spans"]["detector"]}},
    }
    files = {
        "main.onnx": graph(len(labels), _FLAGGED_TENTHS, spans=True),
        "tokenizer.json": (bundle / first["tokenizer"]).read_bytes(),
    }
    write(out / "stub-format-1", common | {"format": 1, "normalizer": 1, "members": [main]}, files)

    screen = main | {"weight": 0, "tier": 1, "cut": _CUT, "graph": "screen.onnx"}
    files["screen.onnx"] = graph(len(labels), _PASSED_TENTHS, spans=False)
    versions = {key: real[key] for key in ("format", "normalizer")}
    write(out / "stub", common | versions | {"members": [main, screen]}, files)


if __name__ == "__main__":
    write_stubs(*map(Path, sys.argv[1:]))
