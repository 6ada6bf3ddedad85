"""Write the int8 graph of pipeline_onnx.py. The arguments are an encoder and the graph's path."""

import logging
import sys
import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel


def main() -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    name, path = sys.argv[1], Path(sys.argv[2])
    bert = AutoModel.from_pretrained(name, add_pooling_layer=False, attn_implementation="eager")
    # With no padding the layers need no mask.
    unmasked = torch.nn.Sequential(bert.embeddings, *bert.encoder.layer).eval()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        fp32, int8, ids = Path(scratch, "fp32.onnx"), Path(scratch, "int8.onnx"), torch.ones(1, 8, dtype=torch.long)
        torch.onnx.export(unmasked, (ids,), fp32, input_names=["ids"], dynamic_axes={"ids": {1: "n"}}, dynamo=False)
        quantize_dynamic(fp32, int8, per_channel=True, op_types_to_quantize=["MatMul"])
        int8.rename(path)


if __name__ == "__main__":
    main()
