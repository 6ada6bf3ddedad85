"""Hugging Face's tokenizer. The benchmark holds it to one thread."""

from bench.peers.job import Job


def main() -> None:
    job = Job()
    texts = [document.text for document in job.documents]
    job.serve(
        "Hugging Face tokenizers", lambda _: sum(map(len, job.tokenizer.encode_batch(texts, add_special_tokens=False)))
    )


if __name__ == "__main__":
    main()
