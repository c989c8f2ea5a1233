"""python -m tests.fitting NAME...: fit a group of constants on tuning sets, and print them beside those in the code.

Uses the data and the kept models of the benchmarks. Nothing is written: a better value is copied by hand.
"""

import json
import sys
from importlib import import_module

# Modules here, each with a `fit` that yields rows.
FITS = [
    "scoring",
    "naming",
    "subjects",
    "learning",
    "profiles",
    "similarity",
    "mix",
    "drift",
    "joining",
    "induction",
    "lineage",
    "reviewing",
    "meanings",
    "proposing",
    "suggesting",
]

if not sys.argv[1:] or set(sys.argv[1:]) - set(FITS):
    sys.exit(f"Name one or more of: {', '.join(FITS)}.")
for name in sys.argv[1:]:
    for row in import_module(f"tests.fitting.{name}").fit():
        print(json.dumps({"fit": name} | row), flush=True)
