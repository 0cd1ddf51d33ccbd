#!/bin/sh
# Takes ONNX Runtime out of Microsoft's wheel and leaves it at the path given.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/venv"
# One Python version, whatever the host has, so that the pinned hashes apply.
"$scratch/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
	--python-version 3.11 --only-binary :all: --require-hashes \
	--target "$scratch/wheel" -r third_party/onnxruntime/requirements.txt
mkdir -p "$(dirname "$1")"
cp "$scratch"/wheel/onnxruntime/capi/libonnxruntime.*[0-9]* "$1.partial"
mv "$1.partial" "$1"
