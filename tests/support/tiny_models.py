"""Real ONNX models, small enough to build in a test: each looks its tokens up in a table."""

import json
import string
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

import siderail.models

_HEADER = """
<ir_version: 9, opset_import: ["" : 13]>
tiny (int64[B, T] input_ids, int64[B, T] attention_mask, int64[B, T] token_type_ids) => (float[%s] out)
<int64[1] last = {2}, float ten = {10}, float five = {5}>
{
    rows = Gather(table, input_ids)
    %s
}
"""
_READ = "mask = Cast<to = 1>(attention_mask) wide = Unsqueeze(mask, last) read = Mul(rows, wide) "
_PER_TOKEN = _HEADER % ("B, T, N", "out = Identity(rows)")
_STRONGEST = _HEADER % ("B, N", _READ + "top = ReduceMax<axes = [1], keepdims = 0>(read) out = Sub(top, five)")
_ALL_IN_PREMISE = _HEADER % (
    "B, N",
    _READ
    + """
    types = Cast<to = 1>(token_type_ids) second = Unsqueeze(types, last)
    claim = Mul(read, second) premise = Sub(read, claim)
    claimed = ReduceMax<axes = [1], keepdims = 0>(claim) given = ReduceMax<axes = [1], keepdims = 0>(premise)
    lacking = Sub(claimed, given) lacks = ReduceMax<axes = [1]>(lacking)
    scaled = Mul(lacks, ten) against = Sub(scaled, five) entails = Neg(against)
    out = Concat<axis = 1>(against, entails)
    """,
)


def tokenizer(words=()):
    """It knows these words, and spells out any other."""
    characters = string.ascii_letters + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words, *characters, *(f"##{char}" for char in characters)]
    built = Tokenizer(models.WordPiece({piece: id_ for id_, piece in enumerate(dict.fromkeys(pieces))}))
    built.normalizer = normalizers.BertNormalizer(lowercase=False)
    built.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    built.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    built.add_special_tokens(pieces[:4])
    built.enable_truncation(16)  # as many a published file has, and which must not cut a text off
    return built


def _save(folder, graph, rows, usual, **config):
    """`rows` has the table's row for some words, and `usual` is every other token's."""
    folder.mkdir(parents=True, exist_ok=True)
    built = tokenizer(rows)
    table = np.tile(np.float32(usual), (built.get_vocab_size(), 1))
    for word, row in rows.items():
        table[built.token_to_id(word)] = row
    model = parser.parse_model(graph)
    model.graph.initializer.append(numpy_helper.from_array(table, "table"))
    onnx.save(model, folder / "model.onnx")
    built.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


def classifier(folder, logits, labels=("safe", "toxic"), **config):
    """A text has the highest logits of its words. Without any that is listed, the first label wins."""
    rows = {word: np.add(row, 5) for word, row in logits.items()}
    usual = [5] + [0] * (len(labels) - 1)
    return _save(folder, _STRONGEST, rows, usual, id2label=dict(enumerate(labels)), **config)


def tagger(folder, tags, labels=("O", "B-PER", "I-PER", "B-LOC", "B-ORG")):
    rows = {word: [10 * (label == tag) for label in labels] for word, tag in tags.items()}
    return _save(folder, _PER_TOKEN, rows, [10] + [0] * (len(labels) - 1), id2label=dict(enumerate(labels)))


def embedder(folder, *fields):
    """The words of a field mean the same. Those of the packaged sentences each mean something else."""
    packaged = " ".join(file.read_text() for file in sorted(Path(siderail.models.__file__).parent.glob("*.txt")))
    words = [word for word, _ in pre_tokenizers.BertPreTokenizer().pre_tokenize_str(packaged) if len(word) > 1]
    random = np.random.default_rng(0)
    # A field has an axis to itself, so that no other word resembles it by chance.
    rows = {word: random.normal(size=512) * (np.arange(512) >= len(fields)) for word in dict.fromkeys(words)}
    for field, axis in zip(fields, np.eye(512), strict=False):
        rows |= dict.fromkeys(field.split(), 70 * axis)
    return _save(folder, _PER_TOKEN, rows, np.full(512, 0.01))


def entailment(folder, facts):
    """A premise entails a claim if it has each of these words that the claim has."""
    rows = dict(zip(facts, np.eye(len(facts)), strict=True))
    return _save(folder, _ALL_IN_PREMISE, rows, np.zeros(len(facts)), id2label={0: "contradiction", 1: "entailment"})
