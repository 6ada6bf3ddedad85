"""The usual pipeline on ONNX Runtime int8, as its own quantiser makes it. The graph stays in .cache/peers.

Two of the runtime's fused operators can be slower than their parts, so this times it with them and
without, and keeps the faster.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from bench.peers.job import WINDOW, Job
from bench.peers.pipeline import Pipeline
from bench.peers.sessions import fastest, open_session


def encode(session: InferenceSession, ids: list[int]) -> NDArray[np.float32]:
    return session.run(None, {"ids": np.array([ids])})[0][0]


def main() -> None:
    job = Job()
    path = Path(".cache/peers", job.encoder["name"].replace("/", "--") + ".onnx")
    if not path.exists():
        subprocess.run([sys.executable, "-m", "bench.peers.export", job.encoder["name"], path], check=True, stdout=2)
    ids = job.tokenizer.encode(job.documents[0].text).ids[:WINDOW]
    sessions = open_session(path), open_session(path, "SkipLayerNormFusion", "BiasGeluFusion")
    session = fastest(sessions, np.array([ids]))
    job.serve_documents("two passes, ONNX Runtime int8", Pipeline(job, partial(encode, session)).extract)


if __name__ == "__main__":
    main()
