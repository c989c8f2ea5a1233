"""A linker with no folder, of a few labels."""

import pyarrow as pa

from senselib.link.linker import Linker, LinkerSettings
from senselib.link.weights import PAPER
from senselib.match.index import index_terms
from senselib.settings import TextSettings
from senselib.store.tables import Tables
from senselib.text.labels import OTHER_LABELS, analyzer_keys, distinct_labels
from senselib.text.tokens import key_of


def linker_of(written, concepts=None, pos=None, **tables):
    """A sense for each label, whose id is its place. Unless `concepts` are given, each is its own."""
    count, keys = len(written), list(map(key_of, written))
    columns = {
        "sense_id": list(map(str, range(count))),
        "concept_id": pa.array(concepts or [None] * count, pa.string()),
    }
    columns |= {"written": written, "key": keys, "lemma": keys, "pos": pa.array(pos or [None] * count, pa.string())}
    columns |= {
        "exact": [False] * count,
        "capitalised": [label[0].isupper() for label in written],
        "prior": [1.0] * count,
    }
    senses = pa.table(columns | {"other_labels": pa.nulls(count, OTHER_LABELS)})
    labels = distinct_labels(senses)
    tables |= {"profiles": senses, "labels": labels, "keys": analyzer_keys(labels), "terms": index_terms(labels, "en")}
    return Linker(Tables(2, held=tables), LinkerSettings(TextSettings(language="en")), PAPER)
