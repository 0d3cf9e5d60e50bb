"""Runs in the peers' environment. Reads lists of texts as JSON lines, and answers each with CPU seconds a text."""

import json
import sys
import time

import datafog_core
import tuned_presidio

PEERS = {
    "datafog-core": lambda text: (
        datafog_core.scan_and_transform(text, {"transform": {"default": {"strategy": "redact"}}}).text
    ),
    "Presidio, tuned": tuned_presidio.mask,
}

for line in sys.stdin:
    name, texts = json.loads(line)
    assert "@" not in PEERS[name]("Write to dana@example.com today.")
    started = time.process_time()
    for text in texts:
        PEERS[name](text)
    print((time.process_time() - started) / len(texts), flush=True)
