"""How far `suggest` whitens the space, on other classes than those which the benchmark reports."""

from tests.benchmarks import hiding
from tests.benchmarks.discovery import member_figures


def fit():
    senses, block, edges = hiding.wordnet()
    members, vectors = hiding.without_members(senses, block, edges)
    for shrinkage in (0.1, 1.0, 1000.0):
        yield from (
            {"shrinkage": shrinkage} | row
            for row in member_figures(senses, vectors, members.query("tuning"), shrinkage=shrinkage)
        )
