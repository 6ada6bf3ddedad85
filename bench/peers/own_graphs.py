"""medrel's own two graphs, run from Python.

It links no mention and works out no feature or sentence, so it does a little less than medrel.
"""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from bench.peers.job import Document, Job
from bench.peers.pipeline import decode
from bench.peers.sessions import fastest, open_session


def main() -> None:
    job = Job()
    trial = np.array([job.window(list(range(job.encoder["window"] // 2)))], np.int32)
    # With signed weights or unsigned, whichever is faster on this CPU.
    encoder = fastest(map(open_session, job.bundle.glob("encoder.*int8.onnx")), trial)
    head = open_session(job.bundle / "pairs.onnx")
    room, overlap = job.encoder["window"] - 2, job.encoder.get("overlap", 0)
    feature_width = head.get_inputs()[-1].shape[1]

    def extract(document: Document, find: bool) -> None:
        pieces = job.tokenizer.encode(document.text, add_special_tokens=False)
        ids, offsets = pieces.ids, pieces.offsets
        count = max(1, math.ceil((len(ids) - overlap) / (room - overlap)))
        stride = math.ceil((len(ids) - overlap) / count)
        parts = []
        for i in range(count):
            window = job.window(ids[i * stride : (i + 1) * stride + overlap])
            first = 1 + overlap if i else 1
            parts.append([out[first:-1] for out in encoder.run(None, {"ids": np.array([window], np.int32)})])
        states, tags = (np.concatenate(outputs) for outputs in zip(*parts, strict=True))
        if find:
            decode(tags, offsets)
        pairs = [(h, t) for heads, tails in document.pairs() for h in heads for t in tails]
        if not pairs:
            return
        starts, ends = zip(*offsets, strict=True)
        spans = np.array([(bisect_right(ends, m.start), bisect_left(starts, m.end)) for m in document.mentions], "f")
        heads, tails = np.array(pairs, np.int32).T.copy()
        between = [np.minimum(spans[heads, 1:], spans[tails, 1:]), np.maximum(spans[heads, :1], spans[tails, :1])]
        inputs = {
            "states": states,
            "mentions": spans,
            "heads": heads,
            "tails": tails,
            "ranges": np.hstack([*between, spans[heads], spans[tails]]),
            "features": np.zeros((len(pairs), feature_width), np.float32),
        }
        head.run(None, inputs)

    job.serve_documents("medrel's graphs from Python", extract)


if __name__ == "__main__":
    main()
