#!/bin/sh
# Takes ONNX Runtime out of the wheel that a requirements file names, and leaves it at a path, with its notices.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/venv"
# One Python version, whatever the host has, so that the pinned hashes apply.
"$scratch/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
	--python-version 3.11 --only-binary :all: --require-hashes \
	--target "$scratch/wheel" -r "$2"
folder=$(dirname "$1")
mkdir -p "$folder"
cat "$scratch"/wheel/onnxruntime/LICENSE "$scratch"/wheel/onnxruntime/ThirdPartyNotices.txt >"$folder/onnxruntime.notices"
if [ -e "$scratch"/wheel/onnxruntime/capi/libonnxruntime_providers_cuda.so ]; then
	cp "$scratch"/wheel/onnxruntime/capi/libonnxruntime_providers_cuda.so "$scratch"/wheel/onnxruntime/capi/libonnxruntime_providers_shared.so "$folder"
fi
cp "$scratch"/wheel/onnxruntime/capi/libonnxruntime.*[0-9]* "$1.partial"
mv "$1.partial" "$1"
