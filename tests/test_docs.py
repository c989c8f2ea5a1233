import json
import re
from pathlib import Path

import pytest

from senselib.settings import declared_settings, flatten, resolve_settings
from tests.benchmarks import records, tables

ROOT = Path(__file__).parents[1]


def test_the_settings_page_agrees_with_the_code():
    default, paper = (dict(flatten(resolve_settings(preset).model_dump())) for preset in ("default", "paper"))

    def cell(value):
        return f"`{value if isinstance(value, str) else json.dumps(value)}`"

    lines = (ROOT / "docs/settings.md").read_text().splitlines()
    rows = [[part.strip() for part in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    assert rows == [
        [
            cell(key),
            cell(default.get(key, {})),
            cell(paper.get(key)) * (paper.get(key) != default.get(key)),
            field.description,
        ]
        for key, field in declared_settings()
    ]


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.name)
def test_tables_are_in_step_with_the_records(page):
    assert page.read_text() == tables.in_step(page.read_text()), "run python -m tests.benchmarks.tables"


def test_a_table_gives_the_figures_of_its_record_and_their_origin(tmp_path):
    row = {"task": "newsgroups", "feature": "embed", "measure": "accuracy", "score": 20.5, "baseline": 22.0}
    rows = [row | {"difference": -1.5, "interval": [-3.0, 0.1]}]
    (tmp_path / "classification.json").write_text(json.dumps({"rows": rows}))
    page = tables.in_step("Above\n<!-- table figures:classification -->\nstale\n<!-- end -->\nBelow", tmp_path)
    assert page.splitlines()[4:] == [
        "| `newsgroups` | 20.5 | 22.0 | −1.5 (−3.0, 0.1) |",
        "| `paraphrase` | | | |",
        "",
        "<sub>From `classification`.</sub>",
        "<!-- end -->",
        "Below",
    ]


def test_every_record_says_how_it_was_measured():
    for file in records.FOLDER.glob("*.json"):
        assert json.loads(file.read_text()).keys() >= {"release", "machine", "idle", "given", "rows"}, file.name


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
