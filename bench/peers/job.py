"""What every peer shares: its job, and the protocol by which the benchmark times it.

The first line of standard input is the job, and the peer answers with its name once it is warm.
Each further line names some work, and the answer is how much of it was done.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from tokenizers import BertWordPieceTokenizer

WINDOW = 512


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    type: str
    concept: str


@dataclass(frozen=True)
class Document:
    text: str
    mentions: list[Mention]

    def pairs(self) -> list[tuple[list[int], list[int]]]:
        """Return each chemical with each disease, as the indexes of their mentions."""
        entities: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for i, mention in enumerate(self.mentions):
            if mention.concept:
                entities[mention.type][mention.concept].append(i)
        return list(product(entities["Chemical"].values(), entities["Disease"].values()))


def read_document(message: dict[str, Any]) -> Document:
    mentions = [
        Mention(m.get("start", 0), m["end"], m["type"], m.get("concept_ids", [""])[0])
        for m in message.get("mentions", [])
    ]
    return Document(message["text"], sorted(mentions, key=lambda m: m.start))


class Job:
    def __init__(self) -> None:
        job = json.loads(sys.stdin.readline())
        manifest = Path(job["manifest"])
        self.bundle = manifest.parent
        self.encoder: dict[str, Any] = json.loads(manifest.read_text(encoding="utf-8"))["encoder"]
        self.threads: int = job["threads"]
        self.documents = [read_document(message) for message in job["documents"]]
        self.tokenizer = BertWordPieceTokenizer(
            str(self.bundle / "vocab.txt"), lowercase=self.encoder.get("lowercase", False)
        )
        # Libraries print, and only answers may reach the benchmark.
        self.answers, sys.stdout = sys.stdout, sys.stderr

    def window(self, ids: list[int]) -> list[int]:
        return [self.encoder["clsId"], *ids, self.encoder["sepId"]]

    def windows(self, ids: list[int]) -> list[list[int]]:
        """Cut pieces into windows that do not overlap."""
        room = WINDOW - 2
        return [self.window(ids[i : i + room]) for i in range(0, len(ids), room)]

    def serve(self, name: str, work: Callable[[str], float]) -> None:
        print(name, file=self.answers, flush=True)
        for line in sys.stdin:
            print(work(line.strip()), file=self.answers, flush=True)

    def serve_documents(self, name: str, extract: Callable[[Document, bool], object]) -> None:
        """Give each thread a document of its own, unpadded. The flag says whether to find mentions."""
        with ThreadPoolExecutor(self.threads) as pool:

            def run(documents: list[Document], find: bool) -> int:
                return len(list(pool.map(lambda document: extract(document, find), documents)))

            run(self.documents[: self.threads], True)
            self.serve(name, lambda work: run(self.documents, work == "find"))
