"""ONNX Runtime as it is fastest on many documents: a thread for each run."""

from pathlib import Path

import onnxruntime


def open_session(path: Path, *unwanted_optimizers: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern = 1, False
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=list(unwanted_optimizers)
    )
