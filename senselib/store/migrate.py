"""Models of formats 1 and 2, given the present form as they open. No other file knows an earlier format.

Nothing is written. What a model lacks is made in memory from what it has, when it is first needed.
"""

import re
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.match.index import index_terms, rekeyed
from senselib.settings import ADAPTED, Word2VecSettings
from senselib.storage import Location
from senselib.store.checksums import REMEDY
from senselib.store.manifest import Manifest, Weights, without_local_folders
from senselib.store.schema import FORMAT_VERSION, MANIFEST, NETWORK, TABLES, TOPICS
from senselib.store.tables import Tables

_TABLES_OF_1 = {
    NETWORK: {"profiles", "edges", "keys"},
    TOPICS: {"topics", "topic_vectors", "topic_model", "alignments"},
}
# A path may hold spaces, so in a warning it runs to the next colon or line number.
_LOCAL_PATH = re.compile(r"""(?<![^\s'"(])/\S.*?(?=: |, line |$)""", re.M)
_CONTEXT_OF_1 = {"prior": 1.0, "near": 3.2, "wide": 4.8}
_SPELLING_OF_1 = {"name_in_lower_case": -2.0, "common_word_capitalised": -1.1, "recased": -2.0, "inflected": -0.5}
_SCORING_OF_1 = {
    "network": _CONTEXT_OF_1 | _SPELLING_OF_1 | {"verb_cue": 2.0},
    "none": {},
    "topics": _CONTEXT_OF_1,
    "similarity": {"word": 1.0, "sense": 0.7, "context": 0.2, "prior": 0.5},
}
_OWN_FIELD_OF_2 = 0.15
_CONTEXT_OF_NONE = {name: name for name in ("seen", "cluster_fit", "coherence")}
_CONTEXT_OF_NONE |= {"own_fit": "seen*uses", "short_word": "seen*short_word", "encoded_fit": "seen*encoded_uses"}


def is_sealed(stored: dict[str, Any]) -> bool:
    return stored["format_version"] > 1 or "seal" in stored


def fault_of(stored: dict[str, Any]) -> str | None:
    """Format 1 has no seal, but it says some things twice."""
    if stored["dimensions"] != stored["settings"]["word2vec"]["dimensions"]:
        return "`dimensions` disagrees with `settings`"
    if stored["settings"]["text"].keys() < {"language", "lemmatise", "multiwords"}:
        return "`settings.text` is not whole"
    sources = [source for source, tables in _TABLES_OF_1.items() if tables & stored["files"].keys()]
    if sources != stored["sources"]:
        return "`sources` disagrees with `files`"
    expected = {"words", "senses", *["topic_mixes"] * (len(sources) == 2)}.union(
        *(_TABLES_OF_1[name] for name in sources)
    )
    return next((f"`files` lacks {table}" for table in sorted(expected - stored["files"].keys())), None)


def present_manifest(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["format_version"] == FORMAT_VERSION:
        return stored
    inputs = {role: {"names": []} | described for role, described in stored["inputs"].items()}
    said = {"inputs": inputs, "stages": stored["stages"], "warnings": stored["warnings"]}
    paths = [name for described in inputs.values() for name in described["names"] if name.startswith("/")]
    paths += _LOCAL_PATH.findall("\n".join(stored["warnings"]))
    present = {"scoring": _scoring(stored), "settings": _settings(stored["settings"])}
    return {"space_id": stored["model_id"]} | stored | without_local_folders(said, paths) | present


def _settings(old: dict[str, Any]) -> dict[str, Any]:
    """`word2vec.adapt` is as it would be for whoever gave the same settings today."""
    is_unset = all(old["word2vec"][name] == Word2VecSettings.model_fields[name].default for name in ADAPTED)
    return old | {"word2vec": {"adapt": is_unset} | old["word2vec"]}


def _scoring(stored: dict[str, Any]) -> dict[str, Any]:
    """Tables of weights, which were chosen among by switches, as one table with products."""
    old, field = stored.get("scoring", _SCORING_OF_1), stored["stages"].get("uses", {}).get("field", 0)
    at_home = min(field / _OWN_FIELD_OF_2, 1)

    def weights(group: dict[str, Any]) -> Weights:
        choice = group["network"]
        bare = group.get("bare", {})
        found = choice | bare | {f"described*{name}": choice.get(name, 0) - weight for name, weight in bare.items()}
        for name, weight in group["none"].items():
            if name in _CONTEXT_OF_NONE:
                name, weight = _CONTEXT_OF_NONE[name], weight * (1 - at_home)
            elif name == "field":
                name, weight = "seen", weight * at_home
            name = "nil" if name == "bias" else f"nil*{name}"
            found[name] = found.get(name, 0) + weight
        return found

    def with_encoded(static: Weights, read: Weights) -> Weights:
        changes = {name: weight - static.get(name, 0) for name, weight in read.items() if weight != static.get(name)}
        return static | {re.sub(r"^(nil\*)?", r"\1read*", name): weight for name, weight in changes.items()}

    network, topics = weights(old), old["topics"]
    if is_induced := "induced_background" in stored["files"] and "induced" in old:
        topics = topics | {"centroid": old["induced"]["uses"]}
    if "encoded" in old:
        network = with_encoded(network, weights(old["encoded"]))
        if is_induced:
            halves = {"centroid": old["induced"]["uses"] / 2, "encoded_uses": old["induced"]["encoded_uses"] / 2}
            topics = with_encoded(topics, halves)
    return {"network": network, "topics": topics, "similarity": old["similarity"]}


def add_tables(tables: Tables, manifest: Manifest, location: Location) -> None:
    if manifest.format_version == FORMAT_VERSION:
        return
    if manifest.format_version == 1:
        _check_listing(manifest, location)
    if tables.has("profiles"):
        tables.held["labels"] = partial(_labels, tables)
        tables.held["terms"] = partial(_terms, tables, manifest.settings.text.language)
        if not tables.has("concepts"):
            tables.held |= {"profiles": partial(_concept_ids, tables), "concepts": partial(_concepts, tables, location)}
    if "topic_tilts" in tables.files:
        tables.files["topic_ratios"] = tables.files.pop("topic_tilts")
    tables.held |= {name: partial(_log_ratios, tables, name) for name in ("learnt", "topic_ratios") if tables.has(name)}
    if tables.has("examples"):
        tables.held["examples"] = partial(_origins, tables, manifest.inputs["examples"]["names"][0])


def _check_listing(manifest: Manifest, location: Location) -> None:
    for table, listed in manifest.files.items():
        for name in (location / table).files().keys() - listed.keys():
            if name.startswith("part-") and name.endswith(f"-{manifest.model_id}.parquet"):
                raise InputError(f"{location / MANIFEST} is damaged: `files` lacks {table}/{name}. {REMEDY}")


def _labels(tables: Tables) -> pa.Table:
    """The index of spellings had a label for each sense."""
    labels = tables.read("profiles", ["written", "pos", "exact", "key"])
    numbers = np.arange(len(labels) + 1, dtype=np.int32)
    return labels.append_column("senses", pa.ListArray.from_arrays(numbers, numbers[:-1]))


def _terms(tables: Tables, language: str) -> pa.Table:
    """Trademark signs and Arabic's vowel marks were part of a spelling's key."""
    if not tables.files.get("terms"):
        return index_terms(tables.read("labels"), language)
    index = tables.read_files("terms", TABLES["terms"])
    is_plain = pc.string_is_ascii(index["spelling"])
    return pa.concat_tables([index.filter(is_plain), rekeyed(index.filter(pc.invert(is_plain)))])


def _concept_ids(tables: Tables) -> pa.Table:
    own = tables.read_files("profiles", pa.schema({"sense_id": pa.string()}))["sense_id"]
    senses = tables.read("senses", ["sense_id", "concept_id"])
    return senses.take(pc.index_in(own, senses["sense_id"]))


def _concepts(tables: Tables, location: Location) -> pa.Table:
    """Each is named by its first sense, and has the parents that the edges give."""
    from senselib.readers.network import hierarchy  # the readers are slow to import

    senses = tables.read("senses", ["sense_id", "concept_id", "written", "gloss"], pc.field("source") == NETWORK)
    ids = hierarchy.concept_ids(senses)
    edges = tables.read("edges", where=pc.field("relation").isin([*hierarchy.UPWARD, *hierarchy.DOWNWARD]))
    ends = (ids.take(pc.index_in(edges[end], senses["sense_id"])).to_pylist() for end in ("source", "target"))
    parents = hierarchy.parents_of(zip(*ends, edges["relation"].to_pylist(), strict=True), set(ids.to_pylist()))
    return hierarchy.concept_table(location, senses.rename_columns({"written": "lemma"}), {}, parents)


def _log_ratios(tables: Tables, table: str) -> pa.Table:
    return tables.read_files(table, pa.schema({"tilt": pa.float64()})).rename_columns(["log_ratio"])


def _origins(tables: Tables, source: str) -> pa.Table:
    places = tables.read_files("examples", pa.schema([TABLES["examples"].field("place")]))["place"]
    return pa.table({"place": pc.replace_substring_regex(places, "^.*/", ""), "source": pa.repeat(source, len(places))})
