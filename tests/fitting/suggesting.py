"""How far `suggest` whitens the space, on other classes than those which the benchmark reports."""

from tests.benchmarks import hiding
from tests.benchmarks.discovery import member_figures


def fit():
    parts, _, members = hiding.hidden_wordnet()
    for shrinkage in (0.1, 1.0, 1000.0):
        yield from (
            {"shrinkage": shrinkage} | row
            for row in member_figures(parts, members.query("tuning"), shrinkage=shrinkage)
        )
