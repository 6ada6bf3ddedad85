#!/usr/bin/env bash
# Fills a folder with what an image holds: bin/medrel, ONNX Runtime, and the shipped models as finished bundles.
# Run it in the repository's root, after `make build`.
set -euo pipefail
out=${1:?name the folder to fill}

MEDREL_HOME=$(mktemp -d)
export MEDREL_HOME
trap 'rm -rf "$MEDREL_HOME"' EXIT

mkdir -p "$out"/{bin,lib,models}
cp bin/medrel "$out/bin"
cp LICENSE "$out"
bin/medrel setup
cp "$MEDREL_HOME"/onnxruntime/*/{libonnxruntime.so,LICENSE} "$out/lib"
for manifest in models/*/manifest.json; do
  name=$(basename "$(dirname "$manifest")")
  bin/medrel model export "$name" "$out/models/$name"
done
# A cluster may run the image as any user.
chmod -R a+rX "$out"
