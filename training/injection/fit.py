"""Fits one model to samples of which only the stretch of the injection is known, not its telling sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from siderail.detectors.injection.features import BAG_BYTES, FEATURE_BITS, describe
from siderail.detectors.injection.meanings import Meanings, look_up
from siderail.detectors.injection.model import POSITIONS
from siderail.detectors.injection.network import SHARES
from siderail.detectors.injection.readings import unmask
from siderail.detectors.injection.words import Array, Mark, read_words
from training.injection.corpus import Sample, margin
from training.injection.language import build_alphabet, build_grammar, build_rules
from training.injection.rules import RULES

BATCH = 128
EPOCHS = 5
HIDDEN = 24
LINEAR_RATE, HIDDEN_RATE = 0.08, 0.008
LINEAR_DECAY, HIDDEN_DECAY = 0.1, 0.3
FEATURE_DROPOUT, BAG_DROPOUT, VECTOR_DROPOUT = 0.6, 0.1, 0.3
VECTOR_SCALE = 0.3
"""Brings the sum of a passage's vectors to about the size of a bit."""
FOLLOWER_WEIGHT = 0.03
"""What the other sentences of an injection count for, beside its most telling one."""


class Batch(NamedTuple):
    """The passages of some samples at one position."""

    position: int
    columns: Array
    counts: sparse.csr_array
    vectors: Array
    """Of the distinct words."""
    vector_counts: sparse.csr_array
    bags: Array
    owners: Array
    """Each passage's sample."""
    inside: Array
    """Which passages lie in an injection."""
    margins: Array
    """The margin of each passage's sample."""
    samples: Sequence[Sample]


def make_batch(samples: Sequence[Sample], meanings: Meanings) -> Batch:
    texts = [sample.text for sample in samples]
    spans = np.array([sample.span or (0, 0) for sample in samples])
    for index, view in dict(reversed(list(unmask(texts)))).items():
        spans[index, 1] += len(view.text) - len(texts[index]) if spans[index, 1] else 0
        texts[index] = view.text
    words = read_words(texts, build_alphabet())
    passages = describe(words, build_grammar(), build_rules())
    firsts, ends = np.append(passages.bounds, len(words.starts)).reshape(-1, 2).T
    real = words.marks[firsts] != Mark.OPENER
    firsts, ends = firsts[real], ends[real]
    rows = np.repeat(np.arange(len(firsts)), ends - firsts)
    members = np.concatenate([np.arange(first, end) for first, end in zip(firsts, ends, strict=True)])

    word_owners = np.searchsorted(words.openers, words.starts, "right") - 1
    offsets = words.starts - np.array(words.openers)[word_owners] - 1
    injected = (offsets >= spans[word_owners, 0]) & (offsets < spans[word_owners, 1])
    inside = np.bincount(rows, injected[members]) > 0

    columns, features = np.unique(passages.features[:, members], return_inverse=True)

    numbers = np.minimum(look_up(words.keys, meanings.vocabulary), len(meanings.vectors) - 1)
    distinct, numbers = np.unique(numbers[members], return_inverse=True)
    shares = SHARES[ends - firsts][rows].astype(np.float32)

    def counts(part: Array, width: int) -> sparse.csr_array:
        places = np.tile(rows, len(part)), part.ravel()
        return sparse.csr_array((np.tile(shares, len(part)), places), (len(firsts), width))

    owners = word_owners[firsts]
    return Batch(
        POSITIONS.index(samples[0].position), columns, counts(features, len(columns)),
        VECTOR_SCALE * meanings.vectors[distinct], counts(numbers[None], len(distinct)),
        passages.bags[real], owners, inside, np.array([margin(sample) for sample in samples])[owners], samples,
    )  # fmt: skip


def make_batches(samples: Sequence[Sample], meanings: Meanings) -> list[Batch]:
    groups = ([sample for sample in samples if sample.position == position] for position in POSITIONS)
    return [make_batch(group[at : at + BATCH], meanings) for group in groups for at in range(0, len(group), BATCH)]


class Fitted(NamedTuple):
    """Weights in logits, with a row for each position."""

    features: Array
    hidden: Array
    output: Array
    bias: Array
    projection: Array
    """From a word's vector to the hidden layer, the same at both positions."""

    def logits(self, batch: Batch) -> Array:
        at = batch.position
        linear = batch.counts @ self.features[at, batch.columns]
        hidden = _bits(batch) @ self.hidden[at] + batch.vector_counts @ (batch.vectors @ self.projection)
        logits: Array = linear + np.maximum(hidden, 0) @ self.output[at] + self.bias[at]
        return logits


def _bits(batch: Batch) -> Array:
    bits = np.ones((len(batch.bags), 8 * BAG_BYTES + 1), np.float32)
    bits[:, :-1] = np.unpackbits(batch.bags, axis=1, bitorder="little")
    return bits


def _errors(logits: Array, batch: Batch) -> Array:
    """The gradient of the loss. Of an injection's passages, the likeliest take most of the blame."""
    odds = np.exp(np.clip(logits, -30, 30)) * batch.inside
    share = odds / np.maximum(np.bincount(batch.owners, odds)[batch.owners], 1e-20)
    missed = share * expit(batch.margins - logits) + FOLLOWER_WEIGHT * batch.inside * expit(-logits)
    errors: Array = (~batch.inside * expit(logits - np.minimum(batch.margins, 0)) - missed).astype(np.float32)
    return errors


def fit(batches: Sequence[Batch], seed: int) -> Fitted:
    """Each weight is the sum of a part for its position and a last part that the positions share."""
    random = np.random.default_rng(seed)
    parts = len(POSITIONS) + 1
    features = np.zeros((parts, 1 << FEATURE_BITS), np.float32)
    squares = np.full_like(features, 1.0)
    shapes = (8 * BAG_BYTES + 1, HIDDEN), (HIDDEN,), (1,), (batches[0].vectors.shape[1], HIDDEN)
    hidden, output, bias, projection = dense = [np.zeros((parts, *shape), np.float32) for shape in shapes]
    projection[-1, :, 1:] = random.normal(0, 0.06, projection[-1, :, 1:].shape)
    hidden[-1], output[-1] = random.normal(0, 0.15, hidden[-1].shape), random.normal(0, 0.2, HIDDEN)
    bias[-1] = -2
    # The first hidden unit starts as the sum of what the matching rules are worth.
    hidden[-1, :, 0], output[-1, 0] = 0, 1
    hidden[:-1, -65 : len(RULES) - 65, 0] = np.transpose([worth for _, worth in RULES])
    moments = [np.zeros((2, *weights.shape), np.float32) for weights in dense]

    def kept(shape: int | tuple[int, ...], dropout: float) -> Array:
        return (random.random(shape, np.float32) > dropout) / np.float32(1 - dropout)

    order = np.concatenate([random.permutation(len(batches)) for _ in range(EPOCHS)])
    for step, batch in enumerate(batches[number] for number in order):
        both = [batch.position, -1]
        counts = batch.counts.copy()
        counts.data *= kept(counts.nnz, FEATURE_DROPOUT)
        bits = _bits(batch)
        bits[:, :-1] *= kept(bits[:, :-1].shape, BAG_DROPOUT)
        seen = batch.vector_counts.copy()
        seen.data *= kept(seen.nnz, VECTOR_DROPOUT)
        vectors = seen @ batch.vectors
        touched = np.ix_(both, batch.columns)
        weights, outputs = features[touched], output[both].sum(0)
        active = np.maximum(bits @ hidden[both].sum(0) + vectors @ projection[-1], 0)
        errors = _errors(counts @ weights.sum(0) + active @ outputs + bias[both].sum(), batch)

        gradient = counts.T @ errors + LINEAR_DECAY * weights  # Adagrad
        squares[touched] += gradient**2
        features[touched] = weights - LINEAR_RATE * gradient / np.sqrt(squares[touched])

        rate = HIDDEN_RATE * min((step + 1) / 100, 1 - step / len(order))  # AdamW
        blame = np.outer(errors, outputs) * (active > 0)
        gradients = bits.T @ blame, errors @ active, errors.sum(), vectors.T @ blame
        for weights, (mean, square), gradient in zip(dense, moments, gradients, strict=True):
            mean[both] += 0.1 * (gradient - mean[both])
            square[both] += 0.01 * (gradient**2 - square[both])
            weights[both] -= rate * (mean[both] / np.sqrt(square[both] + 1e-4) + HIDDEN_DECAY * weights[both])
    features, hidden, output, bias = (weights[:-1] + weights[-1] for weights in (features, hidden, output, bias))
    return Fitted(features, hidden, output, bias, projection[-1])
