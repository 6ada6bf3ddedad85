"""The usual pipeline in PyTorch bf16."""

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel

from bench.peers.job import Job
from bench.peers.pipeline import Pipeline


def main() -> None:
    job = Job()
    torch.set_num_threads(1)
    bert = AutoModel.from_pretrained(job.encoder["name"], add_pooling_layer=False, dtype=torch.bfloat16).eval()

    def encode(ids: list[int]) -> NDArray[np.float32]:
        with torch.inference_mode():
            return bert(torch.tensor([ids])).last_hidden_state[0].float().numpy()

    job.serve_documents("two passes, PyTorch bf16", Pipeline(job, encode).extract)


if __name__ == "__main__":
    main()
