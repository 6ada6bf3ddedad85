"""The usual pipeline: one pass of an encoder to tag, and one with marked mentions to relate.

Its heads are untrained. So the tags are decoded, but the second pass is given the corpus's
mentions, and does the work that it would do after a good tagger.
"""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from bench.peers.job import Document, Job

Encode = Callable[[list[int]], NDArray[np.float32]]

MARKER = "*"
TAGS = 5
WIDTH = 256


def decode(tags: NDArray[np.float32], offsets: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the spans of the runs of pieces whose best tag is of one entity type."""
    runs = groupby(zip(((tags.argmax(1) + 1) // 2).tolist(), offsets, strict=True), key=lambda piece: piece[0])
    return [(pieces[0][1][0], pieces[-1][1][1]) for kind, run in runs if kind and (pieces := list(run))]


def mark(document: Document) -> tuple[str, list[int]]:
    """Return the text with a marker on each side of its mentions, and where each mention's first marker is."""
    text, markers, end = "", [], 0
    for mention in document.mentions:
        if mention.start >= end:
            text += f"{document.text[end : mention.start]} "
            marker, end = len(text), mention.end
            text += f"{MARKER} {document.text[mention.start : end]} {MARKER} "
        markers.append(marker)
    return text + document.text[end:], markers


class Pipeline:
    def __init__(self, job: Job, encode: Encode) -> None:
        self.job, self.encode = job, encode
        hidden, random = job.encoder["hiddenSize"], np.random.default_rng(0)
        self.tagger = random.standard_normal((hidden, TAGS), np.float32)
        self.hidden = random.standard_normal((2 * hidden, WIDTH), np.float32)
        self.labels = random.standard_normal(WIDTH, np.float32)

    def states(self, ids: list[int]) -> NDArray[np.float32]:
        return np.concatenate([self.encode(window)[1:-1] for window in self.job.windows(ids)])

    def extract(self, document: Document, find: bool) -> None:
        if find:
            plain = self.job.tokenizer.encode(document.text, add_special_tokens=False)
            decode(self.states(plain.ids) @ self.tagger, plain.offsets)
        if not (pairs := document.pairs()):
            return
        text, markers = mark(document)
        marked = self.job.tokenizer.encode(text, add_special_tokens=False)
        mentions = self.states(marked.ids)[[marked.char_to_token(marker) for marker in markers]]
        entities = np.array([np.concatenate([np.logaddexp.reduce(mentions[e]) for e in pair]) for pair in pairs])
        np.tanh(entities @ self.hidden) @ self.labels
