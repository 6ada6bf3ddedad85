"""ONNX Runtime as it is fastest on many documents: a thread for each run."""

import time
from collections.abc import Iterable
from pathlib import Path
from timeit import repeat

import numpy as np
import onnxruntime
from numpy.typing import NDArray


def open_session(path: Path, *unwanted_optimizers: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern = 1, False
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=list(unwanted_optimizers)
    )


def fastest(encoders: Iterable[onnxruntime.InferenceSession], ids: NDArray[np.integer]) -> onnxruntime.InferenceSession:
    def least_time(encoder: onnxruntime.InferenceSession) -> float:
        return min(repeat(lambda: encoder.run(None, {"ids": ids}), timer=time.thread_time, number=1))

    return min(encoders, key=least_time)
