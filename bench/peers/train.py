"""Full fine-tuning in PyTorch, with the settings of bench/training.go. The argument is fp32 or bf16.

Like medrel, it drops no attention weights. Its pair head is smaller than medrel's.
"""

import sys

import torch
from torch.nn import functional
from transformers import AutoModel

from bench.peers.job import WINDOW, Document, Job
from bench.peers.pipeline import TAGS, WIDTH

BATCH = 2


def main() -> None:
    job, precision = Job(), sys.argv[1]
    torch.set_num_threads(job.threads)
    bert = AutoModel.from_pretrained(job.encoder["name"], add_pooling_layer=False, attention_probs_dropout_prob=0)
    hidden = bert.config.hidden_size
    tagger = torch.nn.Linear(hidden, TAGS)
    relater = torch.nn.Sequential(torch.nn.Linear(2 * hidden, WIDTH), torch.nn.GELU(), torch.nn.Linear(WIDTH, 1))
    network = torch.nn.ModuleList([bert, tagger, relater]).train()
    optimizer = torch.optim.AdamW(network.parameters(), 5e-5, fused=True)

    def learn(document: Document) -> int:
        """Add one unpadded document's gradients, and return its number of pieces. The labels are all 0."""
        pieces = job.tokenizer.encode(document.text, add_special_tokens=False)
        ids = pieces.ids[: WINDOW - 2]
        rows = [1 + min(pieces.char_to_token(m.start) or 0, len(ids)) for m in document.mentions]
        pairs = [(rows[h], rows[t]) for heads, tails in document.pairs() for h in heads for t in tails] or [(0, 0)]
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
            states = bert(torch.tensor([job.window(ids)])).last_hidden_state[0]
            loss = functional.cross_entropy(tagger(states), torch.zeros(len(states), dtype=torch.long))
            loss = loss + functional.softplus(relater(states[torch.tensor(pairs)].flatten(1))).mean()
        loss.backward()
        return len(ids)

    def step(batch: list[Document]) -> int:
        pieces = sum(map(learn, batch))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        return pieces

    batches = [job.documents[i : i + BATCH] for i in range(0, len(job.documents), BATCH)]
    step(batches[0])
    job.serve(f"PyTorch {precision}", lambda _: sum(map(step, batches)))


if __name__ == "__main__":
    main()
