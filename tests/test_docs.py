import json
import re
from pathlib import Path

import pytest

from senselib.settings import declared_settings, flatten, resolve_settings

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


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
