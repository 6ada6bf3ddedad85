"""Chen et al. (2019): BERT and a CNN in PyTorch fp32, once for each pair, at length 200."""

import torch
from transformers import AutoModel

from bench.peers.job import Document, Job

LENGTH = 200
BATCH = 20


def main() -> None:
    job = Job()
    torch.set_num_threads(job.threads)
    bert = AutoModel.from_pretrained(job.encoder["name"], add_pooling_layer=False).eval()
    filters = [torch.nn.Conv1d(bert.config.hidden_size, 100, width) for width in (3, 4, 5)]
    labels = torch.nn.Linear(300, 2)
    job.tokenizer.enable_truncation(LENGTH)
    job.tokenizer.enable_padding(length=LENGTH)

    def name(document: Document, mentions: list[int]) -> str:
        mention = document.mentions[mentions[0]]
        return document.text[mention.start : mention.end]

    instances = [(f"{name(d, head)} {name(d, tail)}", d.text) for d in job.documents for head, tail in d.pairs()]

    def classify(batch: list[tuple[str, str]]) -> float:
        """Return the share of the documents that a batch stands for. All batches cost the same, so one will do."""
        encodings = job.tokenizer.encode_batch(batch)
        with torch.inference_mode():
            states = bert(
                input_ids=torch.tensor([e.ids for e in encodings]),
                token_type_ids=torch.tensor([e.type_ids for e in encodings]),
                attention_mask=torch.tensor([e.attention_mask for e in encodings]),
            ).last_hidden_state.transpose(1, 2)
            labels(torch.cat([convolve(states).relu().amax(2) for convolve in filters], 1)).softmax(1)
        return len(job.documents) * len(batch) / len(instances)

    classify(instances[:1])
    job.serve("a pass for each pair, PyTorch fp32", lambda _: classify(instances[:BATCH]))


if __name__ == "__main__":
    main()
