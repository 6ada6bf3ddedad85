"""Compare medrel's encoder with the transformers library on real weights.

Run it as `make check-encoder ENCODER=NAME`. Each encoder is checked as it is
published, and again after being saved as pytorch_model.bin.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

TOLERANCE = 1e-3
TEXTS = [
    "Rash.",
    "Sjögren's syndrome after 2.5 µg/kg of interferon-α; 阿司匹林引起皮疹。",
    Path("examples/abstract.txt").read_text(encoding="utf-8"),
]


def largest_gap(name: str, source: str) -> float:
    """Return how far medrel's states, on the weights in source, are from those of the model called name."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    printed = subprocess.run(["go", "run", "./tools/reference", source, *TEXTS], check=True, stdout=subprocess.PIPE)
    gaps = []
    for text, line in zip(TEXTS, printed.stdout.splitlines(), strict=True):
        ours, theirs = json.loads(line), tokenizer(text, return_tensors="pt")
        if ours["ids"] != theirs["input_ids"][0].tolist():
            sys.exit(f"{name}: the word pieces of {text[:30]!r} differ")
        with torch.no_grad():
            states = model(**theirs).last_hidden_state.flatten()
        gaps.append((states - torch.tensor(ours["states"])).abs().max())
    return float(torch.stack(gaps).max())


def save_as_pickle(name: str, folder: str) -> None:
    model = AutoModel.from_pretrained(name)
    model.config.save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    torch.save(model.state_dict(), Path(folder, "pytorch_model.bin"))


def main() -> None:
    failed = False
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            save_as_pickle(name, folder)
            for form, source in [("as published", name), ("pytorch_model.bin", folder)]:
                gap = largest_gap(name, source)
                print(f"{name}, {form}: largest difference {gap:.1e}")
                failed = failed or not gap <= TOLERANCE
    sys.exit(failed)


if __name__ == "__main__":
    main()
