"""Whether examples fit the documents that they name."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.examples import Examples, as_ids, check_named_documents


class NamedDocuments:
    """Keeps, of the documents that it is shown, those that the examples name."""

    def __init__(self, examples: Examples) -> None:
        self._examples, self._named = examples, set(examples.named["id"].to_pylist())
        self._found: list[tuple[str, str]] = []

    def add(self, ids: pa.Array, texts: list[str]) -> None:
        documents = zip(as_ids(ids), texts, strict=True)
        self._found += [(name, text) for name, text in documents if name is not None and name in self._named]

    def check(self, read_all: bool) -> None:
        """Unless all of the corpus was read, a document that was not found may still be there."""
        examples = self._examples
        if not read_all:
            found = pa.array([name for name, _ in self._found], pa.string())
            table, subjects = (rows.filter(pc.is_in(rows["id"], found)) for rows in (examples.table, examples.subjects))
            examples = replace(examples, table=table, subjects=subjects)
        check_named_documents(examples, self._found)
