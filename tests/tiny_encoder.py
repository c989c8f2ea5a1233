"""An encoder of a few kB for tests. A piece's state is its own random vector plus the mean of its passage's."""

import re

import numpy as np

FLOAT, INT64 = 1, 7
BERT_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def write_encoder(folder, texts, width=32, **faults):
    """Write model.onnx and a tokenizer.json that knows the words of `texts`. Returns the folder."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    words = sorted(set(re.findall(r"[^\W_]+|\S", " ".join(texts).lower())))
    vocabulary = {piece: number for number, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "##s", *words])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.add_special_tokens(["[PAD]", "[UNK]", "[CLS]", "[SEP]"])
    tokenizer.normalizer = normalizers.BertNormalizer(strip_accents=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    # As real files do, only sooner.
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=8)

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "model.onnx").write_bytes(model_bytes(embeddings(len(vocabulary), width), **faults))
    return folder


def embeddings(pieces, width):
    """Random vectors, but zero for the four special tokens, which so add nothing to a mean."""
    table = np.random.default_rng(0).standard_normal((pieces, width)).astype(np.float32)
    table[:4] = 0
    return table


def model_bytes(table, inputs=BERT_INPUTS, output="last_hidden_state", pooled=False, positions=512, weights_file=None):
    """The graph, written field by field as onnx.proto numbers them, which spares the tests the onnx package."""
    nodes = [
        _node("Gather", ["table", inputs[0]], "own"),
        # Like a real model, it fails on a passage with more pieces than it has positions.
        _node("Equal", [inputs[0], inputs[0]], "present"),
        _node("Cast", ["present"], "ones", _message((1, "to"), (3, INT64), (20, 2))),
        _node("CumSum", ["ones", "axis"], "position"),
        _node("Gather", ["positions", "position"], "zeros"),
        _node("Add", ["own", "zeros"], "placed"),
        _node("ReduceMean", ["placed"], "context", _message((1, "axes"), (8, 1), (20, 7))),
        _node("Identity", ["context"], output) if pooled else _node("Add", ["placed", "context"], output),
    ]
    weights = [
        _tensor("table", table, weights_file),
        _tensor("positions", np.zeros((positions + 1, 1), np.float32)),
        _tensor("axis", np.array(1, np.int64)),
    ]
    graph = _message(
        *((1, node) for node in nodes),
        (2, "tiny"),
        *((5, weight) for weight in weights),
        *((11, _value(name, INT64)) for name in inputs),
        (12, _value(output, FLOAT)),
    )
    return _message((1, 8), (7, graph), (8, _message((2, 13))))


def _node(operator, inputs, output, *attributes):
    return _message(*((1, name) for name in inputs), (2, output), (4, operator), *((5, one) for one in attributes))


def _tensor(name, array, file=None):
    content = [(13, _message((1, "location"), (2, file))), (14, 1)] if file else [(9, array.tobytes())]
    kind = FLOAT if array.dtype == np.float32 else INT64
    return _message(*((1, size) for size in array.shape), (2, kind), (8, name), *content)


def _value(name, kind):
    return _message((1, name), (2, _message((1, _message((1, kind))))))


def _message(*fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(content)) + content
    return encoded


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
