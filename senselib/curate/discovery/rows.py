"""Proposals as rows of a taxonomy's sheet."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from senselib.curate.discovery.findings import Row
from senselib.readers.files.guarding import guarded
from senselib.text.tokens import fold

_COLUMNS = ["id", "term", "synonyms", "parent", "definition", "proposal", "uses", "alternatives", "example"]


def taxonomy_rows(concepts: pa.Table, found: dict[str, Any]) -> tuple[list[str], list[list]]:
    """The header and the rows. They can stand alone, or be added to the sheet that the model was built from."""
    labels = dict(zip(concepts["concept_id"].to_pylist(), concepts["label"].to_pylist(), strict=True))
    has_ids, rows, parents = _has_own_ids(concepts, labels), [], {}

    def listed(concept_id: str) -> Row:
        """A row that a reader merges with the concept's own."""
        if has_ids:
            return {"id": concept_id, "term": labels[concept_id]}
        above = concepts.filter(pc.field("concept_id") == concept_id)["parents"][0].as_py()
        return {"term": labels[concept_id], "parent": "|".join(map(labels.__getitem__, above))}

    for meaning in found["uncovered_meanings"] or ():
        words = [word.replace("_", " ") for word in meaning["neighbours"]]
        row = {"term": f"{meaning['term']} ({' '.join(words[:2]) or 'other'})", "definition": ", ".join(words)}
        rows.append(row | _evidence("new meaning", meaning, []))
    for term in found["new_terms"] or ():
        best, others = next(iter(term["concepts"]), None), term["concepts"][1:]
        if best and best["relation"] == "synonym":
            rows.append(listed(best["concept_id"]) | {"synonyms": term["term"]} | _evidence("synonym", term, others))
            continue
        parent = best and best["concept_id" if has_ids else "label"]
        rows.append({"term": term["term"], "parent": parent} | _evidence("new concept", term, others))
        if best and has_ids:
            parents[parent] = listed(best["concept_id"]) | {"proposal": "none: a parent of the above"}
    header = _COLUMNS if has_ids else _COLUMNS[1:]
    cells = ([row.get(name) for name in header] for row in [*rows, *parents.values()])
    return header, [[guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in cells]


def _evidence(proposal: str, row: Row, others: list[Row]) -> Row:
    quotes = (one["before"] + one["token"] + one["after"] for one in row["examples"] if "token" in one)
    alternatives = "; ".join(f"{one['relation']} {one['concept_id']} ({one['label']})" for one in others)
    return {"proposal": proposal, "uses": row["uses"], "alternatives": alternatives, "example": next(quotes, None)}


def _has_own_ids(concepts: pa.Table, labels: dict[str, str]) -> bool:
    """A table without ids gets them made of its terms, as `parent/term`, and its rows name a parent by its term."""
    made = (fold("_".join(label.split())) for label in labels.values())
    rows = zip(labels, made, concepts["parents"].to_pylist(), strict=True)
    return not all(
        name.rstrip("~").endswith(f"/{term}") if above else name.rstrip("~") == term for name, term, above in rows
    )
