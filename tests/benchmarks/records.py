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

    def origins(self):
        """A sentence for each group of records that were measured alike."""
        groups = {}
        for name, record in self._read.items():
            groups.setdefault(_origin(record), []).append(f"`{name}`")
        return [f"{', '.join(names)}: {origin}." for origin, names in groups.items()]


def _origin(record):
    if not record:
        return "not measured"
    facts = [f"measured at {record['release']}"]
    if others := [release for release in record["models_built_by"] if release != record["release"]]:
        facts.append(f"with models built at {' and '.join(others)}")
    if "encoder" in record:
        facts.append(f"with {record['encoder']}")
    return f"{' '.join(facts)}, on {record['machine']}, {'idle' if record['idle'] else 'busy'}"
