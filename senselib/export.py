"""A model's senses in the formats of other tools."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from urllib.parse import quote

import numpy as np
import pandas as pd

from senselib.errors import InputError
from senselib.link.model import Model
from senselib.maths.vectors import unit
from senselib.readers.problems import some
from senselib.storage import Location
from senselib.store.schema import NETWORK
from senselib.text.labels import every_label

_LABELS = ["sense_id", "lemma", "source", "pos", "gloss", "weight"]
_DOMINANT_WEIGHT = 0.5  # over half, so that a term has at most one such sense
# Without a checkpoint, TensorBoard finds embeddings only through this file.
_PROJECTOR_CONFIG = b'embeddings { tensor_path: "vectors.tsv" metadata_path: "metadata.tsv" }\n'
_LUCENE_WORD = re.compile(r"\w+(?:['.]\w+)*")  # near enough to the standard analyzer's

log = logging.getLogger("senselib")


def export(model: Model, kind: str, out: Location, source: str | None, overwrite: bool) -> list[Location]:
    """Write the senses that have a vector, and return the files."""
    table = model.senses.drop_columns("topics")
    senses = (every_label(table) if kind == "synonyms" else table.drop_columns("other_labels")).to_pandas()
    if source or kind == "synonyms":
        senses = senses[senses["source"] == model.choose_source(source or NETWORK)]
    if kind == "synonyms":
        files: dict[Location, Iterable[bytes]] = {out: _lines(_synonyms(senses))}
    else:
        senses = senses[model.sense_vectors[senses.index].any(axis=1)]
        files = _vector_files(kind, out, senses, model.sense_vectors[senses.index])
    written = write_files(model, out, files, overwrite)
    return [*written, *_configure_projector(out)] if kind == "projector" else written


def write_files(model: Model, out: Location, files: dict[Location, Iterable[bytes]], overwrite: bool) -> list[Location]:
    try:
        for file in files:
            if model.folder.location.contains(file):
                raise InputError(f"{file} lies inside the model. Export to another place.")
            if file.is_folder() or (file.exists() and not overwrite):
                raise InputError(f"{file} exists. Give another --out, or for a file add --overwrite.")
        for file, chunks in files.items():
            with file.create() as sink:
                for chunk in chunks:
                    sink.write(chunk)
        return list(files)
    except OSError as error:
        raise InputError(
            f"{out}: cannot be written ({error}). Give an --out in a folder that you may write to."
        ) from None


def _configure_projector(out: Location) -> list[Location]:
    """A log folder may have a configuration for other embeddings, which not even --overwrite replaces."""
    config = out / "projector_config.pbtxt"
    if not config.exists():
        config.write_bytes(_PROJECTOR_CONFIG)
    elif config.read_bytes() != _PROJECTOR_CONFIG:
        log.warning("%s was kept. For TensorBoard, it needs: %s", config, _PROJECTOR_CONFIG.decode().strip())
        return []
    return [config]


def _vector_files(
    kind: str, out: Location, senses: pd.DataFrame, vectors: np.ndarray
) -> dict[Location, Iterable[bytes]]:
    if kind == "npy":
        stem, array, ids = out.name.removesuffix(".npy"), io.BytesIO(), io.BytesIO()
        np.save(array, unit(vectors))
        senses[_LABELS].reset_index(drop=True).reset_index(names="row").to_parquet(ids, index=False)
        return {out.parent / f"{stem}.npy": [array.getvalue()], out.parent / f"{stem}.ids.parquet": [ids.getvalue()]}
    if kind == "projector":
        labels = ("\t".join(map(_one_cell, row)) for row in senses[_LABELS].itertuples(index=False))
        return {
            out / "vectors.tsv": _lines(_numbers(vectors, "\t")),
            out / "metadata.tsv": _lines(chain(["\t".join(_LABELS)], labels)),
        }
    keys, header = senses["sense_id"].map(word2vec_key), f"{len(vectors)} {vectors.shape[1]}"
    if shared := senses["sense_id"][keys.duplicated(keep=False)].tolist():
        raise InputError(f"The ids {some(shared)} are the same once spaces are encoded. Export with --format npy.")
    if kind == "word2vec":
        return {out: _lines(chain([header], map("{} {}".format, keys, _numbers(vectors, " "))))}
    rows = (
        f"{key} ".encode() + vector.astype("<f4").tobytes() + b"\n" for key, vector in zip(keys, vectors, strict=True)
    )
    return {out: chain(_lines([header]), rows)}


def word2vec_key(sense_id: str) -> str:
    """Whitespace is percent-encoded, since an underscore could make two ids one."""
    return re.sub(r"\s", lambda space: quote(space[0]), sense_id)


def _numbers(vectors: np.ndarray, separator: str) -> Iterator[str]:
    pattern = separator.join(["%.9g"] * vectors.shape[1])  # nine digits bring a float32 back exactly
    return (pattern % tuple(vector.tolist()) for vector in vectors)


def _lines(lines: Iterable[str]) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in lines)


def _one_cell(value: object) -> str:
    """On one line, and neither a formula to a spreadsheet nor an open quote to a reader of TSV."""
    text = "" if pd.isna(value) else " ".join(str(value).split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@", '"')) else text


def _synonyms(senses: pd.DataFrame) -> list[str]:
    """One-way rules: a term expands to the terms of its dominant sense only, so "rock" does not also find "sway"."""
    senses = senses.dropna(subset="concept_id")
    if senses.empty:
        raise InputError("Synonyms are the senses that share a concept_id, and this model's senses have none.")
    senses = senses.assign(term=[" ".join(written.replace("_", " ").split()) for written in senses["written"]])
    is_misread = _is_misread(senses)
    if left_out := sorted(set(senses["term"][is_misread])):
        log.warning("Left out terms that the standard analyzer would take for other words: %s.", some(left_out))
    senses = senses[~is_misread & ~senses["hidden"].isin([True])]
    terms = senses.groupby("concept_id")["term"].agg(list)
    dominant = senses[senses["weight"] > _DOMINANT_WEIGHT].sort_values("term")
    rules = []
    for term, concept in zip(dominant["term"], dominant["concept_id"], strict=True):
        if others := sorted(set(terms[concept]) - {term}):
            rules.append(f"{_solr_term(term)} => {', '.join(map(_solr_term, [term, *others]))}")
    return rules


def _is_misread(senses: pd.DataFrame) -> pd.Series:
    """The standard analyzer drops case and signs: it reads C++ as c, and CD4+ cell as it reads CD4- cell."""
    lower = senses["term"].str.lower()
    read = lower.str.findall(_LUCENE_WORD).str.join(" ")
    # A term that comes to nothing would even stop Solr from loading the file.
    is_cut_to_a_word = (read == "") | (~read.str.contains(" ") & (read != lower.str.rstrip(".")))
    # The senses of one lemma share a mix, which says what it mostly means. Nothing weighs one lemma against another.
    alike = senses.groupby(read)[["lemma", "concept_id"]].transform("nunique")
    return is_cut_to_a_word | (alike > 1).all(axis=1)


def _solr_term(term: str) -> str:
    return re.sub(r"([\\,#=])", r"\\\1", term)
