"""The usual pipeline on a GPU: PyTorch fp16 with fused attention, on batches of windows of like length.

It tries three sizes of batch, and keeps the fastest. Entities are pooled and related on the GPU too.
"""

import os
import time
from functools import partial

import torch
from tokenizers import Encoding
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from bench.peers.job import Job
from bench.peers.pipeline import TAGS, WIDTH, decode, mark


class BatchedPipeline:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.bert = AutoModel.from_pretrained(job.encoder["name"], add_pooling_layer=False, dtype=torch.half).cuda()
        hidden = self.bert.config.hidden_size
        self.tagger = torch.nn.Linear(hidden, TAGS).cuda().half()
        layers = torch.nn.Linear(2 * hidden, WIDTH), torch.nn.Tanh(), torch.nn.Linear(WIDTH, 1)
        self.relater = torch.nn.Sequential(*layers).cuda()

    def read(self, texts: list[str], size: int) -> tuple[list[Encoding], torch.Tensor]:
        """Return the texts' pieces, and the states of all of them, one text after another."""
        encodings = self.job.tokenizer.encode_batch(texts, add_special_tokens=False)
        windows = [window for encoding in encodings for window in self.job.windows(encoding.ids)]
        order, states = sorted(range(len(windows)), key=lambda w: len(windows[w])), {}
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            ids = pad_sequence([torch.tensor(windows[w]) for w in batch], batch_first=True).cuda()
            for w, rows in zip(batch, self.bert(ids, ids != 0).last_hidden_state, strict=True):
                states[w] = rows[1 : len(windows[w]) - 1]
        return encodings, torch.cat([states[w] for w in range(len(windows))])

    def tag(self, size: int) -> None:
        encodings, states = self.read([document.text for document in self.job.documents], size)
        tags = self.tagger(states).float().cpu().split([len(encoding) for encoding in encodings])
        for encoding, own in zip(encodings, tags, strict=True):
            decode(own.numpy(), encoding.offsets)

    def relate(self, size: int) -> None:
        texts, markers = zip(*map(mark, self.job.documents), strict=True)
        encodings, states = self.read(list(texts), size)
        # An entity has a slot for each pair that it is in, and a slot has a row for each mention.
        rows, slots, first, count = [], [], 0, 0
        for document, encoding, own in zip(self.job.documents, encodings, markers, strict=True):
            places = [first + encoding.char_to_token(marker) for marker in own]
            for entity in (entity for pair in document.pairs() for entity in pair):
                rows += [places[mention] for mention in entity]
                slots += [count] * len(entity)
                count += 1
            first += len(encoding)
        sums = torch.zeros(count, states.shape[1], device="cuda")
        sums.index_add_(0, torch.tensor(slots).cuda(), states[torch.tensor(rows).cuda()].float().exp())
        self.relater(sums.log().view(count // 2, -1)).cpu()

    def extract(self, size: int, work: str) -> int:
        with torch.inference_mode():
            if work == "find":
                self.tag(size)
            self.relate(size)
        return len(self.job.documents)

    def warm_time(self, size: int) -> float:
        self.extract(size, "find")
        began = time.perf_counter()
        self.extract(size, "find")
        return time.perf_counter() - began


def main() -> None:
    job = Job()
    # The benchmark turns this off for the peers that have threads of their own.
    os.environ["TOKENIZERS_PARALLELISM"] = "true"
    pipeline = BatchedPipeline(job)
    size = min(16, 32, 64, key=pipeline.warm_time)
    job.serve(f"two passes, PyTorch fp16, batches of {size}", partial(pipeline.extract, size))


if __name__ == "__main__":
    main()
