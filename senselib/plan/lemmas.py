"""A network's lemmas as the analyzer and the word vectors know them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.match.substitutions import learn_substitutions
from senselib.readers import Network
from senselib.readers.network.hierarchy import concept_ids
from senselib.readers.network.neutral import SENSES
from senselib.text.labels import every_label
from senselib.text.word_index import WordIndex

ONE_BLOCK_FLOATS = 72_000_000  # senses x dimensions that one task sweeps in up to 3 GB
_ROWS_AT_ONCE = 65_536

NAMED_SENSES = pa.schema(
    [*SENSES.set(1, pa.field("written", pa.string())), ("key", pa.string()), ("capitalised", pa.bool_())]
)


def named_senses(network: Network) -> pa.Table:
    """The network's senses, with the key that the analyzer looks each up by. `capitalised` is of all labels."""
    senses = network.senses.rename_columns({"lemma": "written"}).append_column("key", network.keys)
    labels = every_label(senses.select(["written", "other_labels"]))
    is_lower = pc.invert(pc.utf8_is_upper(pc.utf8_slice_codeunits(labels["written"], 0, 1)))
    capitalised = np.ones(len(senses), bool)
    capitalised[labels["sense"].filter(is_lower).to_numpy()] = False
    return senses.append_column("capitalised", pa.array(capitalised))


def substitutions_in(network: Network, language: str) -> dict[str, list[str]]:
    """As its exact synonyms show them."""
    senses = network.senses.filter(pc.field("scope").is_null() & pc.field("pos").is_null())
    return learn_substitutions(zip(senses["lemma"].to_pylist(), concept_ids(senses).to_pylist(), strict=True), language)


def match_words(senses: pa.Table, words: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The lemma of each of the named senses, and its row in `words` or -1.

    A lemma is named after its word. The rows are then looked up by that name, so that no lemma can bear the name of a
    word without having its vector.
    """
    index, found = WordIndex(words), []
    for batch in senses.select(["written", "pos"]).to_batches(_ROWS_AT_ONCE):
        found.append(np.fromiter(map(index.find, batch["written"].to_pylist(), batch["pos"].to_pylist()), np.int32))
    rows = np.concatenate(found)
    cased = not pc.utf8_lower(words).equals(words)
    lemmas = pc.coalesce(words.take(pa.array(rows, mask=rows < 0)), senses["written" if cased else "key"])
    return lemmas.combine_chunks(), pc.index_in(lemmas, words).fill_null(-1).to_numpy()
