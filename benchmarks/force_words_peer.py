"""transformers' constrained beam search, which needs a 4.x release. It prints seconds and lines."""

import json
import sys
import time
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

name, path = sys.argv[1:]
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
outputs, start = [], time.perf_counter()
# One at a time: its constraints hold for a whole batch.
for record in map(json.loads, Path(path).read_bytes().splitlines()):
    inputs = tokenizer(f"translate English to German: {record['en']}", return_tensors="pt")
    words = [tokenizer.encode(t, add_special_tokens=False) for t in set(record["proper"].values())]
    room = int(2.5 * inputs["input_ids"].shape[1]) + 15
    (ids,) = model.generate(
        **inputs, force_words_ids=words or None, num_beams=10, max_new_tokens=room
    )
    outputs.append(tokenizer.decode(ids, skip_special_tokens=True))
print(json.dumps([time.perf_counter() - start, outputs]))
