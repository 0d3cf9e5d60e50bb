"""Lays out the distilled word vectors as the model looks them up."""

from pathlib import Path

import numpy as np

from siderail.detectors.injection.meanings import VOCABULARY_BITS, Meanings, slots_and_checks


def read_meanings(path: Path) -> Meanings:
    """With the vectors that `distil` wrote. Of words that want the same slot, the commonest has it."""
    with np.load(path) as arrays:
        keys, words, values = arrays["keys"], arrays["words"], arrays["values"]
    slots, checks = slots_and_checks(keys)
    kept = np.unique(slots, return_index=True)[1]
    kept = kept[np.argsort(-np.strings.str_len(words[kept]), kind="stable")]
    vocabulary = np.full(1 << VOCABULARY_BITS, 0xFFFFFFFF, np.uint32)
    vocabulary[slots[kept]] = checks[kept] ^ np.arange(len(kept))
    return Meanings(vocabulary, np.vstack([values[kept], np.zeros_like(values[0])]))
