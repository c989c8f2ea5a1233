"""The records in docs/results: one for each benchmark, with its rows and how they were measured."""

import json
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "docs/results"


def write(name, record, rows):
    """One row a line, so that a diff shows which figures moved."""
    fields = "".join(f" {json.dumps(key)}: {json.dumps(value)},\n" for key, value in record.items())
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    (FOLDER / f"{name}.json").write_text(f'{{\n{fields} "rows": [\n{lines}\n ]\n}}\n')


class Records:
    """Reads records, and remembers which, so that a table can say where its figures are from."""

    def __init__(self, folder=FOLDER):
        self._folder, self._read = folder, {}

    def rows(self, name, **where):
        file = self._folder / f"{name}.json"
        self._read[name] = json.loads(file.read_text()) if file.exists() else {}
        return [row for row in self._read[name].get("rows", []) if where.items() <= row.items()]

    def row(self, name, **where):
        """The first that fits, or an empty one."""
        return next(iter(self.rows(name, **where)), {})

    def names(self):
        return [f"`{name}`" + " (not measured)" * (not record) for name, record in self._read.items()]
