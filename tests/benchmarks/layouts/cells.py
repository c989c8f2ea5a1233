"""Figures as the cells of a table."""

import re

GAIN = "{difference:+} ({interval[0]}, {interval[1]})"
COMPARED = "{score}", "{baseline}", GAIN


def cells(row, *templates):
    return [cell(row, template) for template in templates]


def cell(row, template="{score}"):
    """Empty where a figure was not measured."""
    try:
        return re.sub(r"(?<!\w)-(?=\d)", "−", template.format_map(row))
    except KeyError:
        return ""
