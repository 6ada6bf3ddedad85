#!/usr/bin/env bash
# Puts Microsoft's build of ONNX Runtime for CUDA 13 and cuDNN 9 in a folder that bake.sh filled.
set -euo pipefail
out=${1:?name the folder that bake.sh filled}
version=1.30.0
sum=6acc0f4b3d5ac5f2984432faa59dd8fcce6775f8b43a7140afa0f322c7a703b1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

pip3 download --quiet --no-deps --only-binary=:all: --dest="$work" \
  --implementation=cp --python-version=3.12 --platform=manylinux_2_28_x86_64 \
  --requirement <(echo "onnxruntime-gpu==$version --hash=sha256:$sum")
python3 -m zipfile --extract "$work"/*.whl "$work"
cp "$work/onnxruntime/capi/libonnxruntime.so.$version" "$out/lib/libonnxruntime.so"
cp "$work"/onnxruntime/{capi/libonnxruntime_providers_{cuda,shared}.so,ThirdPartyNotices.txt} "$out/lib"
chmod -R a+rX "$out"
